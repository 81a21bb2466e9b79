"""A post-mortem: what went wrong in one session, over all its turns and subagents."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass

from analyzer.learn.evidence import fix_of
from analyzer.model import AnyFinding
from analyzer.publish import names, todo
from analyzer.publish.lesson_view import LessonView, LessonViews
from analyzer.publish.render import render
from analyzer.store import findings
from analyzer.store.changes import Change

MOST_ENTRIES = 5
FRAME_LINES, ENTRY_LINES = 17, 6  # in the template


@dataclass
class Entry:
    lesson: LessonView
    findings: list[AnyFinding]

    @property
    def finding(self) -> AnyFinding:
        """The one that says most."""
        return max(self.findings, key=lambda finding: (bool(fix_of(finding)), finding.base))

    @property
    def is_todo(self) -> bool:
        return todo.is_open(self.lesson)

    @property
    def tag(self) -> str:
        lesson = self.lesson
        applied = _patches(lesson)
        if lesson.status == "waiting" or any(change.status == "proposed" for change in lesson.changes):
            return "NEEDS-REVIEW"
        if applied and lesson.status != "withdrawn":
            return "AUTO-FIXED" if any(change.automatic for change in applied) else "FIXED"
        return lesson.status.upper()


def draw(lesson_views: LessonViews, key: str) -> dict[str, str]:
    """A session's log, by its path, if it has one."""
    met = list(filter(None, map(lesson_views.of, lesson_views.lessons_in(key))))
    if not met or not (session := lesson_views.logged_session(key)):
        return {}
    by_lesson = defaultdict(list)
    for finding in findings.of_session(lesson_views.db, key):
        by_lesson[finding.lesson].append(finding)
    entries = [Entry(lesson, by_lesson[lesson.id]) for lesson in sorted(met, key=lambda lesson: -lesson.points)]
    room = min(MOST_ENTRIES, (lesson_views.config.caps.log_lines - FRAME_LINES) // ENTRY_LINES)
    patches = [change for lesson in met for change in _patches(lesson) if change.session == key]
    text = render(
        "log.md.j2",
        here=names.log(session),
        todo=names.TODO,
        session=session,
        skills=sorted({posixpath.basename(folder) for folder in session.skills}),
        shown=entries[:room],
        deferred=entries[room:],
        workarounds=sum(bool(fix_of(finding)) for entry in entries for finding in entry.findings),
        patched=len(patches),
        threshold=lesson_views.config.thresholds.patch,
        added=Counter(lesson.status for lesson in met if lesson.origin == key and lesson.status != "withdrawn"),
        known=sum(bool(lesson.origin) and lesson.origin != key for lesson in met),
        todos=sum(entry.is_todo for entry in entries),
    )
    return {names.log(session): text}


def _patches(lesson: LessonView) -> list[Change]:
    return [change for change in lesson.changes if change.status == "applied" and not change.undoes]
