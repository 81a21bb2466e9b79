"""Edits to people's files, with what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import orjson

from analyzer.store import lessons
from analyzer.store.database import Db

ChangeStatus = Literal["proposed", "applied", "rejected", "undone"]


@dataclass(slots=True)
class Change:
    id: str
    lesson: str
    path: str  # of the real file
    status: ChangeStatus
    diff: str
    session: str  # whose finding caused it
    at: str  # of that finding
    reason: str = ""  # why it was only proposed
    automatic: bool = False  # applied without approval
    notes: list[str] = field(default_factory=list)  # from review


def put(db: Db, change: Change) -> None:
    row = (change.id, change.lesson, change.path, change.status, change.session, orjson.dumps(change))
    db.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)
    lessons.touch(db, change.lesson)


def of_lesson(db: Db, lesson: str) -> list[Change]:
    return _select(db, "lesson = ?", [lesson])


def select(db: Db, status: ChangeStatus | None = None) -> list[Change]:
    return _select(db, "status = ?", [status]) if status else _select(db, "1", [])


def _select(db: Db, where: str, values: Sequence[object]) -> list[Change]:
    changes = [
        Change(**orjson.loads(data)) for (data,) in db.execute(f"SELECT data FROM changes WHERE {where}", values)
    ]
    return sorted(changes, key=lambda change: (change.at, change.id))
