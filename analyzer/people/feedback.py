"""A validator's feedback on one iteration, and what it comes to beside the feedback before it."""

import re
from dataclasses import dataclass

from analyzer.model import Finding, short_id
from analyzer.people import finding, judging, rules
from analyzer.safety.prose import is_whole, scrub

SAME_FEATURE, FEATURES, VALIDATOR_FAULTS, ESCALATE_AT = 2, 3, 3, 3

# Each root cause: the words that give it away, and what a retry should do about it.
CAUSES = {
    "scope-creep": (
        r"out of scope|scope creep|unrelated|unrequested|not (?:asked|requested)|nobody asked|over-?engineer",
        "Take out whatever was not asked for.",
    ),
    "misunderstanding": (
        r"misunderst|misread|misinterpret|not what|wrong requirement|(?:not|n't) match the (?:spec|req)",
        "Read the request again, and restate it before changing anything.",
    ),
    "integration-blind-spot": (
        r"\b(?:breaks?|broke)\b|downstream|callers?\b|backwards?.compat|incompatible|integration(?! test)",
        "Find everything that depends on the change, and test it too.",
    ),
    "incomplete-analysis": (
        r"edge case|corner case|overlook|(?:not|n't) (?:consider|account)|missed|incomplete",
        "List the cases and requirements first, and check the work against each.",
    ),
    "quality-shortcut": (
        r"hard-?coded|\btodo\b|rushed|skipped|copy.past|\bstub",
        "Finish the tests, validation and error handling before resubmitting.",
    ),
    "technical-gap": (
        r"deprecated|race condition|deadlock|\bleak|thread.safe|misuse|wrong (?:api|algorithm)|injection|overflow",
        "Check the documentation of what you use, and prove the fix with a small test.",
    ),
}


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
    verdict = judging.judge(text, advice=True)
    cause = cause or next((name for name, (words, _) in CAUSES.items() if re.search(words, text, re.I)), "")
    cause = cause or ("quality-shortcut" if verdict.rule and not rules.order(text) else "")
    names = {"feature": where.feature, "stage": where.stage, "validator": where.validator}
    keys = {f"{name}_key": short_id(value.strip().casefold()) for name, value in names.items()}
    found = finding.make(
        "feedback",
        short_id(*keys.values(), str(where.iteration), scrub(text)),
        f"feature-{keys['feature_key']}",
        cwd,
        kind="preventable_by_instruction" if prevention else verdict.kind,
        problem=text,
        rule=rules.order(prevention) or prevention or verdict.rule,
        evidence=f"Iteration {where.iteration} of {where.feature}, from {where.validator}",
        root_cause=cause,
        prevention=prevention,
        **names | details,
    )
    found.details |= keys | {"iteration": str(where.iteration), "status": "PENDING"}  # names may have gaps; keys never
    return found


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
    cause = latest.details.get("root_cause")
    same = {
        _iteration(f) for f in stage if f.lesson == latest.lesson or (cause and f.details.get("root_cause") == cause)
    }
    attempts = sorted((f for f in stage if _iteration(f) < _iteration(latest)), key=_iteration)
    return Outlook([text for due, text in alerts if due], len(same) >= ESCALATE_AT, attempts, _guidance(latest))


def _guidance(found: Finding) -> list[str]:
    details, blocking = found.details, found.details.get("severity", "").lower() == "blocking"
    steps = [f"Fix{' before anything else' * blocking}: {found.problem}"]
    steps += [f"{name.title()}: {details[name]}" for name in ("expected", "actual") if name in details]
    if found.advice != found.problem and is_whole(found.advice) and not found.bypass:
        steps.append(f"Prevention: {found.advice}")
    return steps + ([CAUSES[details["root_cause"]][1]] if "root_cause" in details else [])


def _iteration(found: Finding) -> int:
    return int(found.details["iteration"])
