"""Records to calls, prompts and loaded skills."""

import re
from dataclasses import dataclass, field

from analyzer.clients.claude import results
from analyzer.clients.events import Call, Prompt, SkillLoad
from analyzer.model import Json, Session

MOST_CHARACTERS = 20_000  # of a command line or a prompt; the rest is not read
SHELLS = ("Bash", "PowerShell")

_SKILL = "Base directory for this skill: "
_SLASH = re.compile(r"<command-name>/?([^<\s]{1,100})</command-name>")
_REMINDER = re.compile(r"<(system[-_]\w+|ide_\w+)>.*?(?:</\1>|\Z)", re.S)
_NOT_A_PERSON = ("<", "[Request interrupted", "Caveat:", "This session is being continued", "Stop hook feedback")
_LESSON_ID = re.compile(r"\b[0-9a-f]{10}\b")
_ADVISED_ID = re.compile(r"\[([0-9a-f]{10})\]")


@dataclass
class Reader:
    """Feed it records in order, and take what it gathers from its lists."""

    session: Session
    calls: dict[str, Call] = field(default_factory=dict)  # in the order issued
    finished: list[Call] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    skills: list[SkillLoad] = field(default_factory=list)
    opened: dict[str, str] = field(default_factory=dict)  # each other document that reached the agent: when it last did
    advised: dict[str, str] = field(default_factory=dict)  # lesson id: when the agent first saw it
    unheard: set[str] = field(default_factory=set)  # open calls whose output is of no use if they succeed
    invoked: str = ""  # the skill last asked for

    def feed(self, record: Json, offset: int) -> bool:
        """Take one record in. False if it is malformed."""
        kind = record.get("type")
        try:
            if kind == "assistant":
                self._assistant(record, offset)
            elif kind == "user":
                self._user(record, offset)
            elif kind == "attachment":
                self._attachment(record, offset)
        except (AttributeError, KeyError, TypeError):
            return False
        return True

    def _begin(self, record: Json) -> None:
        session = self.session
        session.id, session.cwd = session.id or _text(record, "sessionId"), _text(record, "cwd")
        session.started, session.version = _text(record, "timestamp"), _text(record, "version")[:20]
        session.agent = (_text(record, "agentId") or "subagent") if record.get("isSidechain") else ""

    def _assistant(self, record: Json, offset: int) -> None:
        message, session = record["message"], self.session
        if not session.cwd:
            self._begin(record)
        session.replies += 1
        for block in () if type(message["content"]) is str else message["content"]:
            if block["type"] == "tool_use" and (key := "" + block["id"]) not in self.calls:
                self.calls[key] = call = self._call(block, record, offset)
                session.root, session.ended = session.root or key, call.at

    def _call(self, block: Json, record: Json, offset: int) -> Call:
        """Adding to "" turns away a value that is no string, at little cost."""
        get, tool, arguments = record.get, "" + block["name"], block["input"]
        command, named = arguments.get("command"), arguments.get("file_path")
        agent = "" + (get("agentId") or "subagent") if get("isSidechain") else ""
        cwd, at, reply = "" + get("cwd", ""), "" + get("timestamp", ""), "" + (record["message"].get("id") or "")
        call = Call(
            block["id"], tool, arguments, cwd, at, agent, reply, offset, "", "" + (get("attributionSkill") or "")
        )
        call.branch = _text(record, "gitBranch")
        if command and tool in SHELLS:
            call.command = arguments["command"] = "" + command[:MOST_CHARACTERS]
        elif named and tool in ("Edit", "Read", "Write"):
            call.input = arguments if tool == "Read" else {"file_path": named}  # let the file's text go
            if "skillmend" not in named:
                self.unheard.add(call.id)
        elif tool == "Skill":
            self.invoked = _text(arguments, "skill")
        return call

    def _user(self, record: Json, offset: int) -> None:
        content = record["message"]["content"]
        if not self.session.cwd:
            self._begin(record)
        spoke = True
        for block in () if type(content) is str else content:
            if block["type"] == "tool_result":
                spoke = False
                self._result(block, record, offset)
        if spoke:
            self._message(results.text_of(content), record, offset)

    def _result(self, block: Json, record: Json, offset: int) -> None:
        call = self.calls.get(block["tool_use_id"])
        if call is None or call.result_offset:
            return
        results.finish(call, block, record)
        call.result_offset, call.ended = offset, _text(record, "timestamp")
        self.finished.append(call)
        self.unheard.discard(call.id)
        if call.tool == "Read" and call.state == "ok" and (path := _text(call.input, "file_path")).endswith(".md"):
            self.opened[path] = call.at
        if call.state == "declined" and (reason := results.reason_given(call)):
            self.prompts.append(Prompt(call.id, reason, call.ended, call.cwd, refusal=True, offset=offset))
        if "skillmend" in (call.command or str(call.input.get("file_path") or call.input.get("path"))):
            self._saw(_LESSON_ID.findall(results.text_of(block.get("content")), 0, 50_000), record)

    def _message(self, text: str, record: Json, offset: int) -> None:
        if text.startswith(_SKILL) and record.get("isMeta"):
            folder, _, body = text[len(_SKILL) :].partition("\n")
            folder, own_name = folder.strip(), folder.strip().rpartition("/")[2]
            name = self.invoked if self.invoked.endswith(f":{own_name}") else own_name
            self.skills.append(SkillLoad(folder, name, body, _text(record, "timestamp"), offset))
            self._saw(_ADVISED_ID.findall(body), record)
        elif slash := _SLASH.search(text, 0, 500):
            self.invoked = slash[1]
        elif not (record.get("isMeta") or record.get("isCompactSummary") or record.get("isSidechain")):
            self._prompt(text, record, offset)

    def _prompt(self, text: str, record: Json, offset: int) -> None:
        text = _REMINDER.sub("", text[:MOST_CHARACTERS]).strip()
        if text and not text.startswith(_NOT_A_PERSON):
            at, first = _text(record, "timestamp"), not self.session.root
            key, cwd = _text(record, "uuid") or at, _text(record, "cwd")
            self.prompts.append(Prompt(key, text, at, cwd, first=first, offset=offset))

    def _attachment(self, record: Json, offset: int) -> None:
        attachment = record["attachment"]
        kind = attachment["type"]
        if kind == "hook_additional_context":
            self._saw(_ADVISED_ID.findall(str(attachment["content"])), record)
        elif kind == "queued_command" and attachment.get("commandMode") == "prompt":
            self._prompt(results.text_of(attachment["prompt"]), record, offset)

    def _saw(self, lessons: list[str], record: Json) -> None:
        for lesson in lessons:
            self.advised.setdefault(lesson, _text(record, "timestamp"))


def _text(record: Json, key: str) -> str:
    value = record.get(key)
    return value if type(value) is str else ""
