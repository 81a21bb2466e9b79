"""A lesson's advice, category and status: a pure function of its findings and of people's decisions."""

from analyzer.config import Thresholds
from analyzer.learn import confidence, outcomes
from analyzer.learn.evidence import Evidence
from analyzer.learn.history import History
from analyzer.model import ADVISED, DOUBTFUL, UNFIXED, Category, Lesson, Status, ToolFinding

DORMANT_AFTER = 40  # sessions of the project in which the lesson's program was not used
MOST_TRIGGERS = 6
MOST_TEACHERS = 20
MOST_WORDS = 4  # named in the advice for several near-copies

OBJECTED = "was objected to in the next prompt"


def conclude(evidence: Evidence, history: History, thresholds: Thresholds) -> Lesson:
    findings, best = evidence.findings, evidence.best
    lesson = Lesson(
        id=best.lesson,
        project=best.project,
        status="waiting",
        category="new-pattern",
        advice=best.advice,
        points=0,
        sessions=len(evidence.sessions(findings)),
        first_seen=findings[0].at,
        last_seen=findings[-1].at,
        best=best,
        score=[],
    )
    if isinstance(best, ToolFinding):
        _from_tool_calls(lesson, best, evidence, history, thresholds)
    else:
        _from_people(lesson, history)
    if overruled := _overruled(lesson, history.decisions):
        (lesson.status, lesson.reason), lesson.briefed, lesson.recalled = overruled, False, False
    lesson.rank = outcomes.need(evidence, history) if lesson.briefed else 0
    return lesson


def _from_people(lesson: Lesson, history: History) -> None:
    best, others = lesson.best, lesson.sessions - 1
    lesson.score = [(f"reported through {best.source}", best.base)]
    if others:
        lesson.score.append((f"{others} other session{'s' if others > 1 else ''} with the same cause", min(others, 3)))
    lesson.points = sum(points for _, points in lesson.score)
    if "approved" in history.decisions:
        lesson.status = "approved"
    else:
        lesson.reason = "free text needs your approval"


def _from_tool_calls(
    lesson: Lesson, best: ToolFinding, evidence: Evidence, history: History, thresholds: Thresholds
) -> None:
    failures, decisions = evidence.failures, history.decisions
    lesson.score = confidence.score(best, evidence, history)
    contradiction = confidence.contradiction(best, evidence, history)
    lesson.reason = contradiction or confidence.refutation(best, evidence, history)
    if "confirmed" in decisions:
        lesson.reason = ""
        lesson.score.append(("you confirmed it", 10 - sum(points for _, points in lesson.score)))
    elif lesson.reason:
        lesson.score.append((lesson.reason, min(DOUBTFUL - sum(points for _, points in lesson.score), 0)))
    lesson.points = sum(points for _, points in lesson.score)
    lesson.outcome = outcomes.count(evidence, history)
    lesson.triggers = list({repr(f.trigger): f.trigger for f in failures if f.trigger}.values())[-MOST_TRIGGERS:]
    lesson.teachers = list({t.path: t for finding in failures for t in finding.teachers}.values())[-MOST_TEACHERS:]
    lesson.category = _category(lesson, evidence, history)
    hold = _hold(best, decisions)
    told = best.fix.advice if best.fix and not hold else best.advice
    lesson.advice = decisions.get("reworded") or _for_several(best, failures) or told
    was_advice = sum(points for _, points in lesson.score if points > 0) >= UNFIXED
    if lesson.reason and was_advice:
        lesson.status = "withheld" if contradiction else "withdrawn"
        lesson.category = lesson.category if contradiction else "false-pattern"
        return
    lesson.status = "confirmed" if "confirmed" in decisions else _earned(lesson, best, thresholds)
    if lesson.status not in ADVISED:
        return
    if history.declined and "confirmed" not in decisions:
        lesson.status, lesson.reason = "declined", "you turned its edit down"
        return
    _set_delivery(lesson, best, is_held=bool(hold), is_confirmed="confirmed" in decisions)
    if hold:
        lesson.status, lesson.reason = "waiting", f"the fix {hold}, which needs your approval"
    elif best.forms.subject and outcomes.idle_sessions(evidence, history) >= DORMANT_AFTER:
        lesson.status, lesson.briefed = "dormant", False
        lesson.reason = f"its program was not used in this project's last {DORMANT_AFTER} sessions"


