"""Where the client keeps transcripts."""

from pathlib import Path

from analyzer.hooks import places


def user_folder() -> Path:
    return Path(places.claude_folder(), "projects")


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and its subagents', however deeply they are nested."""
    return [transcript, *sorted((transcript.parent / transcript.stem / "subagents").rglob("*.jsonl"))]
