"""Lines to JSON records, passing over the lines that hold nothing we need."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import orjson

from analyzer.model import Json

MOST_BYTES = 32 << 20  # a longer line is skipped and counted

_HEAD = 700  # bytes within which the client writes the keys that come before a message
# The first type on a line is the record's own, its attachment's, or one inside its message. Quotes inside JSON
# strings are escaped, so content cannot pass for a key.
_FIRST_TYPE = re.compile(rb'"type":"([\w-]++)"').search
_FROM_THE_MODEL = (b"message", b"assistant")
_ECHO = b',"toolUseResult":{'  # from here on, a successful result is only told again, with whole files
_RESULT = re.compile(rb'"tool_use_id":"(\w++)","type":"tool_result"').search
_NEEDED = (b"user", b"attachment", b"hook_additional_context", b"queued_command")


@dataclass
class Lines:
    """A transcript's lines, from `offset` on. It stops before a half-written one."""

    file: BinaryIO
    offset: int = 0
    unheard: Container[str] = ()  # calls of which it is enough to know that they succeeded
    count: int = 0
    bad: int = 0
    mere_words: int = 0  # replies of the model that hold no call

    def records(self, stop: float = float("inf")) -> Iterator[tuple[Json, int]]:
        """The records that may be needed, each with the offset of its line."""
        self.file.seek(self.offset)
        for line in iter(partial(self.file.readline, MOST_BYTES), b""):
            at = self.offset
            if at >= stop or (line[-1] != 10 and not self._is_whole(line)):
                return
            self.offset += len(line)
            self.count += len(line) > 2
            first = _FIRST_TYPE(line, 0, _HEAD)
            if first and first[1] in _FROM_THE_MODEL:
                if line.find(b'"input"') < 0 and line.find(b'"role":"assistant"', 0, 2 * _HEAD) > 0:
                    self.mere_words += 1
                    continue
            elif first and first[1] not in _NEEDED and line.find(b'"message":', 0, first.start()) < 0:
                continue
            elif (echo := line.find(_ECHO)) > 0:
                if (result := _RESULT(line, 0, 2 * _HEAD)) and (call := result[1].decode()) in self.unheard:
                    yield _bare_success(call), at
                    continue
                if line.find(b'"timestamp"', max(echo - _HEAD, 0), echo) > 0:  # all that we need has come
                    line = line[:echo] + b"}"
            if (decoded := decode(line)) is None:
                self.bad += 1
            for record in decoded or ():
                yield record, at

    def _is_whole(self, start: bytes) -> bool:
        """Whether a line with no end yet is complete. The rest of one that is too long is passed over."""
        if len(start) < MOST_BYTES:
            return bool(decode(start))
        size = 0
        for rest in iter(partial(self.file.readline, 1 << 20), b""):
            size += len(rest)
            if rest[-1] == 10:
                self.offset += size
                return True
        return False


def _bare_success(call: str) -> Json:
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": call}]}}


def decode(line: bytes) -> list[Json] | None:
    """The records on a line: none on a blank one, and None for a bad one."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return _decode_damaged(line) if len(line) < MOST_BYTES else None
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


def is_of_client(line: bytes) -> bool:
    keys = ("sessionId", "message", "leafUuid", "messageId")
    return any("type" in record and any(key in record for key in keys) for record in decode(line) or ())
