"""Compiling the lessons into the index that the hooks read."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from pathlib import Path

import orjson

from analyzer import files
from analyzer.config import Config
from analyzer.hook import index, places
from analyzer.model import ADVISED, RETIRED, Lesson, ToolFinding, short_id
from analyzer.store import changes, compiled, lessons, stale
from analyzer.store.database import Db

FOREIGN_WEIGHT = 0.5  # another project's mistake says less about this one's next session
SHARED_DAYS = 45  # a quirk of the machine that has not been seen for longer stays in its own project


@dataclass(slots=True)
class Part:
    """What one lesson adds to the index."""

    project: str
    order: list[int]  # the lowest comes first
    entry: index.Entry
    portable: str = ""  # what it has in common with the same lesson of other projects; empty if it stays in its own
    is_of_the_machine: bool = False
    last_seen: str = ""


def refresh(db: Db, config: Config) -> None:
    ignored = config.ignored_patterns()
    changed = [compiled.put(db, key, _compile(db, key, config)) for key in stale.keys(db, "lesson")]
    if not any(changed) and (packed := index.load()) is not None and index.ignored(packed) == ignored:
        return
    parts = [Part(**orjson.loads(data)) for data in compiled.everything(db)]
    entries: dict[str, list[index.Entry]] = defaultdict(list)
    portable: dict[str, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: (part.order, part.entry[index.ID])):
        entries[part.project].append(part.entry)
        if part.portable:
            portable[part.portable].append(part)
    entries[index.EVERYWHERE] = _shared(list(portable.values()))
    places.data_folder()
    files.replace(Path(index.path()), index.pack(entries, ignored))


def _compile(db: Db, key: str, config: Config) -> bytes | None:
    if not (lesson := lessons.get(db, key)) or not isinstance(best := lesson.best, ToolFinding):
        return None
    order = [-lesson.points, -lesson.sessions]
    if lesson.recalled and lesson.status in (*ADVISED, "waiting"):
        part = Part(lesson.project, order, _entry(db, lesson, best, config))
        if best.scope != "project" and lesson.status != "waiting" and lesson.advice == best.safe_advice:
            part.portable, part.last_seen = short_id(best.cause, lesson.advice), lesson.last_seen
            part.is_of_the_machine = best.scope == "machine"
        return orjson.dumps(part)
    if lesson.status in RETIRED and best.scope != "project":
        silenced = short_id(best.cause)
    else:
        silenced = lessons.decisions(db, key).get("erased", "")
    return orjson.dumps(Part(lesson.project, order, (key, silenced, "", 0, [], [], "", [], []))) if silenced else None


def _entry(db: Db, lesson: Lesson, best: ToolFinding, config: Config) -> index.Entry:
    edits = [change for change in changes.of_lesson(db, lesson.id) if not change.undoes]
    is_sure = lesson.confidence >= config.thresholds.patch or not best.fix or lesson.status == "waiting"
    line = f"- {'' if is_sure else '(unconfirmed) '}{lesson.advice} [{lesson.id}]"
    names = list(dict.fromkeys(teacher.name for teacher in lesson.teachers if teacher.name))
    is_mended = bool(edits) and all(change.status in ("applied", "rejected") for change in edits)
    mended = [(change.in_checkout, change.stale_lines) for change in edits] if is_mended else []
    triggers = [astuple(trigger) for trigger in lesson.triggers]
    return lesson.id, short_id(best.cause), line, lesson.rank, names, triggers, best.client, best.missing, mended


def _shared(groups: list[list[Part]]) -> list[index.Entry]:
    """A lesson with no project's words reaches all projects if it is about the machine, or two have learned it."""
    newest = max((part.last_seen for group in groups for part in group), default="")
    shared: dict[str, index.Entry] = {}
    for group in groups:
        latest = max(group, key=lambda part: part.last_seen)
        key, cause, line, rank, _, triggers, client, *_ = latest.entry
        if latest.is_of_the_machine or len(group) > 1:
            weight = FOREIGN_WEIGHT if _is_recent(latest.last_seen, newest) else 0
            shared.setdefault(cause, (key, cause, line, rank * weight, [], triggers, client, [], []))
    return list(shared.values())


def _is_recent(at: str, newest: str) -> bool:
    try:
        return datetime.fromisoformat(newest) - datetime.fromisoformat(at) < timedelta(days=SHARED_DAYS)
    except TypeError, ValueError:
        return False
