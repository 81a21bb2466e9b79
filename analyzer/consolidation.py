"""The steps that tidy the lessons of all projects."""

from collections.abc import Iterable
from typing import NamedTuple

from analyzer.config import Config
from analyzer.learn import tidying
from analyzer.model import Lesson
from analyzer.publish import patterns
from analyzer.store import findings, lessons
from analyzer.store.database import Db


class Step(NamedTuple):
    action: str
    lesson: Lesson
    decision: lessons.Decision | None = None
    value: str = ""


def plan(db: Db, config: Config) -> list[Step]:
    active = [lesson for lesson in lessons.select(db, statuses=("confirmed", "unconfirmed")) if lesson.fix]
    merges = [Step("merge", lesson, "merged", kept.id) for lesson, kept in tidying.duplicates(active)]
    withheld = [lesson for lesson in lessons.select(db, statuses=["withheld"]) if not lesson.best.bypass]
    others = [
        *(Step("withheld", lesson) for lesson in withheld),
        *(Step("publish", lesson, "published") for lesson in patterns.deferred(db, config)),
        *(Step("note", lesson, "noted", skill) for lesson in active if (skill := _skill_to_note(db, lesson))),
    ]
    merged = {step.lesson.id for step in merges}
    return merges + [step for step in others if step.lesson.id not in merged]


def carry_out(db: Db, steps: Iterable[Step]) -> None:
    for step in steps:
        if step.decision:
            lessons.decide(db, step.lesson.id, step.decision, step.value)


def _skill_to_note(db: Db, lesson: Lesson) -> str:
    if lesson.status != "confirmed" or lesson.category == "doc-fix" or "noted" in lessons.decisions(db, lesson.id):
        return ""
    return tidying.skill_most_in_use(findings.of_lesson(db, lesson.id))
