"""Finding rollouts. All projects share one tree, with a folder for each day."""

import os
import re
from functools import lru_cache
from pathlib import Path

_THREAD = re.compile(r"rollout-.*([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl")
_RELATIVE = re.compile(rb'"(?:session_id|parent_thread_id)":"([\w-]+)"')


def folder() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def transcript_folders() -> list[Path]:
    return [folder() / "sessions", folder() / "archived_sessions"]


def is_named_like_ours(path: Path) -> bool:
    return path.name.startswith("rollout-") and ".jsonl" in path.name


def with_subagents(rollout: Path) -> list[Path]:
    """A subagent's rollout lies among those that began later, and names its parent in its first record."""
    thread = _THREAD.fullmatch(rollout.name)
    if not thread:
        return [rollout]
    days = [rollout.parent]
    if len(rollout.parents) > 3 and rollout.parents[3].name == "sessions":
        days = [day for day in rollout.parents[3].glob("*/*/*/") if day >= rollout.parent]
    others = sorted(path for day in days for path in day.glob("rollout-*.jsonl") if path != rollout)
    return [rollout, *(path for path in others if thread[1] in _ancestors(path))]


def _ancestors(rollout: Path) -> list[str]:
    try:
        return _read_ancestors(rollout)
    except OSError, EOFError:
        return []


@lru_cache(maxsize=20_000)  # the daemon asks every second
def _read_ancestors(rollout: Path) -> list[str]:
    with rollout.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise EOFError  # nothing is written yet, which must not be remembered
    return [thread.decode() for thread in _RELATIVE.findall(head.partition(b"\n")[0])]
