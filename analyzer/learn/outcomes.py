"""Whether a lesson helped, and how likely it is to be needed."""

from bisect import bisect_right
from math import inf

from analyzer.learn.evidence import Evidence
from analyzer.learn.history import History
from analyzer.model import NEVER, Outcome, ToolFinding

HALF_LIFE = 30  # sessions
# One mistake of these kinds belongs to one task more often than to a habit.
NARROW = ("column", "field", "value", "argument", "route", "size", "error")


def count(evidence: Evidence, history: History) -> Outcome:
    """A chance is a later independent session that used the lesson's subject, and a repeat is one that failed again."""
    first, findings = evidence.findings[0], evidence.failures
    chances: dict[str, bool] = {}  # lineage: whether it had the lesson in time
    roots = {use.session: use.root for use in history.ran if use.root}
    for use in history.ran:
        if use.last > first.at:
            lineage = evidence.lineage.get(use.session) or roots.get(use.session) or use.session
            chances[lineage] = chances.get(lineage, False) or history.delivered.get(use.session, NEVER) <= use.last
    repeats = {evidence.lineage[f.session]: history.delivered.get(f.session, NEVER) < f.at for f in reversed(findings)}
    chances |= repeats
    del chances[evidence.lineage[first.session]], repeats[evidence.lineage[first.session]]
    return Outcome(
        delivered=min(history.delivered.values(), default=""),
        chances_before=len(chances) - sum(chances.values()),
        repeats_before=len(repeats) - sum(repeats.values()),
        chances_after=sum(chances.values()),
        repeats_after=sum(repeats.values()),
        calls_lost=sum(finding.calls_lost for finding in findings),
        seconds_lost=sum(finding.fix.seconds_lost for finding in findings if finding.fix),
    )


def need(evidence: Evidence, history: History) -> float:
    """Sessions that made the mistake, recent ones counting for more.

    A mistake that stopped once the lesson was delivered has not faded, so the clock stops at the first delivery.
    """
    return _need(evidence, history, bisect_right(history.starts, first_delivery(history)))


def is_fading(evidence: Evidence, history: History) -> bool:
    """Whether more sessions could still lower the need."""
    return need(evidence, history) != _need(evidence, history, inf)


def first_delivery(history: History) -> str:
    return min(history.delivered.values(), default=NEVER)


def _need(evidence: Evidence, history: History, present: float) -> float:
    latest = {evidence.lineage[finding.session]: finding.at for finding in evidence.findings}
    ages = (max(present - bisect_right(history.starts, at), 0) for at in latest.values())
    best = evidence.best
    is_narrow = isinstance(best, ToolFinding) and best.scope == "project" and best.cause.split()[0] in NARROW
    weight = 0.5 if is_narrow and len(latest) == 1 else 1
    return round(sum(0.2 + 0.5 ** (age / HALF_LIFE) for age in ages) * weight, 1)


def idle_since(evidence: Evidence, history: History) -> str:
    return max(evidence.findings[-1].at, history.program_ran)


def idle_sessions(evidence: Evidence, history: History) -> int:
    return len(history.starts) - bisect_right(history.starts, idle_since(evidence, history))
