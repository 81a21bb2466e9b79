"""Which project a clone belongs to, looked up in the list that the analyzer compiles.

All clones of a repository are one project. That project is named by the folder of one of them.
"""

import marshal
import os

from . import repository

FILE = "clones.index"

Clone = tuple[str, str, str]  # its project, its remote and its birthmark


def load(home: str) -> dict[str, Clone]:
    """Each known clone, by its folder."""
    try:
        with open(os.path.join(home, FILE), "rb") as file:
            known = marshal.loads(file.read())
    except OSError, EOFError, ValueError, TypeError:
        return {}
    return known if isinstance(known, dict) else {}


def project(folder: str, known: dict[str, Clone]) -> str | None:
    """None where another repository has taken a known folder, and the analyzer has yet to see that."""
    if not known:
        return folder
    remote, birthmark = repository.remote(folder), repository.birthmark(folder)
    if folder in known:
        its_project, its_remote, its_birthmark = known[folder]
        if remote == its_remote or birthmark == its_birthmark or not (birthmark and its_birthmark):
            return its_project
    for other, (its_project, its_remote, its_birthmark) in known.items():
        is_moved = birthmark and birthmark == its_birthmark and not os.path.isdir(other)
        if (remote and remote == its_remote) or is_moved:
            return its_project
    return None if folder in known else folder


def is_news(folder: str, known: dict[str, Clone]) -> bool:
    """Whether a folder has taken the place of a known clone, or shares a project that does not know of it."""
    found = project(folder, known)
    if folder in known:
        return found != known[folder][0] or not os.path.isdir(found)
    return found != folder
