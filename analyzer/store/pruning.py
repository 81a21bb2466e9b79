"""Letting go of what old sessions left and no lesson needs.

A pruned session keeps its rows while its transcript exists, and is packed after that. A finding that was pruned is
not stored again, even if its transcript is read anew.
"""

from dataclasses import replace

from analyzer.detect.reading import Reading
from analyzer.detect.signatures import signature
from analyzer.model import TRANSCRIPT, UNFIXED, Session, ToolFinding
from analyzer.store import database, findings, listing, packing, relearn, stale, watches
from analyzer.store.database import Db
from analyzer.store.packed import findings as packed_findings
from analyzer.store.packed import sessions as packed_sessions
from analyzer.store.packed import uses as packed_uses
from analyzer.store.sessions import LAST_ACTIVE


def prune(db: Db, before: str) -> None:
    """Prune the sessions that ended before this time. The lessons must be up to date."""
    _prune_sessions(db, before)
    for lesson in _unproven(db):
        findings.remove_all(db, lesson)
    consulted, programs = _needed_signatures(db)
    _prune_uses(db, consulted | programs)
    packing.pack(db, latest_only=programs - consulted)


def has_no_log(db: Db, session: str) -> bool:
    """Whether a session was pruned, and has not gone on since."""
    query = f"SELECT MAX({LAST_ACTIVE}) <= until FROM pruned JOIN transcripts USING (session) WHERE session = ?"
    return bool(db.execute(query, (session,)).fetchone()[0])


def without_pruned(db: Db, reading: Reading) -> Reading:
    """Of a session's pruned past, a reading may only renew the findings that were kept."""
    if not (until := _pruned_until(db, reading.session)):
        return reading
    kept = {one.call for one in findings.of_session(db, reading.session.id)}
    for lesson in {finding.lesson for finding in reading.findings}:
        kept |= {one.call for one in packed_findings.of_lesson(db, lesson)}
    kept |= _retract_outdated(db, reading, until)
    return replace(reading, findings=[one for one in reading.findings if one.at > until or one.call in kept])


def _retract_outdated(db: Db, reading: Reading, until: str) -> set[str]:
    """A packed session that goes on may settle its last failures otherwise. Returns the calls of which that is so."""
    went_on = {judged.call for judged in reading.judged if judged.at <= until < judged.last_considered}
    if not went_on:
        return set()
    current = {one.pairing for one in reading.findings if isinstance(one, ToolFinding)}
    packed = packed_findings.of_session(db, reading.session.id)
    outdated = [one for one in packed if one.call in went_on and one.pairing not in current]
    findings.remove_packed(db, outdated)
    return {one.call for one in outdated}


def _pruned_until(db: Db, session: Session) -> str:
    """Empty if the session was not pruned, or if this one of its transcripts was never read."""
    query = "SELECT until FROM pruned JOIN transcripts USING (session) WHERE session = ? AND agent = ?"
    if row := db.execute(query, (session.id, session.agent)).fetchone():
        return str(row[0])
    packed = packed_sessions.find(db, session)
    return packed.ended if packed and packed.covers(session.agent) else ""


def _prune_sessions(db: Db, before: str) -> None:
    query = (
        f"SELECT session, MAX({LAST_ACTIVE}) AS last FROM transcripts LEFT JOIN pruned USING (session) GROUP BY session"
        " HAVING last < ? AND last > COALESCE(until, '')"
    )
    for session, ended in db.execute(query, (before,)).fetchall():
        db.execute("INSERT OR REPLACE INTO pruned VALUES (?, ?)", (session, ended))
        stale.mark(db, "session", [session])
        stale.mark(db, "lesson", listing.lessons_in(db, session))  # their patterns link to its log
        database.owe_a_wipe(db)  # only that gives the space back


def _needed_signatures(db: Db) -> tuple[set[int], set[int]]:
    """The signatures that the lessons consult or may come to consult, and the signatures of their programs."""
    consulted, programs = {used for (used,) in db.execute("SELECT signature FROM watches")}, set()
    for (lesson,) in db.execute("SELECT id FROM lessons WHERE source = ?", (TRANSCRIPT,)):
        for finding in findings.with_copies(db, lesson):
            if isinstance(finding, ToolFinding):
                consulted |= relearn.possible_signatures(finding)
                programs.add(relearn.program_signature(finding))
    return consulted, programs


def _prune_uses(db: Db, needed: set[int]) -> None:
    old = f"SELECT id FROM transcripts JOIN pruned USING (session) WHERE {LAST_ACTIVE} <= until"
    rows = db.execute(f"SELECT signature, transcript FROM uses WHERE transcript IN ({old})")
    db.executemany(
        "DELETE FROM uses WHERE signature = ? AND transcript = ?", [row for row in rows if row[0] not in needed]
    )
    packed_uses.keep_only(db, needed)


def _unproven(db: Db) -> list[str]:
    """The lessons that never were advice, that nobody decided on, and that only pruned sessions met."""
    query = """
        SELECT id FROM lessons
        WHERE source = ? AND points < ? AND (status = 'ignored' OR (status = 'logged' AND sessions = 1))
        AND id NOT IN (
            SELECT lesson FROM decisions UNION SELECT value FROM decisions WHERE kind = 'merged'
            UNION SELECT lesson FROM changes UNION SELECT lesson FROM deliveries UNION SELECT lesson FROM former_ids
            UNION SELECT lesson FROM packed_deliveries
            UNION SELECT lesson FROM findings LEFT JOIN pruned USING (session) WHERE until IS NULL OR at > until
        )
    """
    keys = [key for (key,) in db.execute(query, (TRANSCRIPT, UNFIXED))]
    return [key for key in keys if not _bears_on_another(db, key)]


def _bears_on_another(db: Db, lesson: str) -> bool:
    """Whether it holds a failure of a form that another lesson advises. Without it, that lesson could come back."""
    query = "SELECT project, avoid FROM {} WHERE lesson = ?1"
    failed = db.execute(f"{query.format('findings')} UNION {query.format('packed_findings')}", (lesson,)).fetchall()
    query = "SELECT 1 FROM watches WHERE signature = ? AND lesson != ?"
    signatures = (signature(project, watches.REFUSED + form) for project, form in failed)
    return any(db.execute(query, (refused, lesson)).fetchone() for refused in signatures)
