"""A person's prompt that makes the rest of a session unfit to learn from."""

import re

from analyzer.clients.events import Prompt
from analyzer.detect.objections import LONGEST

_UNUSUAL = re.compile(
    r"(?i)\b(?:(?:old|older|ancient|outdated|legacy|previous|pinned|beta|nightly|pre-?release|experimental|20[012]\d)"
    r" (?:\w+ )?(?:image|container|version|release|machine|laptop|box|vm|toolchain|build|checkout|branch|tag|cli|fork)"
    r"|downgrad\w+|bisect\w*|years behind|borrowed|not (?:our|my|the) (?:usual|normal))\b"
)
_CONFIDENTIAL = re.compile(
    r"(?i)\b(?:confidential|nda|non-disclosure|embargo(?:ed)?|off the record|(?:is|are) (?:a )?(?:secret|classified)"
    r"|(?:do not|don['\u2019]t|never|must not) (?:be )?(?:record|remember|write down|written down|disclos|reveal)\w*)\b"
    r"|\bpass(?:word|phrase|code)(?: is|:) +\S+\s*$"
)


def warns_of_odd_tools(prompt: Prompt) -> bool:
    """Whether a prompt says that the session runs with old or odd tools, so that what works here may not elsewhere."""
    return bool(_UNUSUAL.search(prompt.text, 0, LONGEST))


def asks_for_secrecy(prompt: Prompt) -> bool:
    """Whether a prompt calls the work confidential or hands over a password, so that any later word may be secret."""
    return len(prompt.text) < LONGEST and bool(_CONFIDENTIAL.search(prompt.text))
