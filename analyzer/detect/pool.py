"""Reading many transcripts at once."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from analyzer.detect import teachers
from analyzer.detect.examine import whereabouts
from analyzer.detect.reading import Listener, Reading, read

WORTH_A_POOL = 16 << 20  # bytes
MOST_WORKERS = 8


def read_all(
    bookmarks: dict[Path, bytes], budget: int | None, listen: Listener, progress: Callable[[int], object] | None
) -> list[Reading]:
    """A reading of each transcript, the oldest session first."""
    whereabouts.cache_clear()
    teachers.forget()
    sizes = {path: os.path.getsize(path) if os.path.isfile(path) else 0 for path in bookmarks}
    jobs = [(path, bookmarks[path], budget, listen) for path in sorted(sizes, key=sizes.__getitem__, reverse=True)]
    fresh = sum(size for path, size in sizes.items() if not bookmarks[path])
    readings = []
    for reading in _in_pool(jobs) if len(jobs) > 1 and fresh > WORTH_A_POOL and not budget else map(_read, jobs):
        readings.append(reading)
        if progress:
            progress(sizes[reading.path])
    return sorted(readings, key=lambda reading: (reading.session.started, reading.path))


def _read(job: tuple[Path, bytes, int | None, Listener]) -> Reading:
    return read(*job)


def _in_pool(jobs: list[tuple[Path, bytes, int | None, Listener]]) -> Iterator[Reading]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    can_fork = sys.platform == "linux" and threading.active_count() == 1
    workers = min(os.process_cpu_count() or 1, MOST_WORKERS)
    with ProcessPoolExecutor(workers, get_context("fork" if can_fork else "spawn"), gc.disable) as pool:
        yield from pool.map(_read, jobs, chunksize=max(1, min(len(jobs) // (workers * 16), 8)))
