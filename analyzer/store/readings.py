"""Storing what one reading of a transcript found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from analyzer.detect import signatures
from analyzer.detect.reading import Reading
from analyzer.learn.evidence import once
from analyzer.model import NEVER, Lesson, Session, ToolFinding
from analyzer.store import findings, lessons, listing, sessions, stale, watches
from analyzer.store.database import Db
from analyzer.store.packed import sessions as packed_sessions


def in_projects(db: Db, reading: Reading, project_of: Callable[[str], str]) -> Reading:
    """The detector knows only clones, and derives its signatures and lesson ids from those."""
    session = replace(reading.session, project=project_of(reading.session.project))
    prefix = signatures.signature(session.project, "")
    uses = [(signature & signatures.TEXT_BITS | prefix, first, last) for signature, first, last in reading.uses]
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
    if not reading.reexamined or not reading.findings:
        return reading
    stored = findings.of_session(db, reading.session.id)
    taught = {one.pairing: one for one in stored if isinstance(one, ToolFinding) and one.teachers}
    found = list(reading.findings)
    for at, finding in enumerate(found):
        if isinstance(finding, ToolFinding) and not finding.teachers:
            found[at] = taught.get(finding.pairing, finding)
    return replace(reading, findings=found)


def without_known(db: Db, reading: Reading) -> Reading:
    """The last few calls are judged again at each reading, and mostly as before."""
    if not reading.reexamined or (number := sessions.number(db, reading.path)) is None:
        return reading
    known = {finding.call for finding in reading.findings if findings.is_stored(db, number, finding)}
    return replace(
        reading,
        findings=[finding for finding in reading.findings if finding.call not in known],
        reexamined=[call for call in reading.reexamined if call not in known],
    )


def put(db: Db, reading: Reading) -> int:
    """Store all but the findings, and return the transcript's number for them."""
    session = reading.session
    before = sessions.start_of(db, reading.path)
    number = sessions.put(db, reading.path, session, reading.bookmark)
    _note_start(db, number, session, before)
    watches.on_uses(db, number, reading.uses)
    findings.retract(db, number, reading.reexamined)
    db.executemany(
        "INSERT INTO uses VALUES (?, ?, ?, ?)"
        " ON CONFLICT (signature, transcript)"
        " DO UPDATE SET first = MIN(first, excluded.first), last = MAX(last, excluded.last)",
        [(signature, number, first, last) for signature, first, last in reading.uses],
    )
    for lesson, at in reading.advised.items():
        query = "INSERT INTO deliveries VALUES (?1, ?2, ?3)"
        query += " ON CONFLICT (lesson, session) DO UPDATE SET at = ?3 WHERE at > ?3"
        if db.execute(query, (lesson, session.id, at)).rowcount and lessons.exists(db, lesson):
            watches.on_delivery(db, lesson, session.id, at)
    return number


def _note_start(db: Db, number: int, session: Session, before: sessions.Start | None) -> None:
    """A session is counted from its first call on, and its forks are counted with it."""
    if before == sessions.Start.of(session):
        return
    packed_sessions.note_return(db, session)
    if before and before.root:  # the transcript was rewritten
        watches.touch_project(db, before.project)
        watches.touch_project(db, session.project)
    elif session.root and not session.agent:
        stale.mark(db, "evidence", listing.lessons_in(db, session.id))
        if (of_forks := sessions.start_of_forks(db, number, session)) is None:
            watches.on_start(db, session.project, session.started)
        elif session.started < of_forks:
            watches.touch_project(db, session.project)


def note_objections(db: Db, reading: Reading) -> None:
    """Hold back each fix that the person spoke against in the prompt after it. Its finding must be stored by now."""
    for finding in findings.of_session(db, reading.session.id) if reading.objections else ():
        if not isinstance(finding, ToolFinding) or not finding.fix:
            continue
        if any(objection.concerns(finding) for objection in reading.objections):
            lessons.decide(db, finding.lesson, "objected", finding.fix.remedy)


def findings_in(db: Db, paths: Sequence[Path]) -> list[tuple[ToolFinding, Lesson]]:
    """The failed calls of these transcripts that are evidence for a lesson, oldest first."""
    numbers = filter(None, (sessions.number(db, path) for path in paths))
    found = [f for number in numbers for f in findings.of_transcript(db, number) if isinstance(f, ToolFinding)]
    found = once(sorted(found, key=lambda f: (f.at, f.call, f.session)))
    known = {key: lessons.get(db, key) for key in {finding.lesson for finding in found}}
    return [(finding, lesson) for finding in found if (lesson := known[finding.lesson]) and lesson.status != "ignored"]
