"""Lines to JSON records, skipping the lines that hold nothing we need."""

import json
from collections.abc import Iterator
from typing import BinaryIO

import orjson

from analyzer.model import Json

MOST_BYTES = 32 << 20  # a longer line is skipped and counted
_HEAD = 700  # the client writes a record's type within this many bytes, or else after its message


def lines(file: BinaryIO, offset: int) -> Iterator[tuple[bytes | None, int]]:
    """Each line from `offset` on, with its size. The line is None if it is too long; a half-written one is left."""
    file.seek(offset)
    while line := file.readline(MOST_BYTES):
        size = len(line)
        if line[-1] == 10:
            yield line, size
        elif size == MOST_BYTES:
            while line and line[-1] != 10:
                size += len(line := file.readline(1 << 20))
            if line:
                yield None, size
        else:
            if decode(line):
                yield line, size
            return


def is_needed(line: bytes) -> bool:
    """A quick test that errs towards yes. Quotes inside JSON strings are escaped, so content cannot pass for a key."""
    head = line[:_HEAD]
    return b'"type":"progress","data":' not in head and not head.startswith((b'{"type":"api-req', b'{"type":"file-h'))


def decode(line: bytes) -> list[Json] | None:
    """The records on a line: none on a blank one, and None for a bad one."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return _decode_damaged(line)
    return [record] if type(record) is dict else None


def _decode_damaged(line: bytes) -> list[Json] | None:
    """What orjson refuses: half an emoji, a BOM, NUL padding, two records on a line."""
    text, records, at = line.decode("utf-8-sig", "replace").strip("\0 \t\r\n"), [], 0
    try:
        while at < len(text):
            record, at = json.JSONDecoder().raw_decode(text, at)
            records.append(orjson.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace")))
    except (ValueError, RecursionError):
        return None
    return records if all(type(record) is dict for record in records) else None


def is_of_client(record: Json) -> bool:
    return "type" in record and any(key in record for key in ("sessionId", "message", "leafUuid", "messageId"))
