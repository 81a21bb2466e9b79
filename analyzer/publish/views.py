"""Keeping the Markdown files true to the store, by drawing only those that may have changed."""

from analyzer import __version__
from analyzer.config import Config
from analyzer.model import TRANSCRIPT, short_id
from analyzer.publish import ledger, logs, patterns, todo
from analyzer.publish.standing import Standings
from analyzer.store import listing, memos, stale
from analyzer.store.database import Db


def refresh(db: Db, config: Config) -> None:
    """Bring the logs, the patterns and the TODO list up to date. It commits before it touches a file."""
    if memos.remember(db, "settings", short_id(__version__, repr((config.caps, config.thresholds)))):
        stale.mark(db, "session", listing.sessions_with_findings(db))
    standings = Standings(db, config)
    lessons, sessions = _affected(standings)
    stale.mark(db, "lesson", lessons)  # so that a run after a crash looks at them all again
    stale.mark(db, "session", sessions)
    wanted = {f"lesson {key}": patterns.draw(standings, key) for key in lessons}
    ledger.sync(db, wanted | {f"session {key}": logs.draw(standings, key) for key in sessions})
    if lessons:
        todo.refresh(standings)


def _affected(standings: Standings) -> tuple[set[str], set[str]]:
    """What is stale, and what follows from it: a lesson that moves up in a session may push another over the cap."""
    db = standings.db
    lessons: set[str] = set()
    sessions = set(stale.keys(db, "session"))
    pending = set(stale.keys(db, "lesson")).union(*map(standings.lessons_in, sessions))
    while pending:
        lessons.add(key := pending.pop())
        lesson = standings.lesson(key)
        moved = memos.remember(db, f"standing {key}", short_id(repr(standings.of(key))))
        if moved or (lesson and lesson.best.source != TRANSCRIPT):  # free text may come with no new transcript bytes
            reached = set(standings.sessions_with(key)) - sessions
            sessions |= reached
            pending |= {other for session in reached for other in standings.lessons_in(session)} - lessons
    return lessons, sessions
