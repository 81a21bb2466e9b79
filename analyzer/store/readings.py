"""Storing what one reading of a transcript found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from analyzer.detect import usage
from analyzer.detect.reading import Reading
from analyzer.learn.evidence import once
from analyzer.model import NEVER, TRANSCRIPT, Lesson, ToolFinding
from analyzer.store import findings, lessons, sessions
from analyzer.store.database import Db


def in_projects(db: Db, reading: Reading, project_of: Callable[[str], str]) -> Reading:
    """The detector knows only clones, and derives its marks and lesson ids from those."""
    session = replace(reading.session, project=project_of(reading.session.project))
    prefix = usage.mark(session.project, "")
    uses = [(mark & usage.TEXT_BITS | prefix, first, last) for mark, first, last in reading.uses]
    advised: dict[str, str] = {}
    for lesson, at in sorted(reading.advised.items(), key=lambda pair: pair[1]):
        advised.setdefault(lessons.current_id(db, lesson), at)
    found = [replace(finding, project=project_of(finding.project)) for finding in reading.findings]
    for finding in found:
        if isinstance(finding, ToolFinding):
            finding.advised = advised.get(finding.lesson, NEVER) <= finding.at
    return replace(reading, session=session, uses=uses, advised=advised, findings=found)


def with_earlier_teachers(db: Db, reading: Reading) -> Reading:
    """A failure is examined again in the next turn. If its document was mended meanwhile, the first finding stands."""
    stored = findings.of_session(db, reading.session.id) if reading.reexamined else ()
    taught = {
        (one.call, one.lesson, *one.fixes): one for one in stored if isinstance(one, ToolFinding) and one.teachers
    }
    found = [
        taught.get((one.call, one.lesson, *one.fixes), one)
        if isinstance(one, ToolFinding) and not one.teachers
        else one
        for one in reading.findings
    ]
    return replace(reading, findings=found)


def put(db: Db, reading: Reading) -> int:
    """Store all but the findings, and return the transcript's number for them."""
    session = reading.session
    number = sessions.put(db, reading.path, session, reading.bookmark)
    findings.retract(db, number, reading.reexamined)
    db.executemany(
        "INSERT INTO uses VALUES (?, ?, ?, ?)"
        " ON CONFLICT (mark, transcript)"
        " DO UPDATE SET first = MIN(first, excluded.first), last = MAX(last, excluded.last)",
        [(mark, number, first, last) for mark, first, last in reading.uses],
    )
    delivered = [(lesson, session.id, at) for lesson, at in reading.advised.items()]
    db.executemany(
        "INSERT INTO deliveries VALUES (?, ?, ?) ON CONFLICT (lesson, session) DO UPDATE SET at = MIN(at, excluded.at)",
        delivered,
    )
    return number


def note_objections(db: Db, reading: Reading) -> None:
    """Hold back each fix that the person spoke against in the prompt after it. Its finding must be stored by now."""
    for finding in findings.of_session(db, reading.session.id) if reading.objections else ():
        if not isinstance(finding, ToolFinding) or not finding.fix:
            continue
        if any(objection.concerns(finding) for objection in reading.objections):
            lessons.decide(db, finding.lesson, "objected", finding.fix.remedy)


def touch_projects(db: Db, projects: Iterable[str]) -> None:
    """Any call may bear out, refute or wake one of its project's lessons."""
    db.executemany(
        "INSERT OR IGNORE INTO stale SELECT 'evidence', id FROM lessons WHERE project = ? AND source = ?",
        [(project, TRANSCRIPT) for project in projects],
    )


def findings_in(db: Db, paths: Sequence[Path]) -> list[tuple[ToolFinding, Lesson]]:
    """The failed calls of these transcripts that are evidence for a lesson, oldest first."""
    numbers = filter(None, (sessions.number(db, path) for path in paths))
    found = [f for number in numbers for f in findings.of_transcript(db, number) if isinstance(f, ToolFinding)]
    found = once(sorted(found, key=lambda f: (f.at, f.call, f.session)))
    known = {key: lessons.get(db, key) for key in {finding.lesson for finding in found}}
    return [(finding, lesson) for finding in found if (lesson := known[finding.lesson]) and lesson.status != "ignored"]
