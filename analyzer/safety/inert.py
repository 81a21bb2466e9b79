"""Keeping text as text. Claude Code runs, attaches and expands parts of a SKILL.md, even inside code.

The patterns cover old and new clients at once, so they trust no backslash: old ones expand `\\$1`.
"""

import re
from collections import Counter

_RUNS = (re.compile(r"```!.*?(?:```|\Z)", re.S), re.compile(r"(?<!\S)!`[^`]*`?"))
_ATTACHES = re.compile(r"""(?<![^\s\ufeff。、？！])@(?:"[^"\n]{1,500}"|\S+)""")  # noqa: RUF001
_EXPANDS = re.compile(r"\$(?:ARGUMENTS(?:\[\d+\])?|\d+|\{(?:CLAUDE_|user_config\.)\w*\}?)")
_DECLARES_NAMES = re.compile(r"^arguments:", re.M)
_OWN_FOLDERS = ("${CLAUDE_SKILL_DIR}", "${CLAUDE_PLUGIN_ROOT}")
_NAMED = re.compile(r"\$[A-Za-z_][\w-]*")


def live(text: str, *, skill: bool = True) -> list[re.Match[str]]:
    """The parts that the client acts on. In an instruction file, those are only its imports."""
    patterns = [_ATTACHES, *_RUNS, _EXPANDS] if skill else [_ATTACHES]
    if skill and _DECLARES_NAMES.search(text):
        patterns.append(_NAMED)
    return [match for pattern in patterns for match in pattern.finditer(text)]


def acts_alike(before: str, after: str, *, skill: bool = True) -> bool:
    """Whether the client would run, attach and expand just the same in both texts."""
    return [match[0] for match in live(before, skill=skill)] == [match[0] for match in live(after, skill=skill)]


def acts_no_further(before: str, after: str, *, skill: bool = True) -> bool:
    """Whether a mended text has the client do nothing new, though what it ran or attached before may be corrected."""

    def kinds(text: str) -> Counter[str]:
        found = (match[0] for match in live(text, skill=skill))
        return Counter(part if part[0] == "$" else part[0] for part in found if part not in _OWN_FOLDERS)

    return not kinds(after) - kinds(before)


def quote_mentions(line: str) -> str:
    """Quote each `@name`, in a way that keeps its sense: as the shell does inside code, and as code outside."""
    parts = f" {line}".split("`")  # the space lets the pattern find a name at the line's start
    for at, part in enumerate(parts):
        quoted = r"'\1'" if at % 2 else r"`\1`"
        parts[at] = re.sub(r"(?<=\s)(@[\w./~@:+-]*[\w/])", quoted, part)
    return "`".join(parts)[1:]
