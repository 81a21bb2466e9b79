"""What the current checkout says about a lesson. Another branch or clone may differ from the one it came from."""

import os
from zlib import crc32

from . import index

MOST_BYTES = 1 << 20


def contradicts(entry: index.Entry, checkout: str) -> bool:
    """Whether a file or script that the lesson says is missing exists here."""
    return disproves(entry[index.DISPROOF], checkout)


def disproves(disproof: list[str], checkout: str) -> bool:
    if not disproof:
        return False
    path, text = os.path.join(checkout, disproof[0]), disproof[1]
    return text.encode() in b"\n" + _read(path) if text else os.path.exists(path)


def is_mended(entry: index.Entry, checkout: str) -> bool:
    """Whether every document that taught the mistake has been edited, and none has its stale lines here."""
    documents = entry[index.MENDED]
    for path, stale in documents:
        if not set(stale).isdisjoint(map(line_mark, _read(os.path.join(checkout, path)).splitlines())):
            return False
    return bool(documents)


def line_mark(line: bytes) -> int:
    return crc32(line.strip())


def _read(path: str) -> bytes:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(MOST_BYTES)
    except (OSError, ValueError):
        pass
    return b""
