"""The evidence. A fork holds copies of its parent's findings: readers get each one once."""

from collections.abc import Iterable

import orjson

from analyzer.learn.evidence import once
from analyzer.model import TRANSCRIPT, AnyFinding, PersonFinding, ToolFinding, load_finding, short_id
from analyzer.store import stale, watches
from analyzer.store.database import Db
from analyzer.store.packed import findings as packed_findings

NO_TRANSCRIPT = 0


def add(db: Db, findings: Iterable[AnyFinding], transcript: int = NO_TRANSCRIPT) -> None:
    """Store findings, except those of a forgotten lesson. One with the same call and lesson is replaced."""
    rows = [
        (transcript, f.call, f.lesson, f.session, f.project, f.source, f.at, _failing_form(f), orjson.dumps(f))
        for f in findings
        if not is_turned_away(db, f)
    ]
    db.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    stale.mark(db, "evidence", (row[2] for row in rows))
    watches.on_refusals(db, {(row[4], row[7]) for row in rows})


def add_packed(db: Db, packed: Iterable[packed_findings.Packed]) -> None:
    """As `add`, for the findings of packed sessions that have changed."""
    kept = [one for one in packed if not is_turned_away(db, one.finding)]
    packed_findings.add(db, kept)
    stale.mark(db, "evidence", {one.finding.lesson for one in kept})
    watches.on_refusals(db, {(one.finding.project, one.finding.forms.failing) for one in kept})


def is_stored(db: Db, transcript: int, finding: AnyFinding) -> bool:
    query = "SELECT 1 FROM findings WHERE transcript = ? AND call = ? AND data = ?"
    return bool(db.execute(query, (transcript, finding.call, orjson.dumps(finding))).fetchone())


def turn_away(db: Db, lesson: str) -> None:
    """Delete a lesson's findings, and store no more of them."""
    older = _select(db, "lesson = ? AND transcript < ?", lesson, NO_TRANSCRIPT)
    for finding in with_copies(db, lesson):
        digests = [short_id(finding.cause), short_id("call", finding.call)]
        if finding in older:  # today's detector gives the same mistake another cause
            digests.append(short_id("problem", finding.problem))
        db.executemany("INSERT OR IGNORE INTO turned_away VALUES (?, ?)", [(finding.project, one) for one in digests])
    remove_all(db, lesson)


def is_turned_away(db: Db, finding: AnyFinding) -> bool:
    digests = (short_id(finding.cause), short_id("call", finding.call), short_id("problem", finding.problem))
    query = "SELECT 1 FROM turned_away WHERE project = ? AND digest IN (?, ?, ?)"
    return bool(db.execute(query, (finding.project, *digests)).fetchone())


def turns_away(db: Db, project: str, start: str) -> bool:
    """Whether the hash of a forgotten lesson's cause starts like this."""
    query = "SELECT 1 FROM turned_away WHERE project = ? AND digest LIKE ?"
    return bool(db.execute(query, (project, f"{start}%")).fetchone())


def inherited(transcript: int) -> int:
    """The number under which the findings are kept that an older detector made of a transcript."""
    return -transcript


def all_inherited(db: Db) -> list[tuple[int, ToolFinding]]:
    rows = db.execute("SELECT transcript, data FROM findings WHERE transcript < ?", (NO_TRANSCRIPT,))
    loaded = ((number, load_finding(orjson.loads(data))) for number, data in rows)
    return [(number, finding) for number, finding in loaded if isinstance(finding, ToolFinding)]


def has_current(db: Db, lesson: str) -> bool:
    """Whether a lesson has a finding that is not inherited."""
    query = "SELECT 1 FROM findings WHERE lesson = ? AND transcript >= ?"
    return bool(db.execute(query, (lesson, NO_TRANSCRIPT)).fetchone()) or packed_findings.exist(db, lesson)


def remove(db: Db, transcript: int, finding: AnyFinding) -> None:
    _delete(db, "transcript = ? AND call = ? AND lesson = ?", transcript, finding.call, finding.lesson)
    stale.mark(db, "session", [finding.session])


def remove_packed(db: Db, packed: Iterable[ToolFinding]) -> None:
    for finding in packed:
        packed_findings.remove(db, finding)
        stale.mark(db, "evidence", [finding.lesson])
        watches.on_refusals(db, [(finding.project, finding.forms.failing)])


def remove_all(db: Db, lesson: str) -> None:
    _delete(db, "lesson = ?", lesson)
    _delete(db, "lesson = ?", lesson, table="packed_findings")


def retract(db: Db, transcript: int, calls: Iterable[str]) -> None:
    """Drop what an earlier reading made of these calls."""
    for call in calls:
        _delete(db, "transcript = ? AND call = ?", transcript, call)


def with_copies(db: Db, lesson: str) -> list[AnyFinding]:
    """A packed finding comes before the copy that its transcript gives if it is read again."""
    return sorted([*packed_findings.of_lesson(db, lesson), *_select(db, "lesson = ?", lesson)], key=_order)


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
    if not form:
        return []
    found = _select(db, "source = ? AND project = ? AND avoid = ?", TRANSCRIPT, project, form)
    in_rows = [finding for finding in found if isinstance(finding, ToolFinding)]
    return sorted(packed_findings.refusals_of(db, form, project) + in_rows, key=_order)


def _order(finding: AnyFinding) -> tuple[str, str, str]:
    return finding.at, finding.call, finding.session


def _failing_form(finding: AnyFinding) -> str:
    return finding.forms.failing if isinstance(finding, ToolFinding) else ""


def _delete(db: Db, where: str, *values: object, table: str = "findings") -> None:
    if rows := db.execute(f"SELECT lesson, project, avoid FROM {table} WHERE {where}", values).fetchall():
        stale.mark(db, "evidence", (lesson for lesson, _, _ in rows))
        watches.on_refusals(db, {(project, form) for _, project, form in rows})
        db.execute(f"DELETE FROM {table} WHERE {where}", values)


def _select(db: Db, where: str, *values: object) -> list[AnyFinding]:
    rows = db.execute(f"SELECT data FROM findings WHERE {where} ORDER BY at, call, session", values)
    return [load_finding(orjson.loads(data)) for (data,) in rows]
