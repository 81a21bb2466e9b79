"""An earlier storage version to today's, in one transaction. What it does to files first can safely be done again."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import orjson

from analyzer import files
from analyzer.changes import drafts
from analyzer.documents import disk
from analyzer.documents.errors import CannotEdit
from analyzer.hook import index, notices
from analyzer.model import TRANSCRIPT, AnyFinding, Json, ToolFinding
from analyzer.publish import erasing
from analyzer.safety.prose import is_whole, scrub
from analyzer.store import bookkeeping, changes, database, findings, lessons, migrations, renaming, stale
from analyzer.store.changes import Change
from analyzer.store.database import Db
from analyzer.upgrade import old_records, old_values


@dataclass
class _Lesson:
    """One lesson of the old release, while it is converted."""

    values: set[str] = field(default_factory=set)
    wordings: dict[str, str] = field(default_factory=dict)  # each advice as it was stored, and as it is now
    findings: list[AnyFinding] = field(default_factory=list)


def convert(db: Db) -> None:
    """Call it with the writer's lock."""
    if (version := database.version(db)) > 1:  # its records are as today's, and it only lacks tables
        with database.transaction(db):
            migrations.extend(db, since=version)
        return
    files.replace(Path(index.path()), b"")  # an index that a hook cannot use makes it start the daemon
    with database.transaction(db):
        migrations.extend(db, since=1)
        db.execute("DELETE FROM lessons")
        dropped = _sessions(db)
        known = _findings(db)
        _changes(db, known)
        for key, lesson in known.items():
            _decisions(db, key, lesson)
            if (now := lesson.findings[0].lesson) != key:
                renaming.hand_over(db, key, now)
        values = {value for lesson in known.values() for value in lesson.values}
        reworded = {was: now for lesson in known.values() for was, now in lesson.wordings.items() if was != now}
        erasing.rewrite(db, lambda text: old_values.without(erasing.replaced(text, dropped | reworded), values))
        stale.mark(db, "lesson", known)
        bookkeeping.remember(db, database.UPGRADING, "owed")
        database.owe_a_wipe(db)


def _sessions(db: Db) -> dict[str, str]:
    """Without its bookmark, a transcript is read again from its start. Returns each title that was cut."""
    cut = {}
    for number, data in db.execute("SELECT id, data FROM transcripts").fetchall():
        session = old_records.session(old := orjson.loads(data))
        db.execute("UPDATE transcripts SET data = ?, bookmark = x'' WHERE id = ?", (orjson.dumps(session), number))
        stale.mark(db, "session", [session.id])
        if session.title != old["title"]:
            cut[f"Post-Mortem: {erasing.as_in_a_title(old['title'])}"] = f"Post-Mortem: {session.title}"
    return cut


def _findings(db: Db) -> dict[str, _Lesson]:
    query = "SELECT transcript, lesson, data FROM findings"
    rows = [(number, key, orjson.loads(data)) for number, key, data in db.execute(query)]
    known: dict[str, _Lesson] = defaultdict(_Lesson)
    for _, key, old in rows:
        if old["source"] == TRANSCRIPT:
            known[key].values |= old_values.in_finding(old)
    db.execute("DELETE FROM findings")
    for number, key, old in rows:
        lesson, new = known[key], _finding(old, known[key].values)
        lesson.findings.append(new)
        lesson.wordings[old["advice"]] = new.fix.advice if isinstance(new, ToolFinding) and new.fix else new.advice
        findings.add(db, [new], findings.inherited(number) if isinstance(new, ToolFinding) else number)
    return dict(known)


def _finding(old: Json, values: set[str]) -> AnyFinding:
    return old_records.tool_finding(old, values) if old["source"] == TRANSCRIPT else old_records.person_finding(old)


def _changes(db: Db, known: dict[str, _Lesson]) -> None:
    rows = [orjson.loads(data) for (data,) in db.execute("SELECT data FROM changes")]
    db.execute("DELETE FROM changes")
    for old in rows:
        lesson = known.get(old["lesson"], _Lesson())
        checkout = next((one.checkout for one in lesson.findings if isinstance(one, ToolFinding)), "")
        change = old_records.change(old, lesson.values, checkout)
        lost_words = not change.edit.correction and change.edit.line != old["edit"]["line"]  # its note held a value
        if change.intent == "apply" and (change.automatic or lost_words):
            change = _interrupted(change)
        if lost_words and change.is_open:
            change.status = "moot"
        if change.status == "applied":
            _note_stale_lines(change)
            if lost_words and lesson.values:
                _warn_of_a_leak(change)
        changes.put(db, change)


def _interrupted(change: Change) -> Change:
    """The old release was stopped as it made this edit. It is not made now, unless the file shows that it was."""
    with suppress(CannotEdit):
        undo = drafts.to_undo(change)
        if change.after and undo.before != undo.after:
            return replace(change, status="applied", intent="", before="", after="")
    return replace(change, intent="", automatic=False, before="", after="", reason="release 0.1.0 did not finish it")


def _note_stale_lines(change: Change) -> None:
    """That release kept no checksums of the lines that it replaced, so they are read from an undo that is not made."""
    with suppress(CannotEdit):
        undo = drafts.to_undo(change)
        change.stale_lines = drafts.Draft(undo.after, undo.before).stale_lines()


def _warn_of_a_leak(change: Change) -> None:
    if f"[{change.lesson}]" in disk.read_or_empty(Path(change.path)):
        where = f"in {change.path}, on the line that ends in [{change.lesson}]"
    else:
        where = f"in {change.path}, whose history may still have it"
    text = (
        f"skillmend 0.1.0 put a value from one of your commands {where}. If it is a password or another secret, "
        f"change that secret now. `skillmend undo {change.id}` removes the line."
    )
    notices.post(f"leak-{change.id}", text)


def _decisions(db: Db, key: str, lesson: _Lesson) -> None:
    """An approval is for one wording, and follows it. To apply a lesson's edit by hand was to approve of its fix."""
    if (approved := lessons.decisions(db, key).get("approved")) is not None:
        lessons.decide(db, key, "approved", lesson.wordings.get(approved) or scrub(approved))
    elif any(change.status == "applied" and not change.automatic for change in changes.of_lesson(db, key)):
        fixes = [one.fix for one in lesson.findings if isinstance(one, ToolFinding) and one.fix and one.fix.remedy]
        if fixes and is_whole(fixes[-1].advice):
            lessons.decide(db, key, "approved", fixes[-1].advice)
