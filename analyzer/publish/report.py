"""The report: one page of what was measured."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from markdown_it import MarkdownIt
from markupsafe import Markup

from analyzer.learn.evidence import Evidence, weigh
from analyzer.model import NEVER, TRANSCRIPT, Lesson, Session
from analyzer.publish import timeline, wording
from analyzer.publish.render import render
from analyzer.review import counts
from analyzer.store import changes, findings, lessons, listing, sessions
from analyzer.store.database import Db
from analyzer.store.record import Record

MOST_CAUSES = 8

_MARKDOWN = MarkdownIt("zero").enable(["backticks", "escape"])  # code spans, and no links, images or HTML


def draw(db: Db, project: str | None = None) -> str:
    """The page for one project, or for all."""
    read, record = sessions.with_packed(db, project), Record(db)
    shown = [lesson for lesson in lessons.select(db, project=project) if lesson.status not in wording.HIDDEN]
    shown.sort(key=lambda lesson: -lesson.sessions)
    evidence = {lesson.id: _evidence(record, lesson) for lesson in shown}
    mistakes = [lesson for lesson in shown if lesson.best.source == TRANSCRIPT and lesson.status != "merged"]
    events = [event for lesson in mistakes for event in _events(evidence[lesson.id], record.deliveries(lesson.id))]
    ended = max((max(session.started, session.ended) for session in read), default="")
    costly = [lesson for lesson in mistakes if lesson.outcome.calls_lost]
    costly.sort(key=lambda lesson: (-lesson.outcome.calls_lost, -lesson.outcome.seconds_lost))
    edits = [c for c in changes.select(db)[::-1] if c.lesson in evidence or (not project and c.status == "applied")]
    counted = {row.id for row in counts.counted(db, list(map(listing.row_of, shown)))}
    return render(
        "report.html.j2",
        md=lambda text: Markup(_MARKDOWN.renderInline(wording.line(text))),
        total=partial(_total, mistakes),
        project=project,
        projects=sorted({session.project for session in read} | {lesson.project for lesson in shown}),
        sessions=len(read),
        started=min((session.started for session in read if session.started), default=""),
        ended=ended,
        lessons=shown,
        counted=[lesson for lesson in shown if lesson.id in counted],
        uncounted=[lesson for lesson in shown if lesson.id not in counted],
        evidence=evidence,
        timeline=timeline.lay_out(events, ended),
        costliest=costly[:MOST_CAUSES],
        friction=_friction(read),
        changes=edits,
        owners={lesson.id: lesson for lesson in shown},
    )


def _evidence(record: Record, lesson: Lesson) -> Evidence:
    """A lesson's findings, with those of the lessons that were merged into it: they count there and nowhere else."""
    keys = (lesson.id, *lessons.merged_into(record.db, lesson.id))
    copies = sorted((finding for key in keys for finding in findings.with_copies(record.db, key)), key=lambda f: f.at)
    return weigh(copies, {session: root for key in keys for session, root in record.roots(key).items()})


def _total(mistakes: Sequence[Lesson], count: str) -> int:
    return sum(getattr(lesson.outcome, count) for lesson in mistakes)


def _events(evidence: Evidence, delivered: dict[str, str]) -> list[tuple[str, str]]:
    """When each independent session first made a mistake, and whether that was new, a repeat, or against advice."""
    first, *repeats = sorted(
        {evidence.lineage[f.session]: f for f in reversed(evidence.findings)}.values(), key=lambda f: f.at
    )
    return [
        (first.at, "first"),
        *((f.at, "told" if delivered.get(f.session, NEVER) < f.at else "repeat") for f in repeats),
    ]


def _friction(read: Sequence[Session]) -> list[tuple[str, int, int]]:
    """Each kind of friction that more than one independent session met, with its times and its sessions."""
    lineages: dict[str, Counter[str]] = defaultdict(Counter)
    for session in read:
        lineages[session.root or session.id] |= Counter(session.friction)  # a fork holds a copy of its parent's
    times: Counter[str] = Counter()
    met: Counter[str] = Counter()
    for kinds in lineages.values():
        times.update(kinds)
        met.update(kinds.keys())
    return sorted(((kind, n, met[kind]) for kind, n in times.items() if met[kind] > 1), key=lambda row: (-row[1], row))
