"""The six questions at the end of a task, and what their answers mean."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from analyzer.safety.prose import ANSI

QUESTIONS = {
    "time": "Time invested?",
    "estimate": "Estimate vs actual? (ok, 1.5x, 2x, 3x, >3x, re-scoped)",
    "well": "What went well?",
    "burned": "What burned time?",
    "gaps": "Did a skill, rule or doc fail you? (such as: skill deploy: no staging step)",
    "improvement": "Concrete improvement?",
}
CATCH_ALL = "Anything else worth noting?"
SHORT_FORM_AFTER = 3  # skips in a row

_SKIPS = ("", "skip", "next", "no", "n", "none", "nothing", "-", "\u2014")
_STOPS = ("stop", "wait", "hold on")
_KINDS = r"skill|standing[ _-]order|rule|doc|protocol|memory"
# Three ways to name what fell short: "skill deploy: why", "the deploy skill why" and "docs/setup.md: why".
_GAP = re.compile(
    rf"(?:the )?(?:(?P<kind>{_KINDS})[: ] ?`?(?P<name>\S+?)`?(?::|,| -| \u2014|$)"
    rf"|(?!(?:the|a|one|my|our|no|that|this) )`?(?P<named>\S+?)`? (?P<sort>{_KINDS})\b:?"
    r"|`?(?P<file>\S+\.md)`?:?)(?: (?P<why>.+))?$",
    re.I,
)
# Anywhere in a sentence: "in the deploy skill" or "skill `deploy`".
_SKILL = re.compile(r"\b(?:the|our|in|to) `?/?(?!new\b)([\w:.-]+)`? skill\b|\bskill `/?([\w:.-]+)`", re.I)
# A length of time: "90m", "1.5 hours", "2 days".
_SPAN = re.compile(
    r"(?<![\d.,])(\d+(?:[.,]\d+)?) ?(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])"
)
_ISO_DURATION = re.compile(r"P(?=T?\d)(?:\d+[WD])*(?:T(?:\d+[HM])+)?")
_TIMES = re.compile(r"(?P<over>> ?|over |more than )?(?P<ratio>\d+(?:[.,]\d+)?) ?(?:x|times)\b")
# "Estimated 2h, took 5h", with the same unit both times.
_PLANNED_AND_TAKEN = re.compile(
    r"\D*(?:estimat|plann)\D*(?P<planned>[1-9]\d*) ?(?P<unit>[hdmw])\D*(?:took|actual)\D*(?P<taken>\d+) ?(?P=unit)\D*"
)
_ON_TIME = re.compile(r"ok|on (?:time|target)|as (?:planned|estimated|expected)|spot on|fine")
_RATIOS = {"ok": 1, "1.5x": 1.5, "2x": 2, "3x": 3, ">3x": 3.5}


class Interrupted(Exception):
    """The person stopped before the last question."""


@dataclass(frozen=True)
class Gap:
    kind: str  # empty if the answer names none
    name: str
    why: str


def interview(ask: Callable[[str], str | None], suggestions: Mapping[str, str]) -> dict[str, str]:
    """The answers that were not skipped. `ask` returns None at the end of the input."""
    answers, skips = {}, 0
    for number, (key, question) in enumerate(QUESTIONS.items(), 1):
        if skips == SHORT_FORM_AFTER:
            answers["note"] = _answer(ask(CATCH_ALL) or "")
            break
        offer = suggestions.get(key)
        typed = ask(f"{number}/6 {question}" + (f"\n    Suggested (y accepts): {offer}" if offer else ""))
        if typed is None:
            raise Interrupted
        answers[key] = offer if offer and typed.strip().lower() in ("y", "yes") else _answer(typed)
        skips = 0 if answers[key] else skips + 1
    return {key: answer for key, answer in answers.items() if answer}


def _answer(typed: str) -> str:
    typed = ANSI.sub("", typed)
    typed = "".join(filter(str.isprintable, " ".join(typed.split())))
    if (word := typed.lower().rstrip(".!")) in _STOPS:
        raise Interrupted
    return "" if word in _SKIPS else typed


def points(answer: str) -> list[str]:
    """An answer's points, which a semicolon and a space set apart, outside code."""
    return [point for part in re.findall(r"(?:`[^`]*`|;\S|[^;])+", answer) if (point := part.strip())]


def time_invested(answer: str) -> str:
    """As `~12h`, `PT4H` or `unknown`."""
    if _ISO_DURATION.fullmatch(answer.upper()):
        return answer.upper()
    spans = [(float(n.replace(",", ".")), unit[0]) for n, unit in _SPAN.findall(_in_figures(answer))]
    if not spans:
        return "unknown"
    amount, unit = spans[0]
    if unit == "h" and len(spans) > 1 and spans[1][1] == "m":  # "1h 30m"
        amount = round(amount + spans[1][0] / 60, 1)
    return f"~{amount:g}{unit}"


def estimate(answer: str) -> str:
    """The nearest of the values that the field allows; empty if the answer gives none."""
    said = answer.lower().replace("\u00d7", "x").replace("twice", "2x").replace("double", "2x").replace("triple", "3x")
    if re.search(r"re-?scoped?|scope changed", said):
        return "re-scoped"
    if times := _TIMES.search(said):
        ratio = float(times["ratio"].replace(",", "."))
        if times["over"] and ratio >= 3:
            return ">3x"
    elif spans := _PLANNED_AND_TAKEN.fullmatch(said):
        ratio = int(spans["taken"]) / int(spans["planned"])
    else:
        return "ok" if _ON_TIME.match(said) else ""
    return min(_RATIOS, key=lambda name: abs(_RATIOS[name] - ratio))


def gaps(answer: str) -> list[Gap]:
    found = []
    for point in points(re.sub(r"(?i)^yes[,:] ", "", answer)):
        if gap := _GAP.match(point):
            kind = re.sub(r"[ -]", "_", (gap["kind"] or gap["sort"] or "doc").lower())
            found.append(Gap(kind, gap["name"] or gap["named"] or gap["file"], gap["why"] or point))
        elif skill := skill_named(point):
            found.append(Gap("skill", skill, point))
        else:
            found.append(Gap("", "", point))
    return found


def skill_named(point: str) -> str:
    named = _SKILL.search(point)
    return (named[1] or named[2]) if named else ""


def _in_figures(answer: str) -> str:
    said = re.sub(r"half an hour", "30m", answer.lower())
    return re.sub(r"\b(?:an?|one) (?=hour|day|week)", "1", said)
