"""Making a finding out of people's words. All free text is scrubbed here, so no source can forget to."""

from collections.abc import Mapping
from typing import Literal

from analyzer.hook.places import project_of
from analyzer.model import DOUBTFUL, FUZZY, UNFIXED, Finding, now, short_id
from analyzer.safety import bypass
from analyzer.safety.prose import is_whole, scrub
from analyzer.safety.words import is_plain

Class = Literal[
    "preventable_by_instruction", "preventable_by_skill", "preventable_by_new_skill", "not_preventable", "needs_triage"
]
PROPOSED: tuple[Class, ...] = ("preventable_by_instruction", "preventable_by_skill")  # these become changes
TRIAGE: Class = "needs_triage"
SOURCES = ("correction", "retro", "close", "feedback", "add")


def make(
    source: str,
    call: str,
    occasion: str,
    cwd: str,
    *,
    problem: str,
    rule: str = "",
    kind: Class | None = None,
    evidence: str = "",
    at: str = "",
    project: str = "",
    judged: bool = False,
    details: Mapping[str, str] | None = None,
    keys: Mapping[str, str] | None = None,
) -> Finding:
    """A finding that `recurrence` has yet to see. Without a `kind`, it is preventable if it has a whole rule.

    `details` are free text. `keys` are ids, hashes and checked paths, which are kept as they are. Of a lesson's
    findings, one that was `judged` speaks before a draft, and a draft before one with no rule.
    """
    kept = {name: text for name, value in (details or {}).items() if (text := _kept(name, value))}
    problem, worded = scrub(problem), scrub(rule)
    if kind is None:
        kind = "preventable_by_skill" if "skill" in kept else "preventable_by_instruction"
    if kind in PROPOSED and not (worded and is_whole(worded)):
        kind = TRIAGE
    base = UNFIXED if kind in PROPOSED else DOUBTFUL
    return Finding(
        call=f"{source}:{call}",
        cause=f"said:{short_id(source, call)}",
        project=project or project_of(cwd),
        session=occasion,
        at=at or now(),
        advice=worded or problem,
        source=source,
        base=FUZZY if judged else base,
        problem=problem,
        evidence=scrub(evidence),
        bypass=bypass.in_text(rule),
        details=kept | {name: key for name, key in (keys or {}).items() if key} | {"cwd": cwd, "class": kind},
    )


def has_rule(finding: Finding) -> bool:
    return finding.details.get("class") in PROPOSED


def _kept(name: str, value: str) -> str:
    """A name is of use only whole."""
    if name in ("file", "skill"):
        return value if is_plain(value) else ""
    return scrub(value)
