"""Which families know a call's error. Every result passes through here, so one scan finds the lines worth a look."""

from ahocorasick_rs import AhoCorasick, Implementation

from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.families import FAMILIES, Family
from analyzer.detect.fault import ANY_ERROR, Fault
from analyzer.hook.masking import may_hide_failure
from analyzer.safety.prose import ANSI

LONGEST_COMPLAINT = 1000
MOST_LINES = 12  # shown to one family

_HINTS = [(hint, family) for family in FAMILIES for hint in family.HINTS if hint != ANY_ERROR]
_SCANNER = AhoCorasick([hint for hint, _ in _HINTS], implementation=Implementation.DFA)
_CATCH_ALLS = [family for family in FAMILIES if ANY_ERROR in family.HINTS]


def recognise(call: Call) -> list[tuple[Family, Fault]]:
    if call.state not in ("ok", "error", "timeout"):
        return []
    text = call.output
    if call.state == "ok":
        if call.tool == "Bash" and not may_hide_failure(call.command):
            return []
        text = text if len(text) <= 2400 else f"{text[:1600]}\n{text[-800:]}"
    text = ANSI.sub("", text) if "\x1b" in text else text
    hits, failed = _SCANNER.find_matches_as_indexes(text.lower(), overlapping=True), _failed(call, text)
    if not (hits or failed):
        return []
    places: dict[Family, list[int]] = {family: [] for family in (_CATCH_ALLS if failed else ())}
    for hint, at, _ in hits:
        places.setdefault(_HINTS[hint][1], []).append(at)
    asked = [family for family in FAMILIES if family in places]
    faults = [
        (family, family.recognise(call, _excerpt(text, places[family]) if call.command else text)) for family in asked
    ]
    return [(family, fault) for family, fault in faults if fault]


def _failed(call: Call, text: str) -> bool:
    """Whether the client says so, or a pipe hid the status of a short complaint."""
    if call.state != "ok":
        return True
    return len(text) < LONGEST_COMPLAINT and "2>&1 |" in call.command and symptoms.complains(text)


def _excerpt(text: str, places: list[int]) -> str:
    """The lines that hold these places, each with the line after it."""
    spans: dict[int, int] = {}
    for at in places[:MOST_LINES]:
        start = max(text.rfind("\n", 0, at) + 1, at - 300)
        end = text.find("\n", text.find("\n", at) + 1 or len(text))
        spans[start] = min(end if end > 0 else len(text), at + 400)
    return "\n".join(text[start:end] for start, end in spans.items())
