"""The daemon as other processes see it. It is asked to stop through a file, so no process is ever signalled."""

import time
from contextlib import suppress
from pathlib import Path

from analyzer import files
from analyzer.errors import UserError
from analyzer.hook import jobs, launch, notices, places

PATIENCE = 30  # seconds


def log_path() -> Path:
    return Path(places.home(), "logs", "daemon.log")


def pid() -> int | None:
    """The running daemon's process id, for people to read."""
    text = _text(Path(launch.lock_path())) if launch.running() else ""
    return int(text) if text.isdecimal() else None


def start() -> bool:
    """Start it unless it runs, and give the jobs that were set aside another try."""
    retry_failed()
    started, deadline = launch.start(), time.monotonic() + PATIENCE
    while started and not pid() and time.monotonic() < deadline:
        if not launch.running():
            raise UserError("The daemon exited as it started. `skillmend daemon run` shows why.")
        time.sleep(0.02)
    return started


def stop() -> bool:
    """Ask it to exit after the job in hand, and wait. False if it was not running."""
    was_running, deadline = launch.running(), time.monotonic() + PATIENCE
    while launch.running():
        if time.monotonic() > deadline:
            raise UserError(f"The daemon (process {pid()}) is still busy. Try again, or kill it: no work is lost.")
        if not (request := Path(places.data_folder(jobs.FOLDER), launch.STOP)).exists():
            request.touch()
        time.sleep(0.02)
    return was_running


def retry_failed() -> None:
    for name in jobs.names(jobs.FAILED):
        with suppress(FileNotFoundError):
            Path(jobs.folder(), name).replace(Path(jobs.folder(), name.removesuffix(jobs.FAILED) + jobs.PENDING))


def fault() -> str:
    """What keeps the analyzer from all work, as of its last try."""
    return _text(_fault_path())


def set_fault(text: str) -> None:
    """Record a fault and tell the user once; with no text, record that it is over."""
    if not text:
        _fault_path().unlink(missing_ok=True)
    elif text != fault():
        with suppress(OSError):  # the fault may be a full disk
            notices.post(f"stalled-{time.time_ns()}", f"skillmend's analyzer has stopped working: {text}")
            files.replace(_fault_path(), text.encode(errors="replace"))


def _fault_path() -> Path:
    return Path(places.home(), "daemon.fault")


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
