"""A program, module or environment variable that is missing."""

import re
from posixpath import basename

from analyzer.detect import launch, meaning, usage
from analyzer.detect.episode import Episode
from analyzer.detect.fault import LAUNCH, Fault, fixed, grammar, hints, suspects, wording
from analyzer.model import FUZZY, Finding
from analyzer.safety.bypass import RISKS
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, family
from analyzer.transcript.events import Call

HINTS = hints(
    ": not found|command not found|env: |not recognized|failed to spawn|permission denied|no module named|"
    "cannot find|cannot load such|environment variable|env var|not set|must be set"
)

_MISSING = {
    "program": grammar(
        r"command not found: TOKEN$",
        r"(?:^|: )TOKEN: (?:command )?not found",
        r"^env: TOKEN: No such file",
        r"TOKEN is not recognized as",
        r"Failed to spawn: TOKEN",
    ),
    "executable": grammar(r"\d: TOKEN: Permission denied", r"\d: permission denied: TOKEN"),
    "module": grammar(
        r"(?:Error|python[\d.]*): No module named TOKEN",
        r"Error(?P<code> \[\w+\])?: Cannot find (?:module|package) (?!.[./])TOKEN",
        r"cannot load such file -- TOKEN",
    ),
    "variable": grammar(
        r"(?:environment variable|env var)(?: not found| is required| not set)?:? (?-i:(?=.?[A-Z][A-Z0-9]*_))TOKEN",
        r"(?<!\w)(?-i:(?=[A-Z][A-Z0-9]*_))TOKEN (?:environment variable|env var|is not set|not set|must be set)",
    ),
}
_STAND_INS = [
    {"rg", "grep", "ag"},
    {"npm", "pnpm", "yarn", "bun"},
    {"docker", "podman"},
    {"node", "bun"},
    {"npx", "bunx"},
]


def recognise(call: Call, output: str) -> Fault | None:
    for kind, messages in _MISSING.items():
        for match in filter(None, (message.search(output) for message in messages if call.command)):
            token = match["token"]
            if kind in ("program", "executable"):
                command = next((c for c in suspects(call) if token in (c.words[0], c.argv[0])), None)
                head = (token,)
            else:
                workers = [c for c in suspects(call) if c.program not in BYSTANDERS and c.program not in ("git", "gh")]
                command = next((c for c in workers if token in " ".join(c.words)), workers[0] if workers else None)
                token = token.partition(".")[0]
                head = command.head[:1] if command and command.name[0] in INTERPRETERS else ()  # type: ignore[assignment]
            if command and (kind != "variable" or call.state == "error"):
                return Fault(call, kind, token, wording(match), command, LAUNCH, head)
    return None


def explain(episode: Episode) -> Finding | None:
    return _program(episode) if episode.fault.kind in ("program", "executable") else _dependency(episode)


def _program(episode: Episode) -> Finding | None:
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    state = "is not on PATH" if fault.kind == "program" else "is not executable"
    if name in BYSTANDERS - {"jq", "rg", "tree"} and episode.call.tool == "Bash":
        return None  # every machine has it: the command line broke its own PATH
    bare = name == failed.words[0]
    finding = fault.unfixed(f"{fault.kind} {basename(name)}", f"{fault.title} {state}.", shown=fault.names)
    finding.avoid = name if bare else usage.form(failed, depth=1)
    finding.subject = family(name) if name == failed.argv[0] else finding.subject
    finding.scope = "project" if "/" in name or "." in name else "portable"
    arguments = failed.words[failed.words.index(name) + 1 :]
    for call, fix in episode.attempts():
        if _installed_before(episode, call, fix, name):
            return None
        if basename(name) in map(basename, fix.words[: len(fix.wrapper) + 1]) or _interprets(fix, name):
            words = [*fix.head[:2]] if _interprets(fix, name) else None
            change = (f"as {code(*words)}", " ".join(words)) if words else launch.difference(episode, call, fix)
            if not change or (name == fix.words[0] and change[0].startswith("as ")):
                return None  # it is there now
            how, remedy = change
            found = fixed(finding, [call], f"Run {fault.title} {how}: it {state}.", remedy)
            found.note = f"If {fault.title} {'is not found' if fault.kind == 'program' else state}, run it {how}."
            found.use, found.avoid = (launch.works_as(fix), found.avoid) if how.startswith("as ") else ("", "")
            found.scope = "project" if re.search(r"[/=]|^cd ", remedy) else found.scope
            return found
        if bare and failed.wrapper and fix.words == failed.argv and name in ("timeout", "gtimeout", "time"):
            advice = f"{fault.title} {state}; run the command without it."
            return fixed(
                finding,
                [call],
                advice,
                "",
                note=f"If {fault.title} is not found, leave it out.",
                resolution="without it",
            )
        if other := _other_name(episode, call, fix, name, arguments):
            found = fixed(finding, [call], f"Use {code(*other)}: {fault.title} {state}.", " ".join(other))
            found.note, found.use = f"If {fault.title} is not found, use {code(*other)}.", " ".join(other[:2])
            found.scope = "project" if "/" in "".join(other) else found.scope
            return found
    if fault.kind == "program" and (workaround := episode.workaround()):
        return fixed(finding, [workaround], finding.advice, "", base=FUZZY, resolution="another command")
    return finding


