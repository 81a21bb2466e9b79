"""Each lesson's part of the advice index, kept so that a turn compiles only the lessons that changed."""

from analyzer.store.database import Db


def put(db: Db, lesson: str, data: bytes | None) -> bool:
    """Keep a lesson's part, or none, and say whether that differs from before."""
    if data is None:
        return db.execute("DELETE FROM compiled WHERE lesson = ?", (lesson,)).rowcount > 0
    query = "INSERT INTO compiled VALUES (?1, ?2) ON CONFLICT (lesson) DO UPDATE SET data = ?2 WHERE data != ?2"
    return db.execute(query, (lesson, data)).rowcount > 0


def everything(db: Db) -> list[bytes]:
    return [data for (data,) in db.execute("SELECT data FROM compiled")]
