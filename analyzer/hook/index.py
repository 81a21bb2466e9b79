"""The advice index: what the analyzer compiles for the hooks to look things up in.

It is one file in `marshal` format, which needs no import, behind a checksum. Each project's part is packed on its
own, so a hook unpacks only what it needs.
"""

import marshal
import os
from zlib import crc32

from . import clones, places

TYPE_CHECKING = False  # importing `typing` takes too long
if TYPE_CHECKING:
    from typing import Final

_IGNORED = "\0"  # in a project's place: the patterns of the projects that hear nothing
EVERYWHERE = ""  # in a project's place: the lessons that every project hears
_FORMAT = b"skillmend advice 2\n"

Trigger = tuple[str, list[str], list[str]]  # tool, words of the call, pieces of the error
Entry = tuple[str, str, str, float, list[str], list[Trigger], str, list[str], list[tuple[str, list[int]]]]
# An entry is a plain sequence, which `marshal` can store. These are its places.
ID: Final = 0
CAUSE: Final = 1  # as a hash
LINE: Final = 2  # of advice; empty to silence that cause in this project
RANK: Final = 3  # for the brief; 0 to stay out of it
SKILLS: Final = 4  # the skills and commands that teach the mistake
TRIGGERS: Final = 5
CLIENT: Final = 6  # empty for all
DISPROOF: Final = 7  # a file of the checkout, and text in it, that would show the advice to be false there
MENDED: Final = 8  # each document that was edited, with a checksum of each of its stale lines


def path() -> str:
    return os.path.join(places.home(), places.INDEX)


def pack(entries: dict[str, list[Entry]], ignored: list[str]) -> bytes:
    parts = {project: marshal.dumps(part, 2) for project, part in entries.items()}
    body = marshal.dumps(parts | ({_IGNORED: marshal.dumps(ignored, 2)} if ignored else {}), 2)
    return _FORMAT + crc32(body).to_bytes(4) + body


def load() -> dict[str, bytes] | None:
    """Each project's packed part; None if the index is missing or damaged."""
    try:
        with open(path(), "rb") as file:
            seal, body = file.read(len(_FORMAT) + 4), file.read()
    except OSError:
        return None
    return marshal.loads(body) if seal == _FORMAT + crc32(body).to_bytes(4) else None


def is_outdated() -> bool:
    """Whether another release wrote the index. The analyzer then has the data folder to upgrade."""
    try:
        with open(path(), "rb") as file:
            return file.read(len(_FORMAT)) != _FORMAT
    except OSError:
        return False


def ignored(parts: dict[str, bytes]) -> list[str]:
    return marshal.loads(parts[_IGNORED]) if _IGNORED in parts else []


def entries(clone: str, client: str) -> list[Entry]:
    """What a clone hears: its project's lessons, and the machine's on any other cause."""
    parts = load() or {}
    if _IGNORED in parts and places.is_among(clone, ignored(parts)):
        return []
    project = clones.project(clone, clones.load(places.home())) if parts else None
    own: list[Entry] = marshal.loads(parts[project]) if project and project in parts else []
    shared: list[Entry] = marshal.loads(parts[EVERYWHERE]) if EVERYWHERE in parts else []
    causes = {entry[CAUSE] for entry in own}
    heard = [entry for entry in own if entry[LINE]] + [entry for entry in shared if entry[CAUSE] not in causes]
    return [entry for entry in heard if entry[CLIENT] in ("", client)]
