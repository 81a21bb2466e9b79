"""Deciding which changes the lessons call for. This reads people's files, and writes only rows."""

from dataclasses import replace

from analyzer.changes import diffs, owner, patches, person_edits
from analyzer.config import Config
from analyzer.documents.already_documented import already_says
from analyzer.model import REFUTED, RETIRED, TRANSCRIPT, Finding, Lesson, short_id
from analyzer.store import changes
from analyzer.store import lessons as lesson_store
from analyzer.store.changes import Change, Edit
from analyzer.store.database import Db


def plan(db: Db, lessons: list[Lesson], config: Config, propose_only: str = "") -> None:
    new: list[tuple[Change, Lesson, Finding]] = []
    for lesson in lessons:
        known = {change.id: change for change in changes.of_lesson(db, lesson.id, moot=True)}
        _drop_outdated(db, lesson, known)
        if lesson.status in REFUTED:
            _propose_undos(db, lesson, known)
        if lesson.status in RETIRED:
            continue
        if lesson.best.source != TRANSCRIPT:
            if (rule := person_edits.next_change(db, lesson)) and rule != known.get(rule.id):
                changes.put(db, rule)
            continue
        if lesson.category == "doc-fix" and lesson.best.fixes and lesson.status in ("confirmed", "waiting"):
            for change, loaded in patches.wanted(db, lesson, config):
                if change.id not in known:
                    known[change.id] = change
                    new.append((change, lesson, loaded))
                else:
                    _renew(db, known[change.id], change, lesson, loaded)
        if folder := lesson_store.decisions(db, lesson.id).get("noted"):
            _note(db, lesson, folder, known)
    propose_only = propose_only or ("" if config.auto_patch else "auto_patch is off")
    for change, lesson, loaded in sorted(new, key=lambda entry: (entry[0].at, entry[0].id)):
        _decide(db, change, lesson, loaded, config.caps.patches, propose_only)


def _decide(db: Db, change: Change, lesson: Lesson, loaded: Finding, cap: int, propose_only: str) -> None:
    """A change's one chance to apply itself."""
    obstacle = patches.fit(change, lesson, loaded)
    if any(_same(other.edit, change.edit) for other in changes.of_file(db, change.path)):
        change.status = "moot"  # another project's lesson got there first, and what became of that stands
    if change.status != "moot":
        change.reason = obstacle or patches.held_back(db, change, lesson, loaded) or propose_only
        if not change.reason and changes.count_automatic(db, change.session) >= cap:
            change.reason = f"the session had reached its cap of {cap} patches"
        if not change.reason:
            change.automatic, change.intent = True, "apply"
    changes.put(db, change)


def _same(one: Edit, other: Edit) -> bool:
    return (
        (one.swap, one.problem) == (other.swap, other.problem)
        if one.swap
        else not other.swap and one.line == other.line
    )


def _renew(db: Db, old: Change, new: Change, lesson: Lesson, loaded: Finding) -> None:
    """Keep a proposal in step with its lesson's best fix, and bring back one that was set aside with its lesson."""
    if (old.is_open and old.edit.line != new.edit.line and not old.approved) or (old.status == "moot" and old.reason):
        reason = patches.fit(new, lesson, loaded) or old.reason
        changes.put(db, replace(new, reason="" if new.status == "moot" else reason, notes=old.notes))


def _drop_outdated(db: Db, lesson: Lesson, known: dict[str, Change]) -> None:
    """A proposed edit lapses when its lesson is retired, and a proposed undo when that is no longer refuted."""
    for change in known.values():
        is_wanted = lesson.status in REFUTED if change.undoes else lesson.status not in RETIRED
        if change.is_open and not is_wanted:
            changes.put(db, replace(change, status="moot"))


def _propose_undos(db: Db, lesson: Lesson, known: dict[str, Change]) -> None:
    """Offer to take back what a refuted lesson wrote, or is about to."""
    for change in known.values():
        key = short_id("undo", change.id)
        is_written = not change.undoes and (change.status == "applied" or change.intent == "apply")
        is_offered = key in known and known[key].status != "moot"
        if is_written and not is_offered:
            diff, reason = diffs.backwards(change.diff), f"take back change {change.id}: {lesson.reason}"
            undo = Change(key, lesson.id, change.path, "proposed", diff, change.session, change.at, reason)
            changes.put(db, replace(undo, undoes=change.id, skill=change.skill))


def _note(db: Db, lesson: Lesson, folder: str, known: dict[str, Change]) -> None:
    path = owner.skill_at(folder).path
    change = patches.bare(lesson, path, lesson.best, Edit(line=lesson.best.note or lesson.advice))
    if change.id in known:
        return
    if already_says(path, change.edit.line):
        change.status = "moot"
    else:
        change.reason = person_edits.obstacle(change, lesson) or "this keeps happening while the skill is in use"
    changes.put(db, change)
