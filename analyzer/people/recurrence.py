"""Giving a person's finding the lesson of an earlier one that says the same."""

from collections.abc import Iterable
from dataclasses import replace

from analyzer.model import Finding, Lesson, short_id
from analyzer.people import similarity
from analyzer.people.finding import SOURCES, has_rule
from analyzer.safety.prose import is_whole
from analyzer.store import findings, lessons
from analyzer.store.database import Db


def earlier(db: Db, project: str) -> list[Finding]:
    """All that people have said in a project."""
    return [found for source in SOURCES for found in findings.of_source(db, source, project)]


def match(db: Db, finding: Finding) -> Finding:
    return _match(db, finding, earlier(db, finding.project))


def record(db: Db, found: Iterable[Finding]) -> list[Finding]:
    """Store findings of one project, each with the lesson that it belongs to."""
    found = list(found)
    known = earlier(db, found[0].project) if found else []
    matched: list[Finding] = []
    for finding in found:
        matched.append(_match(db, finding, known + matched))
    findings.add(db, matched)
    return matched


def speaking_for(db: Db, key: str) -> Lesson | None:
    """The lesson, or the one that it was merged into."""
    return lessons.get(db, lessons.decisions(db, key).get("merged", key))


def _match(db: Db, finding: Finding, known: list[Finding]) -> Finding:
    if itself := next((other for other in known if other.call == finding.call), None):
        if finding.source == "correction" and itself.session == finding.session:
            return itself  # 0.1.0 stored its words, which a person may have approved
        return replace(finding, cause=itself.cause)
    if alike := next((other for other in known if _says_the_same(finding, other)), None):
        lesson = speaking_for(db, alike.lesson)
        return replace(finding, cause=lesson.best.cause if lesson else alike.cause)
    if wording := _wording(finding):  # then the lesson is the same in whatever order transcripts are read
        return replace(finding, cause=f"rule:{wording}")
    return finding


def _says_the_same(finding: Finding, other: Finding) -> bool:
    if finding.source == "correction" and finding.details.get("id") in other.details.get("cites", "").split():
        return True
    ours, theirs = _wording(finding), _wording(other)
    if ours or theirs:
        return ours == theirs
    if _owner(finding) != _owner(other) or not (is_whole(finding.problem) and is_whole(other.problem)):
        return False
    return similarity.same_fault(finding.problem, other.problem)


def _wording(finding: Finding) -> str:
    """A hash of the rule and of where it belongs. Feedback has none: it recurs when its fault does."""
    details = finding.details
    if "wording" in details:
        return details["wording"]
    if finding.source == "feedback" or not has_rule(finding):
        return ""
    if "place_old" in details:  # new words alone say little, and there can be only one replacement
        return short_id(*_owner(finding), details["place_line"], details["place_old"])
    return short_id(*_owner(finding), similarity.rule_key(finding.advice))


def _owner(finding: Finding) -> list[str]:
    """What sets a rule for one skill, or for every project, apart from the same rule for this project."""
    details = finding.details
    if name := details.get("skill"):
        return [name]
    if "place_old" in details:
        return [details["document"]]
    return ["every project"] if details.get("scope") == "user" else []
