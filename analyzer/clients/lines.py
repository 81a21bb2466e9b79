"""A file of JSON lines to its records."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import orjson

from analyzer.model import Json

MOST_BYTES = 32 << 20  # a longer line is skipped and counted

Parser = Callable[[bytes], Any]  # from one JSON value to a record; it raises ValueError if that is none

_NEWLINE = ord("\n")
_PADDING = re.compile(r"[\0\s]*")
_STARTS_OF_A_RECORD = b"{\0 \t\r\xef"


def parse_object(text: bytes) -> Json:
    record = orjson.loads(text)
    if type(record) is not dict:
        raise ValueError("not an object")
    return record


@dataclass
class Lines:
    """A transcript's lines, from `offset` on. It stops before a half-written one."""

    file: BinaryIO
    offset: int = 0
    parse: Parser = parse_object
    count: int = 0
    bad: int = 0

    def records(self, stop: float = float("inf")) -> Iterator[tuple[Any, int]]:
        """The records, each with the offset of its line."""
        parse = self.parse
        self.file.seek(self.offset)
        for line in iter(partial(self.file.readline, MOST_BYTES), b""):
            at = self.offset
            if at >= stop or (line[-1] != _NEWLINE and not self._is_whole(line)):
                return
            self.offset += len(line)
            self.count += len(line) > 2
            try:
                yield parse(line), at
            except ValueError, RecursionError:
                repaired = _decode_damaged(line, parse)
                self.bad += repaired is None
                yield from ((record, at) for record in repaired or ())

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


def records_at(file: BinaryIO, offset: int, parse: Parser) -> list[Any]:
    file.seek(offset)
    return decode(file.readline(MOST_BYTES), parse) or []


def first_records(file: BinaryIO, lines: int = 100) -> Iterator[Json]:
    file.seek(0)
    for _ in range(lines):
        yield from decode(file.readline(MOST_BYTES)) or ()


def decode(line: bytes, parse: Parser = parse_object) -> list[Any] | None:
    """The records on a line: none on a blank one, and None for a bad one."""
    try:
        return [parse(line)]
    except ValueError, RecursionError:
        return _decode_damaged(line, parse)


def _decode_damaged(line: bytes, parse: Parser) -> list[Any] | None:
    """What a strict parser refuses: half an emoji, a BOM, NUL padding, two records on a line."""
    if len(line) >= MOST_BYTES:
        return None
    text, records, at = line.decode("utf-8-sig", "replace"), [], 0
    try:
        while (padding := _PADDING.match(text, at)) and padding.end() < len(text):
            value, at = json.JSONDecoder().raw_decode(text, padding.end())
            records.append(parse(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
    except ValueError, RecursionError:
        return None
    return records
