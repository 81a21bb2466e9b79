"""Making a finding out of people's words. All free text is scrubbed here, so no source can forget to."""

from typing import Literal

from analyzer.hook.places import project_of
from analyzer.model import DOUBTFUL, UNFIXED, Finding, now, short_id
from analyzer.safety import bypass
from analyzer.safety.prose import is_whole, scrub
from analyzer.safety.words import is_plain

Class = Literal[
    "preventable_by_instruction", "preventable_by_skill", "preventable_by_new_skill", "not_preventable", "needs_triage"
]
PROPOSED: tuple[Class, ...] = ("preventable_by_instruction", "preventable_by_skill")  # these become changes
TRIAGE: Class = "needs_triage"


def preventable(skill: str) -> Class:
    """The class of a finding that has a rule."""
    return "preventable_by_skill" if skill else "preventable_by_instruction"


def make(
    source: str,
    call: str,
    occasion: str,
    cwd: str,
    *,
    kind: Class,
    problem: str,
    rule: str = "",
    evidence: str = "",
    at: str = "",
    **details: str,
) -> Finding:
    """A finding that `recurrence.match` has yet to see. Without a whole rule, a preventable one needs triage."""
    problem = scrub(problem)
    advice = scrub(rule) or problem
    if kind in PROPOSED and not (scrub(rule) and is_whole(advice)):
        kind = TRIAGE
    details = {name: text for name, value in details.items() if (text := _kept(name, value))}
    return Finding(
        call=f"{source}:{call}",
        cause=f"said:{short_id(source, call)}",
        project=project_of(cwd),
        session=occasion,
        at=at or now(),
        advice=advice,
        source=source,
        base=UNFIXED if kind in PROPOSED else DOUBTFUL,  # so that a worded finding speaks for its lesson
        problem=problem,
        evidence=scrub(evidence),
        bypass=bypass.in_text(rule),
        details=details | {"cwd": cwd, "class": kind},
    )


def _kept(name: str, value: str) -> str:
    """A name is of use only whole."""
    return value * is_plain(value) if name in ("file", "skill") else scrub(value)
