"""A rollout's records to calls, prompts and the documents that reached the agent.

A call begins where the model asks for it. It ends at the first of two records: the item that Codex makes of its end,
or what the model is told. Old rollouts have no items, and a script need not print what happened, so both are read.
"""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from analyzer.clients import lines, reader, skill_files
from analyzer.clients.codex import documents, locate, requests, results
from analyzer.clients.codex.requests import Action, Poll
from analyzer.clients.codex.results import Result
from analyzer.clients.events import Call, SkillLoad
from analyzer.clients.reader import MOST_CHARACTERS, both_ends, required, text_at, text_of
from analyzer.model import Json, short_id

_REQUESTS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_MENTIONED_SKILL = re.compile(r"<skill>\n<name>(.*)</name>\n<path>(.*)</path>\n")
_FROM_AN_EDITOR = "## My request for Codex:"


@dataclass
class Request:
    """One call of the model's, which waits for its output. A script may stand for many calls, or none."""

    id: str
    offset: int
    at: str
    reply: str
    is_script: bool = False
    leaves_sandbox: bool = False
    calls: list[Call] = field(default_factory=list)
    commands: list[Call | None] = field(default_factory=list)  # started or polled, in order; None if it is not held
    printed: list[str] = field(default_factory=list)  # by a script, so far


