"""Which branch was checked out at some time, for a client that does not record it."""

import os
import re
from datetime import datetime

from analyzer.clients import skill_files
from analyzer.hook import places

_TAIL = 1 << 20  # bytes of git's log that are read
_MOVE = re.compile(r" (\d+) [+-]\d{4}\tcheckout: moving from (\S+) to (\S+)$", re.M)


def branch_at(folder: str, at: str) -> str:
    """The branch that the first later checkout left, or else the current one. Empty if that cannot be told."""
    checkout = places.checkout_of(folder)
    if not checkout:
        return ""
    git = os.path.join(checkout, ".git")
    if os.path.isfile(git):  # a worktree
        git = os.path.join(checkout, skill_files.read(git).removeprefix("gitdir: ").strip())
    try:
        then = int(datetime.fromisoformat(at).timestamp())
    except ValueError:
        return ""
    for when, left, _ in _MOVE.findall(_log(git)):
        if int(when) > then:
            return str(left)
    return skill_files.read(os.path.join(git, "HEAD")).partition("refs/heads/")[2].strip()


def _log(git: str) -> str:
    try:
        with open(os.path.join(git, "logs", "HEAD"), "rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _TAIL, 0))
            return log.read().decode(errors="replace")
    except OSError:
        return ""
