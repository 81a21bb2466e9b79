"""The parts of a transcript's records that are of use. The parser skips the rest, which is most of the bytes."""

from typing import Any

import msgspec
import orjson
from msgspec import Raw, Struct

from analyzer.clients import lines
from analyzer.model import Json

_USED = ("assistant", "user", "attachment", "system")
_NOTHING = Raw(b"null")


class Block(Struct, gc=False):
    """A part of a message: text, a call or a result."""

    type: str = ""
    text: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    is_error: Any = None
    content: Raw = _NOTHING  # most results are whole files, so this is parsed only on demand


class Message(Struct, gc=False):
    content: str | list[Block]
    id: str | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str
    content: Raw = _NOTHING
    command_mode: Any = None
    prompt: Any = None
    files: Any = None
    path: Any = None
    filename: Any = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    timestamp: str = ""
    cwd: str = ""
    message: Message | None = None
    attachment: Attachment | None = None
    content: Raw = _NOTHING  # of a system record
    uuid: str = ""
    session_id: str = ""
    version: Any = None
    git_branch: str = ""
    agent_id: str = ""
    attribution_agent: str = ""
    attribution_skill: str = ""
    is_sidechain: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    tool_call_ended: Any = None
    tool_denial_kind: Any = None


_parse_record = msgspec.json.Decoder(Record).decode


def parse(text: bytes) -> Record:
    try:
        return _parse_record(text)
    except msgspec.ValidationError:
        fields = lines.parse_object(text)
    if fields.get("type") not in _USED:
        return Record()  # a kind of record that we have no use for may have any shape
    return _parse_record(msgspec.json.encode({key: value for key, value in fields.items() if value is not None}))


def value_of(content: Raw) -> Any:
    found = lines.decode(bytes(content), orjson.loads)
    return found[0] if found else None


def is_ours(record: Json) -> bool:
    return "type" in record and any(key in record for key in ("sessionId", "message", "leafUuid", "messageId"))
