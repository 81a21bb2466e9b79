"""Passing over the lines of a transcript that hold nothing we need, which is most of its bytes."""

import re
from collections.abc import Container
from dataclasses import dataclass

from analyzer.clients import lines
from analyzer.model import Json

_HEAD = 700  # bytes within which the client writes the keys that come before a message
# The first type on a line is the record's own, its attachment's, or one inside its message. Quotes inside JSON
# strings are escaped, so content cannot pass for a key.
_FIRST_TYPE = re.compile(rb'"type":"([\w-]++)"').search
_FROM_THE_MODEL = (b"message", b"assistant")
_ECHO = b',"toolUseResult":{'  # from here on, a successful result is only told again, with whole files
_RESULT = re.compile(rb'"tool_use_id":"(\w++)","type":"tool_result"').search
_ATTACHMENTS = (b"hook_additional_context", b"queued_command", b"instructions", b"nested_memory", b"file")
_NEEDED = frozenset((b"user", b"system", b"attachment", *_ATTACHMENTS))


@dataclass
class Lines(lines.Lines):
    unheard: Container[str] = ()  # calls of which it is enough to know that they succeeded

    def needed(self, line: bytes) -> list[Json] | None:
        first = _FIRST_TYPE(line, 0, _HEAD)
        if first and first[1] in _FROM_THE_MODEL:
            if line.find(b'"input"') < 0 and line.find(b'"role":"assistant"', 0, 2 * _HEAD) > 0:
                self.mere_words += 1
                return []
        elif first and first[1] not in _NEEDED and line.find(b'"message":', 0, first.start()) < 0:
            return []
        elif (echo := line.find(_ECHO)) > 0:
            if (result := _RESULT(line, 0, 2 * _HEAD)) and (call := result[1].decode()) in self.unheard:
                return [{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": call}]}}]
            if line.find(b'"timestamp"', max(echo - _HEAD, 0), echo) > 0:  # all that we need has come
                line = line[:echo] + b"}"
        return lines.decode(line)


def is_ours(record: Json) -> bool:
    return "type" in record and any(key in record for key in ("sessionId", "message", "leafUuid", "messageId"))
