"""What has become of a person's finding."""

from dataclasses import dataclass

from analyzer.changes import drafts, person_edits
from analyzer.documents.errors import CannotEdit
from analyzer.model import PersonFinding
from analyzer.people import recurrence
from analyzer.people.finding import PROPOSED, TRIAGE
from analyzer.store import changes, lessons
from analyzer.store.changes import Change
from analyzer.store.database import Db

_WITHOUT_A_RULE: dict[str, str] = {TRIAGE: "needs triage", "preventable_by_new_skill": "a new skill is suggested"}


@dataclass(frozen=True)
class Outcome:
    lesson: str
    kind: str  # the finding's class, or the one that triage has given it since
    action: str
    occasions: int
    rule: str = ""
    target: str = ""
    change: Change | None = None

    @property
    def diff(self) -> str:
        """What approving it would do to the file as that stands now."""
        if not self.change or self.change.status != "proposed":
            return ""
        try:
            return drafts.to_apply(self.change).whole_diff(self.change)
        except CannotEdit as error:
            return f"It cannot be applied: {error}."


def of(db: Db, finding: PersonFinding) -> Outcome:
    lesson = recurrence.speaking_for(db, finding.lesson) or lessons.find(db, finding.lesson)
    kind, made = lesson.said.details.get("class", PROPOSED[0]), changes.of_lesson(db, lesson.id)
    if skipped := finding.bypass or lesson.best.bypass:
        return Outcome(lesson.id, kind, f"withheld: it {skipped}", lesson.sessions)
    if made:
        change = max(made, key=lambda change: (change.status == "proposed", change.at))
        rule = change.edit.line or lesson.advice
        return Outcome(lesson.id, kind, change.status, lesson.sessions, rule, change.path, change)
    if kind not in PROPOSED:
        return Outcome(lesson.id, kind, _WITHOUT_A_RULE.get(kind, "logged"), lesson.sessions)
    if said := person_edits.already_said(lesson.said):
        return Outcome(lesson.id, kind, "already covered", lesson.sessions, lesson.advice, str(said))
    return Outcome(lesson.id, kind, "logged", lesson.sessions, lesson.advice)
