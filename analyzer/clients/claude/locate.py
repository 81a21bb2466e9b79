"""Finding transcripts."""

import os
from pathlib import Path

from analyzer.hook import places


def folder() -> Path:
    return Path(places.claude_folder())


def user_folder() -> Path:
    return folder() / "projects"


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and its subagents', however deeply they are nested."""
    subagents = (transcript.parent / transcript.stem).glob("subagents/**/*.jsonl")
    return [transcript, *sorted(filter(os.path.isfile, subagents))]
