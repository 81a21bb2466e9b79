"""Moving the pruned sessions whose transcripts are gone out of their rows, and into the packed lists."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace

from analyzer.model import NEVER, TRANSCRIPT, ToolFinding
from analyzer.store import database, findings, sessions, stale
from analyzer.store.database import Db
from analyzer.store.packed import deliveries as packed_deliveries
from analyzer.store.packed import findings as packed_findings
from analyzer.store.packed import sessions as packed_sessions
from analyzer.store.packed import uses as packed_uses
from analyzer.store.packed.sessions import Place


def pack(db: Db, latest_only: Container[int]) -> None:
    """`latest_only` are the signatures of which the last use is enough."""
    if not (ready := _ready(db)):
        return
    places = _pack_sessions(db, ready)
    _pack_deliveries(db, places)
    _pack_uses(db, places, latest_only)
    _pack_findings(db, places)
    for table in ("findings", "pruned", "transcripts"):
        db.executemany(f"DELETE FROM {table} WHERE session = ?", [(session,) for session in ready])
    db.execute("DELETE FROM uses WHERE transcript NOT IN (SELECT id FROM transcripts)")
    db.execute("DELETE FROM deliveries WHERE session NOT IN (SELECT session FROM transcripts)")
    packed_sessions.drop_unused_names(db)
    database.owe_a_wipe(db)  # only that gives the space back


def _ready(db: Db) -> list[str]:
    """The sessions to pack, the oldest first. Forks are packed together, so that their root has one name at a time."""
    # A person's words are matched against all earlier ones, and an older detector's findings may yet be replaced.
    query = "SELECT session FROM findings WHERE source != ? OR transcript < ?"
    staying = {session for (session,) in db.execute(query, (TRANSCRIPT, findings.NO_TRANSCRIPT))}
    query = (
        f"SELECT session, path, CASE agent WHEN '' THEN root ELSE '' END, {sessions.LAST_ACTIVE} <= until"
        " FROM transcripts LEFT JOIN pruned USING (session) ORDER BY started, session"
    )
    rows = db.execute(query).fetchall()
    staying |= {session for session, path, _, is_pruned in rows if not is_pruned or os.path.exists(path)}
    roots = {root for session, _, root, _ in rows if root and session in staying}
    staying |= {session for session, _, root, _ in rows if root in roots}
    return list(dict.fromkeys(session for session, *_ in rows if session not in staying))


def _pack_sessions(db: Db, ready: list[str]) -> dict[str, Place]:
    whole, query = [], f"SELECT agent, {sessions.LAST_ACTIVE} FROM transcripts WHERE session = ?"
    for session in filter(None, (sessions.get(db, key) for key in ready)):
        parts = db.execute(query, (session.id,)).fetchall()
        whole.append((replace(session, ended=max(ended for _, ended in parts)), [agent for agent, _ in parts]))
    return packed_sessions.add(db, whole)


def _pack_findings(db: Db, places: Mapping[str, Place]) -> None:
    new = [
        packed_findings.Packed(place, finding)
        for session, place in places.items()
        for finding in findings.of_session(db, session)
        if isinstance(finding, ToolFinding)
    ]
    packed_findings.add(db, new)
    stale.mark(db, "lesson", {one.finding.lesson for one in new})  # the cap on a session's patterns ends here


def _pack_uses(db: Db, places: Mapping[str, Place], latest_only: Container[int]) -> None:
    by_signature = defaultdict(list)
    query = "SELECT signature, session, agent, first, last FROM uses JOIN transcripts ON id = transcript"
    for signature, session, agent, first, last in db.execute(f"{query} ORDER BY signature, transcript"):
        if place := places.get(session):
            by_signature[signature].append(
                packed_uses.Packed(place.number, None if agent else place.back_to_root, first, last)
            )
    for signature, uses in by_signature.items():
        packed_uses.add(db, signature, uses, latest_only=signature in latest_only)


def _pack_deliveries(db: Db, places: Mapping[str, Place]) -> None:
    query = """
        SELECT session, MIN(at) FROM (
            SELECT session, at FROM findings
            UNION ALL SELECT session, first FROM uses JOIN transcripts ON id = transcript
        ) GROUP BY session
    """
    first_call = dict(db.execute(query))
    projects = dict(db.execute("SELECT session, project FROM transcripts ORDER BY agent DESC"))  # the main one wins
    lists = defaultdict(list)
    for lesson, session, at in db.execute("SELECT lesson, session, at FROM deliveries"):
        if place := places.get(session):
            came_first = at < first_call.get(session, NEVER)
            lists[lesson, projects[session]].append(packed_deliveries.Delivery(place.number, at, came_first))
    for (lesson, project), deliveries in lists.items():
        packed_deliveries.add(db, lesson, project, deliveries)
