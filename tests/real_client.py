"""Runs the real Claude Code, installed from npm, against a scripted model on loopback.

    from tests.real_client import bash, claude, client_binary  # noqa: F401

    def test_it(claude):
        run = claude([bash("false"), "Done."])
        assert run.saw("Exit code 1")

A step of a script is one reply: text, which ends the turn, a tool call, or a list of calls made at once.
It may also be a function that makes the reply from the request.
$TEST_CLIENT_VERSION picks another client.
"""

import json
import os
import shutil
import subprocess
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

VERSION = os.environ.get("TEST_CLIENT_VERSION", "2.1.361")
CACHE = Path(__file__).resolve().parents[1] / ".cache"
TOOLS = "Bash,Read,Edit,Write,Skill,Agent"

_STARTING_ENVIRONMENT = dict(os.environ)  # from before any scratch HOME hid npm's settings


def tool(name, **arguments):
    return {"name": name, "input": arguments}


def bash(command, **arguments):
    return tool("Bash", command=command, **arguments)


def skill(name, **arguments):
    return tool("Skill", skill=name, **arguments)


@dataclass
class Run:
    requests: list  # the bodies that the client sent to the model, in order
    transcript: Path

    def saw(self, text, request=-1):
        """Whether a request to the model held this text."""
        return json.dumps(text)[1:-1] in json.dumps(self.requests[request])

    def records(self):
        return [json.loads(line) for line in self.transcript.read_bytes().split(b"\n") if line]


def from_npm(package, version, folder_name):
    """Install a client once, and return its node_modules."""
    if not shutil.which("npm"):
        cannot_run("the real client needs npm, which is not on PATH")
    folder = CACHE / f"{folder_name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            command = ["npm", "install", "--prefix", folder, "--no-save", f"{package}@{version}"]
            environment = {k: v for k, v in _STARTING_ENVIRONMENT.items() if not k.startswith(("CLAUDE", "ANTHROPIC"))}
            environment["CLAUDE_CONFIG_DIR"] = str(folder / "unused")
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, done.stderr
            (folder / "complete").touch()
    return folder / "node_modules"


def cannot_run(reason):
    """CI skips nothing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def bare_environment(world):
    """What every real client's environment starts from. Nothing is inherited."""
    scratch = world.root / "client-tmp"
    scratch.mkdir(exist_ok=True)
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": str(world.home),
        "TMPDIR": str(scratch),
        "GIT_CEILING_DIRECTORIES": str(world.root.parent),
    }


def claude_environment(world, url):
    """Even a command that asks no model needs the mock's address, or the client asks the real API for its settings."""
    return bare_environment(world) | {
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CONFIG_DIR": str(world.claude),
        "CLAUDE_CODE_TMPDIR": str(world.root / "client-tmp"),
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }


@pytest.fixture(scope="session")
def client_binary():
    return from_npm("@anthropic-ai/claude-code", VERSION, "client") / ".bin/claude"


def _instructions_above(world):
    """The client looks for instructions in every folder up to `/`, and those above the scratch home are not ours."""
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**")
    return [str(folder / name) for folder in world.root.parents for name in names]


@pytest.fixture
def claude(client_binary, world):
    """A function that runs one `claude -p` session in the scratch home.

    `subagents` maps a piece of a subagent's prompt to its own script.
    """

    def run(script, *, prompt="Go.", cwd=None, args=(), subagents=None, env=None, tools=TOOLS, code=0):
        command = [client_binary, "-p", "--output-format", "json", "--permission-mode", "default"]
        command += ["--settings", json.dumps({"claudeMdExcludes": _instructions_above(world)}), *args]
        with mock_model(script, subagents or {}) as (url, requests):
            environment = claude_environment(world, url)
            done = subprocess.run(
                [*command, *(["--allowedTools", tools] if tools else [])],
                input=prompt,
                cwd=cwd or world.project,
                env=environment | (env or {}),
                capture_output=True,
                encoding="utf-8",
                timeout=120,
                start_new_session=True,
            )
        assert done.returncode == code, done.stdout + done.stderr
        (transcript,) = world.claude.glob(f"projects/*/{json.loads(done.stdout)['session_id']}.jsonl")
        return Run(requests, transcript)

    return run


@contextmanager
def mock_model(script, subagents):
    """Serve the Messages API, and yield its address with the list of requests."""
    requests, scripts = [], {key: iter(steps) for key, steps in {**subagents, "": script}.items()}

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.partition("?")[0] != "/v1/messages":
                return self.answer("application/json", '{"input_tokens": 1}')
            requests.append(request)
            opening = json.dumps(request["messages"][0])
            step = next(next(steps for key, steps in scripts.items() if key in opening), "Done.")
            step = step(request) if callable(step) else step
            events = _events(step if isinstance(step, list) else [step], request["model"])
            stream = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
            return self.answer("text/event-stream", stream)

        def answer(self, kind, body):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _events(parts, model):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            empty, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            empty = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": part["name"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "end_turn" if all(isinstance(part, str) for part in parts) else "tool_use"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
