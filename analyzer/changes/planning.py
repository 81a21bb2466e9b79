"""Deciding which changes the lessons call for. This reads people's files, and writes only rows."""

from dataclasses import replace

from analyzer.changes import diffs, owner, patches, person_edits
from analyzer.changes.patches import Wanted
from analyzer.config import Config
from analyzer.documents.edits import Edit
from analyzer.hook import notices
from analyzer.learn.lesson import OBJECTED
from analyzer.model import REFUTED, RETIRED, TRANSCRIPT, Lesson, short_id
from analyzer.store import changes, watches
from analyzer.store import lessons as lesson_store
from analyzer.store.changes import Change
from analyzer.store.database import Db

STALE_AGAIN = "the stale text is back in the file"

_WORTH_AN_EDIT = ("confirmed", "unconfirmed", "waiting")


def plan(db: Db, lessons: list[Lesson], config: Config, propose_only: str = "") -> None:
    """`propose_only` is a reason to apply nothing, and to announce nothing."""
    new: list[Wanted] = []
    for lesson in lessons:
        known = {change.id: change for change in changes.of_lesson(db, lesson.id, moot=True)}
        documents = [*patches.documents_of(db, lesson), *(change.path for change in known.values())]
        watches.replace_documents(db, lesson.id, lesson.project, documents)
        _drop_outdated(db, lesson, known)
        if lesson.status in REFUTED:
            _propose_undos(db, lesson, known)
        if lesson.status in RETIRED:
            continue
        if lesson.best.source != TRANSCRIPT:
            if (rule := person_edits.next_change(db, lesson)) and rule != known.get(rule.id):
                changes.put(db, rule)
            continue
        if OBJECTED in lesson.reason:
            _take_back(db, known)
        elif lesson.teachers and lesson.status in _WORTH_AN_EDIT:
            for wanted in patches.wanted(db, lesson, config):
                _take_earlier_id(wanted.change, known, wanted.finding.word if wanted.finding.several else "")
                if wanted.change.id in known:
                    _keep_in_step(db, known, wanted)
                else:
                    new.append(wanted)
        if folder := lesson_store.decisions(db, lesson.id).get("noted"):
            _note(db, lesson, folder, known)
    for wanted in sorted(new, key=lambda one: (one.change.at, one.change.id)):
        _decide(db, wanted, config, propose_only)


def _take_earlier_id(change: Change, known: dict[str, Change], word: str = "") -> None:
    """A change's id comes from its lesson's, so the one that a lesson made under a former id is known by its file.

    `word` tells two changes to one file apart, where the lesson is about several stale words.
    """
    if change.id in known:
        change.first_lesson = known[change.id].first_lesson
        return
    earlier = [one for one in known.values() if one.first_lesson and one.path == change.path and not one.undoes]
    earlier.sort(key=lambda one: one.status == "moot")
    successors = {_successor_id(one) for one in earlier}
    if same := next((one for one in earlier if word in one.diff and one.id not in successors), None):
        change.id, change.first_lesson = same.id, same.first_lesson


def _decide(db: Db, wanted: Wanted, config: Config, propose_only: str) -> None:
    """A change's one chance to apply itself."""
    change = wanted.change
    # If another lesson got there first, what became of that stands. A file that cannot be read may need the edit.
    if _is_taken(db, change) or not (patches.is_needed(change) or patches.is_unreadable(change)):
        changes.put(db, replace(change, status="moot"))
        return
    change.reason = (
        patches.obstacle(change, wanted.lesson)
        or patches.reason_to_ask(wanted, config)
        or propose_only
        or _reason_to_hold_back(db, change, config)
    )
    if not change.reason:
        change.automatic, change.intent = True, "apply"
    change.untold = not propose_only
    changes.put(db, change)


def _reason_to_hold_back(db: Db, change: Change, config: Config) -> str:
    """Why an edit that is safe in itself is still only proposed; empty if it is not."""
    if not config.auto_patch:
        return "auto_patch is off"
    if _was_made_in_another_checkout(db, change):
        return "this edit was made in another checkout, and may come here through git"
    if changes.count_automatic(db, change.session) >= config.caps.patches:
        return f"the session had reached its cap of {config.caps.patches} patches"
    return ""


def _is_taken(db: Db, change: Change) -> bool:
    """Whether some lesson has a change that makes this edit to this file, or that would leave it nothing to mend."""
    others = changes.of_file(db, change.path)
    if any(_same(other.edit, change.edit) for other in others):
        return True
    # An agent's second try may fail too, on its way to the fix for the first. Both failures then point to one line.
    rivals = [other for other in others if other.session == change.session and other.status != "applied"]
    return any(patches.is_covered(change, by=rival) for rival in rivals)


