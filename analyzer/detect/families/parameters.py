"""A tool other than the shell, called with input that it refuses."""

import re

from analyzer.clients.events import Call
from analyzer.detect import meaning, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import FUZZY, Finding, Trigger
from analyzer.safety.words import code, plain

HINTS = hints(
    'parameter|keyword argument|unrecognized key|unknown argument|required|"path":|exceeds maximum|'
    "be broadcast|already leading|await is only|use the notebookedit|unrecognized file type"
)

_PATH = r"\"path\": ?\[\s*TOKEN"
_REFUSALS = {
    "unknown": grammar(
        r"unexpected (?:parameter|keyword argument) TOKEN",
        r"Unrecognized keys?(?:\(s\) in object)?: \\?TOKEN",
        r"unknown (?:parameter|argument):? TOKEN",
    ),
    "missing": grammar(
        r"required parameter TOKEN is missing",
        r"missing required (?:parameter|argument|field|property):? TOKEN",
        r"TOKEN is a required property",
        r"(?:^|>|: )TOKEN is required\b",
        r"^TOKEN\n +(?:Field required|Missing required argument)",
        rf"{_PATH}(?P<rest>\s*\],\s*\"message\": ?\"(?:[^\"]*received undefined|Required))",
    ),
    "type": grammar(
        r"parameter TOKEN type is expected as `(?P<wanted>\w+)`",
        rf"\"expected\": ?\"(?P<wanted>\w+)\",(?P<rest>[^{{}}]{{0,120}}){_PATH}",
    ),
    "many": grammar(rf"\"maximum\": ?(?P<wanted>\d{{1,6}}),(?P<rest>[^{{}}]{{0,80}}){_PATH}"),
    "large": grammar(r"exceeds maximum allowed (?:tokens|size)"),
}
_PASSING = (".jsonl", ".log", ".txt", ".output", ".csv", ".diff")  # such files come and go
# Refusals whose remedy cannot be read off the calls: the tool that must succeed next, and the advice.
_KNOWN = {
    "structured messages cannot be broadcast": (
        "",
        "A structured message cannot be broadcast: send it to each teammate by name.",
    ),
    "already leading team": ("TeamDelete", "A session leads one team at a time: run `TeamDelete` before `TeamCreate`."),
    "await is only valid in async": ("", "{tool} has no top-level `await`: use `.then()` or an async function."),
    "use the notebookedit": ("NotebookEdit", "{tool} refuses Jupyter notebooks: use `NotebookEdit`."),
    "unrecognized file type": (
        "",
        "{tool} takes only ripgrep's names as `type` (`ts` covers `.tsx`): else use `glob`.",
    ),
}


def recognise(call: Call, output: str) -> Fault | None:
    if call.command or (call.state == "ok" and not re.match(r"\W{0,5}(?:\w+ ){0,3}error", output, re.I)):
        return None
    for phrase in _KNOWN:
        if phrase in output[:300].lower():
            return Fault(call, "known", "", phrase)
    for kind, refusals in _REFUSALS.items():
        for match in filter(None, (refusal.search(output, 0, 2000) for refusal in refusals)):
            found = match.groupdict()
            return Fault(call, kind, found.get("token", ""), wording(match), wanted=found.get("wanted", ""))
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.call
    if fault.kind == "large":
        return _too_large(episode)
    if not failed.input and fault.kind != "known":
        return None  # a garbled call, not a belief about the tool
    name, tool = fault.token, fault.title
    finding = fault.unfixed(f"parameter {failed.tool} {fault.kind} {name or fault.phrase}", "", scope="portable")
    finding.trigger = Trigger(failed.tool, [], [finding.evidence, *filter(None, [name.lower()])])
    finding.evidence = "refused as invalid input"
    needed, known = _KNOWN.get(fault.phrase, ("", ""))
    for call in episode.successes(within=10):
        if call.tool != (needed or failed.tool):
            continue
        gone, came = (
            [key for key in failed.input if key not in call.input],
            [k for k in call.input if k not in failed.input],
        )
        if fault.kind == "known":
            return fixed(finding, [call], known.format(tool=tool), fault.phrase, resolution="as advised")
        if fault.kind == "unknown" and name in gone and _same_request(failed, call, name):
            new = next((k for k in came if call.input[k] == failed.input[name] or meaning.alike(k, name)), "")
            outcome = f"use {code(new)}" if new else "leave it out"
            return fixed(
                finding,
                [call],
                f"{tool} has no parameter {code(name)}; {outcome}.",
                new,
                resolution=new or "without it",
            )
        if fault.kind == "missing" and name in came:
            instead = f", not {code(*gone)}" if len(gone) == len(came) == 1 else ""
            insists = call.input[name] is True or symptoms.is_guard(failed.output[:300])
            finding.bypass = "sidesteps a refusal" if insists else ""
            return fixed(finding, [call], f"{tool} needs the parameter {code(name)}{instead}.", name)
        if fault.kind == "type" and name in call.input and type(call.input[name]) is not type(failed.input.get(name)):
            wanted = plain(fault.wanted)
            given = ", not a string" * isinstance(failed.input.get(name), str)
            advice = f"{tool} takes {code(name)} as {'an' if wanted[0] in 'aeiou' else 'a'} {wanted}{given}."
            found = fixed(finding, [call], advice, wanted)
            return (
                found.doubted() if '"' in str(failed.input.get(name))[:20] and wanted == "number" else found
            )  # garbled
        if fault.kind == "many" and name in call.input and name in failed.input:
            unit = {"list": " items", "str": " characters"}.get(type(call.input[name]).__name__, "")
            return fixed(finding, [call], f"{tool} takes at most {fault.wanted}{unit} in {code(name)}.", fault.wanted)
    if fault.kind == "unknown" and name in failed.input:
        finding.advice, other = f"{tool} has no parameter {code(name)}.", episode.workaround()
        return fixed(finding, [other], finding.advice, "", base=FUZZY, resolution="another tool") if other else finding
    return None


def _same_request(failed: Call, call: Call, name: str) -> bool:
    """Whether a call passes the refused value again, or the longest of the others."""
    others = [str(value) for key, value in failed.input.items() if key != name]
    values = [str(value) for value in call.input.values()]
    return not others or str(failed.input[name]) in values or max(others, key=len) in values


def _too_large(episode: Episode) -> Finding | None:
    fault = episode.fault
    path = str(fault.call.input.get("file_path", ""))
    if fault.call.tool != "Read" or not path or not (file := episode.relative(path, fault.call)):
        return None
    advice = f"{code(file)} is too large to Read whole: use `offset` and `limit`, or Grep."
    finding = fault.unfixed(f"large {file}", advice, shown=[file], subject="")
    for call in episode.successes(within=8):
        in_parts = call.tool == "Grep" or (call.tool == "Read" and "limit" in call.input)
        if in_parts and path in (call.input.get("file_path"), call.input.get("path")):
            found = fixed(finding, [call], advice, "in parts", base=FUZZY)
            return found.doubted() if "limit" in fault.call.input or file.endswith(_PASSING) else found
    return finding if "limit" not in fault.call.input else None
