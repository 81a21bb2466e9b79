"""The work that is still owed. It is noted in the transaction that causes it, so a crash loses none."""

from collections.abc import Iterable
from typing import Literal

from analyzer.store.database import Db

Kind = Literal[
    "evidence",  # a lesson to work out again
    "lesson",  # a lesson whose views are out of date
    "session",  # a session whose log is
]


def mark(db: Db, kind: Kind, keys: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO stale VALUES (?, ?)", ((kind, key) for key in keys))


def keys(db: Db, kind: Kind) -> list[str]:
    return [key for (key,) in db.execute("SELECT key FROM stale WHERE kind = ?", (kind,))]


def clear(db: Db, kind: Kind) -> None:
    db.execute("DELETE FROM stale WHERE kind = ?", (kind,))
