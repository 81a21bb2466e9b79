"""Changes that add a rule from a person, a reviewer or an agent. None of them applies itself."""

from pathlib import Path
from typing import cast

from analyzer.changes import diffs, drafts, owner
from analyzer.documents import disk, placement
from analyzer.documents.already_documented import already_says
from analyzer.documents.edits import Edit
from analyzer.documents.errors import CannotEdit
from analyzer.documents.placement import Placement
from analyzer.model import Lesson, PersonFinding, short_id
from analyzer.store import changes, findings
from analyzer.store.changes import Change
from analyzer.store.database import Db

FIRST, UNADDRESSED, DID_NOT_HOLD = "first time", "tracked but unaddressed", "fix didn't hold"


def is_rule(lesson: Lesson) -> bool:
    """Whether its advice is worded as a line for an existing file."""
    return lesson.said.details.get("class", "") in ("", "preventable_by_instruction", "preventable_by_skill")


def is_ripe(lesson: Lesson) -> bool:
    """One correction may be a whim."""
    return lesson.best.source != "correction" or lesson.sessions >= 2


def came_back(db: Db, lesson: str) -> bool:
    """Whether a lesson's rule was added, and a new finding has come since."""
    applied = [change for change in changes.of_lesson(db, lesson) if change.status == "applied"]
    if not applied:
        return False
    last, evidence = max(applied, key=lambda change: change.approved), findings.of_lesson(db, lesson)
    # An agent that hands in the same occasion again has reworded it, and has not seen it again.
    counted = {finding.session for finding in evidence if finding.at <= last.approved}
    since = [f for f in evidence if f.at > last.approved and not (f.source == "add" and f.session in counted)]
    return len(evidence) > last.findings and bool(since)


def next_change(db: Db, lesson: Lesson) -> Change | None:
    """The lesson's open change, brought up to date: moot where there is nothing to propose, None once it is decided."""
    known = changes.of_lesson(db, lesson.id, moot=True)
    applied = [change for change in known if change.status == "applied"]
    if any(change.status in ("rejected", "undone") or change.intent for change in known):
        return None
    if applied and not came_back(db, lesson.id):
        return None
    best, target = lesson.said, owner.owner_of(lesson.said)
    under_a_former_id = (
        one.id for one in known if one.first_lesson and one.status in ("proposed", "moot") and not one.undoes
    )
    key = next(under_a_former_id, short_id("rule", lesson.id, str(len(applied))))
    change = Change(key, lesson.id, str(target.path), "proposed", "", best.session, best.at)
    change.skill = target.kind == "skill"
    if stored := next((other for other in known if other.id == key), None):
        change.first_lesson, change.notes = stored.first_lesson, stored.notes
    if is_rule(lesson) and not already_said(best, target):
        change.edit = Edit(line=best.advice, placement=placement_of(best))
    change.diff = diffs.stored(change.path, change.edit, change.tag)
    if not applied and not (change.edit.line and is_ripe(lesson)):
        change.status = "moot"
    if applied:
        change.reason = f"{DID_NOT_HOLD}: it happened again after the rule was added"
    else:
        change.reason = obstacle(change, lesson) or "free text needs your approval"
    return change


def already_said(finding: PersonFinding, target: owner.Owner | None = None) -> Path | None:
    """The file that has the advice already. `target` is the finding's owner, where the caller has looked it up."""
    target = target or owner.owner_of(finding)
    if place := placement_of(finding):  # it is wanted at that place, whatever is said elsewhere
        return target.path if placement.is_applied(disk.read_or_empty(target.path), place, finding.advice) else None
    paths = (target.path, *owner.in_force(finding))
    return next((path for path in paths if already_says(path, finding.advice)), None)


def placement_of(finding: PersonFinding) -> Placement | None:
    details = finding.details
    if "place" not in details:
        return None
    return Placement(cast(placement.How, details["place"]), details["place_line"], details.get("place_old", ""))


def obstacle(change: Change, lesson: Lesson) -> str:
    """Why a change could not be applied now; empty if it could."""
    try:
        disk.check_writable(Path(change.path), lesson.project, change.id)
        drafts.to_apply(change)
    except CannotEdit as error:
        return str(error)
    return ""
