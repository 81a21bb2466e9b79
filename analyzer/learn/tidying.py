"""What `consolidate` finds to do."""

from collections import defaultdict
from collections.abc import Iterable

from analyzer.model import Finding, Lesson, ToolFinding

# A fix of these kinds is a way to run the subject, whatever error showed the need for it.
_WAYS_TO_RUN = ("launcher", "program", "variable", "folder")


def duplicates(lessons: Iterable[Lesson]) -> list[tuple[Lesson, Lesson]]:
    """Each lesson that says what a stronger one of its project says, with that one."""
    first: dict[tuple[str, ...], Lesson] = {}
    pairs = []
    for lesson in sorted(lessons, key=lambda lesson: (-lesson.points, -lesson.sessions, lesson.first_seen)):
        best, fix = lesson.best, lesson.fix
        same = [lesson.advice]
        if isinstance(best, ToolFinding) and fix and fix.kind in _WAYS_TO_RUN and fix.remedy:
            same = [best.forms.subject, fix.remedy]
        if (kept := first.setdefault((lesson.project, *same), lesson)) is not lesson:
            pairs.append((lesson, kept))
    return pairs


def skill_most_in_use(findings: Iterable[Finding]) -> str:
    """The folder of the skill during which a mistake was made in most sessions, if that is two or more."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        if isinstance(finding, ToolFinding) and finding.during:
            sessions[finding.during].add(finding.session)
    return max((skill for skill in sessions if len(sessions[skill]) > 1), key=lambda s: len(sessions[s]), default="")
