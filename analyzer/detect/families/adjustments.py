"""Any other refusal that one small change to the same command cured, with nothing else done in between.

The error's grammar is unknown, so this is never definite and never edits a skill unasked. Unless the error speaks
of what changed, the cure may be chance, and counts only once another session repeats it.
"""

import re
from typing import NamedTuple

from analyzer.clients.events import Call
from analyzer.detect import launch, meaning, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.fault import ANY_ERROR, USAGE, WORK, Fault, fixed, suspects
from analyzer.model import FUZZY, Finding, Swap, Trigger
from analyzer.safety.bypass import GUARD
from analyzer.safety.words import SECRET_NAME, code, is_plain, may_show
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, stands_in

HINTS = (ANY_ERROR,)

LONGEST_ERROR = 3000

# These ask for something else, for less, or only for other output.
_EVASIVE = re.compile(
    r"-[ahkquvxy]+|-f|-?-(?:yes|update\w*|fix|write|allow|ignore|exclude|no|filter|run|only|grep|test(?!-dir)\w*|count"
    r"|jq|log|list|show|limit|continue|abort|retry|web|lib|release|info|reporter|seed)(?:-[\w-]*)?"
)
_UNKNOWN_NAME = re.compile(r"no such|not found|not exist|not contain|not match|unknown|ambiguous|unable to find", re.I)
_NAME = re.compile(r"(?!.*[tT]est)[A-Za-z:@][A-Za-z_:@-]{1,40}")


class _Cure(NamedTuple):
    how: str  # ends the sentence "It failed until it was run ..."
    remedy: str
    certain: bool
    old: str = ""
    swap: Swap | None = None


def recognise(call: Call, output: str) -> Fault | None:
    if not call.command or call.state == "timeout" or not 0 < len(call.output.strip()) < LONGEST_ERROR:
        return None
    workers = [command for command in suspects(call) if not _is_incidental(command)]
    if len(workers) != 1 or workers[0].program == "git":  # git's errors are of the moment
        return None
    return Fault(
        call, "adjustment", "", f"exit code {call.exit}" if call.exit else "refused", workers[0], WORK, loose=True
    )


def explain(episode: Episode) -> Finding | None:
    failed, known = episode.command, episode.fault_of(episode.call)
    if known and known.stage == USAGE:
        return None  # its own family has weighed the fix
    for call, fix in episode.attempts(within=5):
        swapped = stands_in(failed.program, fix.program) and fix.argv[1:2] == failed.argv[1:2]
        if (fix.name == failed.name or swapped or launch.prefix(failed, fix)) and "-list" not in fix.argv:
            between = [command for earlier in (*episode.until(call), call) for command in parse(earlier.command)]
            alone = all(c.name in (failed.name, fix.name) or _is_incidental(c) or _only_asks(c) for c in between)
            return _adjusted(episode, call, fix) if alone and not episode.edited_before(call) else None
    return None


def _is_incidental(command: Command) -> bool:
    return (
        command.program in BYSTANDERS or command.is_probe or launch.prepares(command) or command.name[1:2] == ("init",)
    )


def _only_asks(command: Command) -> bool:
    return any(word in ("ps", "get", "config", "-list") or meaning.only_looks(word) for word in command.argv[1:3])


def _adjusted(episode: Episode, call: Call, fix: Command) -> Finding | None:
    fault, failed, error = episode.fault, episode.command, episode.call.output
    cue = symptoms.signature(error)
    still_fails = cue in call.output.lower() or (not fix.checked and symptoms.complains(call.output))
    if still_fails or symptoms.PASSING.search(error):
        return None
    if launch.prefix(failed, fix) or fix.argv[1:] == failed.argv[1:]:
        cure = _relaunched(episode, call, fix)
    elif (known := episode.fault_of(episode.call)) and known.token in (failed.words[0], failed.argv[0]):
        return None  # no option cures a program that would not start
    else:
        gone = list(dict.fromkeys(word for word in failed.argv[1:] if word not in fix.argv))
        came = list(dict.fromkeys(word for word in fix.argv[1:] if word not in failed.argv))
        cure = None if symptoms.REPORT.search(error) else _renamed(fault, gone, came) or _option(fault, fix, gone, came)
    if not cure:
        return None
    advice = f"{fault.title} failed until it was run {cure.how}."
    finding = fault.unfixed(f"adjust {' '.join(fault.key)} {cure.remedy}", advice, shown=[*fault.names, cure.old])
    assert finding.trigger
    finding.trigger = Trigger(fault.call.tool, finding.trigger.words, [cue])
    finding.bypass = "sidesteps a refusal" if symptoms.is_guard(error) else ""
    finding = fixed(finding, [call], advice, cure.remedy, base=FUZZY, swap=cure.swap)
    return finding if cure.certain else finding.doubted()


