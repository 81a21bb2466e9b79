"""What git's history says became of a file or a script."""

import subprocess
from pathlib import Path
from typing import Literal

from analyzer.project import manifests

PATIENCE = 5  # seconds for one git command
MOST_COMMITS = 40  # of one file

Verdict = Literal[
    "renamed",  # the new name has just what the old one had, and did not exist beside it
    "different",  # the old name stood for something else
    "unknown",
]


def of_file(checkout: str, old: str, new: str) -> Verdict:
    """Both paths are from the checkout's root."""
    if Path(checkout, old).exists() or not Path(checkout, new).is_file():
        return "unknown"
    last_touched = _git(checkout, "rev-list", "-1", "HEAD", "--", old)
    for revision in ("HEAD", f"{last_touched.strip()}^") if last_touched else ():
        if (then := _text_at(checkout, revision, old)) is not None:
            is_same = then.strip() and then.split() == manifests.read(Path(checkout, new)).split()
            return "renamed" if is_same and _text_at(checkout, revision, new) is None else "different"
    return "unknown"


def of_script(program: str, folder: str, old: str, new: str) -> Verdict:
    if not (manifest := manifests.manifest_of(program, folder)):
        return "unknown"
    now = manifests.scripts(program, manifests.read(manifest))
    if old in now or new not in now:
        return "unknown"
    commits = _git(folder, "rev-list", f"-{MOST_COMMITS}", "HEAD", "--", manifest.name) or ""
    for commit in commits.split():
        then = manifests.scripts(program, _text_at(folder, commit, manifest.name) or "")
        if old in then:
            return "renamed" if then[old] == now[new] and new not in then else "different"
    return "unknown"


def first_commit(folder: str) -> str:
    """Empty before there is one. Histories that were merged in do not count."""
    return (_git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").strip()


def versions(folder: str, path: str) -> list[str]:
    """A file's text in the last commits of this branch that changed it."""
    commits = (_git(folder, "rev-list", f"-{MOST_COMMITS}", "HEAD", "--", path) or "").split()
    return [_text_at(folder, commit, path) or "" for commit in commits]


def _text_at(folder: str, revision: str, path: str) -> str | None:
    return _git(folder, "cat-file", "blob", f"{revision}:./{path}")


def _git(folder: str, *arguments: str) -> str | None:
    """What a plumbing command prints; None if it fails. Plumbing runs none of a repository's hooks or filters."""
    try:
        command = ["git", "--literal-pathspecs", "-C", folder, *arguments]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=PATIENCE)
    except OSError, ValueError, subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout.decode("utf-8-sig", "replace")
