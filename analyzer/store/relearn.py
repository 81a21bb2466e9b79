"""Working lessons out again from the record."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from analyzer.config import Config
from analyzer.detect.usage import RAN, WORKED, loaded, mark
from analyzer.learn.evidence import weigh
from analyzer.learn.history import History, Use
from analyzer.learn.lesson import conclude
from analyzer.model import CANDIDATE, Lesson, ToolFinding, short_id
from analyzer.store import bookkeeping, changes, findings, lessons, listing, stale
from analyzer.store.changes import Change
from analyzer.store.database import Db


def settings_changed(db: Db, config: Config) -> bool:
    """Whether the stored lessons were concluded under other settings."""
    return (bookkeeping.recall(db, "config") or _digest(Config())) != _digest(config)


def refresh(db: Db, config: Config) -> list[Lesson]:
    """Conclude each lesson whose evidence has changed, and return them all, the oldest first."""
    if settings_changed(db, config):
        bookkeeping.remember(db, "config", _digest(config))
        db.execute(
            "INSERT OR IGNORE INTO stale SELECT 'evidence', id FROM lessons UNION SELECT 'lesson', id FROM lessons"
        )

    @cache
    def uses(project: str, kind: str, form: str) -> list[Use]:
        query = "SELECT session, first, last, CASE agent WHEN '' THEN root ELSE '' END"
        query += " FROM uses JOIN transcripts ON id = transcript WHERE mark = ?"
        return [Use(*row) for row in db.execute(query, (mark(project, kind + form),))] if form else []

    @cache
    def starts(project: str) -> list[str]:
        query = "SELECT MIN(started) FROM transcripts WHERE project = ? AND agent = '' AND root != '' GROUP BY root"
        return sorted(started for (started,) in db.execute(query, (project,)))

    concluded = []
    for key in stale.keys(db, "evidence"):
        if not (copies := findings.with_copies(db, key)):
            if "erased" not in lessons.decisions(db, key):  # of that, the id alone is kept
                lessons.remove(db, key)
            continue
        for merged in lessons.merged_into(db, key):
            copies += [replace(finding, cause=copies[0].cause) for finding in findings.with_copies(db, merged)]
        copies.sort(key=lambda finding: finding.at)
        query = "SELECT session, root FROM findings JOIN transcripts USING (session) WHERE lesson = ? AND agent = ''"
        history = History(roots=dict(db.execute(query, (key,))), decisions=lessons.decisions(db, key))
        evidence = weigh(copies, history.roots)
        if isinstance(best := evidence.best, ToolFinding) and (best.base > CANDIDATE or best.fix):
            forms, edits = best.forms, [edit for edit in changes.of_lesson(db, key) if not edit.undoes]
            history.starts = starts(best.project)
            kind, form = (RAN, forms.subject) if forms.subject else (WORKED, forms.working)
            history.ran = uses(best.project, kind, form) if best.fix else []
            last = "SELECT COALESCE(MAX(last), '') FROM uses WHERE mark = ?"
            program = mark(best.project, RAN + forms.subject.partition(" ")[0])
            (history.program_ran,) = db.execute(last, (program,)).fetchone()
            history.worked = uses(best.project, WORKED, forms.failing)
            history.refused = findings.refusals_of(db, forms.working, best.project)
            history.declined = _is_declined(edits) or "declined" in history.decisions
            history.delivered = _loaded_mended(edits, uses, evidence.failures) | listing.deliveries(db, key)
        concluded.append(conclude(evidence, history, config.thresholds))
        lessons.put(db, concluded[-1])
    stale.clear(db, "evidence")
    return sorted(concluded, key=lambda lesson: (lesson.first_seen, lesson.id))


def _is_declined(edits: list[Change]) -> bool:
    """Whether a person turned an edit of a lesson down, and let none stand."""
    turned_down = [edit for edit in edits if edit.status in ("rejected", "undone") or edit.intent == "undo"]
    standing = [edit for edit in edits if edit.status == "applied" or edit.intent == "apply"]
    return bool(turned_down) and all(edit in turned_down for edit in standing)


def _loaded_mended(
    edits: list[Change], uses: Callable[[str, str, str], list[Use]], evidence: list[ToolFinding]
) -> dict[str, str]:
    """The sessions that got a lesson through its patch: they loaded the skill later, with its text changed."""
    loads = [(finding, teacher) for finding in evidence for teacher in finding.teachers if teacher.loaded]
    if not loads or not any(edit.status == "applied" for edit in edits):
        return {}
    taught, teacher = loads[0]
    folder = os.path.dirname(teacher.path)
    every, unmended = (uses(taught.project, "", loaded(folder, edition)) for edition in ("", teacher.edition))
    missed = {use.session for use in unmended}
    return {use.session: use.first for use in every if use.first > taught.at and use.session not in missed}


def _digest(config: Config) -> str:
    return short_id(repr(config))
