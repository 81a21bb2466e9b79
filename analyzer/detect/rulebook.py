"""The rules in `rules/*.toml`. A rule says what an error blames and how to word it. It compares no calls."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from ahocorasick_rs import AhoCorasick

from analyzer.detect.templates import Wording, wordings
from analyzer.model import Json, Scope

FOLDER = Path(__file__).with_name("rules")
MOST_SIGHTINGS = 4  # of one wording in one output

# When several rules match, the one whose kind comes first here is asked first.
Blame = Literal[
    "nothing",  # no word of the call: the rule's own advice says what to do
    "renamed",  # a word of the call, which the error says has a new name
    "field",
    "column",
    "table",
    "option",
    "script",  # or a target, recipe or task of the project
    "subcommand",
    "value",
    "missing",  # an option or parameter that the call lacks
    "argument",  # one too many, or out of place
    "program",
    "path",
    "module",
    "variable",
    "folder",
    "route",
    "tool",  # or a skill or agent type
    "parameter",
    "size",
    "step",
    "timeout",
]
_ORDER: tuple[str, ...] = Blame.__args__  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    blames: Blame
    errors: list[str]  # templates
    examples: list[Json] = field(default_factory=list)  # calls that it must recognise
    counterexamples: list[Json] = field(default_factory=list)
    fact: str = ""  # what is wrong; {command}, {word}, {new} and {where} are filled in
    advice: str = ""  # the whole advice, where the remedy is always the same
    tool: str = ""  # a pattern for the tool's name, unless it is the shell
    command: str = ""  # a pattern for the failed command, as its words joined by spaces
    line: str = ""  # a pattern for the whole command line, which a fix no longer matches
    working: str = ""  # a pattern for the command or tool that does the job
    parameter: str = ""  # of the tool, that holds the blamed name
    cue: str = ""  # text that a later call must hold to be told of this, where the error has other causes too
    scope: Scope = "project"
    needs_repeat: bool = False  # one occurrence may be a slip


@dataclass(frozen=True, slots=True)
class Sighting:
    rule: Rule
    wording: Wording
    match: re.Match[str]

    def named(self, mark: str) -> str:
        return self.match.groupdict().get(mark) or ""


@cache
def rules() -> tuple[Rule, ...]:
    found = [
        Rule(**entry) for path in sorted(FOLDER.glob("*.toml")) for entry in tomllib.loads(path.read_text())["rule"]
    ]
    return tuple(sorted(found, key=lambda rule: _ORDER.index(rule.blames)))


def by_id(key: str) -> Rule:
    return next(rule for rule in rules() if rule.id == key)


def sightings(output: str) -> Iterator[Sighting]:
    """Each known wording in an output, in the order of the rules. One scan finds the places worth a closer look."""
    scanner, by_hint = _scanner()
    lower = output.lower()
    output = output if len(lower) == len(output) else lower  # a few letters grow in lower case
    places: dict[int, list[int]] = {}
    for hint, at, _ in scanner.find_matches_as_indexes(lower, overlapping=True):
        places.setdefault(hint, []).append(at)
    if not places:
        return
    for _, hint, rule, wording in sorted(entry for seen in places for entry in by_hint[seen]):
        for at in places[hint][:MOST_SIGHTINGS]:
            if match := wording.near(output, at):
                yield Sighting(rule, wording, match)


@cache
def _scanner() -> tuple[AhoCorasick, list[list[tuple[int, int, Rule, Wording]]]]:
    """The scanner for all hints, and for each hint the wordings that hold it, each with its rank."""
    every = [(rule, wording) for rule in rules() for template in rule.errors for wording in wordings(template)]
    hints = {hint: number for number, hint in enumerate(dict.fromkeys(wording.hint for _, wording in every))}
    by_hint: list[list[tuple[int, int, Rule, Wording]]] = [[] for _ in hints]
    for rank, (rule, wording) in enumerate(every):
        by_hint[hints[wording.hint]].append((rank, hints[wording.hint], rule, wording))
    return AhoCorasick(list(hints)), by_hint
