"""The advice index: what the analyzer compiles for the hooks to look things up in.

It is one file in `marshal` format, which needs no import, behind a checksum. Each project's part is packed on its
own, so a hook unpacks only what it needs.
"""

import marshal
import os
from zlib import crc32

from . import places

EVERYWHERE = ""  # in a project's place: the lessons that every project hears
_FORMAT = b"skillmend advice 1\n"

Trigger = tuple[str, list[str], list[str]]  # tool, words of the call, pieces of the error
# id, cause, line of advice (empty to silence that cause), rank for the brief (0 to stay out), skill, triggers
Entry = tuple[str, str, str, float, str, list[Trigger]]


def path() -> str:
    return os.path.join(places.home(), places.INDEX)


def pack(entries: dict[str, list[Entry]]) -> bytes:
    body = marshal.dumps({project: marshal.dumps(part, 2) for project, part in entries.items()}, 2)
    return _FORMAT + crc32(body).to_bytes(4) + body


def load() -> dict[str, bytes] | None:
    """Each project's packed part; None if the index is missing or damaged."""
    try:
        with open(path(), "rb") as file:
            seal, body = file.read(len(_FORMAT) + 4), file.read()
    except OSError:
        return None
    return marshal.loads(body) if seal == _FORMAT + crc32(body).to_bytes(4) else None


def entries(project: str) -> list[Entry]:
    """What a project hears: its own lessons, and the machine's on any other cause."""
    parts = load() or {}
    own: list[Entry] = marshal.loads(parts[project]) if project in parts else []
    shared: list[Entry] = marshal.loads(parts[EVERYWHERE]) if EVERYWHERE in parts else []
    causes = {entry[1] for entry in own}
    return [entry for entry in own if entry[2]] + [entry for entry in shared if entry[1] not in causes]
