"""When packed sessions were handed lessons. There is a list for each lesson and each project that was told it."""

from collections.abc import Iterable
from typing import NamedTuple

from analyzer.model import NEVER
from analyzer.store.database import Db
from analyzer.store.packed import blobs


class Delivery(NamedTuple):
    number: int  # of its session
    at: str
    came_first: bool  # before all of the session's findings and uses


def add(db: Db, lesson: str, project: str, new: Iterable[Delivery]) -> None:
    """Only the time of a lesson's first delivery is shown. Any other is only compared with its own session's calls.

    So one that came before those calls, as a brief does, takes the time of the first, which needs no room.
    """
    new, where = list(new), "lesson = ? AND project = ?"
    times = _select(db, where, lesson, project)
    earliest = min([*times.values(), *(delivery.at for delivery in new)])
    for number, at, came_first in new:
        times[number] = min(earliest if came_first else at, times.get(number, NEVER))
    db.execute(f"DELETE FROM packed_deliveries WHERE {where}", (lesson, project))
    db.execute("INSERT INTO packed_deliveries VALUES (?, ?, ?)", (lesson, project, blobs.pack_numbered(times.items())))


def of_lesson(db: Db, lesson: str) -> dict[int, str]:
    """Each session's number, with when it was handed the lesson."""
    return _select(db, "lesson = ?", lesson)


def _select(db: Db, where: str, *values: object) -> dict[int, str]:
    times: dict[int, str] = {}
    for (data,) in db.execute(f"SELECT data FROM packed_deliveries WHERE {where}", values):
        for number, at in blobs.unpack_numbered(data):
            if at < times.get(number, NEVER):
                times[number] = at
    return times