@dataclass
class Reader(reader.Reader):
    cwd: str = ""
    turn: str = ""
    reply: str = ""  # the first request since the last output
    has_items: bool = False  # Codex records the end of each command itself
    first_own: int = 0  # the records before this ordinal repeat the parent's
    waiting: dict[str, Request] = field(default_factory=dict)  # by the id that its output will have
    cells: dict[str, Request] = field(default_factory=dict)  # scripts that run on
    processes: dict[str, Call] = field(default_factory=dict)  # commands that run on
    used: list[int] = field(default_factory=list)  # offsets of the lines about calls
    settings: dict[str, list[int]] = field(default_factory=dict)  # by kind, offsets of the lines that set the scene

    def take(self, record: Json, offset: int) -> bool:
        kind, payload, at = record["type"], record["payload"], text_at(record, "timestamp")
        if kind == "session_meta":
            self._begin(payload, at, offset)
        elif record.get("ordinal", self.first_own) < self.first_own:
            return True
        elif kind == "turn_context":
            self.cwd = text_at(payload, "cwd") or self.cwd
            self.settings.setdefault("folder", []).append(offset)
        elif kind == "response_item":
            return self._response(payload, at, offset)
        elif kind == "event_msg":
            self._event(payload, at, offset)
        return True

    def keep(self, calls: list[Call]) -> None:
        """Also let go of the lines that came before all that is still open."""
        super().keep(calls)
        self.processes = {key: call for key, call in self.processes.items() if call.id in self.calls}
        begun = [request.offset for request in (*self.waiting.values(), *self.cells.values())]
        oldest = min([*begun, *(call.offset for call in calls)], default=float("inf"))
        self.used = [offset for offset in self.used if offset >= oldest]
        for kind, offsets in self.settings.items():
            earlier = [offset for offset in offsets if offset < oldest]
            self.settings[kind] = earlier[-1:] + offsets[len(earlier) :]

    def offsets(self) -> set[int]:
        return super().offsets().union(self.used, *self.settings.values())

    def _begin(self, meta: Json, at: str, offset: int) -> None:
        """The first of these records is the rollout's own. Others are a parent's, or mark a resume."""
        if "session" in self.settings:
            return
        session, own = self.session, required(meta["id"])
        self.settings["session"] = [offset]
        self.cwd, self.branch = text_at(meta, "cwd"), text_at(meta.get("git") or {}, "branch")
        self.has_items = meta.get("history_mode") == "paginated"
        self.first_own = int(meta.get("subagent_history_start_ordinal") or 0)
        parent = _parent(meta)
        session.id, session.agent = parent or own, own if parent else ""
        session.cwd, session.started, session.version = self.cwd, at, text_at(meta, "cli_version")[:20]

    def _response(self, item: Json, at: str, offset: int) -> bool:
        kind = item["type"]
        if kind == "message":
            self._message(item, at, offset)
        elif kind in _REQUESTS:
            self.session.replies += 1
            self.used.append(offset)
            self._request(item, at, offset)
        elif kind in _OUTPUTS:
            self.reply = ""
            self.used.append(offset)
            if request := self.waiting.pop(item["call_id"], None):
                return self._output(request, item["output"], at, offset)
        return True

    def _event(self, event: Json, at: str, offset: int) -> None:
        item = event["item"] if event["type"] == "item_completed" else event
        kind = item["type"]
        if kind in ("CommandExecution", "exec_command_end") and item.get("source") != "user_shell":
            self.used.append(offset)
            self._command_ended(item, at, offset)
        elif kind in ("McpToolCall", "mcp_tool_call_end"):
            self.used.append(offset)
            self._mcp_call_ended(item, at, offset)
        elif kind in ("UserMessage", "user_message"):
            self._prompt(text_of(item.get("content") or item.get("message")), at, offset)
        elif kind == "task_started":
            self.turn = text_at(event, "turn_id")
            self.settings.setdefault("turn", []).append(offset)
        elif kind in ("task_complete", "turn_aborted"):
            self.used.append(offset)
            self._turn_ended(at, offset)

    # Messages

    def _message(self, message: Json, at: str, offset: int) -> None:
        role = message["role"]
        self.session.replies += role == "assistant"
        for text in [text_at(part, "text") for part in message["content"]]:
            if role == "developer":
                self.told(text, at)
            elif role == "user" and (skill := _MENTIONED_SKILL.match(text)):
                body = skill_files.body(text[skill.end() :].removesuffix("</skill>"))
                self._skill(SkillLoad(os.path.dirname(skill[2]), skill[1], body, at, offset))
            elif role == "user" and text.startswith(("# AGENTS.md instructions", "<user_instructions>")):
                self.opened.update(dict.fromkeys(documents.instruction_files(self.cwd, locate.folder()), at))

    def _prompt(self, text: str, at: str, offset: int) -> None:
        text = text.rpartition(_FROM_AN_EDITOR)[2][:MOST_CHARACTERS].strip()
        if text and not text.startswith("<") and not self.session.agent:
            self.prompted(short_id(self.turn or at, text), text, at, self.cwd, offset)  # a fork keeps the turn's id
            self.invoked = ""

    def _skill(self, skill: SkillLoad) -> None:
        self.skills.append(skill)
        self.invoked = skill.name
        self.told(skill.body, skill.at)

    # Calls

    def _request(self, item: Json, at: str, offset: int) -> None:
        key, name = required(item.get("call_id") or item["id"]), text_at(item, "name") or "local_shell"
        self.reply = self.reply or key
        request = Request(key, offset, at, self.reply)
        if name == "exec":
            request.is_script, request.leaves_sandbox = True, requests.script_leaves_sandbox(item["input"])
            wanted = requests.of_script(required(item["input"]))
        elif name == "wait":
            self.waiting[key] = self.cells.pop(str(_arguments(item).get("cell_id")), request)
            return
        else:
            wanted = requests.of_call(_full_name(item, name), _arguments(item))
        self.waiting[key] = request
        first_command = next((step for step in wanted if isinstance(step, Action) and step.tool == "Bash"), None)
        for number, step in enumerate(wanted):
            if isinstance(step, Poll):
                request.commands.append(self.processes.get(step.process))
            else:
                is_main = step is (first_command or wanted[0])
                self._start(step, key if is_main else f"{key}#{number + 1}", request)

    def _start(self, action: Action, key: str, request: Request) -> Call:
        cwd = os.path.normpath(os.path.join(self.cwd, action.folder)) if action.folder else self.cwd
        call = Call(key, action.tool, action.input, cwd, request.at, self.session.agent, request.reply, request.offset)
        call.skill, call.branch = self.invoked, self.branch
        if action.tool == "Bash":
            call.command = call.input["command"] = call.input["command"][:MOST_CHARACTERS]
            request.commands.append(call)
        elif action.tool in ("Edit", "Write"):
            call.input["file_path"] = os.path.normpath(os.path.join(cwd, call.input["file_path"]))
        request.calls.append(call)
        self.issue(call)
        return call

    def _start_computed(self, action: Action, item_id: str, at: str, offset: int) -> Call:
        """Start a call that no request spelled out. It belongs to the script that is running, if one is."""
        scripts = [request for request in (*self.cells.values(), *self.waiting.values()) if request.is_script]
        request = scripts[-1] if scripts else Request(item_id, offset, at, item_id)
        if request.leaves_sandbox and action.tool == "Bash":
            action.input["dangerouslyDisableSandbox"] = True
        return self._start(action, f"{request.id}#{item_id}" if request.calls else request.id, request)

    def _command_ended(self, item: Json, at: str, offset: int) -> None:
        key, result = required(item.get("call_id") or item["id"]), results.of_item(item)
        command = requests.command_line(item["command"])[:MOST_CHARACTERS]
        folder = text_at(item, "cwd")
        if folder.startswith("file://"):
            folder = unquote(folder.removeprefix("file://"))
        running = [call for call in self.calls.values() if call.state == "pending" and call.command == command]
        running.sort(key=lambda call: call.cwd != folder)
        call = self.calls.get(key) or next(iter(running), None)
        if not call and key.startswith("exec-") and result.state != "background" and not self._ran_on(command):
            call = self._start_computed(requests.shell_action(command, folder, outside_sandbox=False), key, at, offset)
        if call and call.state == "pending":
            call.cwd, call.output = folder or call.cwd, ""
            self._end(call, result, at, offset)

    def _ran_on(self, command: str) -> bool:
        """Whether this command outlived its turn, and so is a call already."""
        return any(call.state == "background" and call.command == command for call in self.calls.values())

    def _mcp_call_ended(self, item: Json, at: str, offset: int) -> None:
        key, invocation = required(item.get("call_id") or item["id"]), item.get("invocation", item)
        action = Action(f"mcp__{invocation['server']}__{invocation['tool']}", dict(invocation.get("arguments") or {}))
        call = self.calls.get(key) or self._start_computed(action, key, at, offset)
        failed, content = results.of_mcp_item(item)
        if call.state == "pending":
            call.tool = action.tool
            self._end(call, Result("error" if failed else "ok", text_of(content)), at, offset)

    def _output(self, request: Request, output: object, at: str, offset: int) -> bool:
        """Take in what the model was told. False if a command's end is worded in a way that we do not know."""
        script = results.script_end(output) if request.is_script else None
        if script:
            self._script_output(request, script, at, offset)
            return True
        text = text_of(output)
        result = results.of_output(text)
        for call in filter(None, request.commands or request.calls):
            if result:
                self._end(call, result, at, offset)
            elif request.calls:  # a poll that fails says nothing of its command
                self._end(call, Result("ok", text if call.command else ""), at, offset)
        return bool(result) or not any(call.command for call in request.calls)

    def _script_output(self, request: Request, script: results.ScriptEnd, at: str, offset: int) -> None:
        request.printed += script.printed
        if script.status == "running":
            self.cells[script.cell] = request
        elif script.status == "completed":
            self._script_completed(request, at, offset)
        else:
            error = request.printed[-1].removeprefix("Script error:\n") if request.printed else ""
            refusal = results.of_refusal(error)
            for call in request.calls:
                is_to_blame = error.startswith("apply_patch") != bool(call.command)
                self._end(call, refusal if refusal and is_to_blame else Result("cancelled"), at, offset)

    def _script_completed(self, request: Request, at: str, offset: int) -> None:
        for call in request.calls:
            if not call.command:
                self._end(call, Result("ok"), at, offset)
        found = results.of_script(request.printed, len(request.commands))
        for place, command in enumerate(request.commands):
            result = found[place] if found else Result("background")
            is_vague = result.exit is None and result.state != "pending"
            if command and not (is_vague and self.has_items):  # else it runs on, and its item will tell
                self._end(command, result, at, offset)

    def _turn_ended(self, at: str, offset: int) -> None:
        for call in list(self.calls.values()):
            self._end(call, Result("background" if call.command else "cancelled"), at, offset)
        self.reply = ""
        self.waiting.clear()
        self.cells.clear()

    def _end(self, call: Call, result: Result, at: str, offset: int) -> None:
        """Give an open call its result, or the next piece of its output."""
        if call.state != "pending":
            return
        output = call.output + result.output
        call.state, call.output, call.exit = result.state, both_ends(output), result.exit or 0
        if result.state == "pending":
            self.processes[result.process] = call
            return
        call.exit_unknown = bool(call.command) and result.state == "ok" and result.exit is None
        self.finish(call, at, offset)
        self.follow_branch(call)
        self.looked_up(call, output)
        if call.state == "ok" or (call.state == "error" and call.output):
            self._documents(call, output)

    def _documents(self, call: Call, output: str) -> None:
        paths = [path for path in documents.printed(call.command, call.cwd) if f"{path[-8:]}: No such" not in output]
        for path in paths:
            if not skill_files.is_skill(path):
                self.opened[path] = call.at
                continue
            # The output of a line that does more than this is not the skill's text alone.
            is_alone = len(paths) == 1 and not re.search(r"[;&|\n]", call.command)
            text = output if is_alone else skill_files.read(path) or output
            folder, read_from = os.path.dirname(path), tuple(at for at in self.used if at >= call.offset)
            skill = SkillLoad(folder, os.path.basename(folder), skill_files.body(text), call.at, call.offset, read_from)
            self._skill(skill)


def _parent(meta: Json) -> str:
    """The session that a subagent works for."""
    source = meta.get("source")
    if not isinstance(source, dict) or "subagent" not in source:
        return ""
    spawn = source["subagent"].get("thread_spawn", {}) if isinstance(source["subagent"], dict) else {}
    named = (text_at(meta, "session_id"), text_at(meta, "parent_thread_id"), text_at(spawn, "parent_thread_id"))
    return next((thread for thread in named if thread and thread != meta["id"]), "")


def _full_name(item: Json, name: str) -> str:
    namespace = text_at(item, "namespace")
    return f"{namespace.rstrip('_')}__{name.lstrip('_')}" if namespace.startswith("mcp__") else name


def _arguments(item: Json) -> Json:
    if item["type"] == "custom_tool_call":
        return {"input": item["input"]}
    if item["type"] == "local_shell_call":
        return dict(item["action"])
    decoded = lines.decode(required(item["arguments"]).encode())
    return decoded[0] if decoded else {}
