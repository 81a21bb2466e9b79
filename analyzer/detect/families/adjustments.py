"""Any other refusal that one small change to the same command cured, with nothing else done in between.

The error's grammar is unknown, so this is never definite. Where it looks like a report on the work, or a value
changed, the cure may be chance, and counts only once another session repeats it.
"""

import re
from posixpath import dirname, splitext

from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import ANY_ERROR, WORK, Fault, fixed, suspects
from analyzer.detect.launch import Change
from analyzer.detect.signature import signature
from analyzer.model import FUZZY, Finding, Swap, Trigger
from analyzer.safety.bypass import GUARD
from analyzer.safety.words import SECRET_NAME, code, is_plain
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, stands_in
from analyzer.transcript.events import Call

HINTS = ("error:", "error ", "fatal:", ANY_ERROR)

LONGEST_REFUSAL = 1200
LONGEST_REPORT = 3000
# These ask for something else, for less, or only for other output.
_EVASIVE = re.compile(
    r"-[ahkquvxy]+|-f|-?-(?:yes|update\w*|verbose|quiet|silent|debug|fix|write|allow|ignore|exclude|no|filter|run|only"
    r"|grep|test\w*|count|json|jq|format|log|list|show|stat|limit|short|continue|abort|retry)(?:-[\w-]*)?"
)
_REPORT = re.compile(r"\d+ (?:failed|passed|errors?|problems?|issues?)|--- FAIL|Traceback|AssertionError|:\d+:\d+")
_COMPLAINS = re.compile(r"^\W{0,3}(?:\S+ )?(?:error|fatal)\b", re.I | re.M)
_NAME = re.compile(r"[A-Za-z][A-Za-z_:@/=-]{1,24}")


def recognise(call: Call, output: str) -> Fault | None:
    if not call.command or not 0 < len(call.output.strip()) < LONGEST_REPORT:
        return None
    if call.state != "error" and not (len(call.output) < LONGEST_REFUSAL and _COMPLAINS.search(output)):
        return None
    workers = [command for command in suspects(call) if not _is_incidental(command)]
    if len(workers) != 1 or workers[0].program == "git":  # git's errors are of the moment
        return None
    return Fault(
        call, "adjustment", "", f"exit code {call.exit}" if call.exit else "error", workers[0], WORK, loose=True
    )


def explain(episode: Episode) -> Finding | None:
    failed = episode.command
    for call, fix in episode.attempts(within=5):
        swapped = stands_in(failed.program, fix.program) and fix.argv[1:2] == failed.argv[1:2]
        if (fix.name == failed.name or swapped) and not episode.edited_before(call):
            others = [command for earlier in (*episode.until(call), call) for command in parse(earlier.command)]
            alone = all(command.name in (failed.name, fix.name) or _is_incidental(command) for command in others)
            return _adjusted(episode, call, fix) if alone else None
    return None


def _is_incidental(command: Command) -> bool:
    return command.program in BYSTANDERS or command.is_probe or command.words[1:2] in (("use",), ("activate",))


def _adjusted(episode: Episode, call: Call, fix: Command) -> Finding | None:
    fault, failed = episode.fault, episode.command
    cue = signature(fault.call.output)
    if not cue or cue in call.output.lower() or (not fix.checked and _COMPLAINS.search(call.output)):
        return None
    gone = list(dict.fromkeys(word for word in failed.argv[1:] if word not in fix.argv))
    came = list(dict.fromkeys(word for word in fix.argv[1:] if word not in failed.argv))
    swap = _value(fault, failed, fix, gone, came)
    change = _options(failed, fix, gone, came) if gone or came else _launch(episode, call, fix)
    if swap:
        change = Change(f"with {code(swap.new)} in place of {code(swap.old)}", swap.new)
    if not change:
        return None
    advice = f"{fault.title} failed{_target(episode)}, and worked {change.how}."
    old = [word.partition("=")[0] for word in gone[:1] if is_plain(word.partition("=")[0])]
    finding = fault.unfixed(f"adjust {' '.join(fault.key)} {change.remedy}", advice, shown=[*fault.names, *old])
    assert finding.trigger
    finding.trigger = Trigger(fault.call.tool, finding.trigger.words, [cue])
    finding = fixed(finding, [call], advice, change.remedy, base=FUZZY, swap=swap, note="" if swap else advice)
    refusal = len(fault.call.output) < LONGEST_REFUSAL and not _REPORT.search(fault.call.output)
    return finding if refusal and not swap else finding.doubted()


def _launch(episode: Episode, call: Call, fix: Command) -> Change | None:
    if fix.name != episode.command.name:
        return Change(f"as {code(*fix.wrapper, *fix.head)}", fix.program)
    change = launch.difference(episode, call, fix)
    return None if not change or re.search(r"^cd |DEBUG|LOG|VERBOSE|TRACE|PORT", change.remedy) else change


def _options(failed: Command, fix: Command, gone: list[str], came: list[str]) -> Change | None:
    """One option came, went, or took another's place, and no other argument changed."""
    if (old := _one_option(failed, gone)) is None or (new := _one_option(fix, came)) is None:
        return None
    old_flag, new_flag = old.partition("=")[0], new.partition("=")[0]
    if GUARD.fullmatch(old_flag) or GUARD.fullmatch(new_flag) or _EVASIVE.fullmatch(new_flag) or old == new:
        return None
    if not new:
        return None if _EVASIVE.fullmatch(old_flag) else Change(f"without {code(old_flag)}", f"without {old_flag}")
    return Change(f"with {code(new)}{f' in place of {code(old)}' if old else ''}", new)


def _one_option(command: Command, words: list[str]) -> str | None:
    """The option that these words make up, with its value if that is a harmless name; None if they are more."""
    if not words:
        return ""
    flag = words[0].partition("=")[0]
    value = command.value_of(flag) or ""
    if not flag.startswith("-") or words[1:] not in ([], [value]):
        return None
    shown = (words[1:] or "=" in words[0]) and _NAME.fullmatch(value) and len(value) < 13 and len(flag) > 2
    return f"{flag}={value}" if shown and not SECRET_NAME.search(flag) else flag


def _value(fault: Fault, failed: Command, fix: Command, gone: list[str], came: list[str]) -> Swap | None:
    """A flag's value that the error names, changed for another name."""
    if (
        len(gone) != 1
        or len(came) != 1
        or not all(map(_NAME.fullmatch, gone + came))
        or gone[0] not in fault.call.output
    ):
        return None
    flags = [flag for flag in failed.flags if [failed.value_of(flag)] == gone and [fix.value_of(flag)] == came]
    return Swap("value", fault.names, gone[0], came[0]) if flags and not SECRET_NAME.search(flags[0]) else None


def _target(episode: Episode) -> str:
    """The folder that the command worked on, since the change may be needed only there."""
    for word in episode.command.operands:
        if word.startswith("./") or (word.count("/") and not word.startswith(("/", "repos/")) and is_plain(word)):
            folder = dirname(word) if splitext(word)[1] or word.endswith("...") else word.rstrip("/")
            if folder not in ("", ".") and is_plain(folder):
                return f" on {code(folder.removeprefix('./') + '/')}"
    return ""
