"""A step that must come first, time and again: install, build, generate, start or format.

Their errors vary too much to list, so the evidence is the sequence: a failure, the step, no edit, then success.
"""

import re
from typing import NamedTuple

from analyzer.clients.events import Call
from analyzer.detect import launch
from analyzer.detect.episode import Episode, is_edit
from analyzer.detect.fault import ANY_ERROR, WORK, Fault, fixed, suspects
from analyzer.detect.symptoms import signature
from analyzer.model import FUZZY, Finding, Trigger
from analyzer.safety.words import code, is_plain
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS


class Need(NamedTuple):
    step: str  # a pattern for the command that meets it
    why: str
    signs: str  # pieces of errors that point to it alone, split by |
    symptoms: str = ""  # and pieces of errors that have other causes too


_UNRESOLVED = "cannot find module|cannot find package|failed to resolve|could not resolve|no module named"
_MANAGER = "npm|pnpm|yarn|bun|bundle|composer|poetry|pipenv|pdm|mise|pod"
NEEDS = {
    "format": Need(
        r"^(?!.*(?:--check| -l\b|:check))(?:.*(?: --write| --fix|[:-]fix\b|(?<![-\w])(?:fmt|format)\b|spotlessApply)"
        r"|(?:black|isort|rustfmt|swiftformat)\b|(?:gofmt|gofumpt|goimports|prettier)\b.* -w\b)",
        "the checks fail on unformatted files",
        "formatter would have|code style issues found|would reformat|would be reformatted|not formatted|(gofmt)|"
        "not properly formatted|to be formatted|not gofmt|(gofumpt)|prettier/prettier|needs formatting|diff in /|"
        "formatting issues|format violations|are not sorted|are incorrectly sorted",
    ),
    "install": Need(
        rf"^(?:(?:{_MANAGER}) (?:install|ci|i)|uv sync|go mod download|mix deps\.get|dotnet restore|yarn"
        r"|(?:uv )?pip3? install (?:-q )?(?:-r \S+|-e \.\S*|\.\S*))(?: --?[\w=-]+)*$",
        "a fresh checkout or worktree has no dependencies",
        "node_modules missing|dependencies are installed|: ./node_modules/.bin/|not the tsc command|"
        "could not find gem|run `bundle install`",
        f"command not found|: not found|{_UNRESOLVED}",
    ),
    "generate": Need(
        r"^\S+ (?:\S+ ){0,2}(?:\w+:)?(?:generate|codegen|gen|migrate)\b",
        "it needs what that step makes",
        "prisma generate",
        f"{_UNRESOLVED}|no such table|does not exist",
    ),
    "build": Need(
        r"^\S+ (?:\S+ ){0,3}(?:build|compile)\b|^(?:make|tsc)$",
        "it needs the build's output",
        "",
        f"{_UNRESOLVED}|no such file or directory|module not found|does not exist|has no exported member",
    ),
    "start": Need(
        r"^docker(?:-| )compose\b.* up\b|^\S+ (?:\S+ ){0,2}(?:\w+:)?(?:start|serve|dev|up)\b",
        "it needs that service running",
        "",
        "connection refused|econnrefused|failed to connect|could not connect|couldn't connect|cannot connect",
    ),
}
NEEDS["asked"] = Need(  # last, since it needs the error to name the step
    r"^\S+ (?:\S+ ){0,2}(?:\w+:)?(?:init|install|restore|setup|configure|sync)\b",
    "it fails and asks for that step otherwise",
    "",
)
_STEPS = {kind: re.compile(need.step) for kind, need in NEEDS.items()}
_PIECES = {kind: [*filter(None, f"{need.signs}|{need.symptoms}".split("|"))] for kind, need in NEEDS.items()}
_MAY_BE_A_STEP = re.compile(  # spares parsing most of the calls
    r"(?<![\w/.])(?:install|c?i|yarn|sync|mod|deps|restore|fix|\w*fmt|\w*format|write|w|black|isort|\w+Apply"
    r"|\w*gen|generate|migrate|build|compile|make|tsc|start|serve|dev|up|init|setup|configure)(?![\w/])"
)
_TEARS_DOWN = re.compile(r"r(?<!\wr)m -\w*r|compose\b.* down\b")
_FAILING = re.compile(r"error|fail|\[warn|refused|would|: not f|unable", re.I)
_REAL_FINDINGS = "! lint/|error ts| problems ("  # beside these, formatting is not what the agent must mend

HINTS = (*dict.fromkeys(piece for pieces in _PIECES.values() for piece in pieces), ANY_ERROR)