def _same(one: Edit, other: Edit) -> bool:
    return one.correction == other.correction if one.correction else one == other


def _was_made_in_another_checkout(db: Db, change: Change) -> bool:
    others = (other for other in changes.of_lesson(db, change.lesson) if other.status == "applied")
    return any(other.checkout != change.checkout and other.in_checkout == change.in_checkout for other in others)


def _keep_in_step(db: Db, known: dict[str, Change], wanted: Wanted) -> None:
    """Bring a known change in line with its file: it lapses if the file is mended, and is proposed anew if not."""
    first = known[wanted.change.id]
    if first.status == "applied" and not first.edit.correction:
        return  # a note that a person has deleted stays deleted
    stored, change = _latest(known, wanted.change)
    if stored.intent or stored.status in ("rejected", "undone"):
        return
    has_lapsed = stored.status == "moot"
    if stored is first and has_lapsed and _is_taken(db, change):
        return
    if not patches.is_needed(change):
        if not has_lapsed and not patches.is_unreadable(change):
            changes.put(db, replace(stored, status="moot"))
    elif has_lapsed or stored.edit != change.edit:
        earlier_reason = first.reason if stored is first else ""
        reason = patches.obstacle(change, wanted.lesson) or earlier_reason or STALE_AGAIN
        changes.put(db, replace(change, reason=reason, notes=stored.notes, untold=has_lapsed or stored.untold))


def _latest(known: dict[str, Change], change: Change) -> tuple[Change, Change]:
    """The first change for an edit that is not applied yet: as it is stored, and as it would be proposed now.

    An applied change stays on record, so each time that its edit is taken out of the file there is a successor with
    an id of its own. A successor that has not been needed so far counts as moot.
    """
    stored = known[change.id]
    while stored.status == "applied" and not stored.intent:
        change = replace(change, id=_successor_id(stored), edit=stored.edit)
        stored = known.get(change.id) or replace(change, status="moot")
    return stored, change


def _successor_id(change: Change) -> str:
    return short_id("again", change.id)


def _take_back(db: Db, known: dict[str, Change]) -> None:
    """The user objected to the fix, so what applied itself is undone, and what was proposed lapses."""
    made = [change for change in known.values() if change.automatic and change.status == "applied"]
    if made:
        files = " and ".join(change.path for change in made)
        notices.post(f"objection-{made[0].id}", f"skillmend took its edit to {files} back, since you objected.")
    for change in known.values():
        if change in made:
            changes.put(db, replace(change, intent="undo", reason=f"the fix {OBJECTED}"))
        elif change.is_open or (change.automatic and change.intent == "apply"):
            changes.put(db, replace(change, status="moot", intent="", automatic=False))


def _drop_outdated(db: Db, lesson: Lesson, known: dict[str, Change]) -> None:
    """A proposed edit lapses when its lesson is retired, and a proposed undo when that is no longer refuted."""
    for change in known.values():
        is_undo_wanted = lesson.status in REFUTED or change.stands
        is_wanted = is_undo_wanted if change.undoes else lesson.status not in RETIRED
        if change.is_open and not is_wanted:
            changes.put(db, replace(change, status="moot"))


def _propose_undos(db: Db, lesson: Lesson, known: dict[str, Change]) -> None:
    """Offer to take back what a refuted lesson wrote, or is about to."""
    for change in known.values():
        undo = undo_of(change, lesson.reason)
        is_written = not change.undoes and (change.status == "applied" or change.intent == "apply")
        is_offered = undo.id in known and known[undo.id].status != "moot"
        if is_written and not is_offered:
            changes.put(db, undo)


def undo_of(change: Change, why: str) -> Change:
    key, reason = short_id("undo", change.id), f"take back change {change.id}: {why}"
    undo = Change(key, change.lesson, change.path, "proposed", diffs.backwards(change.diff), change.session, change.at)
    return replace(undo, reason=reason, undoes=change.id, skill=change.skill)


def _note(db: Db, lesson: Lesson, folder: str, known: dict[str, Change]) -> None:
    """Propose the advice as a note in the skill in this folder, once."""
    change = patches.bare(lesson, owner.skill_at(folder).path, lesson.best, Edit(line=lesson.advice))
    _take_earlier_id(change, known)
    if change.id in known:
        return
    if patches.is_needed(change):
        change.reason = patches.obstacle(change, lesson) or "this keeps happening while the skill is in use"
    else:
        change.status = "moot"
    changes.put(db, change)
