"""What a transcript holds, free of the client's format. The text here is raw: redact it before it is stored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from analyzer.model import Json

State = Literal[
    "pending",  # no result yet
    "ok",  # the client reported no error, though the output may
    "error",
    "timeout",
    "background",  # launched, with the outcome unknown
    "declined",  # by a person, rule or hook
    "cancelled",  # never ran
]


@dataclass(slots=True)
class SkillLoad:
    folder: str
    name: str
    body: str
    at: str
    offset: int
    lines: tuple[int, ...] = ()  # offsets of the other lines that it was read from


@dataclass(slots=True, eq=False)
class Call:
    id: str  # where one call of the transcript stands for several, the others end in `#` and a suffix
    tool: str  # by Claude Code's name, where it has such a tool
    input: Json
    cwd: str
    at: str
    agent: str
    reply: str  # calls with the same value were issued together
    offset: int  # of its line in the transcript
    command: str = ""  # of a shell call
    skill: str = ""  # name of the skill in use
    branch: str = ""  # of git; empty where it cannot be told
    turn: int = 0  # differs between two calls if the person spoke in between
    state: State = "pending"
    output: str = ""  # both ends of a long one
    exit: int = 0
    exit_unknown: bool = False  # the transcript has only the output, so "ok" may hide any failure
    ended: str = ""
    result_offset: int = 0

    @property
    def seconds(self) -> int:
        return seconds(self.at, self.ended)


@dataclass(slots=True)
class Prompt:
    """A person's own words: typed as a message, or as the reason for refusing a call."""

    id: str  # the same in a fork
    text: str
    at: str
    cwd: str
    refusal: bool = False
    first: bool = False  # no call came before it
    offset: int = 0  # of its line in the transcript


def recorded_id(call_id: str) -> str:
    """The id under which the transcript has a call."""
    return call_id.partition("#")[0]


def seconds(start: str, end: str) -> int:
    """The time between two of a transcript's stamps; 0 if either is unreadable."""
    try:
        return max(0, round((datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()))
    except TypeError, ValueError:
        return 0
