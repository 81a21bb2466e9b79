"""What rules alone can make of a remark by a reviewer: its class, and the rule that would have prevented it."""

import re
from dataclasses import dataclass

from analyzer.people import finding, rules, themes
from analyzer.people.finding import TRIAGE, Class

_SKILL = re.compile(r"\b(?:the|our|in|to) `?/?(?!new\b)([\w:.-]+)`? skill\b|\bskill `/?([\w:.-]+)`", re.I)
_NEW_WORKFLOW = re.compile(
    r"\b(?:need|create|write|add|want|have|build) (?:a|an) (?:[\w-]+ ){0,3}(?:skill|workflow|runbook|checklist)\b", re.I
)
# An order to edit the instructions is for their keeper. Written into them, it would have every agent edit them.
_CHORE = re.compile(
    r"(?:please |we should )?(?:add|update|change|fix|make|document|mention|note|rewrite|remove|put|tell)\b.*?"
    r"(?:\bskill|(?:CLAUDE|AGENTS|GEMINI|SKILL)\.md|\ba rule)\b`?(?:(?::| to| that) (?P<order>.+))?",
    re.I,
)
_ADDITION = re.compile(r"(?:please |we should )?(?:add|document|mention) (.+) (?:to|in) the \S+ skill\W*$", re.I)
_NO_FAULT = re.compile(r"(?:lgtm|nice|great|thanks|thank you|looks good|good catch|\+1)\b[\w ]{0,20}\W*$", re.I)


@dataclass(frozen=True)
class Verdict:
    kind: Class
    sentence: str  # the one that decided it, which is all that is kept of the remark
    rule: str = ""
    root_cause: str = ""
    skill: str = ""


def judge(remark: str, *, advice: bool = False) -> Verdict:
    """`advice` says that the remark answers a request for a rule, so that any order counts as one."""
    sentences = rules.sentences(remark)[:20] or [""]
    skill = skill_named(" ".join(sentences))
    preventable = finding.preventable(skill)
    for sentence in sentences:
        if _NEW_WORKFLOW.search(sentence):
            return Verdict("preventable_by_new_skill", sentence, root_cause="No skill covers this work.")
        if chore := _CHORE.match(sentence):
            rule = rules.order(chore["order"] or "")
            if skill and not rule and (lacking := _ADDITION.match(sentence)):
                rule = rules.known_gap(skill, "skill", f"it lacks {lacking[1]}")
            return Verdict(preventable if rule else TRIAGE, sentence, rule, "The instructions lack it.", skill)
        if rule := (rules.order if advice else rules.standing)(sentence):
            return Verdict(preventable, sentence, rule, "No instruction says so.", skill)
    for sentence in sentences:
        if theme := themes.of(sentence):
            kind = preventable if theme.rule else "not_preventable"
            return Verdict(kind, sentence, theme.rule, theme.root_cause, skill)
    if faults := [sentence for sentence in sentences if not _NO_FAULT.match(sentence)]:
        return Verdict(TRIAGE, next((fault for fault in faults if fault.count(" ") > 3), faults[0]), skill=skill)
    return Verdict("not_preventable", sentences[0], root_cause="It names no fault.")


def skill_named(text: str) -> str:
    named = _SKILL.search(text)
    return (named[1] or named[2]) if named else ""
