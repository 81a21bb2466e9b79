"""read ▶ detect ▶ learn ▶ publish: the one pipeline behind the daemon, `replay` and every decision."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from analyzer import config as settings
from analyzer.config import Config
from analyzer.detect.pool import read_all
from analyzer.detect.reading import Reading, read
from analyzer.model import Lesson, PersonFinding, ToolFinding
from analyzer.people import corrections, recurrence
from analyzer.store import database, findings, readings, relearn, sessions, stale
from analyzer.store.database import Db


@dataclass
class Result:
    findings: list[tuple[ToolFinding, Lesson]] = field(default_factory=list)  # all in the given paths, if asked for
    unfinished: list[Path] = field(default_factory=list)  # more to read: call again
    unreadable: dict[Path, str] = field(default_factory=dict)  # with the cause
    bad_lines: int = 0


def analyze(
    paths: Sequence[Path],
    *,
    dry_run: bool = False,
    propose_only: str = "",
    budget: int | None = None,
    collect: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Result:
    """Learn from what is new in these transcript files, and finish whatever an earlier run left undone.

    `propose_only` is a reason to apply no patch. `budget` caps the bytes read from each file. `progress` is
    given the size of each file that is done.
    """
    config, result = settings.load(), Result()
    with database.reading() as db:
        bookmarks = {path: sessions.bookmark(db, path) for path in paths}
    fresh = read_all(bookmarks, budget, None if dry_run else corrections.find, progress)
    with database.scratch_copy() if dry_run else database.writing() as db:
        with database.transaction(db):
            projects = {project for reading in fresh for project in _store(db, reading, config, result, budget)}
            readings.touch_projects(db, projects)
            _learn(db, config, propose_only, plan=not dry_run)
        if not dry_run:
            _publish(db, config)
        if collect:
            result.findings = readings.findings_in(db, paths)
    return result


@contextmanager
def editing() -> Iterator[Db]:
    """The store, locked and in a transaction, for adding findings or deciding. Lessons, changes and views follow.

    Ask a person nothing inside: the daemon waits for the lock.
    """
    config = settings.load()
    with database.writing() as db:
        with database.transaction(db):
            yield db
            _learn(db, config)
        _publish(db, config)


def _store(db: Db, reading: Reading, config: Config, result: Result, budget: int | None) -> set[str]:
    """Store one reading, and return the projects that it speaks of."""
    if (bookmark := sessions.bookmark(db, reading.path)) != reading.since:  # another process got there first
        reading = read(reading.path, bookmark, budget, corrections.find)
    result.bad_lines += reading.bad_lines
    result.unfinished += [reading.path] if reading.unfinished else []
    if reading.error:
        result.unreadable[reading.path] = reading.error
    if reading.error or reading.bookmark == reading.since or config.ignores(reading.session.project):
        return set()
    number = readings.put(db, reading)
    kept = [finding for finding in reading.findings if not config.ignores(finding.project)]
    findings.add(db, [finding for finding in kept if isinstance(finding, ToolFinding)], number)
    for finding in kept:
        if isinstance(finding, PersonFinding):
            findings.add(db, [recurrence.match(db, finding)], number)
    readings.note_objections(db, reading)
    return {reading.session.project, *(finding.project for finding in kept)}


def _learn(db: Db, config: Config, propose_only: str = "", *, plan: bool = True) -> None:
    lessons = [lesson for lesson in relearn.refresh(db, config) if not config.ignores(lesson.project)]
    if plan:
        from analyzer.changes import planning

        planning.plan(db, lessons, config, propose_only)


def _publish(db: Db, config: Config) -> None:
    from analyzer.changes import announcing, applying
    from analyzer.publish import index, views

    applying.carry_out(db)
    announcing.announce(db)
    with database.transaction(db):
        views.refresh(db, config)
        index.refresh(db, config)
        stale.clear(db, "lesson")
        stale.clear(db, "session")
