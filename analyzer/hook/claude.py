"""Claude Code's side of a hook run."""

import os

from . import wire

SHOWN: tuple[str, ...] = ("SessionStart", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop")

_SHELLS = ("Bash", "PowerShell")
_TIMED_OUT = "did not complete within"


def events(payload: dict[str, object]) -> list[dict[str, object]]:
    """The batch's hook runs after every call. It speaks for shell calls, so they start no second process."""
    batch = payload.get("tool_calls")
    if not isinstance(batch, list):
        return [payload]
    common = {key: value for key, value in payload.items() if key != "tool_calls"} | {"hook_event_name": "PostToolUse"}
    found, rejected = [], []
    for call in batch:
        output = str(call.get("tool_response"))
        if output.startswith("<tool_use_error>"):
            rejected.append(call)
        elif call.get("tool_name") in _SHELLS and not output.startswith("Exit code "):
            response = {"stdout": output, "stderr": "", "timedOutAfterMs": _TIMED_OUT in output[:100]}
            found.append(common | call | {"tool_response": response})
    if rejected:
        found.append(payload | {"tool_calls": rejected})
    return found


def as_text(context: str, event: object) -> str:
    return context


def is_headless(payload: dict[str, object]) -> bool:
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def has_subagents(transcript: str, chunk: bytes) -> bool:
    return os.path.isdir(os.path.join(os.path.splitext(transcript)[0], "subagents"))


def count(lines: list[bytes], tally: dict[str, int]) -> None:
    issued = set()
    for line in lines:
        tally["errors"] += b"<local-command-stderr>" in line  # a slash command that failed to load
        record = wire.decode(line) if b'"tool_use' in line and not line.startswith(b'{"type":"api-req') else {}
        message = record.get("message") if record.get("type") in ("user", "assistant") else None
        content = message.get("content") if isinstance(message, dict) else None
        for block in content if isinstance(content, list) else ():
            kind = block.get("type") if isinstance(block, dict) else None
            if kind == "tool_use":
                arguments = block.get("input")
                call = str(arguments.get("command", arguments) if isinstance(arguments, dict) else arguments)
                tally["calls"] += 1
                tally["retries"] += call in issued
                issued.add(call)
            elif kind == "tool_result":
                tally["results"] += 1
                tally["errors"] += bool(block.get("is_error"))
