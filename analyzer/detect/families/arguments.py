"""A known command with an argument missing, surplus, out of place or of a value that it does not take."""

import re
from functools import partial

from analyzer.clients.events import Call
from analyzer.detect import meaning
from analyzer.detect.blame import blame
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import Finding, Swap
from analyzer.safety.bypass import dropped_guard
from analyzer.safety.words import SECRET_NAME, code, is_plain
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS

HINTS = hints(
    "invalid choice|invalid argument|invalid value|is invalid|unrecogni|are required|missing opt|missing req|"
    "missing flag|missing arg|required flag|required opt|required arg|must provide|must specify|must supply|"
    "must pass|requires --|requires the|is required|must come before|arg(s)|too many arg|unexpected extra|"
    "unexpected arg"
)

_FLAG = r"['\"`\u2018]?(?P<flag>--?[\w-]+)"
_REFUSALS = {
    "value": grammar(
        rf"argument (?P<short>-\w/)?{_FLAG}: invalid choice: TOKEN",
        rf"invalid (?:argument|value) TOKEN for (?P<short>\"-\w, )?{_FLAG}",
        rf"Invalid value for {_FLAG}(?P<short>[^:\n]{{0,20}}): TOKEN is not one of",
        rf"option (?P<short>'-\w, )?{_FLAG}(?P<name>[^'\n]{{0,30}})' argument TOKEN is invalid",
        r"unrecognized file type: TOKEN",
    ),
    "missing": grammar(
        r"arguments are required: (?P<short>[\w ,]{0,60}-\w/|[\w ,]{0,60}?)(?=--)TOKEN",
        r"Missing (?:required )?(?:option|flag|argument)s?:? (?P<short>'-\w' / )?TOKEN",
        r"required flag\(s\) TOKEN",
        r"required option (?P<short>'-\w, )?TOKEN",
        r"required arguments were not provided:\s+(?=--)TOKEN",
        r"(?:must (?:provide|specify|supply|pass)|requires(?: the)?) (?=.?--)TOKEN",
        r"(?<![\w-])(?=.?--)TOKEN (?:flag |option )?(?:is )?required",
    ),
    "order": grammar(r"option TOKEN must come before"),
    "surplus": grammar(
        r"accepts (?:at most )?(?P<most>\d) arg\(s\), received",
        r"too many arguments(?P<name> for '[^'\n]*')?\. Expected (?P<most>\d)",
        r"(?:unrecognized arguments:|unexpected extra arguments? \(|unexpected argument) ?(?!.?-)TOKEN",
    ),
}


def recognise(call: Call, output: str) -> Fault | None:
    for kind, refusals in _REFUSALS.items():
        for match in filter(None, (refusal.search(output) for refusal in refusals if call.command)):
            token = match.groupdict().get("token") or ""
            if fault := blame(call, kind, wording(match), partial(_token_in, kind=kind, token=token)):
                fault.token = match["most"] if not token else fault.token
                return fault
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.command
    for call, fix in episode.attempts(within=10, holding=failed.program):
        if episode.calls_the_same(call, fix) and (found := _REPAIRS[fault.kind](fault, failed, call, fix)):
            found.bypass = "drops a guard" if dropped_guard(failed.flags, fix.flags) else ""
            return found
    return None


def _token_in(command: Command, kind: str, token: str) -> str:
    if command.program in BYSTANDERS and kind in ("missing", "surplus"):
        return ""
    if kind == "missing":
        flag = token if token.startswith("-") else f"--{token}"
        return flag if flag not in command.flags else ""
    if kind == "surplus":
        return (token if token in command.argv[1:] else "") if token else "".join(command.operands[:1])
    return token if token in command.flags or token in map(command.value_of, command.flags) else ""


def _value(fault: Fault, failed: Command, call: Call, fix: Command) -> Finding | None:
    old = fault.token
    flag = next((flag for flag in failed.flags if failed.value_of(flag) == old), "")
    new = fix.value_of(flag) or ""
    if new == old or SECRET_NAME.search(flag) or not all(len(v) <= 16 and v[0].isalpha() for v in (old, new or old)):
        return None
    lack = f"{code(*fault.names, flag)} does not take {code(old)}"
    finding = fault.unfixed(f"value {' '.join(fault.key)} {flag} {old}", "", shown=[*fault.names, flag, old])
    if new and meaning.relation(old, new) != "other":
        return fixed(finding, [call], f"{lack}; {code(new)} worked.", new, swap=Swap("value", fault.names, old, new))
    came = [other for other in fix.flags if other not in failed.flags]
    moved = len(came) == 1 and (
        came[0] == f"--{old}" or re.search(rf"[:.]{re.escape(old)}$", fix.value_of(*came) or "")
    )
    if moved and flag not in fix.flags:  # `--merged`, `--search is:merged`, `--glob '*.tsx'`
        return fixed(finding, [call], f"{lack}; {code(*came)} worked.", came[0])
    return None


def _missing(fault: Fault, failed: Command, call: Call, fix: Command) -> Finding | None:
    flag = fault.token
    if flag not in fix.flags and not {flag[1:3]} & (set(fix.flags) - set(failed.flags)):
        return None
    advice = f"{fault.title} needs {code(flag)}."
    finding = fault.unfixed(f"missing {' '.join(fault.key)} {flag}", "", shown=fault.names)
    if finding.trigger:
        finding.trigger.errors.append(flag.strip("-").lower())
    return fixed(finding, [call], advice, flag, note=advice)


def _order(fault: Fault, failed: Command, call: Call, fix: Command) -> Finding | None:
    if fault.token not in fix.flags:
        return None
    advice = f"{fault.title} takes options such as {code(fault.token)} only before its other arguments."
    finding = fault.unfixed(f"order {' '.join(fault.key)}", "", shown=fault.names)
    return fixed(finding, [call], advice, "options first", note=advice)


def _surplus(fault: Fault, failed: Command, call: Call, fix: Command) -> Finding | None:
    finding = fault.unfixed(
        f"surplus {' '.join(fault.key)}", "", shown=fault.names, evidence="refused as having too many arguments"
    )
    for flag in fix.flags:
        if flag not in failed.flags and fix.value_of(flag) in failed.operands and is_plain(flag):
            advice = f"{fault.title} takes no such plain argument: pass it with {code(flag)}."
            return fixed(finding, [call], advice, flag, note=advice)
    if "--" in fix.argv and "--" not in failed.argv and fault.token in fix.argv[fix.argv.index("--") :]:
        advice = f"{fault.title} takes further arguments only after `--`."
        return fixed(finding, [call], advice, "--", note=advice)
    if len(fix.operands) >= len(failed.operands) or not set(fix.flags) >= set(failed.flags):
        return None
    count = int(fault.token) if len(fault.token) == 1 and fault.token.isdigit() else len(fix.operands)
    if not fault.token.isdigit() and fix.flags:
        return None  # its flags' values cannot be told from its arguments
    limit = {0: "no arguments", 1: "only one argument"}.get(count, f"at most {count} arguments")
    advice = f"{fault.title} takes {limit}{', and no paths after `--`' * ('--' in failed.argv)}."
    return fixed(finding, [call], advice, limit, note=advice)


_REPAIRS = {"value": _value, "missing": _missing, "order": _order, "surplus": _surplus}
