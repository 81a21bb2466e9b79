"""What an export would change in the instruction file. Whatever a person did to the section stands."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from analyzer.changes import owner
from analyzer.documents import disk, exported
from analyzer.documents.already_documented import already_says
from analyzer.documents.errors import CannotEdit
from analyzer.documents.exported import Line
from analyzer.hook import checkout as checkouts
from analyzer.hook import notices
from analyzer.model import REFUTED, Lesson, PersonFinding, ToolFinding
from analyzer.project import history
from analyzer.safety import inert
from analyzer.store import bookkeeping, changes, findings, lessons
from analyzer.store.database import Db
from analyzer.team import shareable

MOST_LINES = 20
TAKEN_OUT = "taken out"  # in the place of a seal: an export removed the line, and no person did

_NO_LONGER_ADVISED = (*REFUTED, "declined", "forgotten")


@dataclass
class Export:
    path: Path
    before: str | None  # None: there is no file
    after: str | None = None
    added: list[tuple[Lesson, Line]] = field(default_factory=list)
    removed: list[tuple[str, Line, str]] = field(default_factory=list)  # the lesson's id if known, the line, and why
    doubted: list[tuple[Line, str]] = field(default_factory=list)  # no longer advised, but edited by a person
    left_out: list[tuple[Lesson, str]] = field(default_factory=list)  # confirmed lessons, each with the reason


def file_for(project: str, checkout: Path) -> Path:
    """The file that a rule for this project would go to, unless teammates do not get that one."""
    rule = PersonFinding(call="", cause="", project=project, session="", at="", advice="")
    rule.details["cwd"] = str(checkout)
    path, root = owner.owner_of(rule).path, disk.real(checkout)
    if path.name == "CLAUDE.local.md":
        return root / "AGENTS.md"
    if not path.is_relative_to(root):
        raise CannotEdit(f"it is a link to {path}, outside the project")
    return path


def plan(db: Db, project: str, checkout: Path, wanted_back: Collection[str] = ()) -> Export:
    """`wanted_back` are lessons to export even if a person has deleted their lines, or the section is full."""
    path = file_for(project, checkout)
    export = Export(path, disk.read(path) if os.path.lexists(path) else None)
    text = export.before or ""
    section = exported.lines_in(text)
    present = section or []
    known = [lesson for lesson in lessons.select(db, project=project) if isinstance(lesson.best, ToolFinding)]
    known.sort(key=lambda lesson: (-lesson.sessions, -lesson.points, lesson.best.cause))
    _find_withdrawn(db, export, project, present, known)
    committed = "\n".join(history.versions(str(path.parent), path.name))
    room = MOST_LINES - len(set(present)) + len(export.removed)
    for lesson in (lesson for lesson in known if lesson.status == "confirmed"):
        decided = lessons.decisions(db, lesson.id)
        line, last_seal = _line_for(lesson, "reworded" in decided), decided.get("exported")
        if old := next((one for one in present if one.key == line.key), None):
            is_as_we_left_it = old.seal == last_seal and not old.is_edited  # a teammate's wording stays
            if is_as_we_left_it and line.text and line != old:
                export.removed.append(("", old, ""))
                export.added.append((lesson, line))
            continue
        reason = _reason_to_leave_out(db, lesson, line.text, path, checkout)
        if not reason and lesson.id not in wanted_back:
            if _was_deleted(line, last_seal, committed, has_section=section is not None):
                reason = f"someone deleted its line, and `skillmend export {lesson.id}` brings that back"
            elif room <= 0:
                reason = f"the section is full, at {MOST_LINES} lines"
        if reason:
            export.left_out.append((lesson, reason))
        else:
            export.added.append((lesson, line))
            room -= 1
    after = exported.update(text, [line for _, line in export.added], [line for _, line, _ in export.removed])
    if not inert.acts_alike(text, after, skill=False):
        raise CannotEdit("Claude Code would run, attach or expand part of the new text")
    export.after = after or export.before
    return export


def write(db: Db, export: Export, project: str) -> None:
    if export.after == export.before:
        return
    disk.check_writable(export.path, project, "")
    disk.write(export.path, export.after, export.before)
    for key, _, _ in export.removed:
        if key:
            lessons.decide(db, key, "exported", TAKEN_OUT)
    for lesson, line in export.added:
        lessons.decide(db, lesson.id, "exported", line.seal)


def announce_withdrawals(db: Db, concluded: list[Lesson]) -> None:
    for lesson in concluded:
        if lesson.status not in REFUTED or lessons.decisions(db, lesson.id).get("exported", TAKEN_OUT) == TAKEN_OUT:
            continue
        if bookkeeping.remember(db, f"withdrawal {lesson.id}", "announced"):
            text = f"skillmend no longer advises lesson {lesson.id}, which you exported: {lesson.reason}."
            notices.post(
                f"exported-{lesson.id}", f"{text} In {lesson.project}, `skillmend export` offers to remove it."
            )


def _line_for(lesson: Lesson, reworded: bool) -> Line:
    words = inert.quote_mentions(shareable.wording(lesson, reworded))
    return exported.sealed(exported.key_of(lesson.best.cause), words)


def _was_deleted(line: Line, last_seal: str | None, committed: str, *, has_section: bool) -> bool:
    """Whether a person took out a line that the file lacks: git has had it, or this machine exported it.

    The second says nothing where the whole section is missing, as on a branch from before the export.
    """
    if last_seal == TAKEN_OUT:
        return False
    return f"<!-- {line.key}." in committed or (last_seal is not None and has_section)


def _find_withdrawn(db: Db, export: Export, project: str, present: list[Line], known: list[Lesson]) -> None:
    """A line of which this machine knows nothing is a teammate's, and stays."""
    by_key = {exported.key_of(lesson.best.cause): lesson for lesson in known}
    for line in dict.fromkeys(present):
        lesson = by_key.get(line.key)
        if lesson and lesson.status in _NO_LONGER_ADVISED:
            key, why = lesson.id, lesson.reason
        elif findings.turns_away(db, project, line.key):
            key, why = "", "you asked to forget it"
        else:
            continue
        if line.is_edited:
            export.doubted.append((line, why))
        else:
            export.removed.append((key, line, why))


def _reason_to_leave_out(db: Db, lesson: Lesson, words: str, path: Path, checkout: Path) -> str:
    assert isinstance(lesson.best, ToolFinding)
    if not words:
        return "it may be true only on this machine"
    if checkouts.disproves(lesson.best.missing, str(checkout)):
        return "this checkout's files contradict it"
    edits = [change for change in changes.of_lesson(db, lesson.id) if not change.undoes]
    if edits and all(change.status == "applied" for change in edits):
        return "the documents that taught the mistake are mended"
    return "the file says it already" if already_says(path, words) else ""
