"""Small facts kept between runs, such as what a view was drawn from, by which a run sees what has changed."""

from analyzer.store.database import Db


def recall(db: Db, key: str) -> str | None:
    row = db.execute("SELECT value FROM memos WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def remember(db: Db, key: str, value: str) -> bool:
    """Keep a memo, and say whether it is new or differs from the last."""
    query = "INSERT INTO memos VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value != ?2"
    return db.execute(query, (key, value)).rowcount > 0


def drop(db: Db, key: str) -> bool:
    """Say whether there was such a memo."""
    return db.execute("DELETE FROM memos WHERE key = ?", (key,)).rowcount > 0
