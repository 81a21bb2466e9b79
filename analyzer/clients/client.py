"""What skillmend needs to know of a client. Each client's package is such a module, and `table.py` lists them."""

from pathlib import Path
from typing import Protocol

from analyzer.clients.hook_file import HookFile
from analyzer.clients.reader import Reader
from analyzer.model import Json, Session


class Client(Protocol):
    NAME: str  # in `--client`, in `Session.client` and in the hook's command
    TITLE: str
    SKILLS: tuple[str, ...]  # the folders, inside a project, from which it loads skills
    INSTRUCTIONS: tuple[str, ...]  # the names of its instruction files

    def folder(self) -> Path:
        """Where it keeps the user's settings."""

    def personal_skills(self) -> list[Path]:
        """The folders from which it loads skills in every project."""

    def transcript_folders(self) -> list[Path]: ...

    def is_ours(self, record: Json) -> bool:
        """Whether a record near the start of a transcript shows that this client wrote it."""

    def is_named_like_ours(self, path: Path) -> bool:
        """Whether the name alone shows it, for a transcript in a format that we do not know."""

    def with_subagents(self, transcript: Path, /) -> list[Path]:
        """A session's transcript, then its subagents'."""

    def new_reader(self, session: Session, path: Path) -> Reader: ...

    def hook_file(self) -> HookFile: ...

    def obstacle(self) -> str:
        """What keeps the client from running the hooks that are registered, with the fix. Empty if nothing does."""
