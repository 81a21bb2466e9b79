"""Where each lesson stands: whether it has a pattern under the caps, and all else that a log may say of it."""

from dataclasses import dataclass
from functools import cache, partial

from analyzer.config import Config
from analyzer.model import ADVISED, TRANSCRIPT, Lesson, Session
from analyzer.publish import names
from analyzer.publish.wording import HIDDEN
from analyzer.store import changes, lessons, listing, pruning, sessions
from analyzer.store.changes import Change
from analyzer.store.database import Db
from analyzer.store.packed import findings as packed_findings

_LONG_AGO = "a packed session"


@dataclass(slots=True)
class LessonView:
    """Logs see a lesson only through this, so they need drawing again only when it changes."""

    id: str
    project: str
    status: str
    category: str
    points: int
    reason: str
    fix: str  # the advice, if it is a fix that agents may read
    deserving: bool  # of a pattern, were there no caps
    pattern: str  # its path
    origin: str  # the first session with room for the pattern
    changes: list[Change]


class LessonViews:
    """One look at the store, which asks nothing twice."""

    def __init__(self, db: Db, config: Config) -> None:
        self.db, self.config = db, config
        self.lesson = cache(partial(lessons.get, db))
        self.logged_session = cache(self._logged_session)
        self.lessons_in = cache(partial(listing.lessons_in, db))
        self.sessions_with = cache(partial(listing.sessions_with, db))
        self.of = cache(self._of)

    def _logged_session(self, key: str) -> Session | None:
        return None if pruning.has_no_log(self.db, key) else sessions.get(self.db, key)

    def _of(self, key: str) -> LessonView | None:
        lesson = self.lesson(key)
        if not lesson or lesson.status in HIDDEN:
            return None
        deserving = self._deserves(lesson)
        origin = self._origin(key) if deserving else ""
        published = origin or (deserving and "published" in lessons.decisions(self.db, key))
        return LessonView(
            id=key,
            project=lesson.project,
            status=lesson.status,
            category=lesson.category,
            points=lesson.points,
            reason=lesson.reason,
            fix=lesson.advice if lesson.status in ADVISED and lesson.fix else "",
            deserving=deserving,
            pattern=names.pattern(lesson) if published else "",
            origin=origin,
            changes=changes.of_lesson(self.db, key),
        )

    def _origin(self, key: str) -> str:
        """The cap keeps one session from flooding the folder, so it does not hold for a session that is long over."""
        if packed_findings.exist(self.db, key):
            return _LONG_AGO
        return next((session for session in self.sessions_with(key) if key in self._under_cap(session)), "")

    def _under_cap(self, session: str) -> list[str]:
        met = filter(self._deserves, filter(None, map(self.lesson, self.lessons_in(session))))
        return [lesson.id for lesson in sorted(met, key=lambda lesson: -lesson.points)[: self.config.caps.patterns]]

    def _deserves(self, lesson: Lesson) -> bool:
        if lesson.best.source != TRANSCRIPT:
            return False
        if lesson.status == "withdrawn":  # only what was once advice can be a false pattern
            earned = sum(points for reason, points in lesson.score if points > 0 and reason != lesson.reason)
            return not (lesson.fix and lesson.fix.hold) and earned / 10 >= self.config.thresholds.pattern
        return lesson.status in ADVISED
