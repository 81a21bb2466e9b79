"""Lessons as last worked out from their findings, and what people decided about them."""

from collections.abc import Sequence
from typing import Literal

import orjson

from analyzer.model import Lesson, Status
from analyzer.store import ids, listing, stale, watches
from analyzer.store.database import Db

Decision = Literal[
    "approved",  # the value is the advice that was approved: other advice needs approval anew
    "objected",  # the value is the remedy that the user spoke against
    "confirmed",
    "reworded",  # the value is the user's own advice
    "forgotten",
    "erased",  # its text is gone too; the value is a hash of its cause, if other projects may share that
    "declined",  # an edit was turned down, and the record of that edit is gone
    "exported",  # the value is the seal of the line that was written for the team
    "merged",  # the value is the lesson that speaks for it
    "published",  # its pattern is written whatever the caps
    "noted",  # the value is the folder of a skill that should be offered its advice as a note
]


def get(db: Db, lesson: str) -> Lesson | None:
    return next(iter(_select(db, "id = ?", [lesson])), None)


def exists(db: Db, lesson: str) -> bool:
    return bool(db.execute("SELECT 1 FROM lessons WHERE id = ?", (lesson,)).fetchone())


def find(db: Db, typed: str) -> Lesson:
    """The lesson whose id, or the start of it, a person typed."""
    (lesson,) = _select(db, "id = ?", [ids.only(listing.named(db, typed), typed, "lesson", "lessons")])
    return lesson


def current_id(db: Db, lesson: str) -> str:
    row = db.execute("SELECT lesson FROM former_ids WHERE id = ?", (lesson,)).fetchone()
    return str(row[0]) if row else lesson


def select(db: Db, *, project: str | None = None, statuses: Sequence[Status] = ()) -> list[Lesson]:
    """Lessons, the most confident first."""
    tests = ["project = ?"] if project is not None else ["1"]
    tests += [f"status IN ({', '.join('?' * len(statuses))})"] if statuses else []
    return _select(db, " AND ".join(tests), [*([project] if project is not None else []), *statuses])


def put(db: Db, lesson: Lesson) -> None:
    """Store a lesson, and note its views as stale if it changed."""
    data = orjson.dumps(lesson)
    if db.execute("SELECT 1 FROM lessons WHERE id = ? AND data = ?", (lesson.id, data)).fetchone():
        return
    row: list[object] = [lesson.id, lesson.project, lesson.status, lesson.category, lesson.best.source]
    row += [lesson.points, lesson.sessions, lesson.last_seen, lesson.advice, data]
    before = db.execute("SELECT status, category, points, advice FROM lessons WHERE id = ?", (lesson.id,)).fetchone()
    db.execute("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    stale.mark(db, "lesson", [lesson.id])
    if before != (lesson.status, lesson.category, lesson.points, lesson.advice):
        stale.mark(db, "session", listing.sessions_with(db, lesson.id))


def remove(db: Db, lesson: str) -> None:
    db.execute("DELETE FROM lessons WHERE id = ?", (lesson,))
    watches.drop(db, lesson)
    stale.mark(db, "lesson", [lesson])


def touch(db: Db, lesson: str) -> None:
    """Note that a lesson's pattern and logs are out of date, as when one of its changes moves on."""
    stale.mark(db, "lesson", [lesson])
    stale.mark(db, "session", listing.sessions_with(db, lesson))


def decide(db: Db, lesson: str, kind: Decision, value: str = "") -> None:
    db.execute("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?)", (lesson, kind, value))
    stale.mark(db, "evidence", [lesson, value] if kind == "merged" else [lesson])
    touch(db, lesson)


def decisions(db: Db, lesson: str) -> dict[str, str]:
    return dict(db.execute("SELECT kind, value FROM decisions WHERE lesson = ?", (lesson,)))


def erased(db: Db) -> dict[str, str]:
    return dict(db.execute("SELECT lesson, value FROM decisions WHERE kind = 'erased'"))


def merged_into(db: Db, lesson: str) -> list[str]:
    return [key for (key,) in db.execute("SELECT lesson FROM decisions WHERE kind = 'merged' AND value = ?", (lesson,))]


def _select(db: Db, where: str, values: Sequence[object]) -> list[Lesson]:
    rows = db.execute(f"SELECT data FROM lessons WHERE {where} ORDER BY points DESC, sessions DESC, id", values)
    return [Lesson.load(orjson.loads(data)) for (data,) in rows]
