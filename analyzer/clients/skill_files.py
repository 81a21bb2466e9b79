"""A skill's text, where a transcript does not hold it as the detector needs it."""

import os
import re
from pathlib import Path

from analyzer.hook import checkout, places

MOST_BYTES = 1 << 20

_FRONT_MATTER = re.compile(r"\ufeff?---\r?\n.*?\n---[ \t]*(?:\r?\n|\Z)", re.S)


def is_skill(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"


def body(text: str) -> str:
    front = _FRONT_MATTER.match(text)
    return text[front.end() :] if front else text


def declared_name(text: str) -> str:
    """The `name` in a document's front matter."""
    front = _FRONT_MATTER.match(text)
    name = re.search(r"^name:[ \t]*(.*)$", front[0], re.M) if front else None
    return name[1].strip().strip("\"'") if name else ""


def read(path: str | os.PathLike[str]) -> str:
    """A file's text, or nothing if it cannot be read."""
    return checkout.read(os.fspath(path), MOST_BYTES).decode(errors="replace")


def up_to_the_checkout(cwd: str) -> list[Path]:
    """A folder, and those above it that belong to the same checkout."""
    folder = Path(cwd)
    levels = len(folder.parts) - len(Path(places.checkout_of(cwd) or cwd).parts)
    return [folder, *folder.parents[:levels]]
