"""Runs the real Gemini CLI, installed from npm, against a scripted model. $TEST_GEMINI_VERSION picks another version.

A step of a script is one reply: text, which ends the turn, or a call.
"""

import json
import os
import shutil

import pytest

from tests import offline
from tests.real_client import Run, bare_environment, cannot_run, from_npm

VERSION = os.environ.get("TEST_GEMINI_VERSION", "0.72.0")

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def call(name, /, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def shell(command, **arguments):
    return call("run_shell_command", command=command, **arguments)


@pytest.fixture
def gemini(world):
    """A function that runs one `gemini -p` session. The settings have a comment, as the client allows."""
    if not offline.is_available():
        cannot_run("the real Gemini CLI is run without a network, which needs `unshare`")
    bundle = from_npm("@google/gemini-cli", VERSION, "gemini") / "@google/gemini-cli/bundle/gemini.js"
    folder = world.home / ".gemini"
    folder.mkdir()
    (folder / "settings.json").write_text("// Mine.\n" + json.dumps(_SETTINGS, indent=2))
    environment = bare_environment(world) | {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": offline.URL,
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def run(script, prompt="Go."):
        argv = [shutil.which("node"), bundle, "-p", prompt, "--output-format", "json", "--approval-mode", "yolo"]
        argv += ["--model", "gemini-2.5-pro"]
        replies = [_stream(step) for step in [*script, "Done."]]
        outcome = offline.run(
            argv, cwd=world.project, env=environment, endpoint=":streamGenerateContent", replies=replies
        )
        (chat,) = folder.glob(f"tmp/*/chats/session-*{json.loads(outcome['stdout'])['session_id'][:8]}.jsonl")
        return Run(outcome["requests"], chat)

    return run


def _stream(step):
    part = {"text": step} if isinstance(step, str) else step
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': {'promptTokenCount': 1}})}\n\n"
