"""What today's gates make of a fix that release 0.1.0 stored. The two calls are rebuilt from the words that it kept."""

import re
from pathlib import Path

from analyzer.attempts import Attempt, Difference
from analyzer.clients.events import Call
from analyzer.correction import Correction, Kind, Replacement
from analyzer.documents import disk
from analyzer.model import Fix, Json
from analyzer.project.paths import Place
from analyzer.safety import harmless, proofs
from analyzer.shell.command import Command, is_flag
from analyzer.upgrade.old_values import has_fixed_wording

HELD_A_VALUE = "needs a value that skillmend no longer keeps"

_KINDS: dict[str, Kind] = {
    "flag": "option",
    "drop": "option",
    "subcommand": "subcommand",
    "script": "subcommand",
    "field": "field",
    "route": "route",
    "value": "value",
    "method": "value",
    "path": "path",
}


def correction(swap: Json) -> Correction:
    kind = _KINDS[swap["kind"]]
    if kind == "value" and is_flag(swap["old"]):  # that release also called any doubtful swap a value
        kind = "option"
    elif kind == "value" and swap["old"].startswith("/"):
        kind = "route"
    command = [] if kind in ("route", "path") else swap["command"]
    return Correction(kind, command, [Replacement(swap["old"].split(), swap["new"].split(), inside=kind == "field")])


def judge(fix: Fix, old: Json) -> None:
    """Give a fix its kind, and its proof or its reason to wait."""
    if not old["remedy"] and not old["swap"]:
        return
    if has_fixed_wording(old) or old["family"] == "timeouts":
        return
    place = Place(old["project"], old["project"])
    if not (difference := _swapped(old) if old["swap"] else _relaunched(old)):
        fix.hold = fix.hold or harmless.MAY_DIFFER
        return
    fix.kind = difference.kind
    if old["swap"]:
        fix.proof = proofs.proof(difference, proofs.Circumstances(place, old["evidence"].removeprefix("HTTP ")))
    if not fix.proof:
        fix.hold = fix.hold or harmless.reason_to_wait(difference, place)


def _swapped(old: Json) -> Difference:
    swap, kind = old["swap"], correction(old["swap"]).kind
    was, now = swap["old"].split(), swap["new"].split()
    command = swap["command"] or ["cat"]
    failed, working = (_attempt([*command, *words], old) for words in (was, now))
    value = _value_in_skill(old) if kind == "option" else None
    return Difference(kind, failed, working, was, now, kept_value=value, exact=swap["kind"] != "value")


def _value_in_skill(old: Json) -> str | None:
    """The option's value was not stored, but the skill that taught the option shows it."""
    text = disk.read_or_empty(Path(old["skill"], "SKILL.md")) if old["skill"] else ""
    either = "|".join(re.escape(word) for word in (old["swap"]["old"], old["swap"]["new"]) if word)
    found = re.search(rf"(?:{either})[ =]([^\s`-][^\s`]*)", text)
    return found[1] if found else None


def _relaunched(old: Json) -> Difference | None:
    """The same command behind a launcher, by another name, from another folder, or after a step."""
    words, remedy = old["problem"].split(), old["remedy"].split()
    if not words or not remedy:
        return None
    failed = _attempt(words, old)
    if old["family"] == "prerequisites":
        return Difference("step", failed, failed, steps=[_attempt(remedy, old)])
    if remedy[0] == "cd":
        return Difference("folder", failed, _attempt(words, old, folder=remedy[-1]))
    if old["family"] not in ("programs", "environments") or "=" in old["remedy"]:
        return None
    working = _attempt([*remedy, *words[1:]], old)
    return Difference("program", failed, working, words[:1], remedy, exact=False)


def _attempt(words: list[str], old: Json, folder: str = "") -> Attempt:
    call = Call("", "Bash", {}, old["project"], old["at"], agent="", reply="", offset=0, command=" ".join(words))
    return Attempt(call, Command(tuple(words), folder=folder))
