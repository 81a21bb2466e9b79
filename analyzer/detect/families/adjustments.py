"""Any other failure that one small change to the same command cured, with nothing else done in between.

The error's grammar is unknown, so the cure may be chance. It counts once another session repeats it.
"""

import re
from dataclasses import replace

from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed
from analyzer.model import Finding, Swap, Trigger
from analyzer.safety.bypass import GUARD
from analyzer.safety.words import SECRET_NAME, code, is_plain
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS
from analyzer.transcript.events import Call

HINTS = ()

LONGEST_ERROR = 3000  # longer output is a report on the work, not a refusal
# These change what is being asked, or only what is printed.
_EVASIVE = re.compile(
    r"-?-(?:f|u|v+|q|y|yes|update\w*|verbose|quiet|silent|debug|fix|write|allow|ignore|exclude|no)(?:-[\w-]*)?"
)


def recognise(call: Call, output: str) -> Fault | None:
    if call.state != "error" or not 0 < len(output.strip()) < LONGEST_ERROR:
        return None
    workers = [command for command in parse(call.command) if command.program not in BYSTANDERS]
    if len(workers) != 1 or workers[0].program == "git" or workers[0].is_probe:  # git's errors are of the moment
        return None
    return Fault(call, "adjustment", "", f"exit code {call.exit}", workers[0], WORK, loose=True)


def explain(episode: Episode) -> Finding | None:
    failed = episode.command
    for call, fix in episode.attempts(within=4, holding=failed.program):
        if fix.name == failed.name and call.state == "ok" and not episode.edited_before(call):
            others = [c for earlier in episode.until(call) for c in parse(earlier.command)]
            if all(c.program in BYSTANDERS or c.is_probe or c.name == failed.name for c in others):
                return _adjusted(episode, call, fix)
    return None


def _adjusted(episode: Episode, call: Call, fix: Command) -> Finding | None:
    fault, failed = episode.fault, episode.command
    gone, came = [w for w in failed.argv[1:] if w not in fix.argv], [w for w in fix.argv[1:] if w not in failed.argv]
    named = [word for word in (*gone, *came) if is_plain(word) and _is_named(word.partition("=")[0], fault.call.output)]
    old, new = (next((word.partition("=")[0] for word in words if word.startswith("-")), "") for words in (gone, came))
    if len(gone) > 2 or len(came) > 2 or any(GUARD.fullmatch(f) for f in (old, new)) or _EVASIVE.fullmatch(new):
        return None
    swap = None
    if not gone and not came:
        change = launch.difference(episode, call, fix)
        if not change or change.how.startswith("from") or re.search(r"DEBUG|LOG|VERBOSE|TRACE", change.remedy):
            return None
        advice, remedy = f"{fault.title} failed as it stood, and worked {change.how}.", change.remedy
    elif not named:
        return None
    elif old or new:
        how = f"{code(new)} in its place" if old and new else "it" if new else "it left out"
        advice = (
            f"{fault.title} failed {f'with {code(old)}' if old else f'without {code(new)}'}, and worked with {how}."
        )
        remedy = f"{old} {new}".strip()
    elif len(gone) == len(came) == 1 and gone == named[:1] and (flag := _flag_of(failed, fix, gone[0], came[0])):
        advice, remedy = f"{code(*fault.names, flag)} refused {code(*gone)}; {code(*came)} worked.", came[0]
        old, swap = gone[0], Swap("value", fault.names, gone[0], came[0])
    else:
        return None
    finding = fault.unfixed(f"adjust {' '.join(fault.key)} {old} {remedy}", advice, shown=[*fault.names, old])
    assert finding.trigger
    cues = [word.partition("=")[0].strip("-").lower() for word in named[:1]]
    trigger = Trigger(fault.call.tool, finding.trigger.words, [fault.phrase, *cues])
    finding = replace(finding, trigger=trigger, swap=swap, note="" if swap else advice)
    return fixed(finding, [call], advice, remedy).doubted()


def _is_named(word: str, output: str) -> bool:
    return len(word) > 1 and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", output))


def _flag_of(failed: Command, fix: Command, old: str, new: str) -> str:
    """The flag whose value changed, if both values read as names."""
    flags = [flag for flag in failed.flags if failed.value_of(flag) == old and fix.value_of(flag) == new]
    names = all(re.fullmatch(r"[a-z][a-z_:@/-]{1,24}", value) for value in (old, new))
    return flags[0] if flags and names and not SECRET_NAME.search(flags[0]) else ""
