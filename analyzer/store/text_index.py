"""A word index over free-text findings. It lasts as long as the connection, and is never saved."""

from collections.abc import Iterable

import orjson

from analyzer.model import TRANSCRIPT, Finding
from analyzer.store.database import Db

PER_TERM = 20  # the latest wordings that a term brings up: a common term costs no more than a rare one


def begin(db: Db, project: str) -> list[Finding]:
    """The findings that are yet to be indexed: all of a project's the first time, and none after that."""
    db.execute("CREATE TEMP TABLE IF NOT EXISTS indexed (project TEXT PRIMARY KEY)")
    db.execute("CREATE TEMP TABLE IF NOT EXISTS matched (project, call, cause, PRIMARY KEY (project, call))")
    db.execute("CREATE TEMP TABLE IF NOT EXISTS wordings (project, term, text, cause, UNIQUE (project, term, text))")
    db.execute("CREATE INDEX IF NOT EXISTS temp.wordings_term ON wordings (project, term)")
    if not db.execute("INSERT OR IGNORE INTO indexed VALUES (?)", (project,)).rowcount:
        return []
    query = "SELECT data FROM findings WHERE (source < ?1 OR source > ?1) AND project = ?2 ORDER BY at, call"
    return [Finding.load(orjson.loads(data)) for (data,) in db.execute(query, (TRANSCRIPT, project))]


def put(db: Db, finding: Finding, text: str, terms: Iterable[str]) -> None:
    db.execute("INSERT OR IGNORE INTO matched VALUES (?, ?, ?)", (finding.project, finding.call, finding.cause))
    rows = [(finding.project, term, text, finding.cause) for term in terms]
    db.executemany("INSERT OR IGNORE INTO wordings VALUES (?, ?, ?, ?)", rows)


def cause_of(db: Db, finding: Finding) -> str:
    """The cause that this very finding was given before, if any."""
    row = db.execute("SELECT cause FROM matched WHERE project = ? AND call = ?", (finding.project, finding.call))
    return str((row.fetchone() or [""])[0])


def sharing(db: Db, project: str, terms: Iterable[str]) -> list[tuple[str, str]]:
    """Earlier wordings with their causes, once for each term that they share."""
    query = "SELECT text, cause FROM wordings WHERE project = ? AND term = ? ORDER BY rowid DESC LIMIT ?"
    return [row for term in terms for row in db.execute(query, (project, term, PER_TERM))]
