"""When packed sessions used the commands that lessons are about. A mark may have several lists, after a move."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from analyzer.store.database import Db
from analyzer.store.packed import blobs


class Packed(NamedTuple):
    number: int  # with the next, the place of its session
    back_to_root: int | None  # None in a subagent
    first: str
    last: str


def add(db: Db, mark: int, new: Iterable[Packed], *, latest_only: bool) -> None:
    uses = list(dict.fromkeys((*of_mark(db, mark), *new)))
    if latest_only:
        uses = [max(uses, key=lambda use: use.last)]
    db.execute("DELETE FROM packed_uses WHERE mark = ?", (mark,))
    db.execute("INSERT INTO packed_uses VALUES (?, ?, ?)", (mark, max(u.last for u in uses), blobs.pack_numbered(uses)))


def keep_only(db: Db, marks: Container[int]) -> None:
    unwanted = [(mark,) for (mark,) in db.execute("SELECT mark FROM packed_uses") if mark not in marks]
    db.executemany("DELETE FROM packed_uses WHERE mark = ?", unwanted)


def of_mark(db: Db, mark: int) -> list[Packed]:
    lists = db.execute("SELECT data FROM packed_uses WHERE mark = ?", (mark,))
    return [Packed._make(row) for (data,) in lists for row in blobs.unpack_numbered(data)]


def last(db: Db, mark: int) -> str:
    return str(db.execute("SELECT COALESCE(MAX(last), '') FROM packed_uses WHERE mark = ?", (mark,)).fetchone()[0])
