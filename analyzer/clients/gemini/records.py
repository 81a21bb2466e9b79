"""A chat's records: a log of changes, or in older versions one JSON object."""

import os
from collections.abc import Iterator

from analyzer.clients import lines
from analyzer.model import Json


class WholeFile(lines.Lines):
    """An old chat, which is written anew at each change. A message's number stands in for the offset of a line."""

    def records(self, stop: float = float("inf")) -> Iterator[tuple[Json, int]]:
        self.file.seek(0)
        decoded = lines.decode(self.file.read(lines.MOST_BYTES))
        self.offset = self.file.seek(0, os.SEEK_END)
        messages = decoded[0].get("messages") if decoded else None
        if not decoded or not isinstance(messages, list):
            self.count = self.bad = 1
            return
        self.count = len(messages) + 1
        for number, record in enumerate([decoded[0], *messages]):
            yield record, number


def is_ours(record: Json) -> bool:
    return "projectHash" in record and "sessionId" in record
