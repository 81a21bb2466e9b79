"""What is counted as a lesson, and in what words. Every command and the report go by this, so their counts agree."""

from collections import Counter
from collections.abc import Iterable

from analyzer.model import ADVISED, TRANSCRIPT
from analyzer.store.database import Db
from analyzer.store.listing import Row

COUNTED = (*ADVISED, "waiting", "approved")


def counted(db: Db, rows: list[Row]) -> list[Row]:
    """The lessons that agents are told or that `review` asks about. The others are too weak, or retired."""
    free_text = {row.id for row in rows if row.status == "waiting" and row.source != TRANSCRIPT}
    if free_text:
        from analyzer.changes import person_edits
        from analyzer.review import queue

        items = queue.items(db, free_text)
        free_text -= {item.lesson.id for item in items if not item.settled and person_edits.is_ripe(item.lesson)}
    return [row for row in rows if row.status in COUNTED and row.id not in free_text]


def by_status(statuses: Iterable[str]) -> str:
    """Such as "3 confirmed, 1 waiting"."""
    tally = Counter(statuses)
    return ", ".join(f"{tally[status]:,} {status}" for status in COUNTED if tally[status])
