"""read ▶ detect ▶ learn ▶ publish: the one pipeline behind the daemon, `replay` and every decision."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from analyzer import config as settings
from analyzer.config import Config
from analyzer.detect.pool import read_all
from analyzer.detect.reading import Reading, read
from analyzer.hook import notices
from analyzer.model import Lesson, PersonFinding, ToolFinding
from analyzer.people import corrections, recurrence
from analyzer.store import (
    bookkeeping,
    database,
    erasure,
    findings,
    projects,
    pruning,
    readings,
    relearn,
    safekeeping,
    sessions,
    stale,
    succession,
    watches,
)
from analyzer.store import lessons as lesson_store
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
    if not dry_run:
        upgrade(config)
    with database.reading() as db:
        bookmarks = {path: sessions.bookmark(db, path) for path in paths}
    fresh = read_all(bookmarks, budget, None if dry_run else corrections.find, progress)
    with database.scratch_copy() if dry_run else database.writing() as db:
        with database.transaction(db):
            _store_all(db, fresh, config, result, budget)
            _learn(db, config, propose_only or _after_a_rebuild(db, fresh), plan=not dry_run)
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
    upgrade(config := settings.load())
    with database.writing() as db:
        with database.transaction(db):
            yield db
            _see(db, projects.unseen(db), config)
            _learn(db, config)
        _publish(db, config)


def upgrade(config: Config) -> None:
    """Bring an earlier release's data folder up to date, or go on from where a crash stopped that."""
    if not database.needs_upgrade():
        return
    from analyzer.upgrade import conversion, finishing

    with database.writing() as db:
        if database.is_outdated(db):
            conversion.convert(db)
        if not finishing.is_owed(db):  # another process got there first
            return
        fresh = read_all(dict.fromkeys(finishing.transcripts(db), b""), None, corrections.find, None)
        with database.transaction(db):
            _see(db, projects.stored_folders(db), config)
            _store_all(db, fresh, config, Result(), None)
            _learn(db, config, finishing.PROPOSE_ONLY)
            finishing.finish(db, config)
        _publish(db, config)
        finishing.mark_done(db)


def enter(clone: str) -> None:
    """Take note of the clone that a person works in, which may be new or may have moved."""
    with editing() as db:
        _see(db, [clone], settings.load())


def forget(typed: str) -> Lesson:
    """Erase a lesson from the store and from every file of the data folder. Returns it as it was."""
    from analyzer.publish import erasing

    with editing() as db:
        lesson = lesson_store.find(db, typed)
        erasing.erase_lesson(db, lesson)
        erasure.forget(db, lesson)
    return lesson


def _after_a_rebuild(db: Db, fresh: list[Reading]) -> str:
    """A lost database may have held decisions against what its sessions teach, so those apply nothing."""
    rebuilt = bookkeeping.recall(db, safekeeping.REBUILT) or ""
    is_from_before = any(finding.at < rebuilt for reading in fresh for finding in reading.findings)
    return "it was found in past sessions, as the database was rebuilt" if is_from_before else ""


def _store_all(db: Db, fresh: list[Reading], config: Config, result: Result, budget: int | None) -> None:
    earlier = sessions.read_by_an_older_release(db, [reading.path for reading in fresh if not reading.since])
    folders = [one.project for reading in fresh for one in (reading.session, *reading.findings)]
    _see(db, [folder for folder in dict.fromkeys(folders) if folder], config)
    project_of = cache(partial(projects.see, db))
    stored = [kept for reading in fresh if (kept := _store(db, reading, project_of, config, result, budget))]
    found = [finding for reading in stored for finding in reading.findings]
    reread = [
        earlier[one.path].number
        for one in stored
        if one.path in earlier and not one.unfinished and one.session.calls >= earlier[one.path].calls
    ]
    if found or reread:
        succession.settle(db, [finding for finding in found if isinstance(finding, ToolFinding)], reread)
    for project in {one.session.project for one in stored} | {finding.project for finding in found}:
        watches.check_documents(db, project)


def _see(db: Db, folders: list[str], config: Config) -> None:
    """Seeing one folder may rename the project of another, so all are seen before anything is stored."""
    for folder in folders:
        if not config.ignores(folder):
            projects.see(db, folder)


def _store(
    db: Db, reading: Reading, project_of: Callable[[str], str], config: Config, result: Result, budget: int | None
) -> Reading | None:
    """Store one reading, and return what was kept of it."""
    if (bookmark := sessions.bookmark(db, reading.path)) != reading.since:  # another process got there first
        reading = read(reading.path, bookmark, budget, corrections.find)
    result.bad_lines += reading.bad_lines
    result.unfinished += [reading.path] if reading.unfinished else []
    if reading.error:
        result.unreadable[reading.path] = reading.error
    if reading.error or reading.bookmark == reading.since or config.ignores(reading.session.project):
        return None
    kept = [finding for finding in reading.findings if not config.ignores(finding.project)]
    reading = readings.in_projects(db, replace(reading, findings=kept), project_of)
    reading = readings.with_earlier_teachers(db, reading)
    reading = readings.without_known(db, pruning.without_pruned(db, reading))
    number = readings.put(db, reading)
    findings.add(db, [finding for finding in reading.findings if isinstance(finding, ToolFinding)], number)
    for finding in reading.findings:
        if isinstance(finding, PersonFinding):
            findings.add(db, [recurrence.match(db, finding)], number)
    readings.note_objections(db, reading)
    return reading


def _learn(db: Db, config: Config, propose_only: str = "", *, plan: bool = True) -> None:
    if config.ignored_projects and (dropped := erasure.drop_ignored(db, config)) and plan:
        notices.withdraw(dropped)
    lessons = relearn.refresh(db, config)
    if plan:
        from analyzer.changes import planning
        from analyzer.team import export

        export.announce_withdrawals(db, lessons)
        planning.plan(db, lessons, config, propose_only)


def _publish(db: Db, config: Config) -> None:
    from analyzer.changes import announcing, applying
    from analyzer.publish import index, views

    projects.publish(db)
    applying.carry_out(db)
    announcing.announce(db)
    with database.transaction(db):
        erasure.blank_changes(db)
        views.refresh(db, config)
        index.refresh(db, config)
        stale.clear(db, "lesson")
        stale.clear(db, "session")
    safekeeping.save(db)
    database.wipe(db)
