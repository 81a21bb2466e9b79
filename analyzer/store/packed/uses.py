"""When packed sessions used the commands that lessons are about. A signature may have several lists, after a move."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from analyzer.store.database import Db
from analyzer.store.packed import blobs


class Packed(NamedTuple):
    number: int  # with the next, the place of its session
    back_to_root: int | None  # None in a subagent
    first: str
    last: str


def add(db: Db, signature: int, new: Iterable[Packed], *, latest_only: bool) -> None:
    uses = list(dict.fromkeys((*of_signature(db, signature), *new)))
    if latest_only:
        uses = [max(uses, key=lambda use: use.last)]
    db.execute("DELETE FROM packed_uses WHERE signature = ?", (signature,))
    db.execute(
        "INSERT INTO packed_uses VALUES (?, ?, ?)", (signature, max(u.last for u in uses), blobs.pack_numbered(uses))
    )


def keep_only(db: Db, signatures: Container[int]) -> None:
    unwanted = [
        (signature,) for (signature,) in db.execute("SELECT signature FROM packed_uses") if signature not in signatures
    ]
    db.executemany("DELETE FROM packed_uses WHERE signature = ?", unwanted)


def of_signature(db: Db, signature: int) -> list[Packed]:
    lists = db.execute("SELECT data FROM packed_uses WHERE signature = ?", (signature,))
    return [Packed._make(row) for (data,) in lists for row in blobs.unpack_numbered(data)]


def last(db: Db, signature: int) -> str:
    return str(
        db.execute("SELECT COALESCE(MAX(last), '') FROM packed_uses WHERE signature = ?", (signature,)).fetchone()[0]
    )
