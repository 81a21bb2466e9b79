"""How the client words the end of a call."""

import re
from typing import Any

from analyzer.clients.events import Call
from analyzer.model import Json

KEPT = 6000  # characters from each end of a result

_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,10})\n?")
_CANCELLED = ("<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled")
_DECLINED = re.compile(
    r"(?:<tool_use_error>)?(?:The user doesn't want|\[Request interrupted|Permission (?:to|for) |Blocked:"
    r"|Claude requested permissions|(?:Hook )?PreToolUse:|This command requires approval|File is in a directory that"
    r" is denied|.{0,200}(?:was blocked|denied by (?:your )?permission))"
)
_TIMED_OUT = re.compile(r"^Command (?:timed out after|did not complete within its)", re.M)
_REASON = re.compile(r"the user said:\n(.*?)(?:\n\nNote: The user's next|\Z)", re.S)


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join([text for block in content if isinstance(text := block.get("text"), str)])
    return content if isinstance(content, str) else ""


def finish(call: Call, block: Json, record: Json) -> None:
    """Give a call its state and output."""
    failed = block.get("is_error")
    call.state = "error" if failed else "ok"
    if not (failed or call.command or call.tool.startswith(("mcp__", "WebFetch"))):
        return  # only these report a failure as a success
    text = text_of(block.get("content"))
    call.output = text = text if len(text) <= 2 * KEPT else f"{text[:KEPT]}\n{text[-KEPT:]}"
    if not failed:
        if call.command and ("background (ID" in text or "background with ID" in text):
            call.state = "timeout" if _TIMED_OUT.search(text) else "background"
        elif call.command and call.input.get("run_in_background"):
            call.state = "background"
    elif text.startswith(_CANCELLED) or record.get("toolCallEnded") == "stopped_before_run":
        call.state = "cancelled"
    elif exited := _EXIT.match(text):
        call.exit, call.output = int(exited[1]), text[exited.end() :]
        if "[Request interrupted" in text or record.get("toolDenialKind"):
            call.state = "declined"
        elif call.exit in (124, 143) or _TIMED_OUT.search(call.output):
            call.state = "timeout"
    elif record.get("toolDenialKind") or _DECLINED.match(text):
        call.state = "declined"
    elif _TIMED_OUT.search(text):
        call.state = "timeout"


def reason_given(call: Call) -> str:
    """What a person typed on refusing a call."""
    said = _REASON.search(call.output) if call.output.startswith("The user doesn't want") else None
    return said[1] if said else ""