def _interprets(fix: Command, script: str) -> bool:
    return fix.name[0] in INTERPRETERS and fix.name[1:2] == (basename(script),)


def _other_name(episode: Episode, call: Call, fix: Command, name: str, arguments: tuple[str, ...]) -> list[str]:
    """The words that stand in the missing program's place."""
    lead = 1 + (len(fix.wrapper) if fix.wrapper and not meaning.alike(name, fix.words[0]) else 0)
    if "-".join(fix.words[:2]) == name or fix.words[1:2] == (name,):  # `docker compose`, `uv pip`
        return list(fix.words[:2])
    other = basename(fix.words[lead - 1])
    stands_in = any({name, other} <= group for group in _STAND_INS) or (
        len(name) > 1 and other in (f"g{name}", f"{name}find")
    )
    if family(other) == family(name) or ((stands_in or meaning.alike(name, other)) and episode.same_target(call)):
        return launch.spelling(episode, call, fix)[:lead]
    same_job = len(arguments) > 1 and fix.words[lead:] == arguments and other not in BYSTANDERS
    return list(fix.words[:lead]) if same_job and fix.words not in episode.tried else []


def _dependency(episode: Episode) -> Finding | None:
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    lack = f"it cannot find the module {code(name)}" if fault.kind == "module" else f"it needs {code(name)} set"
    finding = fault.unfixed(f"{fault.kind} {name}", f"{fault.title} failed: {lack}.", shown=fault.names[:1])
    if finding.trigger:
        finding.trigger.words, finding.trigger.errors = [], [finding.evidence, name.lower()]
    for call, fix in episode.attempts():
        if _installed_before(episode, call, fix, name):
            return None
        if _same_work(episode, call, fix) and (name not in " ".join(failed.argv) or name in " ".join(fix.words)):
            if episode.edited_before(call) and not launch.difference(episode, call, fix):
                return None
            if found := _relaunched(episode, finding, call, fix, lack):
                return found
            return None
    return finding if fault.kind == "module" and name in " ".join(failed.argv) else None


def _relaunched(episode: Episode, finding: Finding, call: Call, fix: Command, lack: str) -> Finding | None:
    fault = episode.fault
    if not (change := launch.difference(episode, call, fix)):
        return None
    how, remedy = change
    if fault.kind == "variable" and f"{fault.token}=" in remedy:
        advice = f"{fault.title} needs {code(fault.token)} set in its environment."
        return fixed(finding, [call], advice, remedy, note=advice)
    what = code(*episode.command.wrapper[:2], *fault.names[:1])
    note = f"If {what} {lack.removeprefix('it ')}, run it {how}."
    return launch.unless_strayed(
        episode, fixed(finding, [call], f"Run {what} {how}: otherwise {lack}.", remedy, note=note)
    )


def _same_work(episode: Episode, call: Call, fix: Command) -> bool:
    failed = episode.command
    inline = failed.name[0] in INTERPRETERS and len(failed.head) == 1
    if inline:
        return fix.name == failed.name and episode.fault.token in call.command
    files = [word for word in (*failed.head, *failed.operands) if "." in basename(word)]
    if fix.program in BYSTANDERS or fix.program == "git":
        return False
    return (fix.name == failed.name and episode.same_target(call)) or any(
        basename(file) in map(basename, fix.argv) for file in files[:1]
    )


def _installed_before(episode: Episode, call: Call, fix: Command, name: str) -> bool:
    """Whether the missing thing was installed, which repairs it once and for all."""
    steps = [
        step for earlier in (*episode.until(call), call) for step in parse(earlier.command) if earlier.state == "ok"
    ]
    steps = steps[: steps.index(fix)] if fix in steps else steps
    installs = (
        s
        for s in steps
        if {"install", "add"} & set(s.words[1:4]) and RISKS["names a package to fetch"].search(" ".join(s.words))
    )
    return (
        any(name.lower()[:4] in " ".join(step.words).lower() for step in installs)
        and fix.wrapper == episode.command.wrapper
        and fix.argv[0] == episode.command.argv[0]
    )
