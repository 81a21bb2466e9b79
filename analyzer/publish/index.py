"""Compiling the advice index: which lessons each project hears, and on what cue."""

import os
import time
from collections import defaultdict
from dataclasses import astuple
from pathlib import Path

from analyzer import files
from analyzer.config import Config
from analyzer.hook import index, places
from analyzer.model import ADVISED, RETIRED, TRANSCRIPT, Lesson
from analyzer.store import changes, lessons, stale
from analyzer.store.database import Db

FOREIGN_WEIGHT = 0.5  # another project's mistake says less about this one's next session
CLAIM_DAYS = 30  # how long the hooks remember what a session was told


def refresh(db: Db, config: Config) -> None:
    if not stale.keys(db, "lesson") and index.load() is not None:
        return
    decided = {change.lesson for change in changes.select(db) if change.status != "proposed"}
    entries: dict[str, list[index.Entry]] = defaultdict(list)
    portable: dict[tuple[str, str], list[Lesson]] = defaultdict(list)
    for lesson in lessons.select(db, statuses=(*ADVISED, *RETIRED)):
        best = lesson.best
        if best.source != TRANSCRIPT or config.ignores(lesson.project):
            continue
        if lesson.status in RETIRED and best.scope != "project":
            entries[lesson.project].append((lesson.id, best.cause, "", 0, "", []))
        elif lesson.status in ADVISED and best.fixes:
            entries[lesson.project].append(_entry(lesson, config, lesson.id in decided))
            if best.scope != "project" and lesson.id not in decided:
                portable[best.cause, best.advice].append(lesson)
    entries[index.EVERYWHERE] = _shared(portable, config)
    places.data_folder()
    files.replace(Path(index.path()), index.pack(entries))
    _drop_old_claims()


def _entry(lesson: Lesson, config: Config, decided: bool) -> index.Entry:
    """A lesson whose change was applied needs no brief, and one whose change a person refused must not get one."""
    unprompted = lesson.status == "confirmed" and not decided
    line = f"- {'(unconfirmed) ' * (lesson.confidence < config.thresholds.patch)}{lesson.advice} [{lesson.id}]"
    triggers = [astuple(trigger) for trigger in lesson.triggers]
    skill = lesson.best.skill_name if unprompted else ""
    return lesson.id, lesson.best.cause, line, lesson.rank if unprompted else 0, skill, triggers


def _shared(portable: dict[tuple[str, str], list[Lesson]], config: Config) -> list[index.Entry]:
    """A lesson with no project's text in it reaches all projects if it is about the shell, or two have learned it."""
    shared: dict[str, index.Entry] = {}
    for group in portable.values():
        if group[0].best.scope == "dialect" or len({lesson.project for lesson in group}) > 1:
            key, cause, line, rank, skill, triggers = _entry(group[0], config, False)
            shared.setdefault(cause, (key, cause, line, rank * FOREIGN_WEIGHT, skill, triggers))
    return list(shared.values())


def _drop_old_claims() -> None:
    for claim in os.scandir(places.data_folder(places.ADVISED)):
        if claim.stat().st_mtime < time.time() - CLAIM_DAYS * 86400:
            os.unlink(claim)
