"""A project that goes on under another name, and files that have moved with their folder."""

from dataclasses import replace

import orjson

from analyzer.detect.signatures import TEXT_BITS, signature
from analyzer.model import AnyFinding, PersonFinding, load_finding
from analyzer.project.paths import below
from analyzer.store import changes, erasure, findings, lessons, renaming, stale, watches
from analyzer.store.database import Db
from analyzer.store.packed import findings as packed_findings
from analyzer.store.packed import sessions as packed_sessions


def move_project(db: Db, old: str, new: str) -> None:
    """If the new project exists, the two become one. Each lesson gets the id that it has there."""
    db.execute("UPDATE clones SET project = ? WHERE project = ?", (new, old))
    _move_sessions(db, old, new)
    watches.touch_project(db, new)
    db.execute("UPDATE OR REPLACE turned_away SET project = ? WHERE project = ?", (new, old))
    for key in lessons.erased(db):
        if (forgotten := lessons.get(db, key)) and forgotten.project == old:
            lessons.put(db, replace(forgotten, project=new))
    rows = db.execute("SELECT transcript, data FROM findings WHERE project = ?", (old,)).fetchall()
    db.execute("DELETE FROM findings WHERE project = ?", (old,))
    renamed = {}
    for number, data in rows:
        finding = load_finding(orjson.loads(data))
        findings.add(db, [moved := replace(finding, project=new)], number)
        renamed[finding.lesson] = moved.lesson
    packed = packed_findings.take(db, old)
    for _, finding in packed:
        key, finding.project = finding.lesson, new
        renamed[key] = finding.lesson
    findings.add_packed(db, packed)
    for key, heir in renamed.items():
        renaming.hand_over(db, key, heir)
    for lesson in lessons.select(db, project=new):
        if lesson.best.cause and findings.is_turned_away(db, lesson.best):  # the other clone's owner forgot it
            erasure.forget(db, lesson)


def move_files(db: Db, project: str, old: str, new: str) -> None:
    """Point what a project has stored of one folder's files at another folder."""

    def moved(path: str) -> str:
        return new + path.removeprefix(old) if below(path, old) else path

    def repoint(finding: AnyFinding) -> None:
        if isinstance(finding, PersonFinding):
            finding.details |= {name: moved(finding.details[name]) for name in {"cwd", "document"} & {*finding.details}}
        else:
            finding.checkout, finding.during = moved(finding.checkout), moved(finding.during)
            finding.teachers = [replace(teacher, path=moved(teacher.path)) for teacher in finding.teachers]

    rows = db.execute("SELECT transcript, data FROM findings WHERE project = ?", (project,)).fetchall()
    keys = {key for (key,) in db.execute("SELECT id FROM lessons WHERE project = ?", (project,))}
    for number, data in rows:
        repoint(finding := load_finding(orjson.loads(data)))
        keys.add(finding.lesson)
        if orjson.dumps(finding) != data:
            findings.add(db, [finding], number)
    packed = packed_findings.take(db, project)
    for _, finding in packed:
        repoint(finding)
    findings.add_packed(db, packed)
    for key in keys:
        if (skill := lessons.decisions(db, key).get("noted", "")) != moved(skill):
            lessons.decide(db, key, "noted", moved(skill))
        known = changes.of_lesson(db, key, moot=True)
        taken = {change.path for change in known}
        for change in known:
            if (path := moved(change.path)) != change.path:
                if change.is_open and path in taken:  # the other clone has a change of its own for that file
                    change.status = "moot"
                change.diff, change.path, change.first_lesson = change.diff.replace(change.path, path), path, change.tag
                changes.put(db, replace(change, document=moved(change.document), checkout=moved(change.checkout)))


def _move_sessions(db: Db, old: str, new: str) -> None:
    for number, data in db.execute("SELECT id, data FROM transcripts WHERE project = ?", (old,)).fetchall():
        session = orjson.loads(data) | {"project": new}
        db.execute("UPDATE transcripts SET project = ?, data = ? WHERE id = ?", (new, orjson.dumps(session), number))
        stale.mark(db, "session", [session["id"]])
    packed_sessions.move_project(db, old, new)
    db.execute("UPDATE packed_deliveries SET project = ? WHERE project = ?", (new, old))
    for table in ("uses", "packed_uses"):
        query = f"UPDATE OR REPLACE {table} SET signature = signature & ?1 | ?2 WHERE signature BETWEEN ?3 AND ?3 | ?1"
        db.execute(query, (TEXT_BITS, signature(new, ""), signature(old, "")))
