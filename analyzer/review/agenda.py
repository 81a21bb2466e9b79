"""The queue as a person goes through it: one question for one decision, the most valuable first."""

from collections.abc import Collection
from dataclasses import dataclass, field

from analyzer.changes import drafts
from analyzer.review import queue
from analyzer.review.queue import Item
from analyzer.store.database import Db


@dataclass(slots=True)
class Question:
    """One item, with the others that make the same edit to other files."""

    item: Item
    can_apply: bool
    others: list[Item] = field(default_factory=list)

    @property
    def items(self) -> list[Item]:
        return [self.item, *self.others]


def questions(db: Db, lesson_ids: Collection[str] | None = None) -> list[Question]:
    found: dict[object, Question] = {}
    for item in queue.items(db, lesson_ids):
        change = item.change
        can_apply = not change.path or drafts.is_writable(change, item.lesson.project)
        is_one_edit = can_apply and not change.undoes and not item.settled
        key = (item.lesson.id, repr(change.edit)) if is_one_edit else change.id
        if key in found:
            found[key].others.append(item)
        else:
            found[key] = Question(item, can_apply)
    return sorted(found.values(), key=_worth, reverse=True)


def _worth(question: Question) -> tuple[object, ...]:
    """A wrong edit does harm while it stands, and a stale document misleads every session that reads it."""
    lesson, change = question.item.lesson, question.item.change
    return (
        question.can_apply,
        bool(change.undoes),
        bool(change.edit.correction),
        lesson.sessions,
        bool(change.path),
        lesson.outcome.calls_lost,
    )
