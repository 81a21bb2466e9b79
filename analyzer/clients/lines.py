"""A file of JSON lines to its records. Each client passes over the lines that hold nothing we need."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import orjson

from analyzer.model import Json

MOST_BYTES = 32 << 20  # a longer line is skipped and counted

_NEWLINE = ord("\n")
_SEAM = re.compile(rb'\}\{"').search  # where a record follows another on one line; twice as fast as `in`
_PADDING = re.compile(r"[\0\s]*")
_STARTS_OF_A_RECORD = b"{\0 \t\r\xef"


@dataclass
class Lines:
    """A transcript's lines, from `offset` on. It stops before a half-written one."""

    file: BinaryIO
    offset: int = 0
    count: int = 0
    bad: int = 0
    mere_words: int = 0  # replies of the model that were passed over, since they hold no call

    def records(self, stop: float = float("inf")) -> Iterator[tuple[Json, int]]:
        """The records that may be needed, each with the offset of its line."""
        self.file.seek(self.offset)
        for line in iter(partial(self.file.readline, MOST_BYTES), b""):
            at = self.offset
            if at >= stop or (line[-1] != _NEWLINE and not self._is_whole(line)):
                return
            self.offset += len(line)
            self.count += len(line) > 2
            decoded = decode(line) if _SEAM(line) else self.needed(line)
            if decoded is None:
                self.bad += 1
            for record in decoded or ():
                yield record, at

    def needed(self, line: bytes) -> list[Json] | None:
        """Like `decode`, for a line with one record, but free to leave out whatever the reader has no use for."""
        return decode(line)

    def _is_whole(self, start: bytes) -> bool:
        """Whether a line with no end yet is complete. The rest of one that is too long is passed over."""
        if len(start) < MOST_BYTES:
            return start[0] not in _STARTS_OF_A_RECORD or bool(decode(start))
        size = 0
        for rest in iter(partial(self.file.readline, 1 << 20), b""):
            size += len(rest)
            if rest[-1] == _NEWLINE:
                self.offset += size
                return True
        return False


def records_at(file: BinaryIO, offset: int) -> list[Json]:
    file.seek(offset)
    return decode(file.readline(MOST_BYTES)) or []


def first_records(file: BinaryIO, lines: int = 100) -> Iterator[Json]:
    file.seek(0)
    for _ in range(lines):
        yield from decode(file.readline(MOST_BYTES)) or ()


def decode(line: bytes) -> list[Json] | None:
    """The records on a line: none on a blank one, and None for a bad one."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return _decode_damaged(line) if len(line) < MOST_BYTES else None
    return [record] if type(record) is dict else None


def _decode_damaged(line: bytes) -> list[Json] | None:
    """What orjson refuses: half an emoji, a BOM, NUL padding, two records on a line."""
    text, records, at = line.decode("utf-8-sig", "replace"), [], 0
    try:
        while (padding := _PADDING.match(text, at)) and padding.end() < len(text):
            record, at = json.JSONDecoder().raw_decode(text, padding.end())
            records.append(orjson.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace")))
    except (ValueError, RecursionError):
        return None
    return records if all(type(record) is dict for record in records) else None
