"""The records of release 0.1.0, as today's."""

import re
from collections.abc import Collection
from dataclasses import fields, replace

from analyzer.changes import diffs
from analyzer.documents.edits import Edit, Mark
from analyzer.documents.placement import Placement
from analyzer.documents.splices import Splice
from analyzer.hook.places import checkout_of
from analyzer.model import (
    Finding,
    Fix,
    Forms,
    Json,
    PersonFinding,
    Scope,
    Session,
    Teacher,
    ToolFinding,
    Trigger,
    short_id,
)
from analyzer.safety import identifiers, prose
from analyzer.store.changes import Change
from analyzer.upgrade import old_fixes
from analyzer.upgrade.old_values import has_fixed_wording, without

RULE = "release-0.1.0"  # stands for whichever rule of that release worded a fact

_SCOPES: dict[str, Scope] = {"project": "project", "portable": "tool", "dialect": "machine"}
# The details of a person's finding that are ids, hashes or paths. All others are free text.
_KEYS = ("cites", "class", "cwd", "document", "file", "id", "place", "place_line", "place_old", "skill", "wording")
# Advice that gives its remedy first: "Run `pytest` as `uv run pytest`: it is not on PATH."
_FACT_LAST = re.compile(r"(?:Run|Use) (?P<subject>`[^`]+`).*: (?:otherwise )?(?:it (?P<of_it>.+)|(?P<fact>`.+))")


def session(old: Json) -> Session:
    return replace(Session(**old), title=prose.title(old["title"]))


def person_finding(old: Json) -> PersonFinding:
    found = PersonFinding(**_shared_fields(old))
    found.advice, found.problem, found.evidence = map(prose.scrub, (found.advice, found.problem, found.evidence))
    if found.source == "correction":
        found.evidence = ""  # it quoted the prompt
    found.details = {name: text if name in _KEYS else prose.scrub(text) for name, text in old["details"].items()}
    return found


def tool_finding(old: Json, values: Collection[str]) -> ToolFinding:
    """`values` are left out of it. A cause that holds one becomes a hash, which gives the lesson another id."""
    found = ToolFinding(**_shared_fields(old), one_off=old["one_off"], during=old["during"], advised=old["advised"])
    fact = _fact(old)
    if without(found.cause, values) != found.cause:
        found.cause = f"{found.cause.partition(' ')[0]} {short_id(found.cause)}"
    found.rule = RULE if fact else ""
    found.problem = without(found.problem, values)
    found.advice = without(fact, values) or f"`{found.problem}` failed."
    found.checkout = checkout_of(old["skill"]) if "/.claude/worktrees/" in old["skill"] else old["project"]
    found.forms = Forms(*(text if without(text, values) == text else "" for text in _forms(old)))
    found.scope = "project" if values else _SCOPES[old["scope"]]
    if trigger := old["trigger"]:
        lower = [value.lower() for value in values]
        words, errors = ([one for one in trigger[key] if without(one, lower) == one] for key in ("words", "errors"))
        found.trigger = Trigger(trigger["tool"], words, errors) if errors else None
    if old["skill"]:
        edition = old["details"].get("edition", "")
        found.teachers = [Teacher(f"{old['skill']}/SKILL.md", old["skill_name"], old["skill_loaded"], edition)]
    if old["fixes"]:
        found.fix = _fix(old, values)
    return found


def change(old: Json, values: Collection[str], checkout: str) -> Change:
    """A note that held a value keeps a gap in its place, by which an undo still finds the line."""
    swap, place = old["edit"]["swap"], old["edit"].get("placement")
    same = {name: value for name, value in old.items() if name not in ("edit", "marks")}
    new = Change(**same, checkout=checkout, document=old["path"])
    new.notes = [prose.scrub(note) for note in new.notes]
    new.reason = without(new.reason, values)
    if swap:
        new.edit = Edit(old_fixes.correction(swap))
        is_route = swap["kind"] in ("route", "value") and swap["old"].startswith("/") and swap["new"].startswith("/")
        written = swap["new"][1:] if is_route else swap["new"]  # a route was replaced without its first slash
        new.marks = [
            Mark(mark["digest"], [Splice(column, was, written) for column, was in mark["splices"]])
            for mark in old["marks"]
        ]
    elif new.undoes:
        new.diff = without(new.diff, values)
    else:
        line = without(identifiers.hide(old["edit"]["line"], prose.GAP), values)
        new.edit = Edit(line=line, placement=place and Placement(**place))
        new.diff = diffs.stored(new.path, new.edit, new.lesson)
    return new


def _shared_fields(old: Json) -> Json:
    return {field.name: old[field.name] for field in fields(Finding)}


def _forms(old: Json) -> tuple[str, str, str]:
    return old["subject"], old["avoid"], old["use"]


def _fact(old: Json) -> str:
    """The advice without its remedy; empty where the two cannot be told apart."""
    advice: str = old["advice"]
    if has_fixed_wording(old) or not (old["remedy"] or old["swap"]):
        return advice
    if (found := _FACT_LAST.fullmatch(advice)) and old["family"] != "prerequisites":
        return found["fact"] or f"{found['subject']} {found['of_it']}"
    fact, has_remedy, _ = advice.partition("; ")
    return f"{fact}." if has_remedy else ""


def _fix(old: Json, values: Collection[str]) -> Fix:
    fix = Fix(old["fixes"], without(old["advice"], values), at=old["at"], hold=old["hold"])
    fix.remedy = without(old["remedy"], values)
    fix.calls_lost, fix.seconds_lost = old["calls_lost"], old["seconds_lost"]
    if fix.advice != old["advice"]:
        fix.hold = old_fixes.HELD_A_VALUE
        return fix
    old_fixes.judge(fix, old)
    if old["skill"]:
        fix.correction = old_fixes.correction(old["swap"]) if old["swap"] else None
        fix.note = without(old["note"], values) or (fix.advice if fix.remedy else "")
    return fix
