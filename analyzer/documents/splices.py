"""Pieces of a text to replace."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Splice:
    start: int
    old: str
    new: str

    @property
    def end(self) -> int:
        return self.start + len(self.old)


@dataclass(slots=True)
class Sites:
    """Where a correction belongs in a document."""

    taught: list[Splice] = field(default_factory=list)  # the document tells an agent to make the failing call
    mentioned: list[Splice] = field(default_factory=list)  # it only speaks of the old word
    doubt: str = ""  # why the document should not be edited unseen

    @property
    def all(self) -> list[Splice]:
        """In order, and of two that overlap only the first."""
        kept: list[Splice] = []
        for splice in sorted({*self.taught, *self.mentioned}, key=lambda one: (one.start, -len(one.old))):
            overlaps = kept and (splice.start < kept[-1].end or splice.start == kept[-1].start)
            if splice.old != splice.new and not overlaps:
                kept.append(splice)
        return kept


def apply(text: str, splices: list[Splice]) -> str:
    parts, at = [], 0
    for splice in sorted(splices, key=lambda one: (one.start, one.end)):  # insertions at one place keep their order
        parts += [text[at : splice.start], splice.new]
        at = splice.end
    return "".join([*parts, text[at:]])


def whole(word: str) -> re.Pattern[str]:
    """Finds a word where it is no part of a longer name."""
    before = r"(?<![\w-])" if re.match(r"[\w-]", word) else ""
    after = r"(?![\w-])" if re.search(r"[A-Za-z0-9]$", word) else ""
    return re.compile(before + re.escape(word) + after)
