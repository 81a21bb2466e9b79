"""What was last written to each view, by which our own text is told from a person's edit.

A row whose owner is MEMO names no file: it remembers what some views were drawn from.
"""

from analyzer.store.database import Db

MEMO = "memo"


def owned(db: Db, owner: str) -> dict[str, str]:
    """Each file of one owner, with its digest."""
    return dict(db.execute("SELECT path, digest FROM views WHERE owner = ?", (owner,)))


def put(db: Db, path: str, owner: str, digest: str) -> None:
    db.execute("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", (path, owner, digest))


def remove(db: Db, path: str) -> None:
    db.execute("DELETE FROM views WHERE path = ?", (path,))


def remember(db: Db, key: str, digest: str) -> bool:
    """Keep a memo, and say whether it is new or differs from the last."""
    query = "INSERT INTO views VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET digest = ?3 WHERE digest != ?3"
    return db.execute(query, (key, MEMO, digest)).rowcount > 0


def checkpoint(db: Db) -> None:
    """Commit what the transaction holds so far, and go on in a new one."""
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")
