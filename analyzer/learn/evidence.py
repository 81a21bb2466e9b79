"""A lesson's findings, sorted into independent sessions and remedies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analyzer.model import AnyFinding, Finding, Fix, ToolFinding


@dataclass
class Evidence:
    findings: list[AnyFinding]  # in time order, each once
    lineage: dict[str, str]  # session: a name that it shares with its forks
    best: AnyFinding
    agreeing: int  # independent sessions that found the best finding's remedy for themselves
    dissenting: int  # those that found another for the same word

    @property
    def failures(self) -> list[ToolFinding]:
        return [finding for finding in self.findings if isinstance(finding, ToolFinding)]

    def sessions(self, findings: Iterable[Finding]) -> set[str]:
        return {self.lineage[finding.session] for finding in findings}


def weigh(copies: Sequence[AnyFinding], roots: dict[str, str]) -> Evidence:
    findings, lineage = once(copies), _lineage(copies, roots)
    backers: dict[tuple[str, str], set[str]] = defaultdict(set)
    for finding in findings:
        if isinstance(finding, ToolFinding) and finding.fix and not finding.advised:
            backers[_remedy(finding)].add(lineage[finding.session])

    def merit(finding: AnyFinding) -> tuple[object, ...]:
        if not isinstance(finding, ToolFinding) or not (fix := finding.fix):
            return (False, not finding.bypass, finding.base, finding.at)
        support = len(backers.get(_remedy(finding), ()))
        return (True, bool(fix.remedy), not fix.hold, support, finding.base, bool(fix.correction), finding.at)

    best = max(findings, key=merit)
    if not isinstance(best, ToolFinding) or not best.fix:
        return Evidence(findings, lineage, best, 0, 0)
    word, remedy = _remedy(best)
    agreeing = backers.pop((word, remedy), set())
    rivals = [sessions for (its_word, other), sessions in backers.items() if other and its_word == word]
    return Evidence(findings, lineage, best, len(agreeing), len(set().union(*rivals) - agreeing))


def _remedy(finding: ToolFinding) -> tuple[str, str]:
    """Paths that lack one prefix have one remedy, whatever their ends."""
    assert finding.fix
    word = "" if finding.cause.startswith("module ") else finding.word
    return ("", finding.cause) if finding.cause.startswith("prefix ") else (word, finding.fix.remedy)


def fix_of(finding: Finding) -> Fix | None:
    return finding.fix if isinstance(finding, ToolFinding) else None


def once[F: Finding](findings: Iterable[F]) -> list[F]:
    """Each finding once, in the same order; of a fork's copies, the first that saw the fix."""
    kept: dict[tuple[str, str], F] = {}
    for finding in findings:
        key = finding.call, finding.cause
        if key not in kept or (fix_of(finding) and not fix_of(kept[key])):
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
