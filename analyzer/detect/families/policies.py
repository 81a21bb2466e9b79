"""Standing refusals of well-known tools and services, whose remedy the error does not spell out."""

import re
from typing import NamedTuple

from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, suspects
from analyzer.model import Finding, Trigger
from analyzer.shell.command import Command
from analyzer.transcript.events import Call


class Policy(NamedTuple):
    failing: str  # a pattern for the refused command, as words joined by spaces
    working: str  # and one for the command that does its job
    advice: str


_OTHER_WORKTREE = Policy(
    r"^git\b.* (?:checkout|switch) (?:main|master)$",
    r"^git\b.* (?:checkout|switch) .*origin/(?:main|master)",
    "The main branch is checked out in another worktree: fetch, and branch from its `origin/` ref.",
)
_TYPED_FIELDS = Policy(
    r"^gh api\b.* -f ",
    r"^gh api\b.* (?:-F|--field|--input) ",
    "`gh api -f` sends every value as a string: pass numbers and booleans with `-F`.",
)
# By a lower-case piece of the error.
POLICIES = {
    "externally-managed-environment": Policy(
        r"\bpip3? install\b",
        r"^(?:uvx?|pipx) |-m venv\b|env/bin/",
        "The system Python refuses `pip install`: use a virtual environment.",
    ),
    "projects (classic) is being deprecated": Policy(
        r"^gh (?:pr|issue) (?:view|edit)\b",
        r"^gh api\b|^gh (?:pr|issue) view\b.* --json",
        "This `gh` fails on a Projects (classic) query: view with `--json`, and edit with `gh api`.",
    ),
    "your own pull request": Policy(
        r"^gh (?:pr review|api)\b",
        r"^gh pr (?:comment|review\b.* (?:--comment|-c))\b|^gh api\b.*COMMENT",
        "GitHub refuses a verdict on your own pull request: review it with `--comment`.",
    ),
    "is not a tty": Policy(
        r"^(?:docker|podman)\b",
        r"^(?:docker|podman)\b(?!.* -(?:it|ti|t)\b).* (?:exec|run)\b",
        "The shell tool has no terminal: leave `-t` out of `docker exec` and `run`, and give Compose `-T`.",
    ),
    "' is already used by worktree": _OTHER_WORKTREE,
    "' is already checked out at": _OTHER_WORKTREE,
    "build constraints exclude all go files": Policy(
        r"^go (?:test|build|vet)\b(?!.* -?-tags)",
        r"^go (?:test|build|vet)\b.* -?-tags",
        "Some Go packages here build only with their tag: pass `-tags`, as their `//go:build` line says.",
    ),
    "top-level await is currently not supported": Policy(
        r"\btsx\b",
        r"\btsx\b",
        "`tsx` compiles inline code as CommonJS, without top-level `await`: wrap it in an async function.",
    ),
    "including look-ahead and look-behind": Policy(
        r"^rg\b",
        r"^(?:rg|grep|perl)\b",
        "`rg` has no look-around unless it is given `-P`.",
    ),
    '\\" is not a number': _TYPED_FIELDS,
    '\\" is not an integer': _TYPED_FIELDS,
    '\\" is not a boolean': _TYPED_FIELDS,
    "illegal line count": Policy(
        r"^head\b.* -n ?-\d",
        r"^(?:sed|awk)\b",
        "This machine's `head` takes no negative count: use `sed '$d'` or `awk`.",
    ),
    "terminal is dumb": Policy(
        r"^git\b",
        r"GIT_EDITOR=|core\.editor=|--no-edit",
        "The shell tool has no editor: run git with `GIT_EDITOR=true`.",
    ),
}
HINTS = tuple(POLICIES)


def recognise(call: Call, output: str) -> Fault | None:
    for phrase, policy in POLICIES.items():
        for command in suspects(call) if phrase in output.lower() else ():
            if re.search(policy.failing, _text(command)):
                return Fault(call, "policy", "", phrase, command, WORK, command.head[:1])
    return None


def explain(episode: Episode) -> Finding | None:
    fault, policy = episode.fault, POLICIES[episode.fault.phrase]
    finding = fault.unfixed(f"policy {policy.failing}", policy.advice, scope="portable")
    finding.trigger, finding.subject = Trigger(fault.call.tool, [], [fault.phrase]), episode.command.name[0]
    for call, fix in episode.attempts(within=12):
        if re.search(policy.working, " ".join([*fix.env, _text(fix)])):
            return fixed(finding, [call], policy.advice, "as advised")
    return finding


def _text(command: Command) -> str:
    return " ".join(word[:100] for word in command.words[:30])
