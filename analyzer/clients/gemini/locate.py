"""Finding chats, and the project that each belongs to."""

import os
from pathlib import Path

from analyzer.clients import lines, skill_files


def folder() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~")), ".gemini")


def transcript_folders() -> list[Path]:
    return sorted(folder().glob("tmp/*/chats"))


def is_named_like_ours(path: Path) -> bool:
    in_chats = "chats" in path.parts[-3:-1]
    return (in_chats or path.name.startswith("session-")) and path.suffix in (".json", ".jsonl")


def with_subagents(chat: Path) -> list[Path]:
    """A chat's name ends in the start of its session's id, and its subagents' folder is named by the whole id."""
    start = chat.stem.rpartition("-")[2]
    if not chat.name.startswith("session-") or not start.isalnum():
        return [chat]
    return [chat, *sorted(chat.parent.glob(f"{start}*/**/*.jsonl"))]


def parent_session(chat: Path) -> str:
    """For a subagent's chat, the id of the session that it works for."""
    return chat.parent.name if chat.parent.parent.name == "chats" else ""


def project(chat: Path) -> str:
    """No record has the working folder. The client keeps it beside the chats, and in a list of all projects."""
    above = next((parent.parent for parent in chat.parents if parent.name == "chats"), None)
    if not above:
        return ""
    if root := skill_files.read(above / ".project_root").strip():
        return root
    listing = lines.decode(skill_files.read(above.parent.parent / "projects.json").encode())
    projects = listing[0].get("projects", {}) if listing else {}
    return next((str(path) for path, name in projects.items() if name == above.name), "")
