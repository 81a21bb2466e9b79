"""Finding transcripts."""

import os
from collections.abc import Sequence
from pathlib import Path

from analyzer.clients import lines
from analyzer.clients.claude import records
from analyzer.errors import UserError
from analyzer.hook import places


def folder() -> Path:
    return Path(places.claude_folder())


def user_folder() -> Path:
    return folder() / "projects"


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and its subagents', however deeply they are nested."""
    subagents = (transcript.parent / transcript.stem).glob("subagents/**/*.jsonl")
    return [transcript, *sorted(filter(os.path.isfile, subagents))]


def expand(files: Sequence[Path]) -> list[Path]:
    """These transcripts with their subagents', for the commands that read only Claude Code's."""
    for path in files:
        if not path.is_file():
            raise UserError(f"{path} is no file or folder. Claude Code keeps its transcripts in {user_folder()}.")
        with path.open("rb") as file:
            if not any(map(records.is_ours, lines.first_records(file))) and file.tell():
                raise UserError(f"{path} is not a Claude Code transcript. Name a *.jsonl file from {user_folder()}.")
    return [found for path in files for found in with_subagents(path.resolve())]
