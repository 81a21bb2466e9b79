"""The rules in `rules/*.toml`. A rule says what an error blames and how to word it. It compares no calls."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from ahocorasick_rs import BytesAhoCorasick, Implementation

from analyzer.detect.templates import Wording, fault, wordings
from analyzer.errors import UserError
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
_ORDER: tuple[str, ...] = get_args(Blame)
_EXAMPLES = re.compile(r"^((?:counter)?examples) = \[\n(?: .*\n)*\]$", re.M)
_EXAMPLE_KEYS = {"command", "exit", "tool", "input", "output", "word", "new", "fix", "source"}
_PATTERNS = ("tool", "command", "line", "working")
BLANKS = ("{command}", "{word}", "{new}", "{where}")


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    blames: Blame
    errors: list[str]  # templates
    examples: list[Json]  # calls that it must recognise; `rules()` leaves them out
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
    of_the_client: bool = False  # it is about one client's shell tool, so other clients are not told


@dataclass(frozen=True, slots=True)
class Sighting:
    rule: Rule
    wording: Wording
    match: re.Match[str]

    def named(self, wildcard: str) -> str:
        found = self.match.groupdict()
        if wildcard == "word" and "dashless" in found:
            return f"--{found['dashless']}"
        return found.get(wildcard) or ""


class MalformedRule(UserError):
    """The message names the file, the rule and the key."""


@cache
def rules() -> tuple[Rule, ...]:
    """Every run loads these, so the examples, which would take longest to parse, are cut out first."""
    found = [
        rule
        for path in sorted(FOLDER.glob("*.toml"))
        for rule in _parse(path, _EXAMPLES.sub(r"\1 = []", path.read_text(encoding="utf-8")))
    ]
    return tuple(sorted(found, key=lambda rule: _ORDER.index(rule.blames)))


def checked(folder: Path) -> list[Rule]:
    """The rules of a folder with their examples, after the checks that are too slow for every run."""
    found: dict[str, Rule] = {}
    for path in sorted(folder.glob("*.toml")):
        for rule in _parse(path, path.read_text(encoding="utf-8")):
            problem = "its id is taken" if rule.id in found else next(_faults(rule), "")
            if problem:
                raise MalformedRule(f"{path.name}: rule {rule.id}: {problem}")
            found[rule.id] = rule
    return list(found.values())


def _parse(path: Path, text: str) -> Iterator[Rule]:
    try:
        entries = tomllib.loads(text).get("rule")
    except tomllib.TOMLDecodeError as error:
        raise MalformedRule(f"{path.name}: {error}") from None
    if not isinstance(entries, list):
        raise MalformedRule(f"{path.name}: each rule must begin with [[rule]]")
    for number, entry in enumerate(entries, 1):
        if problem := next(_faults_of_shape(entry), ""):
            raise MalformedRule(f"{path.name}: rule {entry.get('id', number)}: {problem}")
        yield Rule(**entry)


_TYPES: dict[str, type] = dict.fromkeys((key.name for key in fields(Rule)), str) | {
    "errors": list,
    "examples": list,
    "counterexamples": list,
    "needs_repeat": bool,
    "of_the_client": bool,
}
_REQUIRED = [key.name for key in fields(Rule) if key.default is MISSING and key.default_factory is MISSING]


def _faults_of_shape(entry: Json) -> Iterator[str]:
    for key, value in entry.items():
        if key not in _TYPES:
            yield f"`{key}` is no key of a rule"
        elif not isinstance(value, _TYPES[key]):
            yield f"`{key}` must be a {_TYPES[key].__name__}"
    yield from (f"`{key}` is missing" for key in _REQUIRED if key not in entry)
    for key, choices in (("blames", _ORDER), ("scope", get_args(Scope))):
        if key in entry and entry[key] not in choices:
            yield f"`{key}` must be one of {', '.join(choices)}"


def _faults(rule: Rule) -> Iterator[str]:
    needed = "advice" if rule.blames == "nothing" else "fact"
    for key in ("errors", "examples", needed, *(["working"] if rule.blames == "step" else [])):
        if not getattr(rule, key):
            yield f"`{key}` is missing or empty"
    for blank in re.findall(r"(?<![$@])\{[a-z]+\}", rule.advice + rule.fact):
        if blank not in BLANKS:
            yield f"`{needed}` has the unknown blank {blank}"
    for key in _PATTERNS:
        try:
            re.compile(getattr(rule, key))
        except re.error as error:
            yield f"`{key}` is no regular expression: {error}"
    for template in rule.errors:
        if problem := fault(template) if isinstance(template, str) else "is no text":
            yield f"{template!r} in `errors` {problem}"
    for example in rule.examples:
        yield from _faults_of_example(example, ("output", "source"))
    for example in rule.counterexamples:
        yield from _faults_of_example(example, ("output",))


def _faults_of_example(example: object, required: tuple[str, ...]) -> Iterator[str]:
    if not isinstance(example, dict) or ("command" in example) == ("tool" in example):
        yield "an example must be a table with either `command` or `tool`"
        return
    yield from (f"`{key}` is no key of an example" for key in example if key not in _EXAMPLE_KEYS)
    yield from (f"an example lacks `{key}`" for key in required if key not in example)


def forget() -> None:
    """Have the next use read the folder again."""
    rules.cache_clear()
    _scanner.cache_clear()
    by_id.cache_clear()
    of_step.cache_clear()


@cache
def by_id(key: str) -> Rule:
    return next(rule for rule in rules() if rule.id == key)


@lru_cache(maxsize=256)
def of_step(command: str) -> Rule | None:
    """The rule that knows a command as a kind of step."""
    return next((rule for rule in rules() if rule.blames == "step" and re.search(rule.working, command)), None)


def sightings(output: str) -> Iterator[Sighting]:
    """Each known wording in an output, in the order of the rules. One scan finds the places worth a closer look."""
    scanner, by_hint = _scanner()
    raw = output.encode(errors="replace").lower()
    places: dict[int, list[int]] = {}
    for hint, at, _ in scanner.find_matches_as_indexes(raw, overlapping=True):
        places.setdefault(hint, []).append(at)
    if not places:
        return
    for (_, rule, wording), hint in sorted((entry, seen) for seen in places for entry in by_hint[seen]):
        for at in places[hint][:MOST_SIGHTINGS]:
            if match := wording.near(output, len(raw[:at].decode())):
                yield Sighting(rule, wording, match)


@cache
def _scanner() -> tuple[BytesAhoCorasick, list[list[tuple[int, Rule, Wording]]]]:
    """The scanner for all hints, and for each hint the wordings that hold it, each with its rank."""
    every = [(rule, wording) for rule in rules() for template in rule.errors for wording in wordings(template)]
    by_hint: dict[bytes, list[tuple[int, Rule, Wording]]] = {}
    for rank, (rule, wording) in enumerate(every):
        by_hint.setdefault(wording.longest_piece.encode().lower(), []).append((rank, rule, wording))
    return BytesAhoCorasick(list(by_hint), implementation=Implementation.DFA), list(by_hint.values())
