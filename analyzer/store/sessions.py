"""The transcripts that were read: what each came to, and where the reading stopped."""

import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import orjson

from analyzer.model import Session
from analyzer.store import stale
from analyzer.store.database import Db
from analyzer.store.packed import sessions as packed_sessions

LAST_ACTIVE = "MAX(started, ended)"  # in SQL; a transcript with no call has no end

_SUMMED = ("records", "replies", "bad_lines", "calls", "errors", "retries")


class EarlierReading(NamedTuple):
    number: int
    calls: int


class Start(NamedTuple):
    """What gives a transcript its place among a project's sessions."""

    session: str
    agent: str
    project: str
    root: str
    started: str

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session.id, session.agent, session.project, session.root, session.started)


def start_of(db: Db, path: Path) -> Start | None:
    query = f"SELECT {', '.join(Start._fields)} FROM transcripts WHERE path = ?"
    row = db.execute(query, (os.fsencode(path),)).fetchone()
    return Start(*row) if row else None


def start_of_forks(db: Db, transcript: int, session: Session) -> str | None:
    """When the earliest other transcript with the same first call started, if there is one."""
    query = "SELECT MIN(started) FROM transcripts WHERE project = ? AND agent = '' AND root = ? AND id != ?"
    started: str | None = db.execute(query, (session.project, session.root, transcript)).fetchone()[0]
    return started


def bookmark(db: Db, path: Path) -> bytes:
    row = db.execute("SELECT bookmark FROM transcripts WHERE path = ?", (os.fsencode(path),)).fetchone()
    try:
        return zlib.decompress(row[0]) if row else b""
    except zlib.error:  # before version 3 of the storage, it was not compressed
        return bytes(row[0])


def read_by_an_older_release(db: Db, paths: Iterable[Path]) -> dict[Path, EarlierReading]:
    query = "SELECT id, data FROM transcripts WHERE path = ? AND bookmark = x''"
    rows = {path: db.execute(query, (os.fsencode(path),)).fetchone() for path in paths}
    return {path: EarlierReading(row[0], orjson.loads(row[1])["calls"]) for path, row in rows.items() if row}


def number(db: Db, path: Path) -> int | None:
    row = db.execute("SELECT id FROM transcripts WHERE path = ?", (os.fsencode(path),)).fetchone()
    return int(row[0]) if row else None


def paths(db: Db, session: str) -> list[Path]:
    """Where a session's transcript and its subagents' were read."""
    return [
        Path(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM transcripts WHERE session = ?", (session,))
    ]


def put(db: Db, path: Path, session: Session, bookmark: bytes) -> int:
    """Store how far a transcript was read, and return its number."""
    row: list[object] = [number(db, path), os.fsencode(path), session.id, session.agent, session.project]
    row += [session.root, session.started, session.ended, orjson.dumps(session), zlib.compress(bookmark)]
    stale.mark(db, "session", [session.id])
    return db.execute("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def get(db: Db, session: str) -> Session | None:
    return next(_select(db, "session = ?", session), None)


def of_project(db: Db, project: str | None = None) -> Iterator[Session]:
    return _select(db, "1") if project is None else _select(db, "project = ?", project)


def with_packed(db: Db, project: str | None = None) -> list[Session]:
    """Every session that was ever read, each once."""
    found = {session.id: session for session in packed_sessions.of_project(db, project)}
    for session in of_project(db, project):
        if packed := found.get(session.id):  # perhaps only one of its transcripts has come back
            packed.root, packed.ended = packed.root or session.root, max(packed.ended, session.ended)
            packed.friction = dict(Counter(packed.friction) | Counter(session.friction))
        else:
            found[session.id] = session
    return list(found.values())


def count(db: Db) -> int:
    query = "SELECT COUNT(DISTINCT session) FROM transcripts WHERE session NOT IN (SELECT name FROM returned)"
    return int(db.execute(query).fetchone()[0]) + packed_sessions.count(db)


def _select(db: Db, where: str, *values: object) -> Iterator[Session]:
    """Sessions, each with its subagents added in. A transcript that moved counts once."""
    rows = db.execute(f"SELECT session, data FROM transcripts WHERE {where} ORDER BY session, agent, ended", values)
    for _, group in groupby(rows, key=lambda row: row[0]):
        whole, *subagents = {(part := Session(**orjson.loads(data))).agent: part for _, data in group}.values()
        for part in subagents:
            for name in _SUMMED:
                setattr(whole, name, getattr(whole, name) + getattr(part, name))
            whole.friction = dict(Counter(whole.friction) + Counter(part.friction))
            whole.skills = part.skills | whole.skills
        yield whole
