"""The queue: one file in tmp/ for each session with work to do. The end of its name is its state."""

import os

from . import places, wire

FOLDER = "tmp"
DRAFT, PENDING, WORKING, FAILED = ".pending.draft", ".pending.json", ".working.json", ".failed.json"


def folder() -> str:
    return os.path.join(places.home(), FOLDER)


def names(*states: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder()) if name.endswith(states))
    except OSError:
        return []


def owed() -> list[str]:
    return names(PENDING, WORKING)


def is_owed(session: str) -> bool:
    """The states are looked at in the order that a job takes, so a rename in between hides nothing."""
    return any(queued_at(session + state) for state in (PENDING, WORKING))


def put(session: str, fields: dict[str, object]) -> None:
    """Queue a job at once or not at all. One that replaces another keeps its place in the queue."""
    path = os.path.join(places.data_folder(FOLDER), session + PENDING)
    draft = os.path.join(folder(), f".{session}.{os.getpid()}{DRAFT}")
    with open(draft, "wb") as file:
        file.write(wire.encode(fields).encode())
    if since := queued_at(session + PENDING):
        os.utime(draft, ns=(since, since))
    os.replace(draft, path)


def queued_at(name: str) -> int:
    """In nanoseconds, or 0 if the job is gone."""
    try:
        return os.stat(os.path.join(folder(), name)).st_mtime_ns
    except FileNotFoundError:
        return 0
