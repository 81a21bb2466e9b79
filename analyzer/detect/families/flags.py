"""An option that the program does not have."""

import re
from dataclasses import replace
from functools import partial

from analyzer.clients.events import Call
from analyzer.detect import meaning, usage
from analyzer.detect.blame import blame
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import FUZZY, Finding, Swap
from analyzer.safety.bypass import GUARD, dropped_guard
from analyzer.safety.words import code
from analyzer.shell.command import Command, is_flag
from analyzer.shell.programs import SYSTEM

HINTS = hints(
    "unknown |unrecogni|invalid |illegal |bad option|bad flag|unexpected arg|unexpected opt|unsupported |"
    "no such opt|no such flag|undefined opt|undefined flag|but not defined|is ambiguous|is not supported|"
    "does not exist|not recognized|t expected|nonexistent flag|was replaced by|has been removed|option named|"
    "parameter name|usage: git"
)

_REFUSALS = grammar(
    r"(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|unexpected|unsupported|no such|undefined)"
    r" (?:(?:shorthand|compiler|command.line|long|short|global) )?"
    r"(?:flag|option|(?<!invalid )argument|argument:|switche?|predicate)"
    r"s?(?:\(s\))?:? +(?:-- |\[\"?)?TOKEN",
    r"flag provided but not defined: TOKEN",
    r"(?:option|flag) TOKEN(?P<value>=\S*)?"
    r" (?:is ambiguous|is not supported|does not exist|(?:is )?not recognized|is unk)",
    r"The TOKEN option does not exist",
    r"(?:Could not find an option named|Unknown switch\.\s+Switch:) TOKEN",
    r"Option TOKEN (?:was replaced by|has been removed)",
    r"Found argument TOKEN which wasn't expected",
    r": TOKEN: (?:unknown primary|unknown option|invalid option)",
    r"Nonexistent flags?: TOKEN",
    r"parameter cannot be found that matches parameter name TOKEN",
)
_CLUSTER = re.compile(r"-[A-Za-z]{2,8}")


def recognise(call: Call, output: str) -> Fault | None:
    for refusal in _REFUSALS:
        for match in list(refusal.finditer(output))[:3]:
            listed = re.findall(r", ([\w:-]+)", output[match.end() :].partition("\n")[0][:100])
            fault = blame(call, "flag", wording(match), partial(_flag_in, token=match["token"]))
            if fault and not set(listed) & set(fault.head):  # or else it is the subcommand that is unknown
                return fault
    if call.exit == 129 and "usage: git" in output:  # some of git's commands print only their usage
        return blame(call, "flag", "usage: git", lambda command: _only_stranger(command, call.output))
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed, flag = episode.fault, episode.command, episode.fault.token
    of_machine = fault.key[0] in SYSTEM
    lack = f"{fault.title} has no {code(flag)}{' here' * of_machine}"
    if fault.through:
        lack = f"{fault.title} runs through {code(fault.through)} here, which has no {code(flag)}"
    finding = fault.unfixed(f"flag {' '.join(fault.key)} {flag}", f"{lack}.", avoid=usage.form(failed, flag))
    finding.scope = "portable" if fault.is_portable else "project"
    if finding.trigger and flag not in failed.flags:  # it stood in a cluster
        finding.trigger.words.pop()
    for call, fix in episode.attempts(holding=failed.program):
        if not episode.calls_the_same(call, fix):
            continue
        if "--" in fix.argv and flag in fix.argv[fix.argv.index("--") :] and "--" not in failed.argv:
            advice = f"{fault.title} takes {code(flag)} only after `--`."
            return fixed(finding, [call], advice, f"-- {flag}", note=advice, avoid="")
        if _flag_in(fix, flag) and fix.wrapper == failed.wrapper and fix.head == failed.head and call.state == "ok":
            return None  # the program has it after all
        if not _flag_in(fix, flag) and episode.same_target(call, but=[failed.value_of(flag)]):
            return _mended(finding, fault, lack, call, fix) or finding
    if GUARD.fullmatch(flag) or not (other := episode.workaround()):
        return finding
    return fixed(finding, [other], finding.advice, "", base=FUZZY, resolution="another command")


def _mended(finding: Finding, fault: Fault, lack: str, call: Call, fix: Command) -> Finding | None:
    assert fault.command
    failed, flag = fault.command, fault.token
    new, value = _replacement(failed, fix, flag), failed.value_of(flag)
    finding.bypass = _bypass(failed, fix, flag, new)
    if new and not finding.bypass and _does_another_job(failed, fix, flag, new):
        return None
    if new:
        finding = fixed(finding, [call], f"{lack}; {code(new)} worked.", new, use=usage.form(fix, new))
        if failed.program in SYSTEM or fault.through or flag not in failed.flags:
            finding.note = f"If {fault.title} refuses {code(flag)}, use {code(new)}."
            return finding
        borne_out = _means_the_same(fault, fix, new)
        untouched = _rest(failed, flag) == _rest(fix, new) or _same_value(failed, fix, flag, new)
        finding.swap = Swap("flag" if borne_out and untouched else "value", fault.names, flag, new)
        return finding if borne_out or value else replace(finding, base=FUZZY)
    if not set(fix.flags) <= set(failed.flags):  # which of the new flags does its job is not known
        return fixed(finding, [call], f"{lack}.", "", resolution="with other options")
    if _rest(fix, "") in (_rest(failed, flag), _rest(failed, flag, value)):
        finding.swap = Swap("drop", fault.names, flag, "")
    harmless = meaning.only_shows(flag) or failed.program in SYSTEM  # leaving out another may change what happens
    return fixed(finding, [call], f"{lack}{'; it worked without it' * harmless}.", "", resolution="without it")


