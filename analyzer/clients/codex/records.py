"""Passing over the lines of a rollout that hold nothing we need."""

import re

from analyzer.clients import lines
from analyzer.model import Json

_HEAD = 200  # bytes within which Codex writes a record's type and its payload's
_UNUSED = re.compile(
    rb'"type":"(?:token_count|token_usage_record|reasoning|agent_reasoning|compacted|world_state|patch_apply_end)"'
).search


class Lines(lines.Lines):
    def needed(self, line: bytes) -> list[Json] | None:
        return [] if _UNUSED(line, 0, _HEAD) else lines.decode(line)


def is_ours(record: Json) -> bool:
    return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record
