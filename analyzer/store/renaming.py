"""A lesson that goes on under another id. The old id keeps resolving, and what people decided goes along."""

from dataclasses import replace

from analyzer.store import changes, lessons, stale
from analyzer.store.database import Db


def hand_over(db: Db, old: str, new: str) -> None:
    """Move all but the findings. Changes keep their ids, and a note in a file keeps the id that it was written with."""
    share_decisions(db, old, new)
    db.execute("DELETE FROM decisions WHERE lesson = ?", (old,))
    db.execute("UPDATE decisions SET value = ? WHERE kind = 'merged' AND value = ?", (new, old))
    db.execute("DELETE FROM decisions WHERE kind = 'merged' AND value = lesson")
    for change in changes.of_lesson(db, old, moot=True):
        changes.put(db, replace(change, lesson=new, first_lesson=change.first_lesson or old))
    db.execute("UPDATE OR IGNORE deliveries SET lesson = ? WHERE lesson = ?", (new, old))
    db.execute("DELETE FROM deliveries WHERE lesson = ?", (old,))
    db.execute("UPDATE packed_deliveries SET lesson = ? WHERE lesson = ?", (new, old))
    db.execute("UPDATE OR IGNORE memos SET key = ? WHERE key = ?", (f"regression {new}", f"regression {old}"))
    db.execute("UPDATE former_ids SET lesson = ? WHERE lesson = ?", (new, old))
    db.execute("INSERT OR REPLACE INTO former_ids VALUES (?, ?)", (old, new))
    db.execute("DELETE FROM former_ids WHERE id = ?", (new,))
    lessons.remove(db, old)
    stale.mark(db, "evidence", [new])


def share_decisions(db: Db, old: str, new: str) -> None:
    """What was decided about the new lesson itself stands."""
    db.execute("INSERT OR IGNORE INTO decisions SELECT ?, kind, value FROM decisions WHERE lesson = ?", (new, old))
