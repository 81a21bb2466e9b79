"""How the client words the end of a call."""

import re

from analyzer.clients.claude.records import Block, Record, value_of
from analyzer.clients.events import Call
from analyzer.clients.reader import both_ends, text_of

_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,10})\n?")
_CANCELLED = ("<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled")
_DECLINED = re.compile(
    r"(?:<tool_use_error>)?(?:The user doesn't want|\[Request interrupted|Permission (?:to|for) |Blocked:"
    r"|Claude requested permissions|(?:Hook )?PreToolUse:|This command requires approval|File is in a directory that"
    r" is denied|(?:Shell|Bash) command permission check failed|.{0,200}(?:was blocked|denied by (?:your )?permission))"
)
_TIMED_OUT = re.compile(r"^Command (?:timed out after|did not complete within its)", re.M)
_FAILED_AT_LOAD = re.compile(
    r"(?:<local-command-stderr>|<tool_use_error>)?(?:Error: )?(?:Shell|Bash) command failed for pattern "
    r'"(?:!`(?P<span>[^`]+)`|```!\s(?P<fence>.+?)```|!(?P<bare>[^`].*?))": ?(?:\[stderr\]\n)?',
    re.S,
)
_REASON = re.compile(r"the user said:\n(.*?)(?:\n\nNote: The user's next|\Z)", re.S)


def text_in(result: Block) -> str:
    return text_of(value_of(result.content))


def finish(call: Call, block: Block, record: Record) -> None:
    """Give a call its state and output."""
    failed = block.is_error
    call.state = "error" if failed else "ok"
    if not (failed or call.command or call.tool.startswith(("mcp__", "WebFetch"))):
        return  # only these report a failure as a success
    call.output = text = both_ends(text_in(block))
    if not failed:
        if call.command and ("background (ID" in text or "background with ID" in text):
            call.state = "timeout" if _TIMED_OUT.search(text) else "background"
        elif call.command and call.input.get("run_in_background"):
            call.state = "background"
    elif text.startswith(_CANCELLED) or record.tool_call_ended == "stopped_before_run":
        call.state = "cancelled"
    elif call.tool == "Skill" and failure_at_load(text):
        call.state = "cancelled"  # the reader reports the command that failed
    elif exited := _EXIT.match(text):
        call.exit, call.output = int(exited[1]), text[exited.end() :]
        if "[Request interrupted" in text or record.tool_denial_kind:
            call.state = "declined"
        elif call.exit in (124, 143) or _TIMED_OUT.search(call.output):
            call.state = "timeout"
    elif record.tool_denial_kind or _DECLINED.match(text):
        call.state = "declined"
    elif _TIMED_OUT.search(text):
        call.state = "timeout"


def failure_at_load(text: str) -> tuple[str, str] | None:
    """The command and its output, if the text says that a document's own !`command` failed."""
    failure = _FAILED_AT_LOAD.match(text, 0, 20_000)
    if not failure:
        return None
    command = failure["span"] or failure["fence"] or failure["bare"]
    output = text[failure.end() :].removesuffix("</local-command-stderr>").removesuffix("</tool_use_error>")
    return command.strip(), both_ends(output)


def reason_given(call: Call) -> str:
    """What a person typed on refusing a call."""
    said = _REASON.search(call.output) if call.output.startswith("The user doesn't want") else None
    return said[1] if said else ""
