"""The evidence. A fork holds copies of its parent's findings: readers get each one once."""

from collections.abc import Iterable

import orjson

from analyzer.learn.evidence import once
from analyzer.model import TRANSCRIPT, AnyFinding, PersonFinding, ToolFinding, load_finding
from analyzer.store import stale
from analyzer.store.database import Db

NO_TRANSCRIPT = 0


def add(db: Db, findings: Iterable[AnyFinding], transcript: int = NO_TRANSCRIPT) -> None:
    """Store findings; one with the same call and lesson is replaced."""
    rows = [
        (transcript, f.call, f.lesson, f.session, f.project, f.source, f.at, _failing_form(f), orjson.dumps(f))
        for f in findings
    ]
    db.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    stale.mark(db, "evidence", (row[2] for row in rows))


def retract(db: Db, transcript: int, calls: Iterable[str]) -> None:
    """Drop what an earlier reading made of these calls."""
    for call in calls:
        where = "FROM findings WHERE transcript = ? AND call = ?"
        if lessons := [lesson for (lesson,) in db.execute(f"SELECT lesson {where}", (transcript, call))]:
            stale.mark(db, "evidence", lessons)
            db.execute(f"DELETE {where}", (transcript, call))


def with_copies(db: Db, lesson: str) -> list[AnyFinding]:
    return _select(db, "lesson = ?", lesson)


def of_lesson(db: Db, lesson: str) -> list[AnyFinding]:
    return once(with_copies(db, lesson))


def of_session(db: Db, session: str) -> list[AnyFinding]:
    return once(_select(db, "session = ?", session))


def of_transcript(db: Db, transcript: int) -> list[AnyFinding]:
    return _select(db, "transcript = ?", transcript)


def of_source(db: Db, source: str, project: str) -> list[PersonFinding]:
    found = _select(db, "source = ? AND project = ?", source, project)
    return once(finding for finding in found if isinstance(finding, PersonFinding))


def refusals_of(db: Db, form: str, project: str) -> list[ToolFinding]:
    """The findings in which this form of a call failed."""
    found = _select(db, "source = ? AND project = ? AND avoid = ?", TRANSCRIPT, project, form) if form else []
    return [finding for finding in found if isinstance(finding, ToolFinding)]


def _failing_form(finding: AnyFinding) -> str:
    return finding.forms.failing if isinstance(finding, ToolFinding) else ""


def _select(db: Db, where: str, *values: object) -> list[AnyFinding]:
    rows = db.execute(f"SELECT data FROM findings WHERE {where} ORDER BY at, call, session", values)
    return [load_finding(orjson.loads(data)) for (data,) in rows]
