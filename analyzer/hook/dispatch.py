"""One hook run: read the event, hand it on, print the answer. Whatever happens, exit 0."""

import os
import select
import sys
import time

from . import notices, wire

STOPS = ("Stop", "StopFailure", "SessionEnd")
ADVISED = ("SessionStart", "SubagentStart", "UserPromptExpansion", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
SHOWN = ("SessionStart", "PostToolUse", "PostToolUseFailure", "Stop")  # where the terminal prints a systemMessage

PATIENCE = 0.9  # seconds to wait for standard input
MOST_INPUT = 32 << 20


def main() -> None:
    try:
        os.umask(0o077)
        if answer := respond(wire.decode(_input())):
            print(wire.encode(answer), flush=True)
    except Exception:  # the registered command drops standard error; `doctor` reads it
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def respond(event: dict[str, object]) -> dict[str, object]:
    name = event.get("hook_event_name", "Stop")
    answer: dict[str, object] = {}
    if name in STOPS:
        from . import stop

        stop.run(event)
    elif name in ADVISED:
        from . import advise

        if context := advise.context(event):
            answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if name == "SessionStart":
        from . import launch

        launch.resume()
    if event and name in SHOWN and not (event.get("agent_id") or event.get("stop_hook_active")):
        headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        if texts := notices.take(headless=headless):
            answer["systemMessage"] = "\n".join(texts)
    return answer


def _input() -> bytes:
    chunks, size, deadline = [], 0, time.monotonic() + PATIENCE
    try:
        while size < MOST_INPUT and select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
            if not (chunk := os.read(0, 1 << 16)):
                break
            chunks.append(chunk)
            size += len(chunk)
    except OSError:  # standard input is closed
        pass
    return b"".join(chunks)
