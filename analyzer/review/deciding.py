"""What a person decides about a change. Call these inside `pipeline.editing`, which then does the writing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analyzer.changes import announcing, diffs, person_edits
from analyzer.documents.edits import Edit
from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT, Lesson, now
from analyzer.safety import bypass
from analyzer.safety.prose import is_whole, scrub
from analyzer.store import changes, findings, ids, lessons, listing, stale
from analyzer.store.changes import Change
from analyzer.store.database import Db

MOST_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Target:
    """What an id names: one change, or a lesson with all its changes."""

    lesson: Lesson | None  # None once its evidence is gone
    changes: list[Change]
    is_lesson: bool

    def having(self, *statuses: str) -> list[Change]:
        return [change for change in self.changes if change.status in statuses]


@dataclass(frozen=True, slots=True)
class Approval:
    obstacles: dict[str, str]  # for each change that cannot be written, why
    released: bool  # the lesson waited, and no longer does


def find(db: Db, typed: str) -> Target:
    matches: list[Change | str] = [*changes.named(db, typed), *listing.named(db, typed)]
    match = ids.only(matches, typed, "change or lesson", "changes")
    if isinstance(match, Change):
        return Target(lessons.get(db, match.lesson), [match], is_lesson=False)
    return Target(lessons.get(db, match), changes.of_lesson(db, match), is_lesson=True)


def to_apply(db: Db, target: Target) -> list[Change]:
    """A waiting rule, fitted to its file as that stands now; else the proposals; else what was turned down before."""
    lesson = target.lesson
    is_rule = lesson and lesson.status == "waiting" and lesson.best.source != TRANSCRIPT
    if lesson and is_rule and (rule := person_edits.next_change(db, lesson)):
        return [rule] if rule.edit.line else []
    return target.having("proposed") or [change for change in target.having("undone", "rejected") if not change.undoes]


def approve(db: Db, lesson: Lesson, chosen: Sequence[Change]) -> Approval:
    """Ask for changes to be written, and release a lesson that waits. A rule is approved only through its change."""
    announcing.withdraw(lesson.id)
    obstacles = {change.id: obstacle for change in chosen if (obstacle := _request(db, change, lesson))}
    released = lesson.status == "waiting" and (lesson.best.source == TRANSCRIPT or not chosen)
    if released:
        lessons.decide(db, lesson.id, "approved", lesson.fix.advice if lesson.fix else lesson.advice)
    return Approval(obstacles, released)


def reject(db: Db, target: Target) -> bool:
    """Turn the target's changes down, and a lesson that is named and waits. Returns whether it was forgotten."""
    for change in target.changes:
        changes.put(db, replace(change, status="rejected", intent=""))
        announcing.withdraw(change.lesson)
        _drop_rule(db, change)
    if not (target.is_lesson and target.lesson and target.lesson.status == "waiting"):
        return False
    lessons.decide(db, target.lesson.id, "forgotten")
    return True


def undo(db: Db, change: Change) -> None:
    changes.put(db, replace(change, intent="undo"))
    announcing.withdraw(change.lesson)
    _drop_rule(db, change)


def keep_note(db: Db, change: Change, note: str) -> None:
    stored = next((c for c in changes.of_lesson(db, change.lesson, moot=True) if c.id == change.id), change)
    changes.put(db, replace(stored, notes=[*stored.notes, scrub(note)]))


def reworded(change: Change, text: str) -> Change:
    """The change with a person's own words: the replacement for a correction, else the line to add."""
    text, correction = " ".join(text.split()), change.edit.correction
    check_words(text, correction.command if correction else [])
    edit = Edit(line=text, placement=change.edit.placement)
    if correction:
        first = correction.replacements[0]
        theirs = replace(first, new=[text] if first.inside or not correction.command else text.split())
        edit = Edit(replace(correction, replacements=[theirs]))
    return replace(change, edit=edit, diff=diffs.stored(change.path, edit, change.lesson))


def check_words(text: str, command: Sequence[str] = ()) -> None:
    """Refuse a person's words if they may hold a secret or ask for a bypass. They may be words for a command."""
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"That is over {MOST_CHARACTERS} characters. Shorten it.")
    if not is_whole(kept := scrub(text, MOST_CHARACTERS)) or kept != text:
        raise UserError(f'Part of that could be a secret, and skillmend stores none: "{kept}". Reword it.')
    if skipped := bypass.in_text(" ".join([*command, text])):
        raise UserError(f"That {skipped}, and skillmend writes no bypass. Reword it, or edit the file yourself.")


def _request(db: Db, change: Change, lesson: Lesson) -> str:
    """Ask for a change to be written. Returns what stands in its way; empty if nothing does."""
    if change.undoes:
        undo(db, changes.get(db, change.undoes))
        return ""
    if obstacle := person_edits.obstacle(change, lesson):
        return obstacle
    seen = len(findings.of_lesson(db, lesson.id))
    changes.put(db, replace(change, status="proposed", intent="apply", automatic=False, approved=now(), findings=seen))
    stale.mark(db, "evidence", [lesson.id])
    if lesson.best.source != TRANSCRIPT:
        lessons.decide(db, lesson.id, "approved", change.edit.line)
    return ""


def _drop_rule(db: Db, change: Change) -> None:
    """A rule that was turned down must not reach sessions another way, unless an earlier wording still stands."""
    lesson = lessons.get(db, change.lesson)
    stale.mark(db, "evidence", [change.lesson])
    standing = any(c.status == "applied" and c.id != change.id for c in changes.of_lesson(db, change.lesson))
    if lesson and lesson.best.source != TRANSCRIPT and not standing:
        lessons.decide(db, lesson.id, "forgotten")
