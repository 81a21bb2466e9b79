"""Runs the real Codex, installed from npm, against a scripted model. $TEST_CODEX_VERSION picks another version.

A step of a script is one reply: text, which ends the turn, or a call.
"""

import json
import os
import subprocess
import uuid

import pytest

from tests import offline
from tests.real_client import Run, bare_environment, cannot_run, from_npm

VERSION = os.environ.get("TEST_CODEX_VERSION", "0.182.0")

_SETTINGS = [
    'model_provider="mock"',
    f'model_providers.mock={{name="mock",base_url="{offline.URL}/v1",env_key="MOCK_KEY",wire_api="responses"}}',
    f'chatgpt_base_url="{offline.URL}"',
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "features.apps=false",
    "features.plugins=false",
]
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]


def direct(command, **arguments):
    return {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": command, **arguments})}


def scripted(command):
    """The call as current models make it: in a script, which here prints no exit code."""
    source = f"const r = await tools.exec_command({{cmd: {json.dumps(command)}}}); text(r.output);"
    return {"type": "custom_tool_call", "name": "exec", "input": source}


class Codex:
    def __init__(self, binary, world):
        self.binary, self.world, self.folder = binary, world, world.home / ".codex"
        self.folder.mkdir(exist_ok=True)
        self.environment = bare_environment(world) | {"CODEX_HOME": str(self.folder), "MOCK_KEY": "dummy"}

    def __call__(self, script, prompt="Go."):
        argv = [self.binary, "exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write", *_OPTIONS, "-"]
        replies = [_stream(step) for step in [*script, "Done."]]
        outcome = offline.run(
            argv, cwd=self.world.project, env=self.environment, endpoint="/responses", replies=replies, stdin=prompt
        )
        thread = json.loads(outcome["stdout"].partition("\n")[0])["thread_id"]
        (rollout,) = self.folder.glob(f"sessions/*/*/*/rollout-*{thread}.jsonl")
        return Run(outcome["requests"], rollout)

    def approve_hooks(self):
        """Do what the user's "Trust all" does, with the digests that Codex itself reports."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.world.project)]}},
        ]
        argv, pipe = [*offline.UNSHARE, self.binary, "app-server", *_OPTIONS], subprocess.PIPE
        with subprocess.Popen(argv, env=self.environment, stdin=pipe, stdout=pipe, text=True) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            (listing,) = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"][
                "data"
            ]
            server.terminate()
        assert not listing["warnings"] + listing["errors"]
        tables = (
            f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in listing["hooks"]
        )
        (self.folder / "config.toml").write_text("".join(tables))


@pytest.fixture
def codex(world):
    if not offline.is_available():
        cannot_run("the real Codex is run without a network, which needs `unshare`")
    (binary,) = from_npm("@openai/codex", VERSION, "codex").glob("@openai/codex-*/vendor/*/*/codex")
    return Codex(binary, world)


def _stream(step):
    key = uuid.uuid4().hex
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        item = {**step, "call_id": f"call_{key}"}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    events = [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
