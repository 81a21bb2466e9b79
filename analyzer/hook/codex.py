"""Codex's side of a hook run. It drops an answer that has a key it does not know, or another event's name."""

import os

from . import wire

SHOWN: tuple[str, ...] = ("SessionStart", "PostToolUse", "Stop")

_TAIL = 192 << 10  # bytes at the end of a rollout in which a command that has just ended is found
_CALLS = (b'"type":"function_call"', b'"type":"custom_tool_call"', b'"type":"local_shell_call"')
_RESULTS = (b'"type":"function_call_output"', b'"type":"custom_tool_call_output"')
_EXITS = (b"exited with code ", b'exit_code":', b'exit_code\\":', b"Exit code: ")


def events(payload: dict[str, object]) -> list[dict[str, object]]:
    os.environ.pop("CLAUDE_PROJECT_DIR", None)  # inherited, if Claude Code started Codex
    name = payload.get("hook_event_name")
    if name == "Interrupt":
        return [payload | {"hook_event_name": "Stop"}]
    if name != "PostToolUse" or payload.get("tool_name") != "Bash":
        return [payload]
    output = str(payload.get("tool_response") or "")
    if not _succeeded(payload):
        return [payload | {"hook_event_name": "PostToolUseFailure", "error": output}]
    loads = [payload | {"tool_name": "Skill", "tool_response": {"commandName": skill}} for skill in _skills(payload)]
    return [*loads, payload | {"tool_response": {"stdout": output, "stderr": ""}}]


def as_text(context: str, event: object) -> str:
    return context


def is_headless(payload: dict[str, object]) -> bool:
    return b'"source":"exec"' in _read(payload, 0, 4096)


def count(lines: list[bytes], tally: dict[str, int]) -> None:
    for line in lines:
        head = line[:200]
        tally["calls"] += any(sign in head for sign in _CALLS)
        if any(sign in head for sign in _RESULTS):
            tally["results"] += 1
            tally["errors"] += any(line.count(sign) > line.count(sign + b"0") for sign in _EXITS)
        elif b'"item_completed"' in head:  # a script need not print the exit code
            tally["errors"] += b'"status":"failed"' in line


def has_subagents(transcript: str, chunk: bytes) -> bool:
    return b'"name":"spawn_agent"' in chunk or b"tools.spawn_agent" in chunk


def _succeeded(payload: dict[str, object]) -> bool:
    """The event has no exit code, but the rollout has. A command that the sandbox refused at once is not in it."""
    tail = _read(payload, -_TAIL, _TAIL)
    at = tail.rfind(f'"id":{wire.quote(str(payload.get("tool_use_id")))}'.encode())
    return at >= 0 and b'"status":"completed"' in tail[at:].partition(b"\n")[0]


def _skills(payload: dict[str, object]) -> list[str]:
    """Codex loads a skill by printing its file."""
    arguments = payload.get("tool_input")
    command = str(arguments.get("command")) if isinstance(arguments, dict) else ""
    return [before.rpartition("/")[2] for before in command.split("/SKILL.md")[:-1]][:5]


def _read(payload: dict[str, object], start: int, size: int) -> bytes:
    """A part of the rollout. A negative start counts from its end."""
    path = payload.get("transcript_path")
    if not isinstance(path, str) or not os.path.isfile(path):
        return b""
    with open(path, "rb", buffering=0) as rollout:
        rollout.seek(max(os.path.getsize(path) + start, 0) if start < 0 else start)
        return rollout.read(size)