def _bypass(failed: Command, fix: Command, flag: str, new: str) -> str:
    by_convention = failed.program not in SYSTEM  # elsewhere, a bare -n is a dry run and a bare -f forces
    if dropped_guard(failed.flags, fix.flags) or (by_convention and flag == "-n" and not new):
        return "drops a guard"
    names_a_file = flag.startswith(("--f", "--in")) or _same_value(failed, fix, flag, new)
    return "uses force" if by_convention and new == "-f" and not names_a_file else ""


def _same_value(failed: Command, fix: Command, flag: str, new: str) -> bool:
    return failed.value_of(flag) == (fix.value_of(new) or False)


def _does_another_job(failed: Command, fix: Command, flag: str, new: str) -> bool:
    relation = meaning.relation(flag, new)
    if relation == "unknown" and min(len(flag), len(new)) > 2 and not _same_value(failed, fix, flag, new):
        return meaning.only_shows(flag) and not meaning.only_shows(new)
    return relation == "other"


def _means_the_same(fault: Fault, fix: Command, new: str) -> bool:
    """Whether anything but its place says that a flag does the refused one's job."""
    assert fault.command
    failed, flag = fault.command, fault.token
    if bool(GUARD.fullmatch(flag)) != bool(GUARD.fullmatch(new)) or meaning.differ_in_unit(flag, new):
        return False
    carries_value = _same_value(failed, fix, flag, new)
    abbreviated = len(new) == 2 and flag.startswith(f"-{new}")
    both_display = meaning.only_shows(flag) and meaning.only_shows(new) and len(new) > 2
    return meaning.relation(flag, new) == "same" or carries_value or abbreviated or both_display or fault.suggests(new)


def _replacement(failed: Command, fix: Command, flag: str) -> str:
    """The flag that took this one's place, if one did."""
    added = [new for new in fix.flags if new not in failed.flags]
    if flag not in failed.flags:  # one letter of a cluster
        letters = set("".join(old for old in failed.flags if _CLUSTER.fullmatch(old)))
        if not letters - {flag[1]} <= set("".join(fix.flags)):
            return ""  # it is another use of the program
        added = [new if new.startswith("--") else "-" + "".join(c for c in new if c not in letters) for new in added]
        return added[0] if len(added) == 1 and added[0] != "-" else ""
    value = failed.value_of(flag) or ""
    for new in added:
        new_value = fix.value_of(new) or ""
        same_value = _same_value(failed, fix, flag, new) or meaning.alike(value, new_value)
        if meaning.alike(flag, new) or same_value or flag.strip("-") == new_value:
            return new
    if len(added) != 1 or not set(fix.flags) >= set(failed.flags) - {flag}:
        return ""
    spare, new_value = set(_rest(fix, added[0])) - set(_rest(failed, flag)), fix.value_of(added[0]) or ""
    other_value = spare == {new_value} and value.isalpha() and new_value.isalpha()
    return added[0] if not spare or other_value else ""


def _rest(command: Command, flag: str, value: str | None = None) -> list[str]:
    """The arguments but for a flag, and maybe its value, in no order."""
    words = [part for word in command.argv[1:] for part in (word.split("=", 1) if is_flag(word) else [word])]
    return sorted(word for word in words if word not in (flag, value))


def _flag_in(command: Command, token: str) -> str:
    """The flag that an error's token stands for."""
    name = token.lstrip("-")
    # Parsers drop the dashes or a `no-`, and PowerShell changes the case.
    spellings = {token, f"--{name}", f"--no-{name}"} | ({f"-{name}"} if token == name else set())
    for flag in command.flags:
        if flag in spellings or (len(name) > 1 and token == name and flag.lower() == f"-{name.lower()}"):
            return flag
    for flag in (flag for flag in command.flags if len(name) == 1 and not flag.startswith("--")):
        if command.program == "find" and flag[1] == name:  # a stand-in that knows none of its long options
            return flag
        if flag[1] == name or (_CLUSTER.fullmatch(flag) and name in flag):
            return f"-{name}"
    return ""


def _only_stranger(command: Command, output: str) -> str:
    strangers = [flag for flag in command.flags if flag.startswith("--") and flag not in output]
    return strangers[0] if command.program == "git" and len(strangers) == 1 else ""
