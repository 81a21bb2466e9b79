"""Builds transcripts in the client's format, and runs skillmend on them."""

import itertools
import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from analyzer.store import database, lessons

PROGRAM = Path(sys.executable).with_name("skillmend")


class World:
    """A scratch home with one project."""

    def __init__(self, root):
        self.root = root
        self.home = root / "home"
        self.claude = self.home / ".claude"
        self.data = self.claude / "skillmend"
        self.project = root / "app"
        self.claude.mkdir(parents=True)
        self.project.mkdir()
        self.sessions = []
        self.clock = datetime.now(UTC) - timedelta(days=1)
        self.numbers = itertools.count(1)

    def session(self, cwd=None):
        self.sessions.append(Session(self, cwd or self.project))
        return self.sessions[-1]

    def skill(self, name, body, *, personal=False):
        """Write a skill, and return its SKILL.md."""
        path = (self.claude if personal else self.project / ".claude") / "skills" / name / "SKILL.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(f"---\nname: {name}\ndescription: A skill.\n---\n\n{body}".encode())
        return path

    def run(self, *args, stdin="", check=True, **options):
        """Run the command as a user would."""
        done = subprocess.run([PROGRAM, *map(str, args)], input=stdin, capture_output=True, text=True, **options)
        assert not (check and done.returncode), done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def learn(self):
        """Run the pipeline on every session, in this process, and return the lessons."""
        from analyzer import pipeline

        assert not pipeline.analyze([session.path for session in self.sessions if session.path.exists()]).unreadable
        with database.reading() as db:
            return lessons.select(db)

    def advice(self):
        """What agents would be told. While a fix waits for approval, that is only the fact."""
        return [lesson.advice for lesson in self.learn() if lesson.recalled]

    def briefed(self):
        """The advice that is fit for the brief."""
        return [lesson.advice for lesson in self.learn() if lesson.briefed]

    def remedies(self):
        """The advice that names a fix."""
        told = [lesson for lesson in self.learn() if lesson.recalled and lesson.status != "waiting"]
        return [lesson.advice for lesson in told if lesson.fix and lesson.fix.remedy]

    def stop_daemon(self):
        if any(self.root.rglob("daemon.lock")):
            self.run("daemon", "stop", check=False, cwd="/")


class Session:
    def __init__(self, world, cwd):
        self.world, self.cwd = world, cwd
        self.id = str(uuid.UUID(int=next(world.numbers) << 96, version=4))
        self.path = world.claude / "projects" / "-app" / f"{self.id}.jsonl"
        self.extra = {}

    def record(self, kind, **fields):
        self.world.clock += timedelta(seconds=1)
        stamp = self.world.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = {"message": fields.pop("message")} if "message" in fields else {}
        record = {"type": kind, **message, "uuid": f"u{next(self.world.numbers)}", "timestamp": stamp, **fields}
        record |= {"cwd": str(self.cwd), "sessionId": self.id, "version": "2.1.358", **self.extra}
        self.append(json.dumps(record, separators=(",", ":")).encode() + b"\n")

    def append(self, raw):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(raw)

    def prompt(self, text, **fields):
        self.record("user", message={"role": "user", "content": text}, **fields)

    def use(self, tool, arguments, reply=None):
        """Issue a call without its result. Calls with the same `reply` form a batch."""
        number = next(self.world.numbers)
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}
        self.record("assistant", message={"id": reply or f"msg_{number}", "role": "assistant", "content": [block]})
        return block["id"]

    def result(self, call, text, error=False, **fields):
        block = {"tool_use_id": call, "type": "tool_result", "content": text, "is_error": error}
        self.record("user", message={"role": "user", "content": [block]}, **fields)
        return call

    def tool(self, tool, *, fails=None, prints="", **arguments):
        return self.result(self.use(tool, arguments), prints if fails is None else fails, fails is not None)

    def bash(self, command, *, fails=None, prints="", code=1, **arguments):
        fails = None if fails is None else f"Exit code {code}\n{fails}"
        return self.tool("Bash", command=command, fails=fails, prints=prints, **arguments)

    def load(self, skill_file, name=None):
        """Load a skill as the Skill tool does."""
        name = name or skill_file.parent.name
        call = self.tool("Skill", skill=name, prints=f"Launching skill: {name}")
        body = skill_file.read_text(encoding="utf-8-sig").split("---\n", 2)[-1]
        block = {"type": "text", "text": f"Base directory for this skill: {skill_file.parent}\n\n{body}"}
        self.record("user", message={"role": "user", "content": [block]}, isMeta=True, sourceToolUseID=call)

    def told(self, text):
        """Record context from a hook."""
        self.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def fork(self):
        fork = self.world.session(self.cwd)
        fork.append(self.path.read_bytes().replace(self.id.encode(), fork.id.encode()))
        return fork

    def subagent(self):
        agent = self.world.session(self.cwd)
        agent.extra = {"isSidechain": True, "agentId": agent.id[:8]}
        agent.path = self.path.with_suffix("") / "subagents" / f"agent-{agent.id[:8]}.jsonl"
        agent.id = self.id
        return agent

    def advice(self):
        return self.world.advice()
