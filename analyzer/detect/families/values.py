"""A tool that refused one value, and took the same request with that value changed."""

import re

from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.fault import ANY_ERROR, WORK, Fault, fixed
from analyzer.model import FUZZY, Finding, Trigger
from analyzer.safety.words import SECRET_NAME, code, is_plain

HINTS = (ANY_ERROR,)

_SHAPES = {
    "a UUID": re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "an absolute path": re.compile(r"/[^\n]*"),
    "a full URL": re.compile(r"https?://\S+"),
}
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]{1,19}")


def recognise(call: Call, output: str) -> Fault | None:
    if not call.tool.startswith(("mcp__", "Grep")) or len(output) > 1500 or symptoms.is_guard(output):
        return None
    return Fault(call, "value", "", "refused", stage=WORK, loose=True)


def explain(episode: Episode) -> Finding | None:
    fault, old = episode.fault, episode.call.input
    again = [call for call in episode.successes(within=8) if call.tool == fault.call.tool]
    if not (call := max(again, key=lambda call: sum(old[key] == call.input.get(key) for key in old), default=None)):
        return None
    changed = [key for key in old if key in call.input and old[key] != call.input[key] and len(str(old[key])) < 200]
    named = [key for key in changed if re.search(rf"\b{re.escape(key)}\b", fault.call.output)]
    keys = named or (changed if len(changed) < len(old) else [])
    return _finding(fault, call, keys[0], bool(named)) if len(keys) == 1 and not SECRET_NAME.search(keys[0]) else None


def _finding(fault: Fault, call: Call, key: str, certain: bool) -> Finding | None:
    old, new = str(fault.call.input[key]), str(call.input[key])
    shape = next((name for name, shape in _SHAPES.items() if shape.fullmatch(new) and not shape.fullmatch(old)), "")
    if shape:
        advice, remedy, words = f"{fault.title} takes {code(key)} as {shape}.", shape, []
    elif all(_NAME.fullmatch(value) and is_plain(value) for value in (old, new)):
        advice, remedy, words = f"{fault.title} refused {code(old)} as {code(key)}; {code(new)} worked.", new, [old]
    else:
        return None
    if not (cue := symptoms.signature(fault.call.output)):
        return None
    finding = fault.unfixed(f"value {call.tool} {key} {''.join(words)}", advice, shown=[key, *words])
    finding.trigger = Trigger(call.tool, [word.lower() for word in (key, *words)], [cue])
    finding = fixed(finding, [call], advice, remedy, base=FUZZY)
    return finding if certain else finding.doubted()
