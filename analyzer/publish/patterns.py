"""A pattern: one lesson, with its evidence, on a page of its own."""

from analyzer.config import Config
from analyzer.model import ADVISED, TRANSCRIPT, Lesson
from analyzer.publish import names
from analyzer.publish.render import render
from analyzer.publish.standing import Standings
from analyzer.store import findings, lessons
from analyzer.store.database import Db

MOST_EVIDENCE = 10


def draw(standings: Standings, key: str) -> dict[str, str]:
    """A lesson's pattern, by its path, if it has one."""
    standing = standings.of(key)
    if not standing or not standing.pattern:
        return {}
    evidence = [f for f in findings.of_lesson(standings.db, key)[::-1] if f.source == TRANSCRIPT]
    latest = [(finding, standings.session(finding.session)) for finding in evidence[:MOST_EVIDENCE]]
    text = render(
        "pattern.md.j2",
        here=standing.pattern,
        lesson=standings.lesson(key),
        changes=standing.changes,
        threshold=standings.config.thresholds.patch,
        evidence=[(finding, session and names.log(session)) for finding, session in latest],
        earlier=len(evidence) - len(latest),
    )
    return {standing.pattern: text}


def deferred(db: Db, config: Config) -> list[Lesson]:
    """The lessons that only the cap keeps from having a pattern, the most confident first."""
    standings = Standings(db, config)
    return [
        lesson
        for lesson in lessons.select(db, statuses=ADVISED)
        if (standing := standings.of(lesson.id)) and standing.deserving and not standing.pattern
    ]
