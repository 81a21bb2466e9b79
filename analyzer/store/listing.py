"""Lists that are quick to make: they build no whole lesson, finding or session."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from analyzer.hook import places
from analyzer.model import Lesson
from analyzer.store import ids
from analyzer.store.database import Db


class Row(NamedTuple):
    id: str
    project: str
    status: str
    category: str
    source: str
    points: int
    sessions: int
    last_seen: str
    advice: str


_ROWS = f"SELECT {', '.join(Row._fields)}"
_ORDER = "ORDER BY sessions DESC, points DESC, last_seen DESC, id"


def rows(db: Db) -> list[Row]:
    """Every lesson, the most repeated first."""
    return list(map(Row._make, db.execute(f"{_ROWS} FROM lessons {_ORDER}")))


def row_of(lesson: Lesson) -> Row:
    return Row._make(lesson.best.source if name == "source" else getattr(lesson, name) for name in Row._fields)


def current_project(db: Db) -> str:
    """The project that a command is run in. Empty outside any repository, unless something is stored for the folder."""
    project = places.project_of(os.getcwd())
    query = "SELECT 1 FROM lessons WHERE project = ?1 UNION ALL SELECT 1 FROM transcripts WHERE project = ?1"
    query += " UNION ALL SELECT 1 FROM packed_projects WHERE project = ?1"
    return project if places.checkout_of(os.getcwd()) or db.execute(query, (project,)).fetchone() else ""


def matching(db: Db, words: Sequence[str]) -> list[Row]:
    """The lessons that hold every word, in any letter case, in their id, advice, failing call, error or skill."""
    wanted, found = [word.casefold() for word in words], []
    for *columns, data in db.execute(f"{_ROWS}, data FROM lessons {_ORDER}"):
        row, lesson = Row._make(columns), orjson.loads(data)
        best, skills = lesson["best"], [teacher["name"] for teacher in lesson["teachers"]]
        text = " ".join((row.id, row.advice, best["problem"], best["evidence"], *skills)).casefold()
        if all(word in text for word in wanted):
            found.append(row)
    return found


def named(db: Db, typed: str) -> list[str]:
    """The ids of the lessons that a person may mean, by the id that each has now or had before."""
    query = f"SELECT id FROM lessons WHERE {ids.TEST} OR id IN (SELECT lesson FROM former_ids WHERE {ids.TEST})"
    return [key for (key,) in db.execute(query, ids.bounds(typed) * 2)]


def regressions(db: Db) -> list[str]:
    return [key for (key,) in db.execute("SELECT id FROM lessons WHERE category = 'regression'")]


def lessons_in(db: Db, session: str) -> list[str]:
    """A session's lessons, in the order in which it met them."""
    query = "SELECT lesson FROM findings WHERE session = ? GROUP BY lesson ORDER BY MIN(at), lesson"
    return [lesson for (lesson,) in db.execute(query, (session,))]


def sessions_with(db: Db, lesson: str) -> list[str]:
    """A lesson's sessions that are not packed, in the order in which they met it."""
    query = "SELECT session FROM findings WHERE lesson = ? GROUP BY session ORDER BY MIN(at), session"
    return [session for (session,) in db.execute(query, (lesson,))]


def sessions_with_findings(db: Db) -> list[str]:
    return [session for (session,) in db.execute("SELECT DISTINCT session FROM findings")]


def logs(db: Db, *, project: str | None = None, session: str = "") -> list[tuple[str, str]]:
    """Each session whose id starts with `session` and the path of its log, the one that was active last first."""
    query = (
        "SELECT session, views.path FROM transcripts JOIN views ON owner = 'session ' || session"
        " WHERE (?1 IS NULL OR project = ?1) AND substr(session, 1, length(?2)) = ?2 COLLATE NOCASE"
        " GROUP BY session, views.path ORDER BY MAX(ended) DESC, session"
    )
    return db.execute(query, (project, session)).fetchall()
