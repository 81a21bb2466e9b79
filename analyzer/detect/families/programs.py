"""A program that is not there, or may not be executed."""

import re
from posixpath import basename

from analyzer.clients.events import Call
from analyzer.detect import launch, meaning, usage
from analyzer.detect.episode import Episode
from analyzer.detect.fault import LAUNCH, Fault, fixed, grammar, hints, suspects, wording
from analyzer.detect.launch import Change
from analyzer.model import FUZZY, Finding
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, family, stands_in

HINTS = hints(
    ": not found|command not found|env: |not recognized|failed to spawn|no version is set|"
    "was not found; run|permission denied"
)

_MESSAGES = {
    "not found": grammar(
        r"command not found: TOKEN$",
        r"(?:^|: )TOKEN: (?:command )?not found",
        r"^env: TOKEN: No such file",
        r"TOKEN is not recognized as",
        r"Failed to spawn: TOKEN",
        r"^TOKEN was not found; run without arguments",
    ),
    "without a version": grammar(r"No version is set for (?:command|shim:) TOKEN"),
    "not executable": grammar(r"\d: TOKEN: Permission denied", r"\d: permission denied: TOKEN"),
}
_STATES = {"not found": "is not on PATH", "without a version": "has no version set here"}
_ON_EVERY_MACHINE = BYSTANDERS - {"jq", "rg", "tree"}


def recognise(call: Call, output: str) -> Fault | None:
    for kind, messages in _MESSAGES.items():
        for match in filter(None, (message.search(output) for message in messages)):
            for command in suspects(call):
                for name in (command.words[0], command.argv[0]):
                    if match["token"] in (name, family(name).title()):  # Windows says "Python" for `python3`
                        return Fault(call, kind, name, wording(match), command, LAUNCH, head=(name,))
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    if name in _ON_EVERY_MACHINE and episode.call.tool == "Bash":
        return None  # the command line broke its own PATH
    if f"`{name}" in episode.call.command:
        return None  # prose in backticks, run by accident
    state = _STATES.get(fault.kind, "is not executable")
    finding = fault.unfixed(f"{fault.kind} {basename(name)}", f"{fault.title} {state}.", shown=fault.names)
    finding.avoid = name if name == failed.words[0] else usage.form(failed, depth=1)
    finding.subject = family(name) if name == failed.argv[0] else finding.subject

    def cured(call: Call, advice: str, then: str, remedy: str, use: str = "") -> Finding:
        local = fault.kind == "without a version" or re.search(r"[/.=]|^cd ", f"{remedy} {name}")
        scope = "project" if local else "portable"
        note = f"If {fault.title} is {fault.kind}, {then}."
        return fixed(finding, [call], advice, remedy, note=note, use=use, scope=scope)

    for call, fix in episode.attempts():
        if (
            basename(name) in map(basename, (*fix.wrapper, fix.argv[0]))
            or _interprets(fix, name)
            or launch.prefix(failed, fix)
        ):
            if not (change := _launched(episode, call, fix)):
                return None  # it is there now
            use = usage.form(fix, depth=1) if change.how.startswith("as ") else ""
            finding.avoid = finding.avoid if use else ""  # in the right folder or environment, it works as it stands
            return cured(
                call, f"Run {fault.title} {change.how}: it {state}.", f"run it {change.how}", change.remedy, use
            )
        if name in ("timeout", "gtimeout") and fix.words == failed.argv:
            return cured(call, f"{fault.title} {state}; run the command without it.", "leave it out", "")
        if other := _stand_in(episode, call, fix):
            advice = f"Use {code(*other)}: {fault.title} {state}."
            return cured(call, advice, f"use {code(*other)}", " ".join(other), " ".join(other[:2]))
    if fault.kind != "not executable" and (workaround := episode.workaround()):
        return fixed(finding, [workaround], finding.advice, "", base=FUZZY, resolution="another command")
    finding.one_off = failed.words == (name,) and len(episode.tried) > 1  # a word that broke loose from its quotes
    return finding


def _interprets(fix: Command, script: str) -> bool:
    return fix.name[0] in INTERPRETERS and fix.name[1:2] == (basename(script),)


def _launched(episode: Episode, call: Call, fix: Command) -> Change | None:
    if _interprets(fix, episode.fault.token):
        return Change(f"as {code(*fix.head[:2])}", " ".join(fix.head[:2]))
    change = launch.difference(episode, call, fix)
    return None if change and change.how.startswith("as ") and fix.words[0] == episode.fault.token else change


def _stand_in(episode: Episode, call: Call, fix: Command) -> list[str]:
    """The words that took the missing program's place, if this command does its job."""
    name, failed = episode.fault.token, episode.command
    if "-".join(fix.words[:2]) == name or fix.words[1:2] == (name,):  # `docker compose`, `uv pip`
        return list(fix.words[:2])
    at = 0 if failed.wrapper[:1] == (name,) or meaning.alike(name, fix.words[0]) else len(fix.wrapper)
    other, arguments = basename(fix.words[at]), failed.words[failed.words.index(name) + 1 :]
    akin = meaning.alike(name, other) or other in (f"g{name}", f"{name}find") or stands_in(family(name), other)
    same_arguments = len(arguments) > 1 and fix.words[at + 1 :] == arguments and other not in BYSTANDERS
    if family(other) == family(name) or (
        fix.words not in episode.tried and (same_arguments or (akin and episode.same_target(call)))
    ):
        return launch.spelling(episode, call, fix)[: at + 1] if at or not fix.wrapper else [fix.words[0]]
    return []
