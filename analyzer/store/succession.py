"""Findings that an older detector made, giving way to today's. Their lesson goes on as the lesson of the same calls."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from analyzer.model import CANDIDATE, ToolFinding
from analyzer.store import findings, lessons, renaming, stale
from analyzer.store.database import Db


def settle(db: Db, fresh: Iterable[ToolFinding], reread: Iterable[int]) -> None:
    """`fresh` were just stored. `reread` are the transcripts in which today's detector has now seen every call."""
    inherited = findings.all_inherited(db)
    by_call, by_problem = defaultdict(list), defaultdict(list)
    for _, old in inherited:
        by_call[old.call].append(old)
        by_problem[old.project, old.problem].append(old)
    heirs: dict[str, list[tuple[ToolFinding, ToolFinding]]] = defaultdict(list)
    judged = set()
    for new in fresh if inherited else ():
        judged.add(new.call)
        alike = (old for old in by_problem[new.project, new.problem] if _is_the_same_mistake(old, new))
        for old in by_call[new.call] or alike:
            heirs[old.lesson].append((old, new))
    for key, pairs in heirs.items():
        _pass_decisions_on(db, key, pairs)
    successors = {key: heir for key, pairs in heirs.items() if (heir := _successor(db, key, pairs))}
    unconfirmed = set(map(findings.inherited, reread))
    for number, old in inherited:
        kept = old
        if heir := successors.get(old.lesson):
            kept = replace(kept, cause=heir.cause, project=heir.project)
        if number in unconfirmed:  # it stays only so that its id resolves, and its edits can be decided on
            kept = replace(kept, base=CANDIDATE, fix=None, trigger=None, teachers=[])
        if kept is not old or old.call in judged:
            findings.remove(db, number, old)
            findings.add(db, [] if old.call in judged else [kept], number)
    for key, heir in successors.items():
        renaming.hand_over(db, key, heir.lesson)


def _is_the_same_mistake(old: ToolFinding, new: ToolFinding) -> bool:
    """A call's name alone says too little, so the error must blame a word of it, or read the same."""
    return bool(old.trigger and new.rule) and (bool(new.word) or old.evidence == new.evidence)


def _successor(db: Db, key: str, pairs: list[tuple[ToolFinding, ToolFinding]]) -> ToolFinding | None:
    """A finding of the lesson that most of the calls now belong to; None if the lesson itself goes on."""
    if findings.has_current(db, key):
        return None
    ((lesson, _),) = Counter(new.lesson for _, new in pairs).most_common(1)
    return next(new for _, new in pairs if new.lesson == lesson) if lesson != key else None


def _pass_decisions_on(db: Db, key: str, pairs: list[tuple[ToolFinding, ToolFinding]]) -> None:
    """An approval is for one wording. It passes to the new wording of the very fix that was approved."""
    approved = lessons.decisions(db, key).get("approved")
    for old, new in pairs:
        renaming.share_decisions(db, key, new.lesson)
        stale.mark(db, "evidence", [new.lesson])
        if old.fix and new.fix and old.fix.advice == approved:
            is_the_same_call = not set(old.fix.calls).isdisjoint(new.fix.calls)
            if is_the_same_call or (old.fix.remedy and f"`{old.fix.remedy}`" in new.fix.advice):
                lessons.decide(db, new.lesson, "approved", new.fix.advice)
