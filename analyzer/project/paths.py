"""Paths as a project knows them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from posixpath import expanduser, join, normpath

_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]+")
_HOME_VARIABLE = re.compile(r"^\$(?:HOME\b|\{HOME\})")
_ANY_HOME = re.compile(r"^/(?:home|Users)/[^/]+(?=/)")


def is_rooted(path: str) -> bool:
    """Whether a path begins at the root, a home folder or a variable, and so may differ between machines."""
    return path.startswith(("/", "~", "$"))


def resolve(path: str, folder: str) -> str:
    """The absolute path that a command in a folder means."""
    if path.startswith("$"):
        path = _HOME_VARIABLE.sub("~", path)
    return joined(folder, expanduser(path) if path.startswith("~/") else path)


@lru_cache(maxsize=1024)
def joined(folder: str, path: str) -> str:
    """The same, with nothing expanded."""
    return normpath(join(folder, path))


def below(path: str, folder: str) -> str | None:
    """The way from a folder to a path inside it; None if it lies outside."""
    if folder and f"{path}/".startswith(f"{folder.rstrip('/')}/"):
        return path[len(folder.rstrip("/")) + 1 :] or "."
    return None


def from_home(path: str) -> str:
    """An absolute path, with `~` for the home folder."""
    inside = below(path, expanduser("~"))
    return f"~/{inside}" if inside else _ANY_HOME.sub("~", path)


@dataclass(frozen=True, slots=True)
class Place:
    project: str
    checkout: str  # the root of the working tree; the project's own folder where there is no repository

    def relative(self, path: str) -> str | None:
        """An absolute path from the project's root; None if it lies outside, or only the shell could tell."""
        if "$" in path or "~" in path:
            return None
        plain = _WORKTREE.sub("", path)
        return below(plain, _WORKTREE.sub("", self.checkout)) or below(plain, self.project)

    def spell(self, path: str) -> str:
        return self.relative(path) or from_home(path)
