"""Changes to the documents that taught a failing call."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

from analyzer.changes import diffs, drafts, owner
from analyzer.config import Config
from analyzer.documents import disk, sites
from analyzer.documents.already_documented import already_says
from analyzer.documents.catalog import Document
from analyzer.documents.edits import Edit
from analyzer.documents.errors import CannotEdit
from analyzer.model import Finding, Lesson, Teacher, ToolFinding, short_id
from analyzer.project.paths import below
from analyzer.safety import unattended
from analyzer.store import findings
from analyzer.store.changes import Change
from analyzer.store.database import Db


@dataclass(slots=True)
class Wanted:
    """A change that a lesson calls for, with the finding and the document that it comes from."""

    change: Change
    lesson: Lesson
    finding: ToolFinding
    teacher: Teacher


def wanted(db: Db, lesson: Lesson, config: Config) -> Iterator[Wanted]:
    """One change for each document and stale word. Of the findings that name both, the lesson's best fix leads."""
    evidence = [finding for finding in findings.of_lesson(db, lesson.id) if isinstance(finding, ToolFinding)]
    clincher = _clincher(lesson, evidence, config)
    for (path, word), taught in _by_file_and_word(evidence).items():
        finding, teacher = _leading(taught, lesson)
        assert finding.fix
        edit = Edit(finding.fix.correction) if finding.fix.correction else Edit(line=finding.fix.note)
        # The change is due once the lesson is sure and this file is known to teach it. That session's cap counts it.
        first_of_this_file = taught[0][0]
        change = bare(lesson, path, max(clincher, first_of_this_file, key=lambda one: one.at), edit, word)
        change.document = teacher.path if path == disk.real(teacher.path) else str(path)
        change.checkout, change.skill = finding.checkout, Document(change.document).is_template
        yield Wanted(change, lesson, finding, teacher)


def _by_file_and_word(evidence: list[ToolFinding]) -> dict[tuple[Path, str], list[tuple[ToolFinding, Teacher]]]:
    """The findings that call for an edit. The word is empty unless each word of the cause needs an edit of its own."""
    grouped: dict[tuple[Path, str], list[tuple[ToolFinding, Teacher]]] = {}
    for finding in (*evidence, *map(_in_the_main_checkout, filter(_lost_its_checkout, evidence))):
        if finding.fix and (finding.fix.correction or finding.fix.note):
            word = finding.word if finding.several and not finding.cause.startswith("module ") else ""
            for teacher in finding.teachers:
                grouped.setdefault((_file_of(teacher, finding), word), []).append((finding, teacher))
    return grouped


def _leading(taught: list[tuple[ToolFinding, Teacher]], lesson: Lesson) -> tuple[ToolFinding, Teacher]:
    """Of those with the lesson's best fix, or else of all, the one that loaded the document last."""
    best = lesson.fix
    agreeing = [(one, teacher) for one, teacher in taught if best and one.fix and one.fix.remedy == best.remedy]
    return max(agreeing or taught, key=lambda pair: (pair[1].loaded, pair[0].at))


def documents_of(db: Db, lesson: Lesson) -> Iterator[str]:
    """Each file by which `wanted` may go, whether or not it exists now."""
    for finding in findings.of_lesson(db, lesson.id) if lesson.teachers else ():
        if isinstance(finding, ToolFinding):
            yield from (teacher.path for teacher in (*finding.teachers, *_copies_in_the_main_checkout(finding)))


def _lost_its_checkout(finding: ToolFinding) -> bool:
    return finding.checkout != finding.project and not os.path.isdir(finding.checkout)


def _in_the_main_checkout(finding: ToolFinding) -> ToolFinding:
    """A removed worktree may have taken its edits with it, so the project's own copies of its documents stand in."""
    copies = [copy for copy in _copies_in_the_main_checkout(finding) if os.path.isfile(copy.path)]
    return replace(finding, checkout=finding.project, teachers=copies)


