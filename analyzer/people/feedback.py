"""A validator's feedback on one iteration, and what it comes to beside the feedback before it."""

from dataclasses import dataclass

from analyzer.model import Finding, short_id
from analyzer.people import finding, sentences
from analyzer.safety.prose import is_whole, scrub

SAME_FEATURE, FEATURES, VALIDATOR_FAULTS, ESCALATE_AT = 2, 3, 3, 3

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
    attempts: list[Finding]  # the earlier ones at this stage of the feature
    guidance: list[str]


def reflection(cwd: str, where: Round, text: str, cause: str, prevention: str, **details: str) -> Finding:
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


def outlook(latest: Finding, history: list[Finding]) -> Outlook:
    """`history` is all of the project's feedback, the latest included."""

    def alike(among: list[Finding], *keys: str) -> list[Finding]:
        return [f for f in among if all(f.details.get(key) == latest.details.get(key) for key in keys)]

    fault = [f for f in history if f.lesson == latest.lesson]
    rounds = len({(f.details["stage_key"], _iteration(f)) for f in alike(fault, "feature_key")})
    features = len({f.details["feature_key"] for f in fault})
    faults = len({f.lesson for f in alike(history, "validator_key")})
    alerts = [
        (rounds >= SAME_FEATURE, f"Root cause not addressed: the same failure in {rounds} iterations of this feature."),
        (features >= FEATURES, f"Systemic pattern: the same failure in {features} features."),
        (faults >= VALIDATOR_FAULTS, f"Validator focus area needs attention: {faults} different failures from it."),
    ]
    stage = [f for f in alike(history, "feature_key", "stage_key") if _iteration(f) <= _iteration(latest)]
    attempts = sorted((f for f in stage if _iteration(f) < _iteration(latest)), key=_iteration)
    return Outlook([text for due, text in alerts if due], _is_stuck(latest, stage), attempts, _guidance(latest))


def _is_stuck(latest: Finding, stage: list[Finding]) -> bool:
    """Whether enough iterations may have had one root cause. One that nobody classified may have had any."""
    known = latest.details.get("root_cause")
    for cause in [known] if known else CAUSES:
        alike = [f for f in stage if f.lesson == latest.lesson or f.details.get("root_cause", cause) == cause]
        if len(set(map(_iteration, alike))) >= ESCALATE_AT:
            return True
    return False


def _guidance(found: Finding) -> list[str]:
    details = found.details
    is_blocking = details.get("severity", "").lower() == "blocking"
    steps = [f"{'Fix before anything else' if is_blocking else 'Fix'}: {found.problem}"]
    steps += [f"{name.title()}: {details[name]}" for name in ("expected", "actual") if name in details]
    if "prevention" in details and is_whole(found.advice) and not found.bypass:
        steps.append(f"Prevention: {found.advice}")
    return steps


def _iteration(found: Finding) -> int:
    return int(found.details["iteration"])
