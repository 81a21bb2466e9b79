"""A session's fix rounds: a check fails, files are edited, and the check runs again."""

import re
from dataclasses import dataclass

from analyzer.clients.events import Call
from analyzer.shell.parse import parse

NOT_FOUND = 127  # the shell's exit code where the check never ran

_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_CHECK = re.compile(
    r"\b(?:mypy|pyright|tsc|type-?check|prettier|black|gofmt|fmt|format|lint|eslint|ruff|clippy|flake8|rubocop"
    r"|test|pytest|jest|vitest|rspec|build)\b(?![/.])"
)
# Programs that run no check, though their arguments may name one: `git commit -m "lint"`, `test -f x`.
_ONLY_MENTION_ONE = re.compile(r"git|gh|cd|ls|cat|grep|rg|find|echo|test|mkdir|rm|sed|head|tail")


@dataclass
class Rounds:
    check: str  # the word that names it in the command
    first_failure: Call
    count: int = 0
    late: bool = False  # it failed on work that had been committed
    failing: bool = False  # when it last ran
    edited: bool = False  # since it failed, so that its next run ends a round


def among(calls: list[Call]) -> list[Rounds]:
    checks: dict[str, Rounds] = {}
    committed = False  # and nothing was edited since
    for call in calls:
        if call.tool in _EDITS and call.state == "ok":
            committed = False
            for rounds in checks.values():
                rounds.edited = rounds.failing
        elif call.state == "ok" and re.search(r"\bgit (?:-C \S+ )?commit\b", call.command):
            committed = True
        elif call.state in ("ok", "error") and call.exit != NOT_FOUND and (check := _check(call.command)):
            failed = call.state == "error"
            if failed or check in checks:
                rounds = checks.setdefault(check, Rounds(check, call))
                if rounds.edited:
                    rounds.count += 1
                rounds.late |= failed and committed
                rounds.failing, rounds.edited = failed, False
    return [rounds for rounds in checks.values() if rounds.count]


def _check(line: str) -> str:
    """The check that a line runs. With several, there is no telling which one failed."""
    commands = [command for command in parse(line) if not _ONLY_MENTION_ONE.fullmatch(command.program)]
    names = {found[0] for c in commands if (found := _CHECK.search(" ".join((c.program, *c.argv[1:3]))))}
    return names.pop() if len(names) == 1 else ""
