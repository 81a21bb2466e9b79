"""The findings of packed sessions. Each is kept whole: those of one lesson are so alike that they take little room."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from analyzer.model import ToolFinding, load_finding
from analyzer.store.database import Db
from analyzer.store.packed import blobs
from analyzer.store.packed.sessions import Place


class Packed(NamedTuple):
    place: Place  # of its session
    finding: ToolFinding


def add(db: Db, new: Iterable[Packed]) -> None:
    """There is a list for each lesson and failing form. A call that is packed already is replaced only to add a fix."""
    groups = defaultdict(list)
    for one in new:
        groups[one.finding.lesson, one.finding.project, one.finding.forms.failing].append(one)
    for key, group in groups.items():
        kept: dict[tuple[str, str], Packed] = {}
        for one in (*_select(db, "lesson = ? AND project = ? AND avoid = ?", *key), *group):
            earlier = kept.get(call := (one.finding.session, one.finding.call))
            if not earlier or (one.finding.fix and not earlier.finding.fix):
                kept[call] = one
        data = blobs.pack_numbered((*place, finding) for place, finding in kept.values())
        db.execute("INSERT OR REPLACE INTO packed_findings VALUES (?, ?, ?, ?)", (*key, data))


def of_lesson(db: Db, lesson: str) -> list[ToolFinding]:
    return [one.finding for one in _select(db, "lesson = ?", lesson)]


def of_session(db: Db, session: str) -> list[ToolFinding]:
    """This unpacks every list."""
    return [one.finding for one in _select(db, "1") if one.finding.session == session]


def refusals_of(db: Db, form: str, project: str) -> list[ToolFinding]:
    return [one.finding for one in _select(db, "project = ? AND avoid = ?", project, form)]


def sessions_with(db: Db, lesson: str) -> dict[str, Place]:
    """The packed sessions that met a lesson, by their real ids."""
    lists = db.execute("SELECT data FROM packed_findings WHERE lesson = ?", (lesson,))
    rows = (row for (data,) in lists for row in blobs.unpack_numbered(data))
    return {finding["session"]: Place(number, back_to_root) for number, back_to_root, finding in rows}


def exist(db: Db, lesson: str) -> bool:
    return bool(db.execute("SELECT 1 FROM packed_findings WHERE lesson = ?", (lesson,)).fetchone())


def remove(db: Db, finding: ToolFinding) -> None:
    others = [one for one in _select(db, "lesson = ?", finding.lesson) if one.finding != finding]
    db.execute("DELETE FROM packed_findings WHERE lesson = ?", (finding.lesson,))
    add(db, others)


def take(db: Db, project: str) -> list[Packed]:
    """Remove a project's findings and return them, so that they can be changed and added again."""
    taken = _select(db, "project = ?", project)
    db.execute("DELETE FROM packed_findings WHERE project = ?", (project,))
    return taken


def _select(db: Db, where: str, *values: object) -> list[Packed]:
    found = []
    for (data,) in db.execute(f"SELECT data FROM packed_findings WHERE {where}", values):
        for number, back_to_root, fields in blobs.unpack_numbered(data):
            finding = load_finding(fields)
            assert isinstance(finding, ToolFinding)
            found.append(Packed(Place(number, back_to_root), finding))
    return found
