"""A pattern: one lesson, with its evidence, on a page of its own."""

from analyzer.config import Config
from analyzer.model import ADVISED, TRANSCRIPT, Lesson
from analyzer.publish import names
from analyzer.publish.lesson_view import LessonViews
from analyzer.publish.render import render
from analyzer.store import findings, lessons
from analyzer.store.database import Db

MOST_EVIDENCE = 10


def draw(lesson_views: LessonViews, key: str) -> dict[str, str]:
    """A lesson's pattern, by its path, if it has one."""
    view = lesson_views.of(key)
    if not view or not view.pattern:
        return {}
    evidence = [f for f in findings.of_lesson(lesson_views.db, key)[::-1] if f.source == TRANSCRIPT]
    latest = [(finding, lesson_views.logged_session(finding.session)) for finding in evidence[:MOST_EVIDENCE]]
    text = render(
        "pattern.md.j2",
        here=view.pattern,
        lesson=lesson_views.lesson(key),
        changes=view.changes,
        threshold=lesson_views.config.thresholds.patch,
        evidence=[(finding, session and names.log(session)) for finding, session in latest],
        earlier=len(evidence) - len(latest),
    )
    return {view.pattern: text}


def deferred(db: Db, config: Config) -> list[Lesson]:
    """The lessons that only the cap keeps from having a pattern, the most confident first."""
    lesson_views = LessonViews(db, config)
    return [
        lesson
        for lesson in lessons.select(db, statuses=ADVISED)
        if (view := lesson_views.of(lesson.id)) and view.deserving and not view.pattern
    ]
