"""The list of packed sessions. A session's place in it is its number.

The ids of a session and of its first call, its root, are kept only as hashes, so aliases stand in for them. If a
transcript with one of those ids is read again, the `returned` table gives the alias its real name back.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from analyzer.model import NEVER, Session
from analyzer.store.database import Db
from analyzer.store.packed import blobs

_ID_DIGITS = 12
_AGENT_DIGITS = 4  # these only have to tell the transcripts of one session apart


class Entry(NamedTuple):
    id: str  # a hash
    root: str  # a hash, or empty if the session made no call
    project: str
    started: str
    ended: str
    friction: dict[str, int]
    agents: list[str]  # a hash for each of its transcripts that was read

    def covers(self, agent: str) -> bool:
        return _hash(agent, _AGENT_DIGITS) in self.agents


class Place(NamedTuple):
    """How the other packed lists refer to a session."""

    number: int
    back_to_root: int | None  # how many places earlier the first session with its root is; None if it has no root

    @property
    def alias(self) -> str:
        return alias(self.number)

    @property
    def root_alias(self) -> str:
        return "" if self.back_to_root is None else _root_alias(self.number - self.back_to_root)


class _List:
    def __init__(self, entries: Sequence[Entry | None]) -> None:
        self.entries = entries  # an ignored project leaves gaps, so that the other numbers stay
        self.by_id = {entry.id: (number, entry) for number, entry in enumerate(entries) if entry}
        self.first_with_root: dict[str, int] = {}
        for number, entry in self.by_id.values():
            if entry.root:
                self.first_with_root.setdefault(entry.root, number)

    def place(self, key: str) -> Place:
        number, entry = self.by_id[key]
        return Place(number, number - self.first_with_root[entry.root] if entry.root else None)


def alias(number: int) -> str:
    return f"session {number}"


def real_names(db: Db) -> dict[str, str]:
    """The id behind each alias whose transcript has come back."""
    return dict(db.execute("SELECT alias, name FROM returned"))


def add(db: Db, sessions: Iterable[tuple[Session, list[str]]]) -> dict[str, Place]:
    """Pack sessions, each with the agents of its transcripts. One that was packed before keeps its number."""
    known = _load(db)
    entries, keys = list(known.entries), {}
    for session, agents in sessions:
        key = keys[session.id] = _hash(session.id)
        root = _hash(session.root) if session.root and not session.agent else ""
        hashes = sorted({_hash(agent, _AGENT_DIGITS) for agent in agents})
        entry = Entry(key, root, session.project, session.started, session.ended, session.friction, hashes)
        if key in known.by_id:
            number, earlier = known.by_id[key]
            entries[number] = _joined(earlier, entry)
        else:
            entries.append(entry)
    _save(db, entries)
    known = _List(entries)
    return {session: known.place(key) for session, key in keys.items()}


def find(db: Db, session: Session) -> Entry | None:
    if _may_be_packed(db, session) and (found := _load(db).by_id.get(_hash(session.id))):
        return found[1]
    return None


def note_return(db: Db, session: Session) -> None:
    """If this transcript is of a packed session, or of a fork of one, see to it that the two are counted as one."""
    if not _may_be_packed(db, session):
        return
    known = _load(db)
    if found := known.by_id.get(_hash(session.id)):
        number, entry = found
        db.execute("INSERT OR REPLACE INTO returned VALUES (?, ?)", (alias(number), session.id))
        db.execute("INSERT OR IGNORE INTO pruned VALUES (?, ?)", (session.id, entry.ended))
    if not session.agent and (first := known.first_with_root.get(_hash(session.root))) is not None:
        db.execute("INSERT OR REPLACE INTO returned VALUES (?, ?)", (_root_alias(first), session.root))


def drop_unused_names(db: Db) -> None:
    """Call this once transcripts have lost their rows."""
    query = "SELECT session FROM transcripts UNION SELECT root FROM transcripts WHERE agent = ''"
    db.execute(f"DELETE FROM returned WHERE name NOT IN ({query})")


def of_project(db: Db, project: str | None) -> list[Session]:
    """As much of each session as is kept, under its real name if it has come back."""
    known, names, found = _load(db), real_names(db), []
    for _, entry in known.by_id.values():
        if project in (None, entry.project):
            place = known.place(entry.id)
            session = Session(project=entry.project, started=entry.started, ended=entry.ended, friction=entry.friction)
            session.id = names.get(place.alias, place.alias)
            session.root = names.get(place.root_alias, place.root_alias)
            found.append(session)
    return found


def count(db: Db) -> int:
    return int(db.execute("SELECT COALESCE(SUM(sessions), 0) FROM packed_projects").fetchone()[0])


def starts(db: Db, project: str, since: str = "") -> list[str]:
    """When each of a project's independent sessions started, in order. Empty if all had ended before `since`."""
    row = db.execute("SELECT starts FROM packed_projects WHERE project = ? AND ended >= ?", (project, since)).fetchone()
    return list(blobs.unpack(row[0])) if row else []


def move_project(db: Db, old: str, new: str) -> None:
    if _has_project(db, old):
        _save(db, [one._replace(project=new) if one and one.project == old else one for one in _load(db).entries])


def drop_project(db: Db, project: str) -> None:
    if _has_project(db, project):
        _save(db, [None if entry and entry.project == project else entry for entry in _load(db).entries])


def _has_project(db: Db, project: str) -> bool:
    return bool(db.execute("SELECT 1 FROM packed_projects WHERE project = ?", (project,)).fetchone())


def _may_be_packed(db: Db, session: Session) -> bool:
    """A session of today is told by its date, so a turn never has to unpack the list."""
    return bool(db.execute("SELECT 1 FROM packed_projects WHERE ended >= ?", (session.started,)).fetchone())


def _joined(earlier: Entry, later: Entry) -> Entry:
    """What came back may be only a part of the session, or may have gone on."""
    return earlier._replace(
        root=earlier.root or later.root,
        ended=max(earlier.ended, later.ended),
        friction=dict(Counter(earlier.friction) | Counter(later.friction)),
        agents=sorted({*earlier.agents, *later.agents}),
    )


def _load(db: Db) -> _List:
    row = db.execute("SELECT data FROM packed_sessions").fetchone()
    return _unpack(row[0]) if row else _List([])


@lru_cache(maxsize=1)  # a replay of old transcripts looks each of them up
def _unpack(data: bytes) -> _List:
    return _List([Entry(*row) if row else None for row in blobs.unpack(data)])


def _save(db: Db, entries: Sequence[Entry | None]) -> None:
    """What a turn needs to know of a project is kept beside the list."""
    db.execute("DELETE FROM packed_sessions")
    db.execute("INSERT INTO packed_sessions VALUES (?)", (blobs.pack([tuple(entry or ()) for entry in entries]),))
    by_project = defaultdict(list)
    for entry in filter(None, entries):
        by_project[entry.project].append(entry)
    db.execute("DELETE FROM packed_projects")
    for project, own in by_project.items():
        row = (project, len(own), max(entry.ended for entry in own), blobs.pack(_independent_starts(own)))
        db.execute("INSERT INTO packed_projects VALUES (?, ?, ?, ?)", row)


def _independent_starts(entries: Iterable[Entry]) -> list[str]:
    by_root: dict[str, str] = {}
    for entry in entries:
        if entry.root:
            by_root[entry.root] = min(entry.started, by_root.get(entry.root, NEVER))
    return sorted(by_root.values())


def _root_alias(number: int) -> str:
    return f"root {number}"


def _hash(name: str, digits: int = _ID_DIGITS) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:digits]
