"""Claude Code."""

from pathlib import Path

from analyzer.clients.claude import locate, reader, records, settings
from analyzer.model import Session

NAME = "claude"
TITLE = "Claude Code"
SKILLS: tuple[str, ...] = (".claude/skills",)
INSTRUCTIONS: tuple[str, ...] = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")

folder = locate.folder
with_subagents = locate.with_subagents
is_ours = records.is_ours
hook_file = settings.hook_file
obstacle = settings.obstacle


def personal_skills() -> list[Path]:
    return [folder() / "skills"]


def transcript_folders() -> list[Path]:
    return [locate.user_folder()]


def is_named_like_ours(path: Path) -> bool:
    return False  # the name is only the session's id


def new_reader(session: Session, path: Path) -> reader.Reader:
    return reader.Reader(session, path)
