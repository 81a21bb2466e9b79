"""What every client's reader gathers from a transcript, and how it carries on after a pause."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from analyzer.clients import lines
from analyzer.clients.events import Call, Prompt, SkillLoad
from analyzer.model import Json, Session

MOST_CHARACTERS = 20_000  # of a command line or a prompt; the rest is not read
KEPT = 6000  # characters from each end of a result

_LESSON_ID = re.compile(r"\b[0-9a-f]{10}\b")
_ADVISED_ID = re.compile(r"\[([0-9a-f]{10})\]")
_SWITCHED = re.compile(r"^Switched to (?:a new |and reset )?branch '([^'\n]{1,200})'", re.M)


@dataclass
class Pause:
    """All that a reader needs to carry on. It holds names and offsets, and no other text of the transcript."""

    lines: list[int] = field(default_factory=list)  # offsets of the lines to load again
    calls: dict[str, tuple[str, int]] = field(default_factory=dict)  # those that they bring back: branch and turn
    skills: dict[str, str] = field(default_factory=dict)  # folder: name
    opened: dict[str, str] = field(default_factory=dict)
    advised: dict[str, str] = field(default_factory=dict)
    invoked: str = ""
    branch: str = ""
    turns: int = 0


@dataclass
class Reader(ABC):
    """Feed it records in order, and take what it gathers from its lists."""

    session: Session
    path: Path | None = None  # of the transcript, for what the client keeps beside it
    calls: dict[str, Call] = field(default_factory=dict)  # in the order issued
    finished: list[Call] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    skills: list[SkillLoad] = field(default_factory=list)
    opened: dict[str, str] = field(default_factory=dict)  # each other document that reached the agent: when it last did
    advised: dict[str, str] = field(default_factory=dict)  # lesson id: when the agent first saw it
    invoked: str = ""  # the skill last asked for
    branch: str = ""  # the current one, where the client does not record it with each call
    turns: int = 0  # prompts so far

    @staticmethod
    def parse(text: bytes) -> Any:
        """A line's record, as `take` wants it."""
        return lines.parse_object(text)

    def lines(self, file: BinaryIO, offset: int = 0) -> lines.Lines:
        """The transcript's records from an offset on."""
        return lines.Lines(file, offset, self.parse)

    @abstractmethod
    def take(self, record: Any, offset: int) -> bool:
        """Take one record in. It may trust the record's shape, and returns False for one that it does not know."""

    def feed(self, record: Any, offset: int) -> bool:
        """Take one record in. False if it is malformed."""
        try:
            return self.take(record, offset)
        except AttributeError, LookupError, TypeError, ValueError:
            return False

    def keep(self, calls: list[Call]) -> None:
        """Let go of all calls but these."""
        self.calls = {call.id: call for call in calls}

    def offsets(self) -> set[int]:
        """The lines from which the calls and skills that are held were read."""
        found = {offset for skill in self.skills for offset in (skill.offset, *skill.lines)}
        found |= {call.offset for call in self.calls.values()}
        return found | {call.result_offset for call in self.calls.values() if call.state != "pending"}

    def pause(self) -> Pause:
        calls = {call.id: (call.branch, call.turn) for call in self.calls.values()}
        skills = {skill.folder: skill.name for skill in self.skills}
        offsets = sorted(self.offsets())
        return Pause(offsets, calls, skills, self.opened, self.advised, self.invoked, self.branch, self.turns)

    def resume(self, file: BinaryIO, pause: Pause) -> None:
        """Bring back the calls and skills that were held, without counting anything twice."""
        session, self.session = self.session, replace(self.session, ended="")
        for offset in pause.lines:
            for record in lines.records_at(file, offset, self.parse):
                self.feed(record, offset)
        self.keep([self.calls[key] for key in pause.calls if key in self.calls])
        for call in self.calls.values():
            call.branch, call.turn = pause.calls[call.id]
        for skill in self.skills:
            skill.name = pause.skills.get(skill.folder, skill.name)
        self.finished.clear()
        self.prompts.clear()
        self.session, self.opened, self.advised = session, pause.opened, pause.advised
        self.invoked, self.branch, self.turns = pause.invoked, pause.branch, pause.turns

    def issue(self, call: Call) -> None:
        self.calls[call.id], call.turn = call, self.turns
        self.session.root = self.session.root or call.id
        self.session.ended = call.at

    def finish(self, call: Call, at: str, offset: int) -> None:
        """Note that a call has its state and output."""
        call.ended, call.result_offset = at, offset
        self.finished.append(call)

    def follow_branch(self, call: Call) -> None:
        if "Switched to" in call.output and "git" in call.command and (switches := _SWITCHED.findall(call.output)):
            self.branch = switches[-1]

    def prompted(self, key: str, text: str, at: str, cwd: str, offset: int) -> None:
        self.turns += 1
        self.prompts.append(Prompt(key, text, at, cwd, first=not self.session.root, offset=offset))

    def told(self, text: str, at: str) -> None:
        """Note the lessons in a hook's advice, or in a skill's notes."""
        for lesson in _ADVISED_ID.findall(text):
            self.advised.setdefault(lesson, at)

    def looked_up(self, call: Call, output: str) -> None:
        """Note the lessons that a call showed, if it ran skillmend or read its files."""
        if is_about_skillmend(call):
            for lesson in _LESSON_ID.findall(output, 0, 50_000):
                self.advised.setdefault(lesson, call.ended)


def is_about_skillmend(call: Call) -> bool:
    return "skillmend" in (call.command or str(call.input.get("file_path") or call.input.get("path")))


def both_ends(text: str) -> str:
    return text if len(text) <= 2 * KEPT else f"{text[:KEPT]}\n{text[-KEPT:]}"


def text_at(record: Json, key: str) -> str:
    """A field that may be missing, or no text."""
    value = record.get(key)
    return value if type(value) is str else ""


def required(value: Any) -> str:
    """A value without which its record is malformed."""
    if type(value) is not str:
        raise TypeError("not a string")
    return value


def text_of(content: Any) -> str:
    """The text of a message, which is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join([text for part in content if isinstance(text := part.get("text"), str)])
    return content if isinstance(content, str) else ""
