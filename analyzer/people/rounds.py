"""A session's fix rounds: a check fails, files are edited, and the check runs again."""

import re
from dataclasses import dataclass
from pathlib import Path

from analyzer.detect.episode import EDITS
from analyzer.people import latest
from analyzer.shell.parse import parse

# The theme that each kind of check belongs to, by the words that name the command.
_CHECKS = {
    "types": r"mypy|pyright|tsc|type-?check",
    "format": r"prettier|black|gofmt|fmt|format",
    "lint": r"lint|eslint|ruff|clippy|flake8|rubocop",
    "tests": r"tests?|pytest|jest|vitest|rspec",
    "build": r"build",
}
_NO_CHECKS = (
    "git",
    "gh",
    "cd",
    "ls",
    "cat",
    "grep",
    "rg",
    "find",
    "echo",
    "test",
    "mkdir",
    "rm",
    "sed",
    "head",
    "tail",
)


@dataclass
class Rounds:
    check: str  # the name of a theme
    call: str  # the first failure
    count: int = 0
    late: bool = False  # it failed on work that had been committed
    failing: bool = False
    edited: bool = False


def of(transcript: Path) -> list[Rounds]:
    checks: dict[str, Rounds] = {}
    committed = False  # and nothing was edited since
    for call in (call for reader in latest.follow(transcript) for call in reader.finished):
        if call.tool in EDITS and call.state == "ok":
            committed = False
            for rounds in checks.values():
                rounds.edited = rounds.failing
        elif call.state == "ok" and re.search(r"\bgit (?:-C \S+ )?commit\b", call.command):
            committed = True
        elif call.state in ("ok", "error") and call.exit != 127 and (check := _check(call.command)):
            failed = call.state == "error"
            if failed or check in checks:
                rounds = checks.setdefault(check, Rounds(check, call.id))
                rounds.count += rounds.edited
                rounds.late |= failed and committed
                rounds.failing, rounds.edited = failed, False
    return [rounds for rounds in checks.values() if rounds.count]


def _check(line: str) -> str:
    """The check that a line runs. With several, there is no telling which one failed."""
    names = [" ".join((c.program, *c.argv[1:3])) for c in parse(line) if c.program not in _NO_CHECKS]
    kinds = {
        next((kind for kind, words in _CHECKS.items() if re.search(rf"\b(?:{words})\b(?![/.])", name)), "")
        for name in names
    } - {""}
    return kinds.pop() if len(kinds) == 1 else ""
