"""What was last written to each view, by which our own text is told from a person's edit."""

from analyzer.store.database import Db


def owned(db: Db, owner: str) -> dict[str, str]:
    """Each file of one owner, with its digest."""
    return dict(db.execute("SELECT path, digest FROM views WHERE owner = ?", (owner,)))


def everything(db: Db) -> dict[str, str]:
    return dict(db.execute("SELECT path, digest FROM views"))


def put(db: Db, path: str, owner: str, digest: str) -> None:
    db.execute("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", (path, owner, digest))


def remove(db: Db, path: str) -> None:
    db.execute("DELETE FROM views WHERE path = ?", (path,))
