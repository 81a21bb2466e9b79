"""What a person decides about a change. Call these inside `pipeline.editing`, which then does the writing."""

from dataclasses import replace

from analyzer.changes import diffs, rules
from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT, Lesson, now
from analyzer.safety import bypass
from analyzer.safety.prose import is_whole, scrub
from analyzer.store import changes, findings, lessons
from analyzer.store.changes import Change, Edit
from analyzer.store.database import Db

MOST_CHARACTERS = 300


def find(db: Db, typed: str) -> tuple[Lesson | None, list[Change]]:
    """The change, or the lesson with all its changes, whose id a person typed or began to."""
    start = typed.strip("[] ").lower()
    named = [change for change in changes.select(db) if start and change.id.startswith(start)]
    learned = [lesson for lesson in lessons.select(db) if start and lesson.id.startswith(start)]
    if (count := len(named) + len(learned)) != 1:
        fault = (
            f"{count} changes and lessons have an id that starts with" if count else "No change or lesson has the id"
        )
        raise UserError(f"{fault} {typed!r}. `skillmend changes` lists them.")
    return (lessons.get(db, named[0].lesson), named) if named else (learned[0], changes.of_lesson(db, learned[0].id))


def approve(db: Db, change: Change, lesson: Lesson) -> str:
    """Ask for a change to be written. Returns what stands in its way; empty if nothing does."""
    if change.undoes:
        undo(db, changes.get(db, change.undoes))
        return ""
    if obstacle := rules.obstacle(change, lesson):
        return obstacle
    seen = len(findings.of_lesson(db, lesson.id))
    changes.put(db, replace(change, status="proposed", intent="apply", automatic=False, approved=now(), findings=seen))
    if lesson.best.source != TRANSCRIPT:
        lessons.decide(db, lesson.id, "approved", change.edit.line)
    return ""


def release(db: Db, lesson: Lesson) -> None:
    lessons.decide(db, lesson.id, "approved", lesson.advice)


def reject(db: Db, change: Change) -> None:
    changes.put(db, replace(change, status="rejected", intent=""))
    _drop_rule(db, change)


def undo(db: Db, change: Change) -> None:
    changes.put(db, replace(change, intent="undo"))
    _drop_rule(db, change)


def keep_note(db: Db, change: Change, note: str) -> None:
    stored = next((c for c in changes.of_lesson(db, change.lesson, moot=True) if c.id == change.id), change)
    changes.put(db, replace(stored, notes=[*stored.notes, scrub(note)]))


def reworded(change: Change, text: str) -> Change:
    """The change with a person's own words: the replacement for a swap, else the line to add."""
    text, swap = " ".join(text.split()), change.edit.swap
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"That is over {MOST_CHARACTERS} characters. Shorten it.")
    if not is_whole(kept := scrub(text, MOST_CHARACTERS)) or kept != text:
        raise UserError(f'Part of that could be a secret, and skillmend stores none: "{kept}". Reword it.')
    if skipped := bypass.in_text(" ".join([*swap.command, text]) if swap else text):
        raise UserError(f"That {skipped}, and skillmend writes no bypass. Reword it, or edit the file yourself.")
    edit = replace(change.edit, swap=replace(swap, new=text)) if swap else Edit(line=text)
    return replace(change, edit=edit, diff=diffs.stored(change.path, edit, change.lesson))


def _drop_rule(db: Db, change: Change) -> None:
    """A rule that was turned down must not reach sessions another way, unless an earlier wording still stands."""
    lesson = lessons.get(db, change.lesson)
    standing = any(c.status == "applied" and c.id != change.id for c in changes.of_lesson(db, change.lesson))
    if lesson and lesson.best.source != TRANSCRIPT and not standing:
        lessons.decide(db, lesson.id, "forgotten")
