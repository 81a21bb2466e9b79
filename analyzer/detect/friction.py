"""Trouble that teaches no lesson but is worth counting."""

from analyzer.clients.events import Call

_KINDS = {
    "String to replace not found": "edit: text not found",
    "matches of the string to replace": "edit: text not unique",
    "File has not been read yet": "edit: file not read first",
    "modified since read": "edit: file changed since it was read",
    "The user doesn't want": "refused by you",
    "[Request interrupted": "interrupted by you",
    "PreToolUse": "refused by a hook",
}


def kind(call: Call) -> str:
    is_a_tools_error = call.state == "error" and not call.command
    if call.state != "declined" and not is_a_tools_error:
        return ""
    known = next((kind for phrase, kind in _KINDS.items() if phrase in call.output[:200]), "")
    return known or ("refused by a rule" if call.state == "declined" else "")


def retries(calls: list[Call]) -> set[Call]:
    """The calls that repeat a failed call just before them."""
    failures = ((at, call) for at, call in enumerate(calls) if call.state in ("error", "timeout"))
    again = ((failed, call) for at, failed in failures for call in calls[at + 1 : at + 4])
    return {call for failed, call in again if (failed.command or failed.input) == (call.command or call.input)}
