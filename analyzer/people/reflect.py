"""What one session should teach the instruction files and skills, as far as rules can tell. Nothing here writes."""

from collections import Counter
from dataclasses import dataclass, replace

from analyzer.changes import owner
from analyzer.changes.owner import Owner
from analyzer.changes.person_edits import already_said
from analyzer.model import ADVISED, Finding, Lesson
from analyzer.people import corrections, recurrence
from analyzer.people.transcripts import Conversation
from analyzer.publish import wording
from analyzer.store import changes, findings, lessons
from analyzer.store.database import Db


@dataclass
class Suggestion:
    lesson: str
    problem: str
    evidence: str
    change: str
    owner: Owner


def suggestions(db: Db, conversation: Conversation, learned: list[tuple[Finding, Lesson]]) -> list[Suggestion]:
    """One for each root cause that is neither covered nor decided: a person's rules, then the costliest failures."""
    found = [*_typed(db, conversation), *_learned(learned)]
    times = Counter(suggestion.lesson for suggestion in found)
    first: dict[str, Suggestion] = {}
    for suggestion in found:
        if suggestion.lesson not in first and not _is_decided(db, suggestion.lesson):
            first[suggestion.lesson] = suggestion
            if times[suggestion.lesson] > 1:
                suggestion.evidence += f" ({times[suggestion.lesson]} times)"
    return list(first.values())


def _typed(db: Db, conversation: Conversation) -> list[Suggestion]:
    found = []
    for prompt in conversation.prompts:
        said = corrections.find(prompt, conversation.session)
        if not said or said.bypass:
            continue
        said = replace(recurrence.match(db, said), advice=corrections.rule_in(prompt))
        problem = "You had to refuse a call." if prompt.refusal else "You had to tell the agent a standing rule."
        evidence = f"Your own words, of {wording.moment(prompt.at)} UTC"
        if others := {other.session for other in findings.of_lesson(db, said.lesson)} - {said.session}:
            evidence += f", and {wording.count(len(others), 'other occasion')}"
        if not already_said(said):
            found.append(Suggestion(said.lesson, problem, evidence, said.advice, owner.owner_of(said)))
    return found


def _learned(learned: list[tuple[Finding, Lesson]]) -> list[Suggestion]:
    found = []
    for failed, lesson in sorted(learned, key=lambda pair: (not pair[0].skill, -pair[0].calls_lost)):
        if lesson.status not in (*ADVISED, "waiting") or not lesson.best.fixes:
            continue
        target = owner.owner_of(failed)
        if not already_said(replace(failed, advice=lesson.advice), target):
            problem = f"{wording.sentence(wording.attempt(failed))} failed."
            evidence = "; ".join(filter(None, (wording.error(failed), wording.recovery(failed))))
            found.append(Suggestion(lesson.id, problem, evidence, lesson.advice, target))
    return found


def _is_decided(db: Db, lesson: str) -> bool:
    if {"forgotten", "merged"} & lessons.decisions(db, lesson).keys():
        return True
    return any(change.status != "proposed" for change in changes.of_lesson(db, lesson))
