"""Where the data lives, and which project a folder belongs to."""

import os

from . import clones

INDEX = "advice.index"
ADVISED = "advised"  # one empty file for each lesson that a session was handed at a failure
NOTICES = "notices"  # one file for each message that the user has not seen yet
TOLD = "told"  # inside NOTICES: the messages that were shown


def claude_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def home() -> str:
    chosen = os.environ.get("SKILLMEND_HOME")
    return os.path.abspath(os.path.expanduser(chosen)) if chosen else os.path.join(claude_folder(), "skillmend")


def data_folder(*names: str) -> str:
    """A folder inside the private data folder, made if need be."""
    os.makedirs(home(), mode=0o700, exist_ok=True)
    folder = os.path.join(home(), *names)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def project_of(folder: str, start: str = "") -> str:
    """The project that work in `folder` belongs to, in a session that began in `start`. Clones share one."""
    clone = clone_of(folder, start)
    return clones.project(clone, clones.load(home())) or clone


def clone_of(folder: str, start: str = "") -> str:
    """The main folder of the clone that holds `folder`, so worktrees share it.

    Outside any repository it is that of `start`, and failing that `start` itself.
    """
    start = start or folder
    return _repository(folder) or _repository(start) or start.partition("/.claude/worktrees/")[0].rstrip("/") or "/"


def is_among(project: str, patterns: list[str]) -> bool:
    """Whether a project lies in one of these folders, or its path or name matches one of them."""
    from fnmatch import fnmatchcase

    project = os.path.realpath(project)
    return any(
        f"{project}/".startswith(f"{pattern}/") or fnmatchcase(project, pattern) or fnmatchcase(project, f"*/{pattern}")
        for pattern in patterns
    )


def checkout_of(folder: str) -> str:
    """The root of the working tree that holds a folder; empty outside any."""
    if not os.path.isabs(folder):
        return ""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(":")
    while not is_checkout(folder):
        parent = os.path.dirname(folder)
        if parent == folder or parent in ceilings:
            return ""
        folder = parent
    return folder


def is_repository(clone: str) -> bool:
    """Whether what `clone_of` gave is a repository. Of a bare one and of a submodule, it gives the git folder."""
    return is_checkout(clone) or all(os.path.exists(os.path.join(clone, name)) for name in ("HEAD", "objects"))


def is_checkout(folder: str) -> bool:
    """Whether a folder's `.git` is a repository, or points to one. Sandboxes leave empty ones behind."""
    git = os.path.join(folder, ".git")
    try:
        if os.path.isfile(git):
            return _first_line(git).startswith("gitdir: ")
    except OSError:
        return False
    return os.path.lexists(os.path.join(git, "HEAD"))


def _repository(folder: str) -> str:
    try:
        if not os.path.isabs(folder) or not (folder := checkout_of(os.path.realpath(folder))):
            return ""
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):  # a worktree or a submodule
            git = os.path.join(folder, _first_line(git).removeprefix("gitdir: "))
            if os.path.exists(common := os.path.join(git, "commondir")):
                git = os.path.join(git, _first_line(common))
        return os.path.realpath(git).removesuffix("/.git")
    except OSError, ValueError:
        return ""


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096).strip())
