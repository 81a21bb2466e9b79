"""Working lessons out again from the record."""

import os
from collections.abc import Iterator
from dataclasses import replace

from analyzer import __version__
from analyzer.config import Config
from analyzer.detect.signatures import RAN, WORKED, loaded, signature
from analyzer.learn import outcomes
from analyzer.learn.evidence import Evidence, weigh
from analyzer.learn.history import History, Use
from analyzer.learn.lesson import conclude
from analyzer.model import CANDIDATE, NEVER, Lesson, ToolFinding, short_id
from analyzer.store import bookkeeping, changes, findings, lessons, stale, watches
from analyzer.store.changes import Change
from analyzer.store.database import Db
from analyzer.store.record import Record
from analyzer.store.watches import Watch


def settings_changed(db: Db, config: Config) -> bool:
    """Whether the stored lessons were concluded under other settings."""
    return (bookkeeping.recall(db, "config") or _digest(Config())) != _digest(config)


def refresh(db: Db, config: Config) -> list[Lesson]:
    """Conclude each lesson whose evidence has changed, and return them all, the oldest first."""
    is_a_new_release = bookkeeping.remember(db, "concluded by", __version__)
    if is_a_new_release or settings_changed(db, config):
        bookkeeping.remember(db, "config", _digest(config))
        db.execute(
            "INSERT OR IGNORE INTO stale SELECT 'evidence', id FROM lessons UNION SELECT 'lesson', id FROM lessons"
        )
    # A lesson that speaks for another counts that one's findings too.
    query = "SELECT value FROM stale JOIN decisions ON lesson = key WHERE stale.kind = ? AND decisions.kind = ?"
    stale.mark(db, "evidence", [key for (key,) in db.execute(query, ("evidence", "merged"))])
    record = Record(db)
    concluded = [lesson for key in stale.keys(db, "evidence") if (lesson := _conclude(record, key, config))]
    stale.clear(db, "evidence")
    return sorted(concluded, key=lambda lesson: (lesson.first_seen, lesson.id))


def _conclude(record: Record, key: str, config: Config) -> Lesson | None:
    db = record.db
    if not (copies := findings.with_copies(db, key)):
        if "erased" in lessons.decisions(db, key):  # of that, the id alone is kept
            watches.drop(db, key)
        else:
            lessons.remove(db, key)
        return None
    for merged in lessons.merged_into(db, key):
        copies += [replace(finding, cause=copies[0].cause) for finding in findings.with_copies(db, merged)]
    copies.sort(key=lambda finding: finding.at)
    history = History(roots=record.roots(key), decisions=lessons.decisions(db, key))
    evidence = weigh(copies, history.roots)
    best = evidence.best
    if isinstance(best, ToolFinding) and (best.base > CANDIDATE or best.fix):
        consulted = _add_later_sessions(record, key, best, evidence, history)
        lesson = conclude(evidence, history, config.thresholds)
        watches.replace(db, key, _watches(lesson, best, evidence, history, consulted))
    else:
        lesson = conclude(evidence, history, config.thresholds)
        watches.replace(db, key, [])
    lessons.put(db, lesson)
    return lesson


def _add_later_sessions(record: Record, key: str, best: ToolFinding, evidence: Evidence, history: History) -> set[int]:
    """Fill in what the rest of the project did, and return the signatures whose uses that took."""
    db, forms, consulted = record.db, best.forms, set()

    def uses(kind: str, form: str) -> list[Use]:
        if not form:
            return []
        consulted.add(used := signature(best.project, kind + form))
        return record.uses(key, used)

    edits = [edit for edit in changes.of_lesson(db, key) if not edit.undoes]
    history.starts = record.starts(best.project)
    if best.fix:
        history.ran = uses(RAN, forms.subject) if forms.subject else uses(WORKED, forms.working)
    history.program_ran = record.last_use(program_signature(best))
    history.worked = uses(WORKED, forms.failing)
    history.refused = findings.refusals_of(db, forms.working, best.project)
    history.declined = _is_declined(edits) or "declined" in history.decisions
    loads = [(finding, teacher) for finding in evidence.failures for teacher in finding.teachers if teacher.loaded]
    if loads and any(edit.status == "applied" for edit in edits):
        taught, teacher = loads[0]
        folder = os.path.dirname(teacher.path)
        history.delivered = _loaded_mended(uses("", loaded(folder)), uses("", loaded(folder, teacher.edition)), taught)
    history.delivered |= record.deliveries(key)
    return consulted


def _watches(
    lesson: Lesson, best: ToolFinding, evidence: Evidence, history: History, consulted: set[int]
) -> Iterator[Watch]:
    """All that could change a conclusion, apart from the lesson's own findings, deliveries, decisions and edits."""
    # A use is only ever compared with the times of the findings and of the deliveries.
    latest = max([lesson.last_seen, *history.delivered.values()])
    yield from ((used, latest) for used in consulted)
    if best.forms.working:
        yield signature(best.project, watches.REFUSED + best.forms.working), NEVER
    if lesson.briefed and outcomes.is_fading(evidence, history):
        yield signature(best.project, watches.STARTED), outcomes.first_delivery(history)
    if lesson.status == "dormant":
        yield program_signature(best), NEVER
    if best.forms.subject and lesson.status in ("confirmed", "unconfirmed"):
        yield signature(best.project, watches.IDLE), outcomes.idle_since(evidence, history)


def program_signature(finding: ToolFinding) -> int:
    """Of this signature, a lesson asks only when it was last used."""
    return signature(finding.project, RAN + finding.forms.subject.partition(" ")[0])


def possible_signatures(finding: ToolFinding) -> set[int]:
    """The signatures whose uses a lesson would consult if this finding came to speak for it, or got a fix."""
    forms = finding.forms
    texts = [RAN + forms.subject if forms.subject else WORKED + forms.working, WORKED + forms.failing]
    for teacher in finding.teachers:
        if teacher.loaded:
            folder = os.path.dirname(teacher.path)
            texts += [loaded(folder), loaded(folder, teacher.edition)]
    return {signature(finding.project, text) for text in texts}


def _is_declined(edits: list[Change]) -> bool:
    """Whether a person turned an edit of a lesson down, and let none stand."""
    turned_down = [edit for edit in edits if edit.status in ("rejected", "undone") or edit.intent == "undo"]
    standing = [edit for edit in edits if edit.status == "applied" or edit.intent == "apply"]
    return bool(turned_down) and all(edit in turned_down for edit in standing)


def _loaded_mended(every: list[Use], unmended: list[Use], taught: ToolFinding) -> dict[str, str]:
    """The sessions that got a lesson through its patch: they loaded the skill later, with its text changed."""
    missed = {use.session for use in unmended}
    return {use.session: use.first for use in every if use.first > taught.at and use.session not in missed}


def _digest(config: Config) -> str:
    return short_id(repr(config))
