"""A command that hangs or outlasts the time limit, and what let it finish."""

import re

from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed
from analyzer.model import FUZZY, Finding
from analyzer.safety.words import code
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS
from analyzer.transcript.events import Call

HINTS = ()

DEFAULT_LIMIT = 120_000  # milliseconds
_NARROWS = re.compile(
    r"-k|-t|-m|-run|-?-(?:grep|filter|only|short|lf|test\w*|exclude|ignore|skip|max|limit|collect|list)[\w-]*"
)
_PHRASE = re.compile(r"timed out|did not complete within|exit code 1(?:24|43)", re.I)


def recognise(call: Call, output: str) -> Fault | None:
    if call.state != "timeout":
        return None
    workers = [command for command in parse(call.command) if command.program not in BYSTANDERS]
    phrase = _PHRASE.search(output)
    if len(workers) != 1 or workers[0].wrapper[:1] == ("timeout",):  # a limit of the agent's own is meant to be hit
        return None
    return Fault(call, "timeout", "", phrase[0] if phrase else f"exit code {call.exit}", workers[0], WORK)


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.command
    finding = fault.unfixed(f"timeout {' '.join(fault.key)}", "")
    for call, fix in episode.attempts(within=8, holding=failed.program):
        if not fault.names_command(fix) or call.state != "ok":
            continue
        if episode.edited_before(call):
            return None
        added = [word for word in fix.argv if word not in failed.argv]
        flags = [word for word in added if word.startswith("-")]
        values = {fix.value_of(flag) for flag in flags}
        verbs = [word for word in added if word in fix.head and word in ("run", "ci")]
        gone = [word for word in failed.argv if word not in fix.argv]
        if any(_NARROWS.fullmatch(flag.partition("=")[0]) for flag in flags) or set(added) - {*flags, *values, *verbs}:
            continue
        if new := [*verbs, *(w if w.endswith(("=false", "=true")) else w.partition("=")[0] for w in flags)][:3]:
            change: tuple[str, str] | None = f"with {code(*new)}", " ".join(new)
        elif gone and all(word.startswith("-") for word in gone):
            change = f"without {code(gone[0].partition('=')[0])}", f"without {gone[0].partition('=')[0]}"
        elif gone:
            continue
        else:
            change = launch.difference(episode, call, fix) or _longer(fault.call, call)
        if not change:
            return None  # the same call worked
        advice = f"{fault.title} timed out; it finished {change[0]}."
        return fixed(
            finding, [call], advice, change[1], base=FUZZY, note=f"If {fault.title} times out, run it {change[0]}."
        )
    return None


def _longer(failed: Call, fix: Call) -> tuple[str, str] | None:
    """A longer limit, where the call really needed it."""
    old, new = (call.input.get("timeout") or DEFAULT_LIMIT for call in (failed, fix))
    if isinstance(old, int) and isinstance(new, int) and new > old >= DEFAULT_LIMIT and fix.seconds * 1000 > old:
        return "with a longer `timeout`", "a longer timeout"
    return None