def _set_delivery(lesson: Lesson, best: ToolFinding, *, is_held: bool, is_confirmed: bool) -> None:
    """Decide whether agents are told a lesson at a failure, and whether in the brief as well."""
    # Without its remedy, only a fact that a rule has worded says anything.
    has_a_remedy = bool(best.fix and best.fix.remedy and not is_held)
    says_something = (
        has_a_remedy
        or best.cause.startswith(("rule ", "argument "))
        or is_confirmed
        or bool(best.word and not best.cause.startswith("error "))
    )
    is_a_lasting_fact = not best.one_off and lesson.sessions > 1 and lesson.points >= UNFIXED
    lesson.recalled = says_something and bool(best.fix or is_a_lasting_fact or lesson.teachers or is_confirmed)
    lesson.briefed = lesson.recalled and (lesson.status == "confirmed" or is_a_lasting_fact or bool(lesson.teachers))


def _hold(best: ToolFinding, decisions: dict[str, str]) -> str:
    """Why agents may not be told the remedy yet. An approval is for one wording, so another needs its own."""
    fix = best.fix
    if not fix or not (fix.remedy or fix.correction) or decisions.get("approved") == fix.advice:
        return ""
    return OBJECTED if decisions.get("objected") == fix.remedy else fix.hold


def _for_several(best: ToolFinding, failures: list[ToolFinding]) -> str:
    """One line for near-copies, such as the guessed columns of one table."""
    by_word = {finding.word: finding for finding in sorted(failures, key=lambda one: bool(one.fix and one.fix.instead))}
    by_word.pop("", None)
    has_one_remedy = best.cause.startswith("module ") and best.fix and best.fix.remedy and not best.fix.hold
    if not best.several or len(by_word) < 2 or has_one_remedy:
        return ""
    named = []
    for word, finding in list(by_word.items())[-MOST_WORDS:]:
        instead = f" (use `{finding.fix.instead}`)" if finding.fix and finding.fix.instead else ""
        named.append(f"`{word.rpartition('/')[2]}`{instead}")
    words = f"{', '.join(named[:-1])} {'or' if 'has no' in best.several else 'and'} {named[-1]}"
    first = best.word if "Paths" in best.several else best.word.rpartition("/")[2]
    return best.several.format(words=words, first=f"`{first}`")


def _earned(lesson: Lesson, best: ToolFinding, thresholds: Thresholds) -> Status:
    if lesson.confidence < thresholds.log:
        return "ignored"
    if lesson.confidence < thresholds.pattern or not best.trigger:  # an anomaly has no advice, however often it recurs
        return "logged"
    return "confirmed" if lesson.confidence >= thresholds.patch and best.fix else "unconfirmed"


def _category(lesson: Lesson, evidence: Evidence, history: History) -> Category:
    first = evidence.findings[0]
    if lesson.teachers:
        return "doc-fix"
    worked_before = any(use.first < first.at and use.session != first.session for use in history.worked)
    return "regression" if worked_before and first.base >= UNFIXED else "new-pattern"


def _overruled(lesson: Lesson, decisions: dict[str, str]) -> tuple[Status, str] | None:
    if "forgotten" in decisions:
        return "forgotten", "you asked to forget it"
    if "merged" in decisions:
        return "merged", f"lesson {decisions['merged']} says the same"
    if lesson.best.bypass:
        return "withheld", f"what worked {lesson.best.bypass}, and no bypass is learned"
    return None
