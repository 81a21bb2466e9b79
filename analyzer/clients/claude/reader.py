"""Records to calls, prompts and the documents that reached the agent."""

import re
from dataclasses import dataclass

from analyzer.clients import lines, reader, skill_files
from analyzer.clients.claude import documents, records, results
from analyzer.clients.claude.records import Attachment, Block, Message, Record, value_of
from analyzer.clients.events import Call, Prompt, SkillLoad
from analyzer.clients.reader import MOST_CHARACTERS, is_about_skillmend, required, text_at, text_of
from analyzer.model import Json

SHELLS = ("Bash", "PowerShell")

# A skill that an agent's `skills:` preloads comes behind the tags of a slash command.
_SKILL = re.compile(
    r"(?:<command-message>.{0,500}?</skill-format>\s*)?Base directory for this skill: (.*?)(?:\n|\Z)", re.S
)
_SLASH = re.compile(r"<command-name>/?([^<\s]{1,100})</command-name>")
_REMINDER = re.compile(r"<(system[-_]\w+|ide_\w+)>.*?(?:</\1>|\Z)", re.S)
_NOT_A_PERSON = ("<", "[Request interrupted", "Caveat:", "This session is being continued", "Stop hook feedback")
_LOCAL_ERROR = "<local-command-stderr>"