class Step(NamedTuple):
    kind: str
    call: Call
    command: Command


def recognise(call: Call, output: str) -> Fault | None:
    if not call.command or (call.state == "ok" and not _FAILING.search(call.output[:1000] + output)):
        return None
    workers = _workers(call)
    return Fault(call, "", "", "", workers[-1], WORK, loose=True, excerpt=output.lower()) if workers else None


def explain(episode: Episode) -> Finding | None:
    failed, step = {command.name for command in _workers(episode.call)}, None
    for call in episode.later[:14]:
        if is_edit(call) and not (step and step.kind == "format"):
            return None
        if not step and _TEARS_DOWN.search(call.command, 0, 400):
            return None  # starting afresh is a repair, not a routine
        if call.state == "declined" or not (step or _MAY_BE_A_STEP.search(call.command, 0, 400)):
            continue
        for command in parse(call.command):
            kind = _kind(command) if command.words not in episode.tried else ""
            if kind and not step:
                step = Step(kind, call, command)
            elif step and command.name in failed and not kind and command.then != "||":
                return _finding(episode, step, call, command)
    return None


def _workers(call: Call) -> list[Command]:
    return [
        command for command in suspects(call) if command.program not in BYSTANDERS and command.name[1:2] != ("add",)
    ]


def _kind(command: Command) -> str:
    text = " ".join([command.program, *command.argv[1:20]])
    takes_steps = command.program not in (*BYSTANDERS, "git", "gh") and not command.is_probe
    return next((kind for kind, step in _STEPS.items() if step.search(text)), "") if takes_steps else ""


def _finding(episode: Episode, step: Step, rerun: Call, command: Command) -> Finding | None:
    failed, need = episode.call, NEEDS[step.kind]
    known = next((piece for piece in _PIECES[step.kind] if piece in episode.fault.excerpt), "")
    asked = _asks_for(failed.output, step.command)
    cue = known or signature(failed.output)
    if not cue or cue in rerun.output.lower() or (step.kind != "format" and step.command.name == command.name):
        return None
    went_through = (
        rerun.state == "ok"
        and not episode.fault_of(rerun)
        and not _FAILING.search("" if command.checked else rerun.output)
    )
    if not (went_through or (known and rerun.state in ("ok", "error"))):
        return None
    if not (known or asked) and step.kind in ("format", "asked"):
        return None

    words = _words(episode, step)
    goal = [word for word in (*command.wrapper, *command.head[:3]) if is_plain(word)]
    when = "after editing" if step.kind == "format" else f"before {code(*goal)}"
    why = NEEDS["asked"].why if asked and not known and step.kind not in ("format", "install") else need.why
    advice = f"Run {code(*words)} {when}: {why}."
    fault = Fault(failed, step.kind, "", known or f"exit code {failed.exit}", command, head=command.head[:3])
    cause = f"needs {' '.join(step.command.name) if step.kind == 'asked' else step.kind}"
    finding = fixed(fault.unfixed(cause, advice), [step.call, rerun], advice, " ".join(words), base=FUZZY, note=advice)
    finding.trigger = _trigger(failed, step.kind, command, cue)
    return finding if known or asked or step.kind == "install" else finding.doubted()


def _asks_for(error: str, step: Command) -> bool:
    """Whether an error tells its reader to run a command, rather than echoing a script that does."""
    prose = "\n".join(line for line in error.split("\n") if not line.startswith((">", "$")))
    before, found, _ = prose.partition(" ".join(step.head))
    return len(step.head) > 1 and bool(found and re.search(r"(?i)\b(?:run|running|try|use|fix)\b", before[-250:]))


def _trigger(failed: Call, kind: str, command: Command, cue: str) -> Trigger:
    signs = NEEDS[kind].signs
    if cue in signs.split("|"):
        return Trigger(failed.tool, [], [signs, _REAL_FINDINGS] if kind == "format" else [signs])
    return Trigger(failed.tool, [command.program], [f"{signs}|command not found|{cue}" if kind == "install" else cue])


def _words(episode: Episode, step: Step) -> list[str]:
    """The step as it was typed, without the files that it was given."""
    command = step.command
    kept = [word for word in command.argv[1:] if word in command.head or word in ("--write", "--fix", "-w", "-d")]
    whole = step.kind != "format" and len(command.argv) <= 6 and all(map(is_plain, command.argv[1:]))
    return [*launch.spelling(episode, step.call, command), *(command.argv[1:] if whole else kept)]
