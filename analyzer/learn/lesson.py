"""A lesson's confidence, category and status: a pure function of its findings and of people's decisions."""

from dataclasses import replace

from analyzer.config import Thresholds
from analyzer.learn import outcomes
from analyzer.learn.evidence import Evidence
from analyzer.learn.history import History
from analyzer.model import DEFINITE, DOUBTFUL, FUZZY, TRANSCRIPT, UNFIXED, Category, Lesson, Status

MOST_BOOST = 3
DORMANT_AFTER = 40  # sessions of the project in which the lesson's program was not used
MOST_TRIGGERS = 6

_BASES = {
    DEFINITE: "a definite refusal, then another call reached the goal",
    FUZZY: "a workaround worked",
    UNFIXED: "a lasting failure with no confirmed fix",
    DOUBTFUL: "no clear cause, or a fix that may be a one-off",
}


def conclude(evidence: Evidence, history: History, thresholds: Thresholds) -> Lesson:
    findings, best = evidence.findings, evidence.best
    if taught := next((f for f in reversed(findings) if f.skill and not best.skill), None):
        best = replace(best, skill=taught.skill, skill_name=taught.skill_name, skill_loaded=taught.skill_loaded)
    score = _score(evidence, history)
    contradiction, refutation = _contradiction(evidence, history), _refutation(evidence, history)
    if against := contradiction or refutation:
        score.append((against, min(DOUBTFUL - sum(points for _, points in score), 0)))
    points = sum(points for _, points in score)
    triggers = {repr(f.trigger): f.trigger for f in findings if f.trigger}
    lesson = Lesson(
        id=best.lesson,
        project=best.project,
        status="withheld" if contradiction else "withdrawn" if refutation else _earned(points, evidence, thresholds),
        category="false-pattern" if refutation and not contradiction else _category(evidence, history),
        points=points,
        sessions=len(evidence.sessions(findings)),
        first_seen=findings[0].at,
        last_seen=findings[-1].at,
        best=best,
        score=score,
        outcome=outcomes.count(evidence, history),
        triggers=list(triggers.values())[-MOST_TRIGGERS:],
        reason=against,
    )
    lesson.status, lesson.reason = _held_back(lesson, evidence, history) or (lesson.status, lesson.reason)
    lesson.rank = outcomes.need(evidence, history) if lesson.status in ("confirmed", "unconfirmed") else 0
    return lesson


def _score(evidence: Evidence, history: History) -> list[tuple[str, int]]:
    best = evidence.best
    score = [(_BASES[best.base] if best.source == TRANSCRIPT else f"reported through {best.source}", best.base)]
    if best.one_off and evidence.agreeing > 1:
        score = [("another session repeated that very mistake and fix", FUZZY)]
    others = len(evidence.sessions(f for f in evidence.findings if not f.advised)) - 1
    if best.one_off and best.fixes:  # sessions that guessed otherwise do not bear the fix out
        others = evidence.agreeing - 1
    if others > 0:
        boost = min(others, MOST_BOOST, 10 - score[0][1])
        score.append((f"{others} other session{'s' * (others > 1)} with the same cause", boost))
    if best.swap and not best.one_off and evidence.dissenting >= evidence.agreeing > 0:
        score.append(("as many sessions fixed it another way", -3))
    if evidence.findings[0].at < max((use.last for use in history.worked), default="") <= evidence.findings[-1].at:
        score.append(("the failing form also worked in between", -2))
    return score


def _contradiction(evidence: Evidence, history: History) -> str:
    best = evidence.best
    if best.one_off and evidence.dissenting > 1 and evidence.dissenting >= evidence.agreeing:
        return "sessions disagree about the fix"
    reverse = [f.at for f in history.refused if f.use == best.avoid]
    if reverse and len(evidence.sessions(f for f in evidence.findings if f.fixes and f.at > reverse[-1])) < 2:
        return "another session learned the opposite"
    return ""


def _refutation(evidence: Evidence, history: History) -> str:
    if any(use.last > evidence.findings[-1].at for use in history.worked):
        return "the failing form works again"
    if any(f.at > evidence.best.at for f in history.refused):
        return "the advised form has failed since"
    return ""


def _earned(points: int, evidence: Evidence, thresholds: Thresholds) -> Status:
    best = evidence.best
    if points / 10 < thresholds.log:
        return "ignored"
    if points / 10 < thresholds.pattern or not best.trigger:  # an anomaly has no advice, however often it recurs
        return "logged"
    return "confirmed" if points / 10 >= thresholds.patch and best.fixes else "unconfirmed"


def _category(evidence: Evidence, history: History) -> Category:
    first = evidence.findings[0]
    if any(finding.skill for finding in evidence.findings):
        return "doc-fix"
    worked_before = any(use.first < first.at and use.session != first.session for use in history.worked)
    return "regression" if worked_before and first.base >= UNFIXED else "new-pattern"


def _held_back(lesson: Lesson, evidence: Evidence, history: History) -> tuple[Status, str] | None:
    """What keeps a lesson from the status that its score earns."""
    best, decisions = lesson.best, history.decisions
    approved = decisions.get("approved") == best.advice
    if "forgotten" in decisions:
        return "forgotten", "you asked to forget it"
    if "merged" in decisions:
        return "merged", f"lesson {decisions['merged']} says the same"
    if best.bypass:
        return "withheld", f"what worked {best.bypass}, and no bypass is learned"
    if best.source != TRANSCRIPT:
        return ("approved", "") if "approved" in decisions else ("waiting", "free text needs your approval")
    if lesson.status not in ("confirmed", "unconfirmed"):
        return None
    if best.hold and not approved:
        return "waiting", f"the fix {best.hold}, which needs your approval"
    if best.subject and outcomes.idle_sessions(evidence, history) >= DORMANT_AFTER:
        return "dormant", f"its program was not used in this project's last {DORMANT_AFTER} sessions"
    return None
