"""Whether a call failed, and which rule knows its error. Every result passes through here."""

import re

from analyzer.clients.events import Call
from analyzer.detect import blame, rulebook, symptoms
from analyzer.detect.failure import Failure, is_forgiven, workers
from analyzer.detect.rulebook import Sighting
from analyzer.hook.masking import may_hide_failure
from analyzer.safety.prose import ANSI

LONGEST_COMPLAINT = 1000  # in longer output, an error is one of the things reported on

_OPENS_WITH_AN_ERROR = re.compile(r"\W{0,5}(?:\w+ ){0,3}(?:error|failed)", re.I)


def recognise(call: Call) -> Failure | None:
    if call.state == "timeout":
        return blame.timeout(call, "did not complete within")
    if call.state not in ("ok", "error") or not (text := _worth_reading(call)):
        return None
    for sighting in rulebook.sightings(text):
        if _suits(sighting, call) and (failure := blame.of(call, sighting)):
            return failure
    if call.state == "error" or _hides_a_complaint(call, text):
        working = workers(call)
        return Failure(call, working[0] if len(working) == 1 else None)
    return None


def _worth_reading(call: Call) -> str:
    """The part of a result in which an error may stand; empty if it cannot hold one."""
    text = call.output
    if call.state == "ok":
        may_hide_one = call.exit_unknown or may_hide_failure(call.command) or is_forgiven(call)
        if call.tool == "Bash" and not may_hide_one:
            return ""
        if not call.command and not _OPENS_WITH_AN_ERROR.match(text):
            return ""
        text = text if len(text) <= 2400 else f"{text[:1600]}\n{text[-800:]}"
    elif not text:
        return " "  # a failure that says nothing is still one
    return ANSI.sub("", text) if "\x1b" in text else text


def _suits(sighting: Sighting, call: Call) -> bool:
    rule = sighting.rule
    if call.command:
        return bool(re.fullmatch(rule.tool or ".*", "Bash")) and bool(re.search(rule.line, call.command[:5000], re.M))
    return bool(rule.tool and re.fullmatch(rule.tool, call.tool) and re.search(rule.line, str(call.input)[:5000]))


def _hides_a_complaint(call: Call, text: str) -> bool:
    """Whether a pipe hid the status of a short complaint, or a tool answered with one."""
    if len(text) >= LONGEST_COMPLAINT:
        return False
    if not call.command:
        return call.tool.startswith("mcp__")
    status_says_nothing = call.exit_unknown or is_forgiven(call) or "2>&1 |" in call.command
    return status_says_nothing and symptoms.complains(text) and bool(workers(call))
