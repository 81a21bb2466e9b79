"""A step that must come first, time and again: install, build, generate, start or format."""

import re
from dataclasses import dataclass

from analyzer.detect import launch
from analyzer.detect.episode import Episode, is_edit
from analyzer.detect.fault import WORK, Fault, fixed, hints, suspects
from analyzer.model import FUZZY, Finding, Trigger
from analyzer.safety.words import code, is_plain
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS
from analyzer.transcript.events import Call

HINTS = hints(
    "formatter would|style issues|reformat|not formatted|properly formatted|not gofmt|(gofmt)|(gofumpt)|"
    "prettier/prettier|needs format|need format|formatting issues|formatting differs|formatting errors|"
    "fixable with|not sorted|incorrectly sorted|node_modules missing|not found|cannot find|to resolve|"
    "not resolve|no module|find gem|go.sum|prisma generate|no such table|no such file|does not exist|"
    "connection refused|econnrefused|to connect|not connect|n't connect"
)


@dataclass(frozen=True)
class Need:
    error: re.Pattern[str]  # fixed words that show the step to be missing
    step: re.Pattern[str]  # the command that takes it
    why: str


def _need(error: str, step: str, why: str) -> Need:
    return Need(re.compile(error, re.I), re.compile(step), why)


_UNRESOLVED = r"cannot find (?:module|package)|failed to resolve|could not resolve|no module named"
_REAL_FINDINGS = "! lint/|error ts| problems ("  # beside these, formatting is not what the agent must mend
_MANAGER = r"npm|pnpm|yarn|bun|bundle|composer|poetry|pipenv|pdm|mise"
NEEDS = {
    "format": _need(
        r"formatter would have|code style issues found|would reformat|would be reformatted|not (?:properly )?formatted"
        r"|not gofmt|\(gofmt\)|\(gofumpt\)|prettier/prettier|needs? formatting|formatting (?:issues|differs|errors)"
        r"|fixable with the|imports (?:and exports )?are not sorted|imports are incorrectly sorted",
        r"^(?!.*(?:--check| -l\b|:check))(?:.*(?: --write| --fix|[:-]fix\b|\bfmt\b|(?<![-\w])format\b|spotlessApply)"
        r"|(?:black|isort|rustfmt)\b|(?:gofmt|gofumpt|goimports|prettier)\b.* -w\b)",
        "the checks fail on unformatted files",
    ),
    "install": _need(
        rf"node_modules missing|command not found|: not found|{_UNRESOLVED}|could not find gem|missing go\.sum",
        rf"^(?:(?:{_MANAGER}) (?:install|ci|i)|uv sync|go mod (?:download|tidy)"
        r"|yarn|(?:uv )?pip3? install (?:-q )?(?:-r \S+|-e \.\S*|\.\S*))(?: --?[\w=-]+)*$",
        "a fresh checkout or worktree has no dependencies",
    ),
    "generate": _need(
        rf"{_UNRESOLVED}|run .?prisma generate|no such table|does not exist",
        r"^\S+ (?:\S+ ){0,2}(?:\w+:)?(?:generate|codegen|gen|migrate)\b",
        "it needs what that step makes",
    ),
    "build": _need(
        rf"{_UNRESOLVED}|no such file or directory|module not found|does not exist",
        r"^\S+ (?:\S+ ){0,3}(?:build|compile)\b|^(?:make|tsc)$",
        "it needs the build's output",
    ),
    "start": _need(
        r"connection refused|econnrefused|failed to connect|could not connect|couldn't connect|cannot connect",
        r"^docker(?:-| )compose\b.* up\b|^\S+ (?:\S+ ){0,2}(?:\w+:)?(?:start|serve|dev|up)\b",
        "it needs that service running",
    ),
}


def recognise(call: Call, output: str) -> Fault | None:
    if not call.command or (
        call.state == "ok" and not re.search(r"(?i)error|fail|\[warn|refused|would|: not found", output)
    ):
        return None
    for kind, need in NEEDS.items():
        if error := need.error.search(output):
            workers = [c for c in suspects(call) if c.program not in BYSTANDERS and c.name[1:2] != ("add",)]
            return Fault(call, kind, "", error[0], workers[-1], WORK, loose=True, excerpt=output) if workers else None
    return None


def explain(episode: Episode) -> Finding | None:
    for kind, need in NEEDS.items():
        if (error := need.error.search(episode.fault.excerpt)) and (
            found := _taken(episode, kind, need, error[0].lower())
        ):
            return found
    return None


def _taken(episode: Episode, kind: str, need: Need, phrase: str) -> Finding | None:
    """The finding, if the step was taken with no edit before it and the failed command then got past its error."""
    failed = {c.name for c in suspects(episode.call) if c.program not in BYSTANDERS}
    taken: tuple[Call, Command] | None = None
    for call in episode.later[:14]:
        if is_edit(call) and (kind != "format" or not taken):
            return None
        for command in parse(call.command) if call.state != "declined" else ():
            is_step = need.step.search(" ".join([command.program, *command.argv[1:20]])) and not command.is_probe
            if taken and command.name in failed and not is_step:
                if phrase not in call.output.lower() and call.state in ("ok", "error") and command.then != "||":
                    return _finding(episode, kind, need, phrase, taken, (call, command))
            elif is_step and not taken and command.words not in episode.tried and command.program not in BYSTANDERS:
                taken = call, command
    return None


def _finding(
    episode: Episode, kind: str, need: Need, phrase: str, taken: tuple[Call, Command], again: tuple[Call, Command]
) -> Finding:
    (call, step), (rerun, command) = taken, again
    options = [flag for flag in step.flags if flag in ("--write", "--fix", "-w", "-r", "-e", "-d", "--filter")][:1]
    options += [value for flag in options if flag in ("-r", "-e", "--filter") and (value := step.value_of(flag))]
    words = [*launch.spelling(episode, call, step), *step.head[1:], *options]
    words = [words[0], *options, *step.head[1:]] if "--filter" in options else words
    goal = [word for word in (*command.wrapper, *command.head[:3]) if is_plain(word)]
    advice = f"Run {code(*words)} {'after editing' if kind == 'format' else f'before {code(*goal)}'}: {need.why}."
    cause = f"needs {kind}" if kind in ("format", "install") else f"needs {' '.join(step.name)}"
    fault = Fault(episode.call, kind, "", phrase, command, head=command.head[:3])
    finding = fixed(fault.unfixed(cause, advice), [call, rerun], advice, " ".join(words), base=FUZZY, note=advice)
    telling = kind == "format" or "node_modules" in phrase
    finding.trigger = Trigger(episode.call.tool, [] if telling else [word.lower() for word in fault.names], [phrase])
    finding.trigger.errors += [_REAL_FINDINGS] if kind == "format" else []
    return finding
