"""Working lessons out again from the record."""

from dataclasses import replace
from functools import cache

from analyzer.config import Thresholds
from analyzer.detect.usage import RAN, WORKED, loaded, mark
from analyzer.learn.evidence import weigh
from analyzer.learn.history import History, Use
from analyzer.learn.lesson import conclude
from analyzer.model import Finding, Lesson
from analyzer.store import changes, findings, lessons, stale
from analyzer.store.database import Db


def refresh(db: Db, thresholds: Thresholds) -> list[Lesson]:
    """Conclude each lesson whose evidence has changed, and return them all, the oldest first."""

    @cache
    def starts(project: str) -> list[str]:
        query = "SELECT MIN(started) FROM transcripts WHERE project = ? AND agent = '' AND root != '' GROUP BY root"
        return sorted(started for (started,) in db.execute(query, (project,)))

    concluded = []
    for key in stale.keys(db, "evidence"):
        if not (copies := findings.with_copies(db, key)):
            lessons.remove(db, key)
            continue
        for merged in lessons.merged_into(db, key):
            copies += [replace(finding, cause=copies[0].cause) for finding in findings.with_copies(db, merged)]
        copies.sort(key=lambda finding: finding.at)
        query = "SELECT session, root FROM findings JOIN transcripts USING (session) WHERE lesson = ? AND agent = ''"
        history = History(roots=dict(db.execute(query, (key,))), decisions=lessons.decisions(db, key))
        evidence = weigh(copies, history.roots)
        best = evidence.best
        history.starts = starts(best.project)
        kind, form = (RAN, best.subject) if best.subject else (WORKED, best.use)
        history.ran = _uses(db, history, best.project, kind, form)
        last = "SELECT COALESCE(MAX(last), '') FROM uses WHERE mark = ?"
        (history.program_ran,) = db.execute(
            last, (mark(best.project, RAN + best.subject.partition(" ")[0]),)
        ).fetchone()
        history.worked = _uses(db, history, best.project, WORKED, best.avoid)
        history.refused = findings.refusals_of(db, best.use, best.project)
        history.delivered = dict(db.execute("SELECT session, at FROM deliveries WHERE lesson = ?", (key,)))
        history.delivered = _loaded_mended(db, history, evidence.findings) | history.delivered
        concluded.append(conclude(evidence, history, thresholds))
        lessons.put(db, concluded[-1])
    stale.clear(db, "evidence")
    return sorted(concluded, key=lambda lesson: (lesson.first_seen, lesson.id))


def _loaded_mended(db: Db, history: History, evidence: list[Finding]) -> dict[str, str]:
    """The sessions that got a lesson through its patch: they loaded the skill later, with its text changed."""
    taught = next((finding for finding in evidence if finding.skill), None)
    if not taught or not any(change.status == "applied" for change in changes.of_lesson(db, taught.lesson)):
        return {}
    editions = ("", taught.details["edition"])
    every, unmended = (_uses(db, history, taught.project, "", loaded(taught.skill, it)) for it in editions)
    missed = {use.session for use in unmended}
    return {use.session: use.first for use in every if use.first > taught.at and use.session not in missed}


def _uses(db: Db, history: History, project: str, kind: str, form: str) -> list[Use]:
    if not form:
        return []
    query = "SELECT session, first, last, root, agent FROM uses JOIN transcripts ON id = transcript WHERE mark = ?"
    rows = db.execute(query, (mark(project, kind + form),)).fetchall()
    history.roots |= {session: root for session, _, _, root, agent in rows if not agent}
    return [Use(*row[:3]) for row in rows]
