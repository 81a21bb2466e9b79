"""What became of a finding that was just recorded."""

from dataclasses import dataclass

from analyzer.changes import person_edits
from analyzer.model import Finding
from analyzer.people.finding import PROPOSED, TRIAGE
from analyzer.store import changes, lessons
from analyzer.store.database import Db

_LOGGED: dict[str, str] = {TRIAGE: "needs triage", "preventable_by_new_skill": "a new skill is suggested"}


@dataclass(frozen=True)
class Fate:
    kind: str  # the finding's class, or the one that triage has given it since
    action: str
    occasions: int
    rule: str = ""
    change: str = ""
    target: str = ""


def of(db: Db, finding: Finding) -> Fate:
    lesson = lessons.find(db, finding.lesson)
    kind, made = lesson.best.details.get("class", PROPOSED[0]), changes.of_lesson(db, lesson.id)
    if skipped := finding.bypass or lesson.best.bypass:
        return Fate(kind, f"withheld: it {skipped}", lesson.sessions)
    if kind not in PROPOSED:
        return Fate(kind, _LOGGED.get(kind, "logged"), lesson.sessions)
    if made:
        change = max(made, key=lambda change: (change.status == "proposed", change.at))
        return Fate(kind, change.status, lesson.sessions, lesson.advice, change.id, change.path)
    said = person_edits.already_said(lesson.best)
    return Fate(kind, "already covered" if said else "logged", lesson.sessions, lesson.advice, "", str(said or ""))
