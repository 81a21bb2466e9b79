"""What the sessions did, whether they have rows or are packed. Each session has one name, wherever it is found."""

from functools import cache

from analyzer.learn.history import Use
from analyzer.model import NEVER
from analyzer.store import lessons
from analyzer.store.database import Db
from analyzer.store.packed import deliveries as packed_deliveries
from analyzer.store.packed import findings as packed_findings
from analyzer.store.packed import sessions as packed_sessions
from analyzer.store.packed import uses as packed_uses
from analyzer.store.packed.sessions import Place


class Record:
    """One look at the store. What several lessons share is read once."""

    def __init__(self, db: Db) -> None:
        self.db = db
        self.last_use, self.starts = cache(self._last_use), cache(self._starts)
        self._returned = packed_sessions.real_names(db)
        self._uses_in_rows, self._packed_uses = cache(self._read_uses), cache(self._unpack_uses)
        self._packed_sessions_with = cache(self._unpack_sessions_with)

    def roots(self, lesson: str) -> dict[str, str]:
        """The first call of each session that met a lesson."""
        met = self._packed_sessions_with(lesson)
        packed = {session: self._name(place.root_alias) for session, place in met.items()}
        query = "SELECT session, root FROM findings JOIN transcripts USING (session) WHERE lesson = ? AND agent = ''"
        return packed | dict(self.db.execute(query, (lesson,)))

    def uses(self, lesson: str, used: int) -> list[Use]:
        """The uses of a signature, with each session named as the lesson's findings name it."""
        if not (packed := self._packed_uses(used)):
            return self._uses_in_rows(used)
        names = self._names_in(lesson)
        renamed = [use._replace(session=names[use.session]) if use.session in names else use for use in packed]
        return renamed + self._uses_in_rows(used)

    def deliveries(self, lesson: str) -> dict[str, str]:
        """When each session was first handed a lesson."""
        times = dict(self.db.execute("SELECT session, at FROM deliveries WHERE lesson = ?", (lesson,)))
        if packed := packed_deliveries.of_lesson(self.db, lesson):
            names = self._returned | self._names_in(lesson)
            for number, at in packed.items():
                alias = packed_sessions.alias(number)
                if at < times.get(session := names.get(alias, alias), NEVER):
                    times[session] = at
        return times

    def _last_use(self, used: int) -> str:
        (last,) = self.db.execute("SELECT COALESCE(MAX(last), '') FROM uses WHERE signature = ?", (used,)).fetchone()
        return max(str(last), packed_uses.last(self.db, used))

    def _starts(self, project: str) -> list[str]:
        query = (
            "SELECT MIN(started) FROM transcripts WHERE project = ? AND agent = '' AND root != ''"
            " GROUP BY root HAVING root NOT IN (SELECT name FROM returned)"
        )
        in_rows = [started for (started,) in self.db.execute(query, (project,))]
        return sorted(packed_sessions.starts(self.db, project) + in_rows)

    def _read_uses(self, used: int) -> list[Use]:
        query = "SELECT session, first, last, CASE agent WHEN '' THEN root ELSE '' END"
        query += " FROM uses JOIN transcripts ON id = transcript WHERE signature = ?"
        return list(map(Use._make, self.db.execute(query, (used,))))

    def _unpack_uses(self, used: int) -> list[Use]:
        uses = []
        for number, back_to_root, first, last in packed_uses.of_signature(self.db, used):
            place = Place(number, back_to_root)
            uses.append(Use(self._name(place.alias), first, last, self._name(place.root_alias)))
        return uses

    def _unpack_sessions_with(self, lesson: str) -> dict[str, Place]:
        return packed_findings.sessions_with(self.db, lesson)

    def _names_in(self, lesson: str) -> dict[str, str]:
        """A packed finding keeps its session's real id, so the lesson's other lists must use that id too."""
        keys = (lesson, *lessons.merged_into(self.db, lesson))
        return {place.alias: session for key in keys for session, place in self._packed_sessions_with(key).items()}

    def _name(self, alias: str) -> str:
        return self._returned.get(alias, alias)
