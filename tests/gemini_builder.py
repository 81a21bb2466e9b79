"""Builds chats in Gemini CLI's format."""

import json
import uuid
from datetime import timedelta


def shell_output(text, code=0):
    exit_line = f"Exit Code: {code}\n" if code else ""
    body = f"Output: {text or '(empty)'}\n{exit_line}Process Group PGID: 77"
    return f"<untrusted_context>\n{body}\n</untrusted_context>"


class Chat:
    def __init__(self, world, *, parent=None):
        self.world, self.cwd = world, world.project
        self.id = str(uuid.UUID(int=next(world.numbers) << 96, version=4))
        chats = world.home / ".gemini/tmp/app/chats"
        self.path = chats / f"session-2027-01-02T10-00-{self.id[:8]}.jsonl"
        if parent:
            self.path = chats / parent.id / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        (chats.parent / ".project_root").write_text(str(self.cwd))
        world.sessions.append(self)
        kind = "subagent" if parent else "main"
        self.write({"sessionId": self.id, "projectHash": "0" * 64, "startTime": self.now(), "kind": kind})

    def now(self):
        self.world.clock += timedelta(seconds=1)
        return self.world.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def write(self, record):
        with self.path.open("a") as file:
            print(json.dumps(record, separators=(",", ":")), file=file)

    def message(self, kind, content):
        message = {"id": f"m{next(self.world.numbers)}", "timestamp": self.now(), "type": kind, "content": content}
        self.write(message)
        return message

    def prompt(self, text):
        self.message("user", [{"text": text}])

    def tool(self, name, arguments, text, status="success"):
        """The model's message is written at each change, and the result once more in the user's role."""
        message, key = self.message("gemini", ""), f"{name}_{next(self.world.numbers)}"
        use = {"id": key, "name": name, "args": arguments, "status": "scheduled", "timestamp": self.now()}
        self.write(message | {"toolCalls": [use]})
        response = {"output" if status == "success" else "error": text}
        result = [{"functionResponse": {"id": key, "name": name, "response": response}}]
        self.write(message | {"toolCalls": [use | {"status": status, "result": result}]})
        self.message("user", result)
        return key

    def bash(self, command, *, fails=None, prints="", code=1, **arguments):
        text = shell_output(prints) if fails is None else shell_output(fails, code)
        return self.tool("run_shell_command", {"command": command, **arguments}, text)
