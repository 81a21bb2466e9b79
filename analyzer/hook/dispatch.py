"""One hook run: read the event, hand it on, print the answer. Whatever happens, exit 0.

Each client has a module here that puts its events into one form, which is Claude Code's, and words the answer.
"""

import os
import select
import sys
import time

from . import notices, wire

TYPE_CHECKING = False  # importing `typing` takes too long
if TYPE_CHECKING:
    from .adapter import Adapter

STOPS = ("Stop", "StopFailure", "SessionEnd")
ADVISED = ("SessionStart", "SubagentStart", "UserPromptExpansion", "PostToolUse", "PostToolUseFailure", "PostToolBatch")

PATIENCE = 0.9  # seconds to wait for standard input
MOST_INPUT = 32 << 20


def main(client: str = "claude") -> None:
    try:
        os.umask(0o077)
        if answer := respond(wire.decode(_input()), client):
            print(wire.encode(answer), flush=True)
    except Exception:  # the registered command drops standard error; `doctor` reads it
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def respond(payload: dict[str, object], client: str) -> dict[str, object]:
    adapter = _adapter(client)
    name = payload.get("hook_event_name", "Stop")
    is_shown = (
        bool(payload) and name in adapter.SHOWN and not (payload.get("agent_id") or payload.get("stop_hook_active"))
    )
    contexts = [_handle(event | {"client": client}, adapter, is_shown) for event in adapter.events(payload)]
    answer: dict[str, object] = {}
    if context := "\n".join(filter(None, contexts)):
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": adapter.as_text(context, name)}
    if is_shown:
        texts = notices.take(headless=adapter.is_headless(payload))
        if texts:
            answer["systemMessage"] = "\n".join(texts)
    return answer


def _adapter(client: str) -> Adapter:
    """Only the module of the client that fired is imported."""
    if client == "codex":
        from . import codex

        return codex
    if client == "gemini":
        from . import gemini

        return gemini
    from . import claude

    return claude


def _handle(event: dict[str, object], adapter: Adapter, is_shown: bool) -> str:
    """Do what an event asks for, and return what the agent is to be told."""
    name, context = event.get("hook_event_name", "Stop"), ""
    if name in STOPS:
        from . import stop

        stop.run(event, adapter, may_wait=is_shown)
    elif name in ADVISED:
        from . import advise

        context = advise.context(event)
    if name == "SessionStart":
        from . import launch

        launch.resume()
    elif name == "PostToolUseFailure":
        from . import launch

        launch.prepare()
    return context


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
