"""Letting go of what old sessions left and no lesson needs.

A pruned session keeps its row, so that it is still counted, and is counted once. What it held up to then is never
stored again, even if its transcript is read anew.
"""

import os
from dataclasses import replace

from analyzer.detect.reading import Reading
from analyzer.detect.usage import mark
from analyzer.model import TRANSCRIPT, UNFIXED
from analyzer.store import database, findings, listing, sessions, stale, watches
from analyzer.store.database import Db

_NO_BOOKMARK = b"{}"  # an empty one would mean that an older release read the transcript


def prune(db: Db, before: str) -> None:
    """Prune the sessions that ended before this time. The lessons must be up to date."""
    _prune_sessions(db, before)
    for lesson in _unproven(db):
        findings.remove_all(db, lesson)
    old = "SELECT id FROM transcripts JOIN pruned USING (session) WHERE ended <= until"
    db.execute(f"DELETE FROM uses WHERE transcript IN ({old}) AND mark NOT IN (SELECT mark FROM watches)")
    rows = db.execute(f"SELECT id, path FROM transcripts WHERE id IN ({old}) AND bookmark != ?", (_NO_BOOKMARK,))
    gone = [(_NO_BOOKMARK, number) for number, path in rows if not os.path.exists(path)]
    db.executemany("UPDATE transcripts SET bookmark = ? WHERE id = ?", gone)


def has_no_log(db: Db, session: str) -> bool:
    """Whether a session was pruned, and has not gone on since."""
    query = "SELECT MAX(ended) <= until FROM pruned JOIN transcripts USING (session) WHERE session = ?"
    return bool(db.execute(query, (session,)).fetchone()[0])


def without_pruned(db: Db, reading: Reading) -> Reading:
    """Of a session's pruned past, a reading may only renew the findings that were kept."""
    row = db.execute("SELECT until FROM pruned WHERE session = ?", (reading.session.id,)).fetchone()
    if not row or (number := sessions.number(db, reading.path)) is None:
        return reading
    (until,) = row
    kept = {one.call for key in (number, findings.inherited(number)) for one in findings.of_transcript(db, key)}
    return replace(
        reading,
        findings=[finding for finding in reading.findings if finding.at > until or finding.call in kept],
        uses=[(used, first, last) for used, first, last in reading.uses if last > until],
    )


def _prune_sessions(db: Db, before: str) -> None:
    query = (
        "SELECT session, MAX(ended) FROM transcripts LEFT JOIN pruned USING (session) GROUP BY session"
        " HAVING MAX(ended) < ? AND MAX(ended) > COALESCE(until, '')"
    )
    for session, ended in db.execute(query, (before,)).fetchall():
        db.execute("INSERT OR REPLACE INTO pruned VALUES (?, ?)", (session, ended))
        stale.mark(db, "session", [session])
        stale.mark(db, "lesson", listing.lessons_in(db, session))  # their patterns link to its log
        database.owe_a_wipe(db)  # only that gives the space back


def _unproven(db: Db) -> list[str]:
    """The lessons that never were advice, that nobody decided on, and that only pruned sessions met."""
    query = """
        SELECT id FROM lessons
        WHERE source = ? AND points < ? AND (status = 'ignored' OR (status = 'logged' AND sessions = 1))
        AND id NOT IN (
            SELECT lesson FROM decisions UNION SELECT value FROM decisions WHERE kind = 'merged'
            UNION SELECT lesson FROM changes UNION SELECT lesson FROM deliveries UNION SELECT lesson FROM former_ids
            UNION SELECT lesson FROM findings LEFT JOIN pruned USING (session) WHERE until IS NULL OR at > until
        )
    """
    keys = [key for (key,) in db.execute(query, (TRANSCRIPT, UNFIXED))]
    return [key for key in keys if not _bears_on_another(db, key)]


def _bears_on_another(db: Db, lesson: str) -> bool:
    """Whether it holds a failure of a form that another lesson advises. Without it, that lesson could come back."""
    failed = db.execute("SELECT DISTINCT project, avoid FROM findings WHERE lesson = ?", (lesson,)).fetchall()
    query = "SELECT 1 FROM watches WHERE mark = ? AND lesson != ?"
    marks = (mark(project, watches.REFUSED + form) for project, form in failed)
    return any(db.execute(query, (refused, lesson)).fetchone() for refused in marks)
