"""Keeping the Markdown files true to the store, by drawing only those that may have changed."""

from analyzer import __version__
from analyzer.config import Config
from analyzer.model import TRANSCRIPT, short_id
from analyzer.publish import logs, patterns, todo, view_files
from analyzer.publish.lesson_view import LessonViews
from analyzer.store import bookkeeping, listing, stale
from analyzer.store.database import Db


def refresh(db: Db, config: Config) -> None:
    """Bring the logs, the patterns and the TODO list up to date. It commits before it touches a file."""
    if bookkeeping.remember(db, "settings", short_id(__version__, repr((config.caps, config.thresholds)))):
        stale.mark(db, "session", listing.sessions_with_findings(db))
    lesson_views = LessonViews(db, config)
    lessons, sessions = _affected(lesson_views)
    stale.mark(db, "lesson", lessons)  # so that a run after a crash looks at them all again
    stale.mark(db, "session", sessions)
    wanted = {f"lesson {key}": patterns.draw(lesson_views, key) for key in lessons}
    view_files.sync(db, wanted | {f"session {key}": logs.draw(lesson_views, key) for key in sessions})
    if lessons:
        todo.refresh(lesson_views)


def _affected(lesson_views: LessonViews) -> tuple[set[str], set[str]]:
    """What is stale, and what follows from it: a lesson that moves up in a session may push another over the cap."""
    db = lesson_views.db
    lessons: set[str] = set()
    sessions = set(stale.keys(db, "session"))
    pending = set(stale.keys(db, "lesson")).union(*map(lesson_views.lessons_in, sessions))
    while pending:
        lessons.add(key := pending.pop())
        lesson = lesson_views.lesson(key)
        if view := lesson_views.of(key):
            moved = bookkeeping.remember(db, f"standing {key}", short_id(repr(view)))
        else:
            moved = bookkeeping.drop(db, f"standing {key}")
        if moved or (lesson and lesson.best.source != TRANSCRIPT):  # free text may come with no new transcript bytes
            reached = set(lesson_views.sessions_with(key)) - sessions
            sessions |= reached
            pending |= {other for session in reached for other in lesson_views.lessons_in(session)} - lessons
    return lessons, sessions
