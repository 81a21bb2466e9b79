"""A second copy of what no transcript can give back: people's decisions. A new database starts from it."""

import sqlite3
from pathlib import Path

import orjson

from analyzer import files
from analyzer.hook import places
from analyzer.model import now

REBUILT = "rebuilt"  # a memo: when the database was made anew in the place of a lost one

_KEPT = {
    "clones": "1",
    "decisions": "1",
    "former_ids": "1",
    "turned_away": "1",
    "changes": "status NOT IN ('proposed', 'moot')",
}


def path() -> Path:
    return Path(places.home(), "decisions.json")


def save(db: sqlite3.Connection) -> None:
    tables = {name: db.execute(f"SELECT * FROM {name} WHERE {test}").fetchall() for name, test in _KEPT.items()}
    content = orjson.dumps(tables, default=bytes.decode)
    if not path().is_file() or path().read_bytes() != content:
        files.replace(path(), content, durable=True)


def restore(db: sqlite3.Connection) -> None:
    """Fill a blank database, if the folder has had one before."""
    if not path().exists() and not Path(places.home(), places.INDEX).exists():
        return
    db.execute("INSERT INTO memos VALUES (?, ?)", (REBUILT, now()))
    try:
        tables = orjson.loads(path().read_bytes())
        tables["changes"] = [[*row[:-1], row[-1].encode()] for row in tables["changes"]]
    except FileNotFoundError, orjson.JSONDecodeError:
        return
    for name in _KEPT:
        for row in tables[name]:
            db.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