def _relaunched(episode: Episode, call: Call, fix: Command) -> _Cure | None:
    certain = not symptoms.REPORT.search(episode.call.output)
    if fix.name != episode.command.name and not launch.prefix(episode.command, fix):
        script = episode.command.head[len(fix.head) :] if fix.argv[1:] == episode.command.argv[1:] else ()
        here = episode.relative(".", episode.call, episode.command) or "."
        where = "" if here == "." else f", in {code(f'{here}/')}"
        return _Cure(f"as {code(*fix.wrapper, *fix.head, *script)}{where}", fix.program, certain)
    change = launch.difference(episode, call, fix)
    if not change or re.search(r"^cd |DEBUG|LOG|VERBOSE|TRACE|PORT", change.remedy):
        return None
    return _Cure(*change, certain or _speaks_of(episode.call.output, change.remedy))


def _renamed(fault: Fault, gone: list[str], came: list[str]) -> _Cure | None:
    """One name, which the error says is unknown, gave way to another: a package, service, scheme or user."""
    error = fault.call.output
    if (
        len(gone) != 1
        or len(came) != 1
        or not all(map(_NAME.fullmatch, gone + came))
        or not _UNKNOWN_NAME.search(error)
    ):
        return None
    (old,), (new,) = gone, came
    if not re.search(rf"(?<![\w-]){re.escape(old)}(?![\w-])", error) or meaning.relation(old, new) == "other":
        return None
    certain = meaning.alike(old, new) or new.rpartition(":")[2] in error
    return _Cure(f"with {code(new)} in place of {code(old)}", new, certain, old, Swap("value", fault.names, old, new))


def _option(fault: Fault, fix: Command, gone: list[str], came: list[str]) -> _Cure | None:
    """One option came, went, or took another's place, and no other argument changed."""
    assert fault.command
    old, new = _one_option(fault.command, gone), _one_option(fix, came)
    if old is None or new is None or old == new:
        return None
    old_flag, new_flag = old.partition("=")[0], new.partition("=")[0]
    unwanted = any(GUARD.fullmatch(flag) or SECRET_NAME.search(flag) for flag in (old_flag, new_flag))
    if unwanted or _EVASIVE.fullmatch(new_flag or old_flag) or (new and meaning.only_shows(new_flag) and new != "--"):
        return None
    if old and new and meaning.relation(old_flag, new_flag) == "other":
        return None
    certain = _speaks_of(fault.call.output, f"{old} {new}") or (new_flag == old_flag)
    if not new:
        return _Cure(f"without {code(old_flag)}", f"without {old_flag}", certain, old_flag)
    return _Cure(f"with {code(new)}{f' in place of {code(old)}' if old else ''}", new, certain, old_flag)


def _one_option(command: Command, words: list[str]) -> str | None:
    """The option that these words make up, with its value if that may be shown; None if they are more."""
    if not words:
        return ""
    flag = words[0].partition("=")[0]
    value = (command.value_of(flag) or "") if words[1:] or "=" in words[0] else ""
    glued = not value and not flag.startswith("--") and len(flag) > 4  # as in -pSECRET
    if not flag.startswith("-") or words[1:] not in ([], [value]) or glued or not is_plain(flag):
        return None
    joinable = flag.startswith("--") or "=" in words[0]
    return f"{flag}={value}" if joinable and may_show(flag, value) else flag


def _speaks_of(error: str, remedy: str) -> bool:
    said = set(re.findall(r"[a-z]{3,}", error.lower()))
    return any(word in said or f"{word}s" in said for word in meaning.parts(remedy.partition("=")[0]) if len(word) > 2)
