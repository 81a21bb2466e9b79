"""What is left of an upgrade once the records are converted: reading the transcripts again, and judging old edits."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from analyzer.changes import drafts, patches, planning
from analyzer.config import Config
from analyzer.documents.errors import CannotEdit
from analyzer.hook import notices
from analyzer.model import Teacher, ToolFinding, now
from analyzer.publish import erasing
from analyzer.publish.wording import count
from analyzer.store import bookkeeping, changes, erasure, findings, lessons
from analyzer.store.changes import Change
from analyzer.store.database import UPGRADING, Db

PROPOSE_ONLY = "it was found in past sessions, during the upgrade"

_UNPROVEN = "nothing proves that the new command does the same job"


def is_owed(db: Db) -> bool:
    return bookkeeping.recall(db, UPGRADING) is not None


def transcripts(db: Db) -> list[Path]:
    """Those that the old release read, and that are still there."""
    paths = (Path(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM transcripts WHERE bookmark = x''"))
    return [path for path in paths if os.path.isfile(path)]


def finish(db: Db, config: Config) -> None:
    """Call it once the lessons have been worked out again."""
    doubted = 0
    for change in changes.select(db, "applied"):
        if change.automatic and (why := _reason_to_ask(db, change, config)):
            undo = planning.undo_of(change, f"release 0.1.0 made it unasked, which this one would not: {why}")
            changes.put(db, replace(undo, stands=True))
            doubted += 1
    if doubted:
        text = f"skillmend 0.1.0 made {count(doubted, 'edit')} that would now need your approval."
        notices.post("upgrade-0.2.0", f"{text} `skillmend review --all` offers to take each back.")
    for lesson in lessons.select(db, statuses=["forgotten"]):
        if not any(change.status in ("rejected", "undone") for change in changes.of_lesson(db, lesson.id)):
            erasing.erase_lesson(db, lesson)
            erasure.forget(db, lesson)


def mark_done(db: Db) -> None:
    bookkeeping.drop(db, UPGRADING)


def _reason_to_ask(db: Db, change: Change, config: Config) -> str:
    """Why the edit would not apply itself today. Empty if it would, or if it is no longer in the file."""
    unedited = None
    with suppress(CannotEdit):
        undo = drafts.to_undo(change)
        if undo.before == undo.after:
            return ""
        unedited = undo.after
    if not (lesson := lessons.get(db, change.lesson)):
        return ""
    if not (correction := change.edit.correction):
        return "it adds a note"
    for finding in findings.of_lesson(db, lesson.id):
        if isinstance(finding, ToolFinding) and (fix := finding.fix) and fix.proof and correction.new in fix.remedy:
            # How sure and how fresh the lesson is today says nothing about whether the edit was right.
            sure = replace(lesson, status="confirmed", points=10)
            wanted = patches.Wanted(change, sure, finding, Teacher(change.path, loaded=now()))
            return patches.reason_to_ask(wanted, config, unedited)
    return _UNPROVEN
