"""Telling a rollout's records from those of another client."""

from analyzer.model import Json


def is_ours(record: Json) -> bool:
    return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record
