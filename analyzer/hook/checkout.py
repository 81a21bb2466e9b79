"""What the current checkout says about a lesson. Another branch or clone may differ from the one it came from."""

import os
from zlib import crc32

from . import index

MOST_BYTES = 1 << 20

_BOM = b"\xef\xbb\xbf"


def contradicts(entry: index.Entry, checkout: str) -> bool:
    """Whether a file or script that the lesson says is missing exists here."""
    return disproves(entry[index.DISPROOF], checkout)


def disproves(disproof: list[str], checkout: str) -> bool:
    """`disproof` is a path and a text that the file must hold. With no text, it is enough that the path exists."""
    if not disproof:
        return False
    path, text = os.path.join(checkout, disproof[0]), disproof[1]
    if not text:
        return os.path.exists(path)
    return text.encode() in b"\n" + read(path).removeprefix(_BOM)  # a text that begins a line may begin the file


def is_mended(entry: index.Entry, checkout: str) -> bool:
    """Whether every document that taught the mistake has been edited, and none has its stale lines here."""
    documents = entry[index.MENDED]
    for path, stale in documents:
        if not set(stale).isdisjoint(map(line_checksum, read(os.path.join(checkout, path)).splitlines())):
            return False
    return bool(documents)


def line_checksum(line: bytes) -> int:
    return crc32(line.strip())


def read(path: str, most: int = MOST_BYTES) -> bytes:
    """The start of a file, or nothing if it cannot be read."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(most)
    except OSError, ValueError:
        pass
    return b""
