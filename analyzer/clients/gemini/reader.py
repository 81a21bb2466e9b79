"""A chat's records to calls, prompts and the documents that reached the agent.

A message is written again each time that it changes, and once more after a compression. So a call is known by its id.
"""

import os
import re
from dataclasses import dataclass
from typing import BinaryIO

from analyzer.clients import lines, reader
from analyzer.clients.events import Call, SkillLoad, State
from analyzer.clients.gemini import locate, records, reflog
from analyzer.clients.reader import MOST_CHARACTERS, both_ends, required, text_at, text_of
from analyzer.hook import gemini_output
from analyzer.model import Json

_ENDED = ("success", "error", "cancelled")
_CHANGES = ("$set", "$patch", "$rewindTo")
_DECLINED = ("Tool execution denied", "Tool execution blocked", "Tool execution for ")
_BACKGROUND = ("Command moved to background", "Command is running in background")
_HOOK_CONTEXT = re.compile(r"<hook_context>(.*?)(?:</hook_context>|\Z)", re.S)
_CONTEXT_FILE = re.compile(r"^--- Context from: (.+) ---$", re.M)
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\s+- (/.*)|working in the directory: (/.*)")
_SKILL = re.compile(r'<activated_skill name="([^"]*)">\s*<instructions>\s*(.*)</instructions>(.*)', re.S)
_SKILL_FOLDER = re.compile(r"^\s*(/.*?)/?$", re.M)
_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_ATTACHED = "--- Content from referenced files ---"


