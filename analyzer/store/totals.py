"""Counts for the status, which must be quick however much is stored."""

import os
from pathlib import Path

import orjson

from analyzer.model import Session
from analyzer.store.database import Db


def lessons(db: Db) -> dict[str, int]:
    return dict(db.execute("SELECT status, COUNT(*) FROM lessons GROUP BY status"))


def changes(db: Db) -> dict[str, int]:
    return dict(db.execute("SELECT status, COUNT(*) FROM changes WHERE status != 'moot' GROUP BY status"))


def work_is_owed(db: Db) -> bool:
    return db.execute("SELECT 1 FROM stale LIMIT 1").fetchone() is not None


def last_added(db: Db, count: int) -> list[tuple[Path, Session]]:
    """The main transcripts stored last. Those without a readable date are stored first, so they are looked up apart."""
    query = "SELECT id FROM transcripts WHERE agent = '' {} ORDER BY +id DESC LIMIT ?1"
    ids = " UNION ".join(f"SELECT * FROM ({query.format(test)})" for test in ("", "AND started = ''"))
    rows = db.execute(f"SELECT path, data FROM transcripts WHERE id IN ({ids})", (count,))
    return [(Path(os.fsdecode(path)), Session(**orjson.loads(data))) for path, data in rows]
