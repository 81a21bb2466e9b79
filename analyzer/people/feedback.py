"""A validator's feedback on one iteration, and what it comes to beside the feedback before it."""

from dataclasses import dataclass

from analyzer.model import PersonFinding, short_id
from analyzer.people import finding, sentences
from analyzer.safety.prose import is_whole, scrub

# From how many there is an alert.
SAME_FEATURE = 2  # iterations of one feature with the same failure
FEATURES = 3  # features with the same failure
VALIDATOR_FAULTS = 3  # different failures from one validator
ESCALATE_AT = 3  # iterations of one stage with the same root cause

CAUSES = (
    "scope-creep",
    "misunderstanding",
    "integration-blind-spot",
    "incomplete-analysis",
    "quality-shortcut",
    "technical-gap",
)


@dataclass(frozen=True)
class Round:
    feature: str
    stage: str
    validator: str
    iteration: int


@dataclass(frozen=True)
class Outlook:
    alerts: list[str]
    escalated: bool
    attempts: list[PersonFinding]  # the earlier ones at this stage of the feature
    guidance: list[str]


def reflection(cwd: str, where: Round, text: str, cause: str, prevention: str, **details: str) -> PersonFinding:
    names = {"feature": where.feature, "stage": where.stage, "validator": where.validator}
    keys = {f"{name}_key": short_id(value.strip().casefold()) for name, value in names.items()}  # names may have gaps
    return finding.make(
        "feedback",
        short_id(*keys.values(), str(where.iteration), scrub(text)),
        f"feature-{keys['feature_key']}",
        cwd,
        problem=text,
        rule=sentences.as_line(prevention) or sentences.standing_rule(text),
        evidence=f"Iteration {where.iteration} of {where.feature}, from {where.validator}",
        details=names | details | {"root_cause": cause, "prevention": prevention},
        keys=keys | {"iteration": str(where.iteration), "status": "PENDING"},
    )


def outlook(latest: PersonFinding, history: list[PersonFinding]) -> Outlook:
    """`history` is all of the project's feedback, the latest included."""
    stage = [f for f in _alike(history, latest, "feature_key", "stage_key") if _iteration(f) <= _iteration(latest)]
    attempts = sorted((f for f in stage if _iteration(f) < _iteration(latest)), key=_iteration)
    return Outlook(_alerts(latest, history), _is_stuck(latest, stage), attempts, _guidance(latest))


def _alike(among: list[PersonFinding], latest: PersonFinding, *keys: str) -> list[PersonFinding]:
    return [f for f in among if all(f.details.get(key) == latest.details.get(key) for key in keys)]


def _alerts(latest: PersonFinding, history: list[PersonFinding]) -> list[str]:
    same_failure = [f for f in history if f.lesson == latest.lesson]
    rounds = len({(f.details["stage_key"], _iteration(f)) for f in _alike(same_failure, latest, "feature_key")})
    features = len({f.details["feature_key"] for f in same_failure})
    faults = len({f.lesson for f in _alike(history, latest, "validator_key")})
    alerts = []
    if rounds >= SAME_FEATURE:
        alerts.append(f"Root cause not addressed: the same failure in {rounds} iterations of this feature.")
    if features >= FEATURES:
        alerts.append(f"Systemic pattern: the same failure in {features} features.")
    if faults >= VALIDATOR_FAULTS:
        alerts.append(f"Validator focus area needs attention: {faults} different failures from it.")
    return alerts


def _is_stuck(latest: PersonFinding, stage: list[PersonFinding]) -> bool:
    """Whether enough iterations may have had one root cause. One that nobody classified may have had any."""
    known = latest.details.get("root_cause")
    for cause in [known] if known else CAUSES:
        alike = [f for f in stage if f.lesson == latest.lesson or f.details.get("root_cause", cause) == cause]
        if len(set(map(_iteration, alike))) >= ESCALATE_AT:
            return True
    return False


def _guidance(found: PersonFinding) -> list[str]:
    details = found.details
    is_blocking = details.get("severity", "").lower() == "blocking"
    steps = [f"{'Fix before anything else' if is_blocking else 'Fix'}: {found.problem}"]
    steps += [f"{name.title()}: {details[name]}" for name in ("expected", "actual") if name in details]
    if "prevention" in details and is_whole(found.advice) and not found.bypass:
        steps.append(f"Prevention: {found.advice}")
    return steps


def _iteration(found: PersonFinding) -> int:
    return int(found.details["iteration"])
