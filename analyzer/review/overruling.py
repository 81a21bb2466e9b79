"""A person's own verdict on a lesson, and their own words for it. Call these inside `pipeline.editing`."""

from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT, Lesson
from analyzer.review import deciding
from analyzer.safety import bypass
from analyzer.safety.prose import GAP
from analyzer.store import lessons
from analyzer.store.database import Db


def confirm(db: Db, lesson: Lesson) -> None:
    """To confirm a lesson whose fix waits is to approve of that fix, too."""
    _check(lesson)
    told = lessons.decisions(db, lesson.id).get("reworded") or (lesson.fix.advice if lesson.fix else lesson.advice)
    if GAP in told:
        raise UserError(f"Part of its advice was wiped. Give it your words first: `skillmend reword {lesson.id} TEXT`.")
    if skipped := bypass.in_text(told):
        raise UserError(f"Its advice {skipped}, and skillmend advises no bypass.")
    if lesson.fix:
        lessons.decide(db, lesson.id, "approved", lesson.fix.advice)
    lessons.decide(db, lesson.id, "confirmed")


def reword(db: Db, lesson: Lesson, text: str) -> None:
    _check(lesson)
    if not (text := " ".join(text.split())):
        raise UserError(f"The new advice is empty. To drop the lesson, run `skillmend forget {lesson.id}`.")
    if not text.isprintable() or "<!--" in text or "-->" in text:
        raise UserError("Advice is one plain line, with no HTML comment or control character. Reword it.")
    deciding.check_words(text)
    lessons.decide(db, lesson.id, "reworded", text)


def _check(lesson: Lesson) -> None:
    if lesson.status in ("forgotten", "merged"):
        raise UserError(f"Lesson {lesson.id} is {lesson.status}: {lesson.reason}.")
    if lesson.best.bypass:
        raise UserError(f"What worked in lesson {lesson.id} {lesson.best.bypass}, and skillmend advises no bypass.")
    if lesson.best.source != TRANSCRIPT:
        raise UserError(f"Lesson {lesson.id} is a rule for a file. Accept or edit it in `skillmend review`.")
