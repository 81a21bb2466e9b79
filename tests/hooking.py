"""Fires the registered hooks as the client does, and waits for the daemon."""

import json
import subprocess
import time

from analyzer.clients.table import CLIENTS
from analyzer.hook import jobs

SKILL = "Deploy with:\n\n```sh\n./shipit push --target <name>\n```\n"


def command(world, event="Stop", client="claude"):
    path = world.claude / "settings.json" if client == "claude" else CLIENTS[client].hook_file().path
    settings = json.loads(path.read_text(encoding="utf-8-sig"))
    return ["/bin/sh", "-c", settings["hooks"][event][-1]["hooks"][0]["command"]]


def payload(event, session=None, **fields):
    named = {"session_id": session.id, "transcript_path": str(session.path), "cwd": str(session.cwd)} if session else {}
    return json.dumps({"hook_event_name": event, **named, **fields})


def fire(world, event, session=None, *, stdin=None, env=None, client="claude", **fields):
    """Run the event's hook, which must succeed in silence or with JSON, and return its answer."""
    stdin = payload(event, session, **fields) if stdin is None else stdin
    argv = command(world, event, client)
    done = subprocess.run(argv, input=stdin, env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else {}


def enqueue(session):
    """Queue a job, and start no daemon."""
    jobs.put(session.id, {"transcript_path": str(session.path)})


def until(condition, patience=60):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def settle():
    until(lambda: not (jobs.owed() or jobs.owed()))  # one listing can miss a job that is being renamed


def stumble(session, skill=None, program="./shipit"):
    """A wrong flag, and the right one."""
    if skill:
        session.load(skill)
    session.bash(f"{program} push --target staging", fails="Error: unknown flag: --target", code=2)
    session.bash(f"{program} push --env staging", prints="Pushed to staging.")
    return session
