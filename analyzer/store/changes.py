"""Edits to people's files, with what became of each. No row holds more of a file than the words that were edited."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import orjson

from analyzer.correction import Correction
from analyzer.documents.edits import Edit, Mark
from analyzer.documents.placement import Placement
from analyzer.documents.splices import Splice
from analyzer.store import ids, lessons, watches
from analyzer.store.database import Db

ChangeStatus = Literal["proposed", "applied", "rejected", "undone", "moot"]  # a moot one is remembered, never listed


@dataclass(slots=True)
class Change:
    id: str
    lesson: str
    path: str  # of the real file
    status: ChangeStatus
    diff: str  # with `…` for the file's own words
    session: str  # whose finding caused it
    at: str  # of that finding
    reason: str = ""  # why it was only proposed
    automatic: bool = False  # applied without approval
    notes: list[str] = field(default_factory=list)  # from review
    edit: Edit = field(default_factory=Edit)
    skill: bool = True  # the client runs and expands parts of the file, as it does not of an instruction file
    document: str = ""  # the file as sessions know it, links unresolved
    checkout: str = ""  # the root of the working tree in which its commands run
    stale_lines: list[int] = field(default_factory=list)  # a checksum of each line that it replaced
    stands: bool = False  # a proposed undo that does not lapse, whatever becomes of its lesson
    undoes: str = ""  # the change that this one proposes to take back
    intent: Literal["", "apply", "undo"] = ""  # a write that is still owed
    before: str = ""  # the file's hash on either side of the last write that was begun
    after: str = ""
    marks: list[Mark] = field(default_factory=list)  # what undoing a correction needs
    created: bool = False  # the file did not exist
    approved: str = ""  # when
    findings: int = 0  # how many the lesson had by then
    untold: bool = False  # the user is still owed a notice of it
    first_lesson: str = ""  # the id that its lesson had when it was made, if that has another now

    @property
    def tag(self) -> str:
        """The lesson's id as a note shows it in the file."""
        return self.first_lesson or self.lesson

    @property
    def is_open(self) -> bool:
        """Whether it still awaits a decision."""
        return self.status == "proposed" and not self.intent

    @property
    def in_checkout(self) -> str:
        """The file from the root of its checkout, or its whole path where it lies outside."""
        return (self.document or self.path).removeprefix(f"{self.checkout}/") if self.checkout else self.path


def put(db: Db, change: Change) -> None:
    row = (change.id, change.lesson, change.path, change.status, change.session, orjson.dumps(change))
    db.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)
    lessons.touch(db, change.lesson)
    watches.on_change(db, change.lesson, change.path)


def get(db: Db, change: str) -> Change:
    (found,) = _select(db, "id = ?", [change])
    return found


def named(db: Db, typed: str) -> list[Change]:
    return _select(db, f"{ids.TEST} AND status != 'moot'", ids.bounds(typed))


def of_lesson(db: Db, lesson: str, *, moot: bool = False) -> list[Change]:
    return _select(db, "lesson = ? AND (status != 'moot' OR ?)", [lesson, moot])


def of_file(db: Db, path: str) -> list[Change]:
    return _select(db, "path = ? AND status != 'moot'", [path])


def select(db: Db, status: ChangeStatus | None = None) -> list[Change]:
    return _select(db, "status = ?", [status]) if status else _select(db, "status != 'moot'", [])


def owed(db: Db) -> list[Change]:
    return _select(db, "NOT instr(data, ?)", [b'"intent":""'])  # SQLite may be built without its JSON functions


def untold(db: Db) -> list[Change]:
    return _select(db, "instr(data, ?)", [b'"untold":true'])


def count_automatic(db: Db, session: str) -> int:
    return sum(change.automatic for change in _select(db, "session = ?", [session]))


def _select(db: Db, where: str, values: Sequence[object]) -> list[Change]:
    changes = [_load(data) for (data,) in db.execute(f"SELECT data FROM changes WHERE {where}", values)]
    return sorted(changes, key=lambda change: (change.at, change.id))


def _load(data: bytes) -> Change:
    row = orjson.loads(data)
    correction, place = row["edit"]["correction"], row["edit"].get("placement")
    row["edit"] = Edit(correction and Correction.load(correction), row["edit"]["line"], place and Placement(**place))
    row["marks"] = [Mark(mark["digest"], [Splice(**one) for one in mark["splices"]]) for mark in row["marks"]]
    return Change(**row)