@dataclass
class Reader(reader.Reader):
    parse = staticmethod(records.parse)

    request: int | None = None  # the line that asked for a skill or a command whose text has not come yet

    def take(self, record: Record, offset: int) -> bool:
        kind, message = record.type, record.message
        if kind == "assistant" and message:
            self._assistant(message, record, offset)
        elif kind == "user" and message:
            self._user(message, record, offset)
        elif kind == "attachment" and record.attachment:
            self._attachment(record.attachment, record, offset)
        elif kind == "system" and (text := text_of(value_of(record.content))).startswith(_LOCAL_ERROR):
            self._failed_to_load(text, record.uuid, record, offset)
        else:
            return kind not in ("assistant", "user", "attachment")
        return True

    def offsets(self) -> set[int]:
        waiting = set() if self.request is None else {self.request}
        return super().offsets() | waiting

    def _begin(self, record: Record) -> None:
        session = self.session
        session.id, session.cwd = session.id or record.session_id, record.cwd
        session.started, session.version = record.timestamp, text_of(record.version)[:20]
        session.agent = _agent(record)

    def _assistant(self, message: Message, record: Record, offset: int) -> None:
        session = self.session
        if not session.cwd:
            self._begin(record)
        if session.agent and not session.root:
            self._agent_file(record)
        session.replies += 1
        for block in () if isinstance(message.content, str) else message.content:
            if block.type == "tool_use" and required(block.id) not in self.calls:
                self.issue(self._call(block, message.id or "", record, offset))

    def _agent_file(self, record: Record) -> None:
        name = record.attribution_agent
        if not name and self.path:
            about = lines.decode(skill_files.read(self.path.with_suffix(".meta.json")).encode())
            name = text_at(about[0], "agentType") if about else ""
        if file := documents.agent(name, self.session.cwd):
            self.opened[str(file)] = self.session.started

    def _call(self, block: Block, reply: str, record: Record, offset: int) -> Call:
        tool, arguments = required(block.name), block.input
        command, named = arguments.get("command"), arguments.get("file_path")
        call = _new_call(block.id, tool, arguments, record, offset)
        call.reply, call.skill = reply, record.attribution_skill
        if command and tool in SHELLS:
            call.command = arguments["command"] = required(command)[:MOST_CHARACTERS]
        elif named and tool in ("Edit", "Write"):
            call.input = {"file_path": named}  # let the file's text go
        elif tool == "Skill":
            self.invoked, self.request = text_at(arguments, "skill"), offset
        return call

    def _user(self, message: Message, record: Record, offset: int) -> None:
        if not self.session.cwd:
            self._begin(record)
        if isinstance(message.content, str):
            self._message(message.content, record, offset)
            return
        has_results = False
        for block in message.content:
            if block.type == "tool_result":
                has_results = True
                self._result(block, record, offset)
        if not has_results:
            texts = [block.text for block in message.content if isinstance(block.text, str)]
            self._message("\n".join(texts), record, offset)

    def _result(self, block: Block, record: Record, offset: int) -> None:
        call = self.calls.get(required(block.tool_use_id))
        if call and not call.result_offset:
            self._finish(call, block, record, offset)
        if block.is_error and (call is None or call.tool == "Skill"):
            if call:
                self.invoked, self.request = text_at(call.input, "skill"), call.offset
            self._failed_to_load(results.text_in(block), block.tool_use_id, record, offset)

    def _finish(self, call: Call, block: Block, record: Record, offset: int) -> None:
        results.finish(call, block, record)
        self.finish(call, record.timestamp, offset)
        if call.tool == "Read" and call.state == "ok":
            self._open(text_at(call.input, "file_path"), call.at)
        if call.state == "declined" and (reason := results.reason_given(call)):
            self.prompts.append(Prompt(call.id, reason, call.ended, call.cwd, refusal=True, offset=offset))
        if is_about_skillmend(call):
            self.looked_up(call, results.text_in(block))

    def _failed_to_load(self, text: str, key: str, record: Record, offset: int) -> None:
        """A document's own command failed as the client loaded it. That is a shell call which the document taught."""
        failure, key = results.failure_at_load(text), f"{key}#load"
        if not failure or key in self.calls:
            return
        command, output = failure
        call = _new_call(key, "Bash", {"command": command}, record, offset)
        call.command, call.skill, call.state, call.output = command, self.invoked, "error", output
        call.exit = 127 if "command not found" in output else 1
        if self.request is not None and (file := documents.skill(self.invoked, self.session.cwd)):
            body = skill_files.body(skill_files.read(file)).replace("${CLAUDE_SKILL_DIR}", str(file.parent))
            self.skills.append(SkillLoad(str(file.parent), self.invoked, body, call.at, self.request, (offset,)))
            self.request = None
        self._command_file(call.at)
        self.issue(call)
        self.finish(call, call.at, offset)

    def _message(self, text: str, record: Record, offset: int) -> None:
        is_meta, in_subagent = record.is_meta, record.is_sidechain
        skill = _SKILL.match(text) if is_meta or in_subagent else None
        if slash := _SLASH.search(text, 0, skill.start(1) if skill else 500):
            self.invoked, self.request = slash[1], offset
        if skill:
            self._skill(skill[1].strip(), text[skill.end() :], record.timestamp, offset)
        elif text.startswith(_LOCAL_ERROR):
            self._failed_to_load(text, record.uuid, record, offset)
        elif is_meta:
            self._command_file(record.timestamp)
        elif not (slash or in_subagent or record.is_compact_summary):
            self._prompt(text, record, offset)

    def _skill(self, folder: str, body: str, at: str, offset: int) -> None:
        own_name = folder.rpartition("/")[2]
        name = self.invoked if self.invoked.endswith(f":{own_name}") else own_name
        self.skills.append(SkillLoad(folder, name, body, at, offset))
        self.request = None
        self.told(body, at)

    def _command_file(self, at: str) -> None:
        """The text of a command file comes with no path, so the file is found by the command's name."""
        if self.request is not None and (file := documents.command(self.invoked, self.session.cwd)):
            self.opened[str(file)] = at
        self.request = None

    def _prompt(self, text: str, record: Record, offset: int) -> None:
        text = _REMINDER.sub("", text[:MOST_CHARACTERS]).strip()
        if text and not text.startswith(_NOT_A_PERSON):
            self.prompted(record.uuid or record.timestamp, text, record.timestamp, record.cwd, offset)

    def _attachment(self, attachment: Attachment, record: Record, offset: int) -> None:
        kind, at = attachment.type, record.timestamp
        if kind == "hook_additional_context":
            self.told(str(value_of(attachment.content)), at)
        elif kind == "queued_command" and attachment.command_mode == "prompt":
            self._prompt(text_of(attachment.prompt), record, offset)
        elif kind == "instructions":
            self.opened.update({required(file["path"]): at for file in attachment.files})
        elif kind == "nested_memory":
            self.opened[required(attachment.path)] = at
        elif kind == "file":  # named with @ in a prompt or a skill
            self._open(text_of(attachment.filename), at)

    def _open(self, path: str, at: str) -> None:
        if path.endswith(".md"):
            self.opened[path] = at


def _agent(record: Record) -> str:
    if not record.is_sidechain:
        return ""
    return record.agent_id or "subagent"


def _new_call(key: str, tool: str, arguments: Json, record: Record, offset: int) -> Call:
    return Call(
        key, tool, arguments, record.cwd, record.timestamp, _agent(record), "", offset, branch=record.git_branch
    )
