"""A module or variable that a command lacks unless it is launched the right way."""

from posixpath import basename

from analyzer.clients.events import Call
from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import LAUNCH, Fault, fixed, grammar, hints, suspects, wording
from analyzer.model import Finding, Trigger
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS

HINTS = hints("no module named|cannot find|cannot load such|environment variable|env var|not set|must be set")

_MESSAGES = {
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


def recognise(call: Call, output: str) -> Fault | None:
    for kind in _MESSAGES if call.state == "error" or len(call.output) < 1000 else ["module"]:
        for match in filter(None, (message.search(output) for message in _MESSAGES[kind])):
            name = match["token"].partition(".")[0]
            if workers := [command for command in suspects(call) if _may_run_code(command)]:
                command = next((worker for worker in workers if name in " ".join(worker.words)), workers[0])
                head = command.head[:1] if command.name[0] in INTERPRETERS else ()
                return Fault(call, kind, name, wording(match), command, LAUNCH, head)
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    what = code(*failed.wrapper[:2], *fault.names[:1])
    lack = f"cannot find the module {code(name)}" if fault.kind == "module" else f"finds no variable {code(name)}"
    finding = fault.unfixed(f"{fault.kind} {name}", f"{what} {lack}.", shown=fault.names[:1])
    finding.trigger = Trigger(fault.call.tool, [], [finding.evidence, name.lower()])
    asked_for = name in " ".join(failed.argv)  # rather than imported by code that is still being written
    for call, fix in episode.attempts():
        if not _same_work(episode, call, fix) or (asked_for and name not in " ".join(fix.words)):
            continue
        if not (change := launch.difference(episode, call, fix)):
            return None  # an install or an edit repaired it
        if change.remedy == f"{name}=…":
            advice = note = f"{fault.title} needs {code(name)} set in its environment."
        else:
            advice, note = f"Run {what} {change.how}: otherwise it {lack}.", f"If {what} {lack}, run it {change.how}."
        return launch.unless_strayed(episode, fixed(finding, [call], advice, change.remedy, note=note))
    return finding if fault.kind == "module" and asked_for else None


def _may_run_code(command: Command) -> bool:
    return command.program not in (*BYSTANDERS, "git", "gh")


def _same_work(episode: Episode, call: Call, fix: Command) -> bool:
    failed = episode.command
    if failed.name[0] in INTERPRETERS and len(failed.head) == 1:  # code given inline
        return fix.name == failed.name and episode.fault.token in call.command
    file = next((basename(word) for word in (*failed.head, *failed.operands) if "." in basename(word)), "/")
    same_file = file in map(basename, fix.argv) and _may_run_code(fix)
    return same_file or (fix.name == failed.name and episode.same_target(call))
