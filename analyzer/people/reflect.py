"""What one session should teach the instruction files and skills. Nothing here writes."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from analyzer.changes import owner
from analyzer.changes.owner import Owner
from analyzer.changes.person_edits import already_said
from analyzer.detect.reading import read
from analyzer.model import ADVISED, TRANSCRIPT, Finding, Lesson
from analyzer.people import corrections, recurrence
from analyzer.people.finding import TRIAGE
from analyzer.store import changes, database, lessons

_DURABLE = (*ADVISED, "waiting")


@dataclass
class Suggestion:
    finding: Finding
    owner: Owner
    times: int  # in this session


def suggestions(transcript: Path, learned: list[tuple[Finding, Lesson]]) -> list[Suggestion]:
    """One for each root cause that no instruction covers yet: a person's rules first, then the costliest failures."""
    said = [f for f in read(transcript, b"", None, corrections.find).findings if f.source != TRANSCRIPT]
    found = [
        replace(f, advice=lesson.advice, calls_lost=f.calls_lost or lesson.best.calls_lost)
        for f, lesson in learned
        if lesson.status in _DURABLE and lesson.best.fixes
    ]
    with database.reading() as db:
        found += [recurrence.match(db, f) for f in said if not f.bypass and f.details["class"] != TRIAGE]
        times = Counter(f.lesson for f in found)
        settled = {
            key
            for key in times
            if "forgotten" in lessons.decisions(db, key)
            or any(c.status != "proposed" for c in changes.of_lesson(db, key))
        }
    each = {f.lesson: f for f in sorted(found, key=lambda f: bool(f.skill)) if f.lesson not in settled}
    ranked = sorted(each.values(), key=lambda f: (f.source == TRANSCRIPT, -f.base, -f.calls_lost, -times[f.lesson]))
    owned = (Suggestion(f, _owner(f), times[f.lesson]) for f in ranked)
    return [suggestion for suggestion in owned if not already_said(suggestion.finding, suggestion.owner)]


def _owner(finding: Finding) -> Owner:
    """The shell's dialect is the same in every project."""
    return owner.owner_of(replace(finding, details={"scope": "user"}) if finding.scope == "dialect" else finding)
