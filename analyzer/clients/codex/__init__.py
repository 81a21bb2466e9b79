"""Codex CLI."""

from pathlib import Path

from analyzer.clients.codex import locate, reader, records, settings
from analyzer.model import Session

NAME = "codex"
TITLE = "Codex"
SKILLS: tuple[str, ...] = (".agents/skills", ".codex/skills")
INSTRUCTIONS: tuple[str, ...] = ("AGENTS.override.md", "AGENTS.md")

folder = locate.folder
transcript_folders = locate.transcript_folders
is_named_like_ours = locate.is_named_like_ours
with_subagents = locate.with_subagents
is_ours = records.is_ours
hook_file = settings.hook_file
obstacle = settings.obstacle


def personal_skills() -> list[Path]:
    return [Path.home() / ".agents/skills", folder() / "skills"]


def new_reader(session: Session, path: Path) -> reader.Reader:
    return reader.Reader(session, path)
