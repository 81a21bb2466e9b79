"""A command that hangs or outlasts a time limit, and what let it finish."""

import re

from analyzer.clients.events import Call
from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import ANY_ERROR, WORK, Fault, fixed
from analyzer.detect.launch import Change
from analyzer.model import FUZZY, Finding
from analyzer.safety.bypass import GUARD
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

HINTS = (ANY_ERROR,)

DEFAULT_LIMIT = 120_000  # the shell tool's, in milliseconds
LONGEST_ERROR = 600  # in longer output, a timeout is one of the things reported on

_PHRASE = re.compile(r"timed out|did not complete within|deadline exceeded|timeout (?:after|exceeded)|etimedout", re.I)
# These finish sooner by doing less, or by not waiting.
_EVADES = re.compile(
    r"-[dknt]|-run|-?-(?:grep|filter|only|short|lf|test(?!-?[tT]imeout)\w*|exclude|ignore|skip|max(?!-time)|limit"
    r"|collect|list|lib|no-wait|detach|background|async)[\w-]*"
)


def recognise(call: Call, output: str) -> Fault | None:
    if call.state != "timeout" and not (call.state == "error" and len(call.output) < LONGEST_ERROR):
        return None
    phrase = _PHRASE.search(call.output)
    if not phrase and call.state != "timeout":
        return None
    workers = [command for command in parse(call.command) if command.program not in BYSTANDERS]
    if len(workers) != 1 or workers[0].wrapper[:1] == ("timeout",):  # a limit of the agent's own is meant to be hit
        return None
    return Fault(call, "timeout", "", phrase[0] if phrase else f"exit code {call.exit}", workers[0], WORK)


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.command
    for call, fix in episode.attempts(within=8, holding=failed.program):
        if not episode.calls_the_same(call, fix) or call.state != "ok":
            continue
        if episode.edited_before(call):
            return None
        same = fix.argv[1:] == failed.argv[1:]
        change = (launch.difference(episode, call, fix) or _longer(fault.call, call)) if same else _options(failed, fix)
        if change:
            finding = fault.unfixed(f"timeout {' '.join(fault.key)}", "")
            finding.note = f"If {fault.title} times out, run it {change.how}."
            return fixed(
                finding, [call], f"{fault.title} timed out; it finished {change.how}.", change.remedy, base=FUZZY
            )
        if same:
            return None  # a blip
    return None


def _options(failed: Command, fix: Command) -> Change | None:
    """The options that changed, if the command still does all of its work."""
    added, gone = [w for w in fix.argv if w not in failed.argv], [w for w in failed.argv if w not in fix.argv]
    for flag in failed.flags:
        old, new = failed.value_of(flag) or "", fix.value_of(flag) or ""
        if (
            old.isdigit()
            and new.isdigit()
            and len(new) < 9
            and float(new) > float(old)
            and len(added) == len(gone) == 1
        ):
            return Change(f"with a larger {code(flag)}", f"a larger {flag}")
    flags = [flag for flag in fix.flags if flag not in failed.flags]
    verbs = [word for word in added if word in fix.head and word in ("run", "ci")]
    others = {word for word in added if not word.startswith("-")} - {*verbs, *map(fix.value_of, flags)}
    glued = any(not flag.startswith("--") and len(flag) > 4 and fix.value_of(flag) not in added for flag in flags)
    if (
        others
        or glued
        or any(_EVADES.fullmatch(flag) or GUARD.fullmatch(flag) for flag in flags)
        or (fix.program == "pytest" and "-m" in flags)
    ):
        return None
    switched = [word for word in added if word.endswith(("=false", "=true"))]
    if words := [*verbs, *(switched or flags)][:3]:
        return Change(f"with {code(*words)}", " ".join(words))
    dropped = [flag for flag in failed.flags if flag not in fix.flags]
    return Change(f"without {code(*dropped)}", f"without {dropped[0]}") if len(dropped) == len(gone) == 1 else None


def _longer(failed: Call, fix: Call) -> Change | None:
    """A longer limit, where the call really needed it."""
    old, new = (call.input.get("timeout") or DEFAULT_LIMIT for call in (failed, fix))
    if isinstance(old, int) and isinstance(new, int) and new > old >= DEFAULT_LIMIT and fix.seconds * 1000 > old:
        return Change("with a longer `timeout`", "a longer timeout")
    return None
