"""What each lesson was concluded from, so that a turn works out again only the lessons that it bears on.

A watch ties a lesson to a signature (see `detect.signatures`) and holds the last moment that matters to the lesson.
What happens after that moment changes nothing. Documents are watched by their stamps.
"""

import os
from collections.abc import Iterable

from analyzer import files
from analyzer.detect.signatures import signature
from analyzer.learn.lesson import DORMANT_AFTER
from analyzer.model import TRANSCRIPT
from analyzer.store import stale
from analyzer.store.database import Db
from analyzer.store.packed import sessions as packed_sessions

# The texts of the signatures that no call makes.
REFUSED = "refused "  # before a form: a finding in which it failed was added or removed
STARTED = "a session started"
IDLE = "idle"  # its moment is when the lesson's program was last known to be used

Watch = tuple[int, str]  # a signature and the last moment

_TOUCH = "INSERT OR IGNORE INTO stale SELECT 'evidence', lesson FROM watches WHERE signature = ?"


def replace(db: Db, lesson: str, watches: Iterable[Watch]) -> None:
    db.execute("DELETE FROM watches WHERE lesson = ?", (lesson,))
    db.executemany("INSERT INTO watches VALUES (?, ?, ?)", [(*watch, lesson) for watch in watches])


def replace_documents(db: Db, lesson: str, project: str, paths: Iterable[str]) -> None:
    """Call this before the files are read, so that an edit in between is not missed."""
    db.execute("DELETE FROM watched_documents WHERE lesson = ?", (lesson,))
    rows = [(project, os.fsencode(path), lesson, _stamp(path)) for path in set(paths)]
    db.executemany("INSERT INTO watched_documents VALUES (?, ?, ?, ?)", rows)


def drop(db: Db, lesson: str) -> None:
    replace(db, lesson, [])
    replace_documents(db, lesson, "", [])


def on_uses(db: Db, transcript: int, uses: Iterable[tuple[int, str, str]]) -> None:
    """Call this before the uses are stored. Using a command once more matters only if its last use was early enough."""
    if not db.execute("SELECT 1 FROM watches LIMIT 1").fetchone():  # as in a first replay
        return
    for used, first, last in uses:
        query = "SELECT first, last FROM uses WHERE signature = ? AND transcript = ?"
        known = db.execute(query, (used, transcript)).fetchone()
        if not known or first < known[0]:
            db.execute(_TOUCH, (used,))
        elif last > known[1]:
            db.execute(f"{_TOUCH} AND until >= ?", (used, known[1]))


def on_delivery(db: Db, lesson: str, session: str, at: str) -> None:
    """Every session is briefed. That matters to a lesson only the first time, or once the session bears on it."""
    was_delivered_before = "SELECT 1 FROM deliveries WHERE lesson = ?1 AND session != ?2 AND at <= ?3"
    has_failed = "SELECT 1 FROM findings WHERE session = ?2"
    has_used_it = (
        "SELECT 1 FROM transcripts CROSS JOIN watches CROSS JOIN uses"
        " WHERE session = ?2 AND lesson = ?1 AND uses.signature = watches.signature AND transcript = id"
    )
    query = f"SELECT NOT EXISTS ({was_delivered_before}) OR EXISTS ({has_failed}) OR EXISTS ({has_used_it})"
    if db.execute(query, (lesson, session, at)).fetchone()[0]:
        stale.mark(db, "evidence", [lesson])


def on_refusals(db: Db, refusals: Iterable[tuple[str, str]]) -> None:
    """Each is a project, and the failing form of a finding that came or went."""
    db.executemany(_TOUCH, [(signature(project, REFUSED + form),) for project, form in refusals if form])


def on_start(db: Db, project: str, started: str) -> None:
    """One more session lowers the ranks that are still fading, and may send lessons to sleep."""
    db.execute(f"{_TOUCH} AND until >= ?", (signature(project, STARTED), started))
    query = "SELECT started FROM transcripts WHERE project = ? AND agent = '' AND root != '' ORDER BY started DESC"
    latest = [at for (at,) in db.execute(f"{query} LIMIT ?", (project, DORMANT_AFTER))]
    latest += packed_sessions.starts(db, project, since=latest[-1] if len(latest) == DORMANT_AFTER else "")
    if len(latest) >= DORMANT_AFTER:
        db.execute(f"{_TOUCH} AND until < ?", (signature(project, IDLE), sorted(latest)[-DORMANT_AFTER]))


def on_change(db: Db, lesson: str, path: str) -> None:
    """An edit that has moved on counts as a change of its document, which the project's next turn will find."""
    db.execute("UPDATE watched_documents SET stamp = '' WHERE lesson = ? OR path = ?", (lesson, os.fsencode(path)))


def check_documents(db: Db, project: str) -> None:
    """Find the documents that were edited, removed or put back since their lessons were planned."""
    query = "SELECT DISTINCT path, stamp FROM watched_documents WHERE project = ?"
    for path, stamp in db.execute(query, (project,)).fetchall():
        if stamp != _stamp(os.fsdecode(path)):
            query = "SELECT lesson FROM watched_documents WHERE project = ? AND path = ? AND stamp = ?"
            stale.mark(db, "evidence", [lesson for (lesson,) in db.execute(query, (project, path, stamp))])


def touch_project(db: Db, project: str) -> None:
    """For the rare event that rewrites a project's past, and so may bear on any of its lessons."""
    query = "INSERT OR IGNORE INTO stale SELECT 'evidence', id FROM lessons WHERE project = ? AND source = ?"
    db.execute(query, (project, TRANSCRIPT))


def _stamp(path: str) -> str:
    return repr(files.stamp(path))
