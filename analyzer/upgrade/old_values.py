"""The values that release 0.1.0 wrote into a finding, and that may no longer be kept.

That release quoted the words of a call between backticks, so those are the only ones to judge.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from analyzer.model import Json
from analyzer.project.paths import Place
from analyzer.safety import harmless
from analyzer.safety.prose import GAP
from analyzer.safety.values import Witnesses, usual_place
from analyzer.safety.words import is_plain
from analyzer.shell.command import ASSIGNMENT, Command, is_flag

_FIXED_WORDING = ("dialects", "policies")  # families whose advice holds no word of the call
_OF_VALUES = ("adjustments", "arguments", "values")  # families whose advice quotes an option's value
_LAUNCHING_WORDS = ("compose", "exec", "run", "--", "&&", "&")
_SPAN = re.compile(r"`([^`]+)`")


def has_fixed_wording(old: Json) -> bool:
    """Whether its remedy is in a rule's own words, which are harmless."""
    return old["family"] in _FIXED_WORDING or old["cause"].startswith("large ")


def in_finding(old: Json) -> set[str]:
    if old["family"] in _FIXED_WORDING:
        return set()
    known = Witnesses(Place(old["project"], old["project"]), "")
    spans = [span.split() for text in (old["advice"], old["note"]) for span in _SPAN.findall(text)]
    found = {value for words in spans if words for value in _in_span(words, old, known)}
    kind, _, name = old["cause"].partition(" ")
    # A name that neither the fix nor the project bears out is known only from a tool's output.
    if kind == "variable" and name not in old["remedy"]:
        found.add(name)
    if kind == "ignored" and not os.path.lexists(os.path.join(old["project"], name)):
        found.add(name)
    return found - {"", "…"}


def without(text: str, values: Iterable[str]) -> str:
    """A text with a gap in the place of each value."""
    for value in sorted(values, key=len, reverse=True):
        if value in text:
            text = re.sub(rf"(?<![\w./-]){re.escape(value)}(?![\w/-])", GAP, text)
    return text


def _in_span(words: list[str], old: Json, known: Witnesses) -> Iterator[str]:
    """The values among the words of one code span."""
    failing = old["problem"].split()
    ends_in_the_failing_program = words[-1] in failing[:1]
    launcher = words[:-1] if ends_in_the_failing_program else []
    # A launcher such as `ssh HOST` or `docker exec NAME` runs the program elsewhere, so its arguments are all values.
    is_foreign = bool(launcher) and not harmless.is_local(" ".join(launcher))
    names = _names(words, old, is_foreign)

    def is_private(value: str, option: str) -> bool:
        return is_foreign or not known.may_tell(value, option)

    for before, word in pairwise(["", *words]):
        name, _, value = word.partition("=")
        if ASSIGNMENT.match(word):
            if not _is_a_search_path(name, value):
                yield value.strip("'")
        elif is_flag(word):
            if not is_plain(name):
                yield word  # a password may be glued to its option, as in `-pHunter2`
            elif value and is_private(value, name):
                yield value
        elif word.startswith(("~/", "/")) and old["family"] != "http":  # there, it is a route and no path
            if not usual_place(word) and word not in failing:
                yield word
        elif word not in names and is_private(word, before if is_flag(before) else ""):
            yield word


def _names(words: list[str], old: Json, is_foreign: bool) -> set[str]:
    """The words of a span that name a program, a subcommand, a script or a field."""
    if is_foreign:
        return {words[0], words[-1], *_LAUNCHING_WORDS}
    if old["family"] in _OF_VALUES:
        return {*old["subject"].split(), old["problem"].partition(" ")[0]}
    if ASSIGNMENT.match(words[0]):
        return set()
    command = Command(tuple(words))
    sourced = [word for before, word in pairwise(words) if before in ("source", ".")]
    named = {words[0], *command.head, *command.wrapper[:2], *sourced, *old["problem"].split()}
    return named | set(_LAUNCHING_WORDS) | set(old["swap"]["new"].split() if old["swap"] else ())


def _is_a_search_path(name: str, value: str) -> bool:
    folders = [folder for folder in value.split(":") if folder not in ("$PATH", ".", "src")]
    return name.endswith("PATH") and all(map(usual_place, folders))
