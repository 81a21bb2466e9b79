"""Trouble that teaches no lesson but is worth counting."""

from analyzer.transcript.events import Call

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
    if call.state != "declined" and call.command:
        return ""
    known = next((kind for phrase, kind in _KINDS.items() if phrase in call.output[:200]), "")
    return known or ("refused by a rule" if call.state == "declined" else "")


def is_retry(call: Call, before: list[Call]) -> bool:
    """Whether a call repeats one of the failed calls just before it."""
    for earlier in before:
        if earlier.state in ("error", "timeout") and (earlier.command or earlier.input) == (call.command or call.input):
            return True
    return False
