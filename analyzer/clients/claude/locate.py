"""Finding transcripts."""

import os
from collections.abc import Sequence
from pathlib import Path

from analyzer.clients.claude import records
from analyzer.errors import UserError
from analyzer.hook import places


def user_folder() -> Path:
    return Path(places.claude_folder(), "projects")


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and its subagents', however deeply they are nested."""
    return [transcript, *_below(transcript.parent / transcript.stem / "subagents")]


def expand(paths: Sequence[Path]) -> list[Path]:
    """The transcripts that a person means by these files and folders; by none, all of their own."""
    found = [] if paths else _below(user_folder().resolve())
    for path in paths:
        if path.is_dir():
            found += (inside := _below(path.resolve()))
            if not inside:
                raise UserError(f"{path} holds no transcripts (*.jsonl). Claude Code keeps them in {user_folder()}.")
        elif not path.is_file():
            raise UserError(f"{path} is no file or folder. Claude Code keeps its transcripts in {user_folder()}.")
        elif _is_transcript(path):
            found += with_subagents(path.resolve())
        else:
            raise UserError(f"{path} is not a Claude Code transcript. Name a *.jsonl file from {user_folder()}.")
    return list(dict.fromkeys(found))


def _below(folder: Path) -> list[Path]:
    paths = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    return [Path(path) for path in sorted(paths) if path.lower().endswith(".jsonl") and os.path.isfile(path)]


def _is_transcript(path: Path) -> bool:
    """Whether one of its first lines is a record of the client's. An empty file is a session that has just begun."""
    with path.open("rb") as file:
        if any(records.is_of_client(file.readline(records.MOST_BYTES)) for _ in range(100)):
            return True
        return file.tell() == 0
