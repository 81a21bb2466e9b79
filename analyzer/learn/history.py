"""What the rest of the record says about one lesson."""

from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.model import ToolFinding


class Use(NamedTuple):
    session: str
    first: str
    last: str
    root: str  # which forks share; empty in a subagent


@dataclass
class History:
    roots: dict[str, str] = field(default_factory=dict)  # session: its first tool-use id
    starts: list[str] = field(default_factory=list)  # of the project's independent sessions, in order
    ran: list[Use] = field(default_factory=list)  # the lesson's subject was used
    program_ran: str = ""  # when its program last was
    worked: list[Use] = field(default_factory=list)  # its failing form worked
    refused: list[ToolFinding] = field(default_factory=list)  # its working form failed
    delivered: dict[str, str] = field(default_factory=dict)  # session: when it was handed the lesson
    declined: bool = False  # a person rejected or undid its edits
    decisions: dict[str, str] = field(default_factory=dict)
