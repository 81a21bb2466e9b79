"""Builds rollouts in Codex's formats."""

import json
import uuid
from datetime import timedelta


class Rollout:
    """`items=False` makes an old one, in which only a call's output tells how it ended."""

    def __init__(self, world, *, items=True, parent=None):
        self.world, self.cwd, self.items = world, world.project, items
        self.id = str(uuid.UUID(int=next(world.numbers) << 96, version=4))
        self.path = world.home / f".codex/sessions/2027/01/02/rollout-2027-01-02T10-00-00-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        world.sessions.append(self)
        meta = {"id": self.id, "cwd": str(self.cwd), "cli_version": "0.177.4", "source": "cli"}
        if items:
            meta["history_mode"] = "paginated"
        if parent:
            meta["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
        self.record("session_meta", **meta)

    def record(self, kind, /, **payload):
        self.world.clock += timedelta(seconds=1)
        stamp = self.world.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": stamp, "type": kind, "payload": payload}, separators=(",", ":")), file=file)

    def prompt(self, text):
        self.record("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        if self.items:
            self.item("UserMessage", content=[{"type": "text", "text": text}])
        else:
            self.record("event_msg", type="user_message", message=text)

    def item(self, kind, **fields):
        self.record("event_msg", type="item_completed", item={"type": kind, **fields})

    def ended(self, command, code, output="", *, key=None, **fields):
        """Codex's own record of a command's end."""
        key = key or f"exec-{next(self.world.numbers)}"
        status = "failed" if code else "completed"
        argv, cwd = ["/bin/bash", "-lc", command], self.cwd.as_uri()
        fields = {"status": status, "aggregated_output": output, "exit_code": code, **fields}
        self.item("CommandExecution", id=key, command=argv, cwd=cwd, **fields)
        return key

    def ask(self, name, **arguments):
        key = f"call_{next(self.world.numbers)}"
        self.record("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=key)
        return key

    def answer(self, key, status, output=""):
        text = f"Chunk ID: 1a2b3c\nWall time: 0.1 seconds\nProcess {status}\nOutput:\n{output}"
        self.record("response_item", type="function_call_output", call_id=key, output=text)

    def bash(self, command, *, fails=None, prints="", code=1, **arguments):
        code, output = (0, prints) if fails is None else (code, fails)
        key = self.ask("exec_command", cmd=command, **arguments)
        if self.items:
            self.ended(command, code, output, key=key)
        self.answer(key, f"exited with code {code}", output)
        return key

    def script(self, source, *printed, ran=()):
        """A call in code mode. `ran` has the command, exit code and output of each item that it leaves."""
        key = f"call_{next(self.world.numbers)}"
        self.record("response_item", type="custom_tool_call", call_id=key, name="exec", input=source)
        for command in ran:
            self.ended(*command)
        texts = ["Script completed\nWall time 0.1 seconds\nOutput:\n", *printed]
        output = [{"type": "input_text", "text": text} for text in texts]
        self.record("response_item", type="custom_tool_call_output", call_id=key, output=output)
        return key
