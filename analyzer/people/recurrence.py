"""Telling that a free-text finding was seen before."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from analyzer.model import Finding, short_id
from analyzer.safety.prose import is_whole
from analyzer.store import findings, text_index
from analyzer.store.database import Db

if TYPE_CHECKING:
    from analyzer.people.gist import Gist

MOST_COMPARED = 12
_VAGUE = {"review", "comment", "pr", "suggest", "bug", "nit", "ci"}


def match(db: Db, finding: Finding) -> Finding:
    """The finding, with the cause of an earlier one about the same fault if there is one.

    A correction's cause comes from its wording alone, since transcripts are read in any order.
    """
    if finding.source == "correction":
        return replace(finding, cause=_named(finding))
    for earlier in text_index.begin(db, finding.project):
        text_index.put(db, earlier, _text(earlier), _keys(earlier))
    finding = replace(finding, cause=text_index.cause_of(db, finding) or _nearest(db, finding) or _named(finding))
    text_index.put(db, finding, _text(finding), _keys(finding))
    return finding


def record(db: Db, found: Iterable[Finding]) -> list[Finding]:
    """Store findings, each with the lesson that it belongs to."""
    matched = [match(db, finding) for finding in found]
    findings.add(db, matched)
    return matched


def _named(finding: Finding) -> str:
    """The cause that every wording of this rule has, for a whole rule of the project; else the finding's own."""
    from analyzer.people.gist import essence

    text = _text(finding)
    is_rule = finding.source == "correction" or _gist(text).is_rule
    if is_rule and is_whole(text) and _keys(finding) and not _owner(finding):
        return f"rule:{short_id(essence(text))}"
    return finding.cause


def _nearest(db: Db, finding: Finding) -> str:
    from analyzer.people.gist import likeness

    ours = _gist(_text(finding))
    candidates = Counter(text_index.sharing(db, finding.project, _keys(finding))).most_common(MOST_COMPARED)
    score, cause = max(((likeness(ours, _gist(text)), cause) for (text, cause), _ in candidates), default=(0, ""))
    return cause if score else ""


def _text(finding: Finding) -> str:
    """Feedback recurs when its fault does, whatever was proposed against it."""
    return finding.problem if finding.source == "feedback" else finding.advice


def _keys(finding: Finding) -> list[str]:
    """Its terms, and all of them as one. Each skill has its own, and so do rules for every project."""
    terms = sorted(_gist(text := _text(finding)).terms)
    if {*terms} <= _VAGUE or (not is_whole(text) and len(terms) < 3):  # there is no telling what it was about
        return []
    return [f"{_owner(finding)} {term}" for term in dict.fromkeys([" ".join(terms), *terms])]


def _owner(finding: Finding) -> str:
    return finding.details.get("skill") or "~" * (finding.details.get("scope") == "user")


@lru_cache(maxsize=8192)
def _gist(text: str) -> "Gist":
    from analyzer.people import gist

    return gist.of(text)
