"""A lesson's findings, sorted into independent sessions and remedies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analyzer.model import Finding


@dataclass
class Evidence:
    findings: list[Finding]  # in time order, each once
    lineage: dict[str, str]  # session: a name that it shares with its forks
    best: Finding
    agreeing: int  # independent sessions that found the best finding's remedy for themselves
    dissenting: int  # those that found another

    def sessions(self, findings: Iterable[Finding]) -> set[str]:
        return {self.lineage[finding.session] for finding in findings}


def weigh(copies: Sequence[Finding], roots: dict[str, str]) -> Evidence:
    findings, lineage = once(copies), _lineage(copies, roots)
    backers: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        if finding.fixes and not finding.advised:
            backers[finding.remedy].add(lineage[finding.session])

    def merit(f: Finding) -> tuple[object, ...]:
        support = len(backers.get(f.remedy, ())) if f.fixes else 0
        return (
            bool(f.fixes),
            not f.bypass,
            bool(f.remedy),
            support,
            not f.hold,
            f.base,
            bool(f.swap),
            bool(f.skill),
            f.at,
        )

    best = max(findings, key=merit)
    agreeing = backers.pop(best.remedy, set())
    backers.pop("", None)  # doing without is no rival remedy
    return Evidence(findings, lineage, best, len(agreeing), len(set().union(*backers.values()) - agreeing))


def once(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding once, in the same order; of a fork's copies, the first that saw the fix."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        key = finding.call, finding.cause
        if key not in kept or (finding.fixes and not kept[key].fixes):
            kept[key] = finding
    return list(kept.values())


def _lineage(copies: Sequence[Finding], roots: dict[str, str]) -> dict[str, str]:
    """Sessions that share a tool-use id are one."""
    parent: dict[str, str] = {}

    def top(key: str) -> str:
        while parent.setdefault(key, key) != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for finding in copies:
        for shared in filter(None, (finding.call, roots.get(finding.session))):
            parent[top(shared)] = top(finding.session)
    return {finding.session: top(finding.session) for finding in copies}
