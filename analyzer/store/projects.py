"""The folders in which work was seen, and the project of each. All clones of one repository are one project.

A project is named by the folder of one of its clones. When that folder is gone, the project moves to another.
"""

import marshal
import os
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

from analyzer import files
from analyzer.hook import clones, places
from analyzer.project import identity
from analyzer.project.identity import Identity
from analyzer.project.paths import below
from analyzer.store import moving
from analyzer.store.database import Db


class Clone(NamedTuple):
    folder: str
    project: str
    identity: Identity


def see(db: Db, folder: str) -> str:
    """Take note of a repository's main folder as it is now, and return its project. Any other folder is its own."""
    known = _all(db)
    if not places.is_repository(folder):
        holders = [clone for clone in known.values() if below(folder, clone.folder)]
        is_gone = holders and not os.path.isdir(folder)
        return max(holders, key=lambda clone: len(clone.folder)).project if is_gone else folder
    earlier = known.pop(folder, None)
    now = identity.of(folder, earlier.identity if earlier else None)
    if earlier and _has_parted(earlier, now, known):
        _part(db, earlier, known)
        earlier, known = None, _all(db)
    kin = [clone for clone in known.values() if _is_kin(clone, now)]
    own = earlier.project if earlier else folder
    project = next((clone.project for clone in kin if clone.project != own), own)
    if project != own:
        moving.move_project(db, own, project)
    db.execute("INSERT OR REPLACE INTO clones VALUES (?, ?, ?, ?, ?)", (folder, project, *astuple(now)))
    for clone in kin:
        has_moved_here = not earlier and clone.identity.is_same_clone(now)
        if (has_moved_here or clone.folder == project) and not os.path.isdir(clone.folder):
            moving.move_files(db, project, clone.folder, folder)
    if not os.path.isdir(project):
        moving.move_project(db, project, folder)
        return folder
    return project


def stored_folders(db: Db) -> list[str]:
    """The projects that anything is stored for, the oldest first."""
    query = "SELECT project, started AS at FROM transcripts UNION ALL SELECT project, at FROM findings"
    return [project for (project,) in db.execute(f"SELECT project FROM ({query}) GROUP BY project ORDER BY MIN(at)")]


def unseen(db: Db) -> list[str]:
    """The folders that have new findings, and are not known as clones."""
    query = "SELECT DISTINCT project FROM findings JOIN stale ON kind = 'evidence' AND key = lesson"
    return [folder for (folder,) in db.execute(f"{query} WHERE project NOT IN (SELECT folder FROM clones)")]


def publish(db: Db) -> None:
    """Compile the list in which hooks and commands look a folder up."""
    known = {one.folder: (one.project, one.identity.remote, one.identity.birthmark) for one in _all(db).values()}
    if known != clones.load(places.home()):
        files.replace(Path(places.home(), clones.FILE), marshal.dumps(known, 2))


def _all(db: Db) -> dict[str, Clone]:
    rows = db.execute("SELECT * FROM clones ORDER BY folder")
    return {folder: Clone(folder, project, Identity(*facts)) for folder, project, *facts in rows}


def _is_kin(clone: Clone, now: Identity) -> bool:
    is_moved = clone.identity.is_same_clone(now) and not os.path.isdir(clone.folder)
    return is_moved or clone.identity.is_same_repository(now)


def _has_parted(earlier: Clone, now: Identity, others: dict[str, Clone]) -> bool:
    """Whether a folder now holds another repository than its project's."""
    was = earlier.identity
    if was.is_same_repository(now) or not (was.remote or was.first_commit):
        return False
    if not was.is_same_clone(now):
        return True
    # It has a new remote. Alone, it takes its project along; beside clones that keep the old one, it is a fork.
    return bool(was.remote) and any(
        clone.project == earlier.project and os.path.isdir(clone.folder) for clone in others.values()
    )


def _part(db: Db, earlier: Clone, others: dict[str, Clone]) -> None:
    """Free a folder's name for what it holds now. Its project waits under another, until a clone of it is seen."""
    db.execute("DELETE FROM clones WHERE folder = ?", (earlier.folder,))
    if earlier.project != earlier.folder:
        return
    living = (one.folder for one in others.values() if one.project == earlier.project and os.path.isdir(one.folder))
    if not (name := next(living, "")):
        name = f"{earlier.folder} (replaced {earlier.identity.birthmark[-8:]})"
        db.execute("INSERT OR REPLACE INTO clones VALUES (?, ?, ?, ?, ?)", (name, name, *astuple(earlier.identity)))
    moving.move_files(db, earlier.project, earlier.folder, name)
    moving.move_project(db, earlier.project, name)
