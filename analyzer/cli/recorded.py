"""How the commands that record findings report on them."""

from analyzer.model import Finding, Json
from analyzer.store import database

_DETAILS = ("id", "origin", "recurrence", "root_cause", "file")


def entries(found: list[Finding], *, diffs: bool = False) -> list[Json]:
    from analyzer.people import outcome

    listed = []
    with database.reading() as db:
        for finding in found:
            end = outcome.of(db, finding)
            entry: Json = {
                "lesson": end.lesson,
                "problem": finding.problem,
                "evidence": finding.evidence,
                "class": end.kind,
                "rule": end.rule,
                "occasions": end.occasions,
                "action": end.action,
                "change": end.change.id if end.change else "",
                "target": end.target,
            }
            if diffs:
                entry["diff"] = end.diff
            listed.append(entry | {name: finding.details[name] for name in _DETAILS if name in finding.details})
    return listed