@dataclass
class Reader(reader.Reader):
    repeating: bool = False  # a compression is writing the turns that it keeps once more
    last_message: int = 0  # offset of the latest one in the user's role

    def lines(self, file: BinaryIO, offset: int = 0) -> lines.Lines:
        return records.WholeFile(file) if self._is_whole_file() else lines.Lines(file, offset)

    def take(self, record: Json, offset: int) -> bool:
        kind = record.get("type")
        if records.is_ours(record):
            self._begin(record)
        elif kind == "gemini":
            self._reply(record, offset)
        elif kind == "user":
            self._message(record, offset)
        else:
            self.repeating = self.repeating and "$patch" not in record
            return kind in ("info", "warning", "error") or any(change in record for change in _CHANGES)
        return True

    def offsets(self) -> set[int]:
        return set() if self._is_whole_file() else super().offsets()

    def _is_whole_file(self) -> bool:
        return bool(self.path and self.path.suffix == ".json")

    def _begin(self, header: Json) -> None:
        session, own = self.session, required(header["sessionId"])
        session.id, session.started = own, text_at(header, "startTime")
        if header.get("kind") == "subagent":
            session.agent = own
            session.id = (locate.parent_session(self.path) if self.path else "") or own
        folders = header.get("directories") or [""]
        self._settle_in((locate.project(self.path) if self.path else "") or required(folders[0]))

    def _settle_in(self, cwd: str) -> None:
        if cwd and not self.session.cwd:
            self.session.cwd, self.branch = cwd, reflog.branch_at(cwd, self.session.started)

    def _message(self, message: Json, offset: int) -> None:
        text, at = text_of(message["content"]), text_at(message, "timestamp")
        self.last_message = offset
        if text.startswith("<session_context>"):
            if workspace := _WORKSPACE.search(text):
                self._settle_in(workspace[1] or workspace[2])
            self._context(text, at)
            return
        self.told("\n".join(_HOOK_CONTEXT.findall(text)), at)
        text = _HOOK_CONTEXT.sub("", text).partition(_ATTACHED)[0][:MOST_CHARACTERS].strip()
        if text and not text.startswith("<") and not (self.session.agent or self.repeating):
            self.prompted(required(message["id"]), text, at, self.session.cwd, offset)
            self.invoked = ""

    def _context(self, text: str, at: str) -> None:
        for path in _CONTEXT_FILE.findall(text):
            self.opened[self._absolute(path)] = at

    def _reply(self, message: Json, offset: int) -> None:
        uses = message.get("toolCalls") or []
        if text_of(message.get("content")) == _AFTER_A_SUMMARY and not self._is_whole_file():
            self.repeating = True
            if self.prompts and self.prompts[-1].offset == self.last_message:
                self.prompts.pop()  # it was the summary, which nothing else tells from a prompt
        self.session.replies += not uses or self._is_whole_file()
        for use in uses:
            call = self.calls.get(required(use["id"]))
            if not call and text_at(message, "timestamp") >= self.session.ended:  # else it was let go long ago
                call = self._call(use, message, offset)
                self.issue(call)
            if call and call.state == "pending" and use.get("status") in _ENDED:
                self._end(call, use, offset)

    def _call(self, use: Json, message: Json, offset: int) -> Call:
        tool, arguments = gemini_output.tool_name(required(use["name"])), dict(use.get("args") or {})
        session, at = self.session, text_at(message, "timestamp")
        call = Call(use["id"], tool, arguments, session.cwd, at, session.agent, text_at(message, "id"), offset)
        call.skill, call.branch = self.invoked, self.branch
        if tool == "Bash":
            call.command = arguments["command"] = text_at(arguments, "command")[:MOST_CHARACTERS]
            if folder := text_at(arguments, "dir_path") or text_at(arguments, "directory"):
                call.cwd = self._absolute(folder)
        elif tool in ("Read", "Edit", "Write"):
            named = text_at(arguments, "file_path") or text_at(arguments, "absolute_path")
            call.input = {"file_path": self._absolute(named)}  # let the file's text go
        elif tool == "Skill":
            call.input = {"skill": text_at(arguments, "name")}
        return call

    def _end(self, call: Call, use: Json, offset: int) -> None:
        answers = [
            part["functionResponse"]["response"] for part in use.get("result") or () if "functionResponse" in part
        ]
        whole = "\n".join(text_at(answer, "error") or text_at(answer, "output") for answer in answers)
        text, at = gemini_output.unwrap(whole), text_at(use, "timestamp")
        call.state = _state(use["status"], text, call)
        if call.command and call.state == "ok":
            text, call.exit = gemini_output.shell_result(text)
            if call.exit:
                call.state = "timeout" if call.exit == 124 else "error"
        if call.command or call.state != "ok" or call.tool.startswith("mcp__"):
            call.output = both_ends(text)
        self.finish(call, at, offset)
        self.follow_branch(call)
        self.looked_up(call, text)
        self.told("\n".join(_HOOK_CONTEXT.findall(whole)), at)
        if call.state == "ok":
            self._documents(call, text, offset)

    def _documents(self, call: Call, text: str, offset: int) -> None:
        if call.tool == "Read":
            self._context(text, call.at)  # a folder's GEMINI.md comes with the first file that is read there
            if call.input["file_path"].endswith(".md"):
                self.opened[call.input["file_path"]] = call.at
        elif call.tool == "Skill" and (skill := _SKILL.match(text)) and (folder := _SKILL_FOLDER.search(skill[3])):
            self.skills.append(SkillLoad(folder[1], skill[1], skill[2], call.at, offset))
            self.invoked = skill[1]
            self.told(skill[2], call.ended)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.session.cwd, path))


def _state(status: str, text: str, call: Call) -> State:
    """As far as the client says it. For the client, a command that exits with an error is a success."""
    if status == "cancelled":
        return "declined" if "User denied" in text else "cancelled"
    if status == "error":
        return "declined" if text.startswith(_DECLINED) else "error"
    if call.command and text.startswith(gemini_output.TIMED_OUT):
        return "timeout"
    if call.command and text.startswith("Command was cancelled"):
        return "declined"
    if call.command and (text.startswith(_BACKGROUND) or call.input.get("is_background")):
        return "background"
    return "ok"
