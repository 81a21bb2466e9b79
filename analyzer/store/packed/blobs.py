"""The stored form of a list."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import orjson


def pack(value: object) -> bytes:
    return zlib.compress(orjson.dumps(value), 9)


def unpack(data: bytes) -> Any:
    return orjson.loads(zlib.decompress(data))


def pack_numbered(rows: Iterable[Sequence[Any]]) -> bytes:
    """Pack rows that start with a session's number. The step from the row before takes less room than the number."""
    steps, last = [], 0
    for number, *rest in sorted(rows, key=lambda row: row[0]):
        steps.append([number - last, *rest])
        last = number
    return pack(steps)


def unpack_numbered(data: bytes) -> list[list[Any]]:
    rows: list[list[Any]] = unpack(data)
    number = 0
    for row in rows:
        number = row[0] = number + row[0]
    return rows
