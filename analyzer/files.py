"""Writes that a crash or a full disk cannot leave half done."""

import os
from pathlib import Path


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
