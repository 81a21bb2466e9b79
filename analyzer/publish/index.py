"""Compiling the lessons into the index that the hooks read."""

import os
import time
from collections import defaultdict
from dataclasses import astuple
from datetime import datetime, timedelta
from pathlib import Path

from analyzer import files
from analyzer.config import Config
from analyzer.hook import index, places
from analyzer.model import ADVISED, RETIRED, Lesson, ToolFinding, short_id
from analyzer.store import changes, lessons, stale
from analyzer.store.changes import Change
from analyzer.store.database import Db

FOREIGN_WEIGHT = 0.5  # another project's mistake says less about this one's next session
SHARED_DAYS = 45  # a quirk of the machine that has not been seen for longer stays in its own project
CLAIM_DAYS = 30  # how long the hooks remember what a session was told


def refresh(db: Db, config: Config) -> None:
    ignored = config.ignored_patterns()
    if not stale.keys(db, "lesson") and (parts := index.load()) is not None and index.ignored(parts) == ignored:
        return
    edits: dict[str, list[Change]] = defaultdict(list)
    for change in changes.select(db):
        edits[change.lesson] += [] if change.undoes else [change]
    entries: dict[str, list[index.Entry]] = defaultdict(list)
    portable: dict[tuple[str, str], list[tuple[Lesson, index.Entry]]] = defaultdict(list)
    for lesson in lessons.select(db, statuses=(*ADVISED, "waiting", *RETIRED)):
        best = lesson.best
        if not isinstance(best, ToolFinding) or config.ignores(lesson.project):
            continue
        if lesson.recalled:
            entries[lesson.project].append(entry := _entry(lesson, best, edits[lesson.id], config))
            if best.scope != "project" and lesson.status != "waiting" and lesson.advice == best.safe_advice:
                portable[best.cause, lesson.advice].append((lesson, entry))
        elif lesson.status in RETIRED and best.scope != "project":
            entries[lesson.project].append((lesson.id, short_id(best.cause), "", 0, [], [], "", [], []))
    for key, cause in lessons.erased(db).items():
        if cause and (forgotten := lessons.get(db, key)):
            entries[forgotten.project].append((key, cause, "", 0, [], [], "", [], []))
    entries[index.EVERYWHERE] = _shared(list(portable.values()))
    places.data_folder()
    files.replace(Path(index.path()), index.pack(entries, ignored))
    _drop_old_claims()


def _entry(lesson: Lesson, best: ToolFinding, edits: list[Change], config: Config) -> index.Entry:
    is_sure = lesson.confidence >= config.thresholds.patch or not best.fix or lesson.status == "waiting"
    line = f"- {'' if is_sure else '(unconfirmed) '}{lesson.advice} [{lesson.id}]"
    names = list(dict.fromkeys(teacher.name for teacher in lesson.teachers if teacher.name))
    is_mended = bool(edits) and all(change.status in ("applied", "rejected") for change in edits)
    mended = [(change.in_checkout, change.stale_lines) for change in edits] if is_mended else []
    triggers = [astuple(trigger) for trigger in lesson.triggers]
    return lesson.id, short_id(best.cause), line, lesson.rank, names, triggers, best.client, best.missing, mended


def _shared(groups: list[list[tuple[Lesson, index.Entry]]]) -> list[index.Entry]:
    """A lesson with no project's words reaches all projects if it is about the machine, or two have learned it."""
    newest = max((lesson.last_seen for group in groups for lesson, _ in group), default="")
    shared: dict[str, index.Entry] = {}
    for group in groups:
        lesson, (key, cause, line, rank, _, triggers, client, *_) = max(group, key=lambda pair: pair[0].last_seen)
        is_of_the_machine = isinstance(lesson.best, ToolFinding) and lesson.best.scope == "machine"
        if is_of_the_machine or len(group) > 1:
            weight = FOREIGN_WEIGHT if _is_recent(lesson.last_seen, newest) else 0
            shared.setdefault(cause, (key, cause, line, rank * weight, [], triggers, client, [], []))
    return list(shared.values())


def _is_recent(at: str, newest: str) -> bool:
    try:
        return datetime.fromisoformat(newest) - datetime.fromisoformat(at) < timedelta(days=SHARED_DAYS)
    except (TypeError, ValueError):
        return False


def _drop_old_claims() -> None:
    for claim in os.scandir(places.data_folder(places.ADVISED)):
        if claim.stat().st_mtime < time.time() - CLAIM_DAYS * 86400:
            os.unlink(claim)
