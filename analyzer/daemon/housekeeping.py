"""Keeping the data folder small. The daemon does this when it has nothing else to do."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from analyzer import pipeline
from analyzer.hook import jobs, places, stop
from analyzer.store import bookkeeping, database, pruning

KEEP_HOOK_FILES = timedelta(days=30)  # which is how long Claude Code keeps transcripts
KEEP_SESSIONS = timedelta(days=90)

_PRUNED_ON = "pruned on"  # a memo


def tidy(now: datetime | None = None) -> None:
    """Delete what sessions that are long over have left. The store is pruned at most once a day."""
    now = now or datetime.now(UTC)
    home, told = Path(places.home()), Path(places.home(), places.NOTICES, places.TOLD)
    leftovers = [Path(jobs.folder(), name) for name in jobs.names(jobs.DRAFT, jobs.FAILED)]
    _delete([*leftovers, *home.glob(f"{stop.TALLIES}/*"), *home.glob(f"{places.ADVISED}/*")], now - KEEP_HOOK_FILES)
    # While a notice is queued, its mark keeps headless runs from showing it again.
    _delete((path for path in told.glob("*") if not (told.parent / path.stem).exists()), now - KEEP_SESSIONS)
    today = now.date().isoformat()
    with database.reading() as db:
        if bookkeeping.recall(db, _PRUNED_ON) == today:
            return
    pipeline.analyze([])  # what is pruned depends on the lessons, so none may be out of date
    with pipeline.editing() as db:
        bookkeeping.remember(db, _PRUNED_ON, today)
        pruning.prune(db, before=(now - KEEP_SESSIONS).date().isoformat())


def _delete(paths: Iterable[Path], before: datetime) -> None:
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < before.timestamp():
                path.unlink()
