"""How sure a lesson from tool calls is, and what speaks against it."""

from analyzer.learn.evidence import Evidence
from analyzer.learn.history import History
from analyzer.model import CANDIDATE, DEFINITE, DOUBTFUL, FUZZY, UNFIXED, ToolFinding

MOST_BOOST = 3

Score = list[tuple[str, int]]

_BASES = {
    DEFINITE: "a definite refusal, then another call did the same job",
    FUZZY: "a workaround worked",
    UNFIXED: "a lasting failure with no confirmed fix",
    DOUBTFUL: "no clear cause, or a fix that may be a one-off",
    CANDIDATE: "a failure that may belong to its moment",
}


def score(best: ToolFinding, evidence: Evidence, history: History) -> Score:
    parts = [(_BASES[best.base], best.base)]
    others = len(evidence.sessions(finding for finding in evidence.failures if not finding.advised)) - 1
    if best.one_off:
        parts, others = _of_a_one_off(best, evidence, others) or parts, max(evidence.agreeing - 1, 0)
    if others > 0 and best.base > CANDIDATE:
        boost = min(others, MOST_BOOST, 10 - parts[0][1])
        parts.append((f"{others} other session{'s' if others > 1 else ''} with the same cause", boost))
    is_an_edit = best.fix and best.fix.correction and not best.one_off
    if is_an_edit and evidence.dissenting >= evidence.agreeing > 0:
        parts.append(("as many sessions fixed it another way", -3))
    if evidence.findings[0].at < max((use.last for use in history.worked), default="") <= evidence.findings[-1].at:
        parts.append(("the failing form also worked in between", -2))
    return parts


def _of_a_one_off(best: ToolFinding, evidence: Evidence, others: int) -> Score:
    """What may have been chance is none once another session meets it. Only the same fix bears a fix out."""
    if evidence.agreeing > 1:
        return [("another session repeated that very mistake and fix", FUZZY)]
    if best.fix and not best.rule and others and not evidence.dissenting:
        return [("a workaround worked, and another session met the same error", FUZZY)]
    return []


def contradiction(best: ToolFinding, evidence: Evidence, history: History) -> str:
    """If one session learns A to B and another B to A, both are withheld until two later sessions agree with one."""
    if best.one_off and evidence.dissenting > 1 and evidence.dissenting >= evidence.agreeing:
        return "sessions disagree about the fix"
    reverse = [finding.at for finding in history.refused if finding.forms.working == best.forms.failing]
    if reverse and len(evidence.sessions(f for f in evidence.failures if f.fix and f.at > reverse[-1])) < 2:
        return "another session learned the opposite"
    return ""


def refutation(best: ToolFinding, evidence: Evidence, history: History) -> str:
    if any(use.last > evidence.findings[-1].at for use in history.worked):
        return "the failing form works again"
    worked_at = best.fix.at if best.fix and best.fix.at else best.at  # a refusal on the way to the fix is none of it
    if any(finding.at > worked_at for finding in history.refused):
        return "the advised form has failed since"
    return ""
