"""When an edit may apply itself. Everything else is a proposal."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from analyzer.model import Lesson, Teacher, ToolFinding
from analyzer.safety import proofs

FRESH_DAYS = 30

Home = Literal["project", "personal", "elsewhere"]  # whose skill a SKILL.md is


@dataclass(frozen=True, slots=True)
class Candidate:
    """An edit to one file, with all that the decision rests on."""

    lesson: Lesson
    finding: ToolFinding  # whose fix it carries
    teacher: Teacher
    home: Home
    is_skill_file: bool
    in_place: bool  # it corrects the document's own line, and adds no note
    doubt: str  # what in the document speaks against editing it unseen


def reason_to_ask(edit: Candidate, threshold: float) -> str:
    """Why a person must decide; empty if the edit may apply itself."""
    fix = edit.finding.fix
    if not edit.in_place:
        return "no edit of the line would be true everywhere, so this adds a note"
    if not edit.is_skill_file:
        return "only a SKILL.md is edited without asking"
    if edit.home == "elsewhere":
        return "the skill belongs to a plugin or to another project"
    if not edit.teacher.loaded:
        return "no session has failed with this skill loaded"
    if not fix or not fix.proof:
        return "nothing proves that the new command does the same job"
    if fix.hold:
        return f"the fix {fix.hold}"
    if edit.lesson.confidence < threshold or edit.lesson.status != "confirmed":
        return f"its confidence is under {threshold}"
    if edit.home == "personal" and not _holds_in_every_project(edit, fix.proof):
        return "a personal skill serves every project, and this fix may depend on this one"
    if edit.teacher.loaded < (datetime.now(UTC) - timedelta(days=FRESH_DAYS)).isoformat():
        return f"the skill was loaded over {FRESH_DAYS} days ago"
    return edit.doubt


def _holds_in_every_project(edit: Candidate, proof: str) -> bool:
    """Another project may have another version of a program, other scripts, or other plugins."""
    correction = edit.finding.fix.correction if edit.finding.fix else None
    if proof == proofs.NEWER_ROUTE:
        return bool(correction and correction.server)
    folder = edit.teacher.path.rpartition("/")[0].rpartition("/")[2]
    return bool(correction) and any(f"skills/{folder}/" in word for word in (correction.command if correction else ()))
