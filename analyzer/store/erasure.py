"""Removing what the user wants gone: a lesson that is forgotten, and everything of a project that is ignored."""

from dataclasses import replace

from analyzer.config import Config
from analyzer.detect.signatures import TEXT_BITS, signature
from analyzer.documents.edits import Edit
from analyzer.model import Lesson, Outcome, ToolFinding, short_id
from analyzer.safety.prose import GAP
from analyzer.store import changes, database, findings, lessons, stale
from analyzer.store.changes import Change
from analyzer.store.database import Db
from analyzer.store.packed import sessions as packed_sessions

ERASED = "(erased)"


def forget(db: Db, lesson: Lesson) -> None:
    """Keep of a lesson only its id, and hashes by which the same evidence is turned away from now on."""
    for key in (lesson.id, *lessons.merged_into(db, lesson.id)):
        if one := lessons.get(db, key):
            _forget(db, one)
    database.owe_a_wipe(db)


def _forget(db: Db, lesson: Lesson) -> None:
    best = lesson.best
    if "erased" in lessons.decisions(db, lesson.id):
        return
    lessons.touch(db, lesson.id)
    findings.turn_away(db, lesson.id)
    db.execute("DELETE FROM decisions WHERE lesson = ?", (lesson.id,))
    lessons.decide(db, lesson.id, "forgotten")
    is_shared = isinstance(best, ToolFinding) and best.scope != "project"
    lessons.decide(db, lesson.id, "erased", short_id(best.cause) if is_shared else "")
    blank = type(best)(call="", cause="", project=best.project, session="", at=best.at, advice="", source=best.source)
    stub = replace(lesson, status="forgotten", reason="you asked to forget it", advice=ERASED, best=blank, score=[])
    lessons.put(db, replace(stub, outcome=Outcome(), triggers=[], teachers=[], recalled=False, briefed=False, rank=0))
    blank_changes(db)


def blank_changes(db: Db) -> None:
    """Leave of a forgotten lesson's edits only what taking them back needs."""
    for key in lessons.erased(db):
        for change in changes.of_lesson(db, key, moot=True):
            if not change.intent and (blank := _blank(change)) != change:
                changes.put(db, blank)
                database.owe_a_wipe(db)


def _blank(change: Change) -> Change:
    blank = replace(change, diff="", notes=[], reason=change.reason if change.stands else "")
    if change.status != "applied":
        status = "moot" if change.is_open and not change.stands else change.status
        return replace(blank, status=status, edit=Edit(), marks=[])
    if change.edit.placement:
        return blank
    return replace(blank, edit=Edit(line="" if change.marks else GAP))  # a note is found again by its lesson's id


def drop_ignored(db: Db, config: Config) -> list[str]:
    """Delete all that is stored of the ignored projects, and return their folders and the ids that went.

    Decisions that hold no text stay, so that a project which is no longer ignored is not edited against them.
    """
    query = "SELECT project, project FROM transcripts UNION SELECT project, project FROM lessons"
    query += " UNION SELECT project, project FROM packed_projects"
    stored = db.execute(f"{query} UNION SELECT folder, project FROM clones").fetchall()
    dropped = []
    for project in {project for folder, project in stored if config.ignores(folder)}:
        dropped += [f"{folder}/" for folder, its_project in stored if its_project == project]
        db.execute("DELETE FROM clones WHERE project = ?", (project,))
        query = "SELECT lesson FROM findings WHERE project = ?1 UNION SELECT id FROM lessons WHERE project = ?1"
        query += " UNION SELECT lesson FROM packed_findings WHERE project = ?1"
        for (key,) in db.execute(query, (project,)).fetchall():
            dropped += [key, *_drop_lesson(db, key)]
        own = "SELECT {} FROM transcripts WHERE project = ?"
        stale.mark(db, "session", [session for (session,) in db.execute(own.format("session"), (project,))])
        db.execute(f"DELETE FROM uses WHERE transcript IN ({own.format('id')})", (project,))
        db.execute(f"DELETE FROM deliveries WHERE session IN ({own.format('session')})", (project,))
        db.execute(f"DELETE FROM pruned WHERE session IN ({own.format('session')})", (project,))
        db.execute("DELETE FROM transcripts WHERE project = ?", (project,))
        _drop_packed(db, project)
        database.owe_a_wipe(db)
    return dropped


def _drop_packed(db: Db, project: str) -> None:
    db.execute("DELETE FROM packed_uses WHERE signature BETWEEN ?1 AND ?1 | ?2", (signature(project, ""), TEXT_BITS))
    db.execute("DELETE FROM packed_deliveries WHERE project = ?", (project,))
    packed_sessions.drop_project(db, project)
    packed_sessions.drop_unused_names(db)


def _drop_lesson(db: Db, key: str) -> list[str]:
    edits = changes.of_lesson(db, key, moot=True)
    lessons.touch(db, key)
    db.execute("DELETE FROM decisions WHERE lesson = ? AND kind NOT IN ('forgotten', 'declined')", (key,))
    if any(edit.status in ("rejected", "undone") and not edit.undoes for edit in edits):
        lessons.decide(db, key, "declined")
    for table in ("findings", "changes", "deliveries", "packed_findings", "packed_deliveries"):
        db.execute(f"DELETE FROM {table} WHERE lesson = ?", (key,))
    lessons.remove(db, key)
    return [edit.id for edit in edits]