def _copies_in_the_main_checkout(finding: ToolFinding) -> list[Teacher]:
    inside = [(teacher, rest) for teacher in finding.teachers if (rest := below(teacher.path, finding.checkout))]
    return [Teacher(os.path.join(finding.project, rest), teacher.name) for teacher, rest in inside]


def bare(lesson: Lesson, path: Path, cause: Finding, edit: Edit, word: str = "") -> Change:
    """A proposal that has not been held against its file yet."""
    key = short_id("change", lesson.id, str(path), *filter(None, [word]))
    diff = diffs.stored(str(path), edit, lesson.id)
    return Change(key, lesson.id, str(path), "proposed", diff, cause.session, cause.at, edit=edit)


def is_needed(change: Change) -> bool:
    """Whether the file, as it stands, still lacks the edit."""
    path, edit = Path(change.path), change.edit
    if edit.correction:
        return bool(sites.find(disk.read_or_empty(path), edit.correction, drafts.document_of(change)).taught)
    return path.is_file() and not already_says(path, edit.line)


def is_covered(change: Change, *, by: Change) -> bool:
    """Whether a file would no longer need one correction, once it had another."""
    if not (change.edit.correction and by.edit.correction):
        return False
    try:
        mended = drafts.to_apply(by).after or ""
    except CannotEdit:
        return False
    return not sites.find(mended, change.edit.correction, drafts.document_of(change)).taught


def is_unreadable(change: Change) -> bool:
    """A file that went with its whole checkout is nobody's concern any more."""
    try:
        disk.read(Path(change.path))
    except CannotEdit:
        return os.path.isdir(change.checkout)
    return False


def obstacle(change: Change, lesson: Lesson) -> str:
    """What in the file stands in a change's way. It also fits the stored diff to the file."""
    try:
        change.diff = drafts.to_apply(change).stored_diff(change)
        disk.check_writable(Path(change.path), lesson.project, change.id)
    except CannotEdit as error:
        return str(error)
    return ""


def reason_to_ask(one: Wanted, config: Config, text: str | None = None) -> str:
    """Why a change that its file could take needs approval; empty if it does not. `text` stands in for the file's."""
    change, correction = one.change, one.change.edit.correction
    text = disk.read_or_empty(Path(change.path)) if text is None else text
    candidate = unattended.Candidate(
        lesson=one.lesson,
        finding=one.finding,
        teacher=one.teacher,
        home=_home(one),
        is_skill_file=Document(change.path).is_skill_file and Document(one.teacher.path).is_skill_file,
        in_place=bool(correction),
        doubt=sites.find(text, correction, drafts.document_of(change)).doubt if correction else "",
    )
    return unattended.reason_to_ask(candidate, config.thresholds.patch)


def _file_of(teacher: Teacher, finding: ToolFinding) -> Path:
    """The real file. For a plugin's skill whose source is in the checkout, that source."""
    if Document(teacher.path).is_skill_file:
        return owner.skill_at(os.path.dirname(teacher.path), teacher.name, Path(finding.checkout)).path
    return disk.real(teacher.path)


def _home(one: Wanted) -> unattended.Home:
    """Whose skill it is. A link may lead to a file that others share, so both ends count."""
    loaded, real = one.teacher.path, one.change.path
    if disk.in_plugin_cache(disk.real(loaded)):
        return "elsewhere"
    if any(below(loaded, str(folder)) or below(real, str(disk.real(folder))) for folder in owner.personal_skills()):
        return "personal"
    checkout = one.finding.checkout
    return "project" if below(loaded, checkout) and below(real, str(disk.real(checkout))) else "elsewhere"


def _clincher(lesson: Lesson, evidence: list[ToolFinding], config: Config) -> Finding:
    """The finding that lifted the lesson over the threshold, whenever we came to read it.

    Each further session adds a point, so it comes after as many sessions as the base score was short of points.
    """
    needed = ceil(round(config.thresholds.patch * 10, 6))  # in points, rounded so that float error adds none
    _, base = lesson.score[0]
    boost = max(needed - base, 0)
    early = list(dict.fromkeys(finding.session for finding in evidence))[:boost]
    return next((finding for finding in evidence if finding.fix and finding.session not in early), lesson.best)
