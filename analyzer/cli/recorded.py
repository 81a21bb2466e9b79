"""How the commands that record findings report on them."""

from analyzer.model import Finding, Json
from analyzer.store import database


def entries(found: list[Finding]) -> list[Json]:
    from analyzer.people import fate

    with database.reading() as db:
        fates = {key: fate.of(db, f) for key, f in {(f.lesson, f.bypass): f for f in found}.items()}
    return [
        {
            "lesson": f.lesson,
            "problem": f.problem,
            "evidence": f.evidence,
            "class": (end := fates[f.lesson, f.bypass]).kind,
            "rule": end.rule,
            "occasions": end.occasions,
            "action": end.action,
            "change": end.change,
            "target": end.target,
        }
        | {name: f.details[name] for name in ("origin", "recurrence", "root_cause", "file") if name in f.details}
        for f in found
    ]
