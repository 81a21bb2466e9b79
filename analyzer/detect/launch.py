"""The same command, launched another way: by another name or path, in a wrapper, with a variable or elsewhere."""

import re
from typing import NamedTuple

from analyzer.clients.events import Call
from analyzer.detect.episode import Episode
from analyzer.model import Finding
from analyzer.safety.words import code, may_show, plain
from analyzer.shell.command import ASSIGNMENT, Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, PACKAGE_OPTIONS

_INCIDENTAL = ("time", "timeout", "xargs", "nohup", "env")
_HOME = re.compile(r"(?<![\w/])(?:/(?:home|Users)/[^/:]+|\$HOME|\$\{HOME\})(?=/)")


class Change(NamedTuple):
    how: str  # ends the sentence "Run it ..."
    remedy: str


def difference(episode: Episode, call: Call, fix: Command) -> Change | None:
    """How a fix was launched otherwise than the failed command."""
    failed = episode.command
    if words := prefix(failed, fix):
        return Change(f"as {code(*words, failed.argv[0])}", " ".join(words))
    if (launcher := spelling(episode, call, fix)) != spelling(episode, episode.call, failed):
        launcher += [word for word in fix.argv[1:] if word == failed.argv[0]]  # the script, now given to a runner
        return Change(f"as {code(*launcher)}", " ".join(launcher))
    if settings := [setting for setting in _settings(call, fix) if setting not in _settings(episode.call, failed)]:
        shown = " ".join(_shown(episode, setting) for setting in settings[:2])
        return Change(f"with `{shown}`", shown)
    if steps := [step for step in _before(call, fix) if prepares(step) and step.words not in episode.tried]:
        shown = " && ".join(_preparation(episode, call, step) for step in steps[:3])
        return Change(f"after `{shown}`", shown)
    there = episode.relative(".", call, fix)
    if there and there != episode.relative(".", episode.call, failed):
        return Change("from the project's root" if there == "." else f"from {code(f'{there}/')}", f"cd {there}")
    for flag in PACKAGE_OPTIONS:
        if flag not in failed.flags and (value := fix.value_of(flag)):
            return Change(f"with {code(flag, value)}", f"{flag} {value}")
    return None


def prefix(failed: Command, fix: Command) -> Words:
    """The words of a launcher that we do not know, such as `docker exec web`, put before the same command."""
    if failed.argv[0] not in fix.argv[1:8] or fix.program in (*BYSTANDERS, *INTERPRETERS):
        return ()
    at = fix.words.index(failed.argv[0], len(fix.wrapper) + 1)
    same = failed.argv[1:] and fix.words[at + 1 : at + 2] == failed.argv[1:2]
    return fix.words[:at] if same or "exec" in fix.words[:at] else ()


def prepares(command: Command) -> bool:
    """Whether a command only sets up the shell."""
    words = command.words
    return words[0] in ("source", ".", "eval") or words[1:2] in (("activate",), ("use",)) or words == ("set", "-a")


def _preparation(episode: Episode, call: Call, step: Command) -> str:
    if inner := re.fullmatch(r"\$\((.{1,40})\)", step.words[-1]):
        return f'eval "$({" ".join(map(plain, inner[1].split()))})"'
    return " ".join(plain(_path(episode, call, step, word)) for word in step.words[:3])


def unless_strayed(episode: Episode, finding: Finding) -> Finding:
    """Coming back from a folder where an earlier `cd` had left the shell is most likely a one-off."""
    strayed = finding.remedy.startswith("cd ") and episode.relative(".", episode.call, episode.command) != "."
    return finding.doubted() if strayed else finding


def spelling(episode: Episode, call: Call, command: Command) -> list[str]:
    """The wrapper and program as advice would give them."""
    wrapper = () if command.wrapper[:1] and command.wrapper[0] in _INCIDENTAL else command.wrapper
    return [_path(episode, call, command, word) for word in (*wrapper, command.argv[0]) if not ASSIGNMENT.match(word)]


def _path(episode: Episode, call: Call, command: Command, word: str) -> str:
    if word.startswith("/") and (inside := episode.relative(word, call, command)):
        return inside if "/" in inside else f"./{inside}"
    return _HOME.sub("~", word)


def _before(call: Call, command: Command) -> tuple[Command, ...]:
    commands = parse(call.command)
    return commands[: commands.index(command)] if command in commands else ()


def _settings(call: Call, command: Command) -> list[str]:
    exported = [word for step in _before(call, command) if step.words[0] == "export" for word in step.words]
    return [word for word in (*exported, *command.env, *command.wrapper) if ASSIGNMENT.match(word)]


def _shown(episode: Episode, setting: str) -> str:
    """A variable, with its value where that may be shown."""
    name, _, value = setting.partition("=")
    value = _HOME.sub("~", value.replace(episode.project, ".")).removeprefix("./")
    if not may_show(name, value):
        return f"{plain(name)}=…"
    return f"{plain(name)}='{value}'" if " " in value else f"{plain(name)}={value}"
