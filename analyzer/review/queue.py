"""What awaits a person's decision."""

from collections.abc import Collection
from dataclasses import dataclass

from analyzer.changes import person_edits
from analyzer.model import TRANSCRIPT, Lesson, short_id
from analyzer.store import changes, lessons
from analyzer.store.changes import Change
from analyzer.store.database import Db


@dataclass(slots=True)
class Item:
    lesson: Lesson
    change: Change  # without a path where the lesson only waits for its release
    settled: str = ""  # why there is nothing to ask

    @property
    def recurrence(self) -> str:
        if self.change.reason.startswith(person_edits.DID_NOT_HOLD):
            return person_edits.DID_NOT_HOLD
        return (
            person_edits.FIRST
            if self.lesson.sessions < 2
            else f"{self.lesson.sessions} times, {person_edits.UNADDRESSED}"
        )

    @property
    def kind(self) -> str:
        best = self.lesson.best
        return (
            self.lesson.category if best.source == TRANSCRIPT else self.lesson.said.details.get("class") or best.source
        )


def items(db: Db, lesson_ids: Collection[str] | None = None) -> list[Item]:
    """The most repeated first. Lessons that are asked for by id all appear, even those with nothing to ask."""
    if lesson_ids is None:
        proposing = {change.lesson for change in changes.select(db, "proposed")}
        keys = proposing | {lesson.id for lesson in lessons.select(db, statuses=["waiting"])}
    else:
        keys = set(lesson_ids)
    found = [lesson for key in keys if (lesson := lessons.get(db, key))]
    found.sort(key=lambda lesson: (-lesson.sessions, lesson.first_seen, lesson.id))
    queue = [item for lesson in found for item in _of_lesson(db, lesson)]
    if lesson_ids is None:
        return [item for item in queue if not item.settled and person_edits.is_ripe(item.lesson)]
    return queue


def _of_lesson(db: Db, lesson: Lesson) -> list[Item]:
    known = changes.of_lesson(db, lesson.id, moot=True)
    proposed = [change for change in known if change.is_open]
    is_open = lesson.status in ("waiting", "approved") and (proposed or lesson.status == "waiting")
    if lesson.best.source != TRANSCRIPT and is_open and (change := person_edits.next_change(db, lesson)):
        if lesson.said.details.get("class") == "not_preventable":
            return [Item(lesson, change, "Logged")]
        is_said = change.status == "moot" and person_edits.already_said(lesson.said)
        return [Item(lesson, change, "Already says so" if is_said else "")]
    if proposed:
        return [Item(lesson, change) for change in proposed]
    key = short_id("release", lesson.id)
    release = Change(key, lesson.id, "", "moot", "", lesson.best.session, lesson.best.at, lesson.reason)
    release = next((change for change in known if change.id == key), release)
    if lesson.status == "waiting":
        return [Item(lesson, release)]
    decided = [change for change in known if change.status != "moot"]
    return [Item(lesson, change, f"Already {change.status}") for change in decided[-1:]] or [
        Item(lesson, release, "Logged")
    ]
