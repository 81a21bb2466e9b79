"""Failures that nothing explains, but that belong in the log: bypasses, retries, pivots and drift."""

from itertools import takewhile

from analyzer.clients.events import Call
from analyzer.detect.episode import Episode, is_edit, may_run
from analyzer.detect.failure import Failure
from analyzer.model import ToolFinding
from analyzer.safety import bypass
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

MOST_RETRIES = 3
DRIFT = 5  # failures in a row, of at least three programs


def explain(episode: Episode) -> ToolFinding | None:
    call = episode.call
    if not (command := _main(call)):
        return None

    def anomaly(kind: str, words: str, command: Command = command, skipped: str = "") -> ToolFinding:
        failure = Failure(call, command, head=command.head[:2])
        return ToolFinding(
            call=call.id,
            cause=f"{kind} {failure.key}",
            project=episode.place.project,
            session="",
            at=call.at,
            advice=f"{failure.title} {words}.",
            problem=" ".join(failure.names),
            evidence=f"exit code {call.exit}",
            bypass=skipped,
        )

    workers = [failed for failed in parse(call.command) if failed.program not in BYSTANDERS]
    for later in episode.successes(within=6):
        failed = next((worker for worker in workers if later.input != call.input and _runs(later, worker)), None)
        if failed and (skip := bypass.skipped(call, [later])):
            return anomaly("bypass", "failed", failed, skip)

    run = list(takewhile(lambda later: not _makes_progress(later), episode.later))
    failures = [other for later in run if later.state in ("error", "timeout") and (other := _main(later))]
    retries = sum(other.words == command.words for other in failures)
    if retries > MOST_RETRIES:
        return anomaly("retries", f"was retried over {MOST_RETRIES} times with nothing changed")
    if len(failures) >= DRIFT - 1 and len({other.program for other in (command, *failures)}) >= 3:
        return anomaly("drift", f"began a run of {DRIFT} or more failures across several programs")
    turned_to = _main(episode.later[len(run)]) if len(run) < len(episode.later) else None
    if turned_to and len(failures) >= 2 and {other.program for other in failures} == {command.program}:
        given_up = all(
            other.program != command.program for later in episode.later[len(run) :][:5] if (other := _main(later))
        )
        if given_up and set(turned_to.operands) & set(command.operands):
            return anomaly("pivot", "failed three times or more, and was given up for another program")
    return None


def _makes_progress(call: Call) -> bool:
    """A command or an edit that works ends a run of failures. Reading a file does not."""
    return call.state == "ok" and bool(call.command or is_edit(call))


def _runs(call: Call, command: Command) -> bool:
    return may_run(call, command.name) and any(other.name == command.name for other in parse(call.command))


def _main(call: Call) -> Command | None:
    return next((command for command in parse(call.command) if command.program not in BYSTANDERS), None)
