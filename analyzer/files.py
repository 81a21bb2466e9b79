"""Telling that a file has changed, and writes that a crash or a full disk cannot leave half done."""

import os
import stat
from pathlib import Path

Stamp = tuple[int, int, int]


def stamp(path: Path | str) -> Stamp | None:
    """What differs once a file has been written, replaced or given other rights. None if it is no file."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    return (status.st_ino, status.st_size, status.st_ctime_ns) if stat.S_ISREG(status.st_mode) else None


def draft_of(path: Path) -> Path:
    """A fixed name, so the next write clears what a crash left."""
    return path.with_name(f".{path.name}.skillmend")


def replace(path: Path, content: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """Swap in new content. `durable` flushes it to disk first, which a view that can be rebuilt does not need."""
    draft = draft_of(path)
    try:
        draft.unlink(missing_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
