"""An interpreter or a container is a host: it runs another program, its guest. A refused word may be the guest's."""

import os
import re
from posixpath import basename, splitext

from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.project.paths import resolve
from analyzer.shell import programs
from analyzer.shell.command import SCRIPT, SUBCOMMAND, Command, Words

_A_FILE = re.compile(r"\.|[\w.~${}@+-]*/[\w./${}@+-]*|[\w-]+\.[A-Za-z]\w{0,4}")
_LOAD_A_FILE = ("-I", "-cp", "-r", "--config", "--env-file", "--import", "--loader", "--require", "--source")
_CHOOSE_THE_GUEST = ("--bin", "--example", "--package", "--project")
_LABELS = ("debug", "error", "fatal", "help", "hint", "info", "note", "warn", "warning")  # which look like a signer
_GIVES_CODE = re.compile(r"-(?:[a-z]{0,3}c|m|p|-eval|-print|Command)")


def is_for_a_guest(command: Command, word: str, call: Call) -> bool:
    """Whether a word comes after what the command runs, and the command itself did not sign the error."""
    before = _arguments_before(command, word)
    if "--" in before:
        is_handed_on = command.program not in programs.RUN_SCRIPTS  # `npm run build` names its guest already
    elif _is_a_known_host(command):
        is_handed_on = any(not part.startswith("-") for part in before)
    else:
        is_handed_on = any(_is_a_program(part, command, call) for part in before)
    if not is_handed_on:
        return False
    signs_it = command.name[0] in map(programs.family, symptoms.speakers(call.output))
    return not signs_it and f"{' '.join(command.name)} --help" not in call.output


def name(command: Command, word: str, call: Call) -> Words:
    """The words that name the guest which is given this word. Empty if nothing tells it from the host's others."""
    before = _arguments_before(command, word)
    for at, part in enumerate(before):
        from_here = tuple(before[at:])
        if part == "--":
            return (*command.head, "--", *_name_after_the_dashes(from_here[1:]))
        if _runs_a_file(command):
            if _gives_code(part, command):
                return ()
            is_only_loaded = at > 0 and before[at - 1] in _LOAD_A_FILE
            if _A_FILE.fullmatch(part) and not part.startswith("-") and not is_only_loaded:
                subcommands = Command(from_here).head[1:] if command.name[0] in programs.INTERPRETERS else ()
                return (*command.head, part, *subcommands)
        elif "--" not in before and not _runs_elsewhere(command) and _is_a_program(part, command, call):
            return (*command.head, *Command(from_here).head)
    return ()


def chosen(command: Command) -> list[str]:
    """The words that say which of a project's programs gets what follows `--`, as in `cargo run --bin api --`."""
    options = (*_CHOOSE_THE_GUEST, "-p") if command.program == "cargo" else _CHOOSE_THE_GUEST
    return [value for option in options if (value := command.value_of(option))]


def _name_after_the_dashes(following: Words) -> Words:
    is_named = following and (SUBCOMMAND.fullmatch(following[0]) or SCRIPT.fullmatch(following[0]))
    return Command(following).head if is_named else ()


def _is_a_program(argument: str, command: Command, call: Call) -> bool:
    """Whether the error bears an argument's name, or it is an executable file. Either shows an unknown host."""
    if argument.startswith("-"):
        return False
    names = {basename(argument), splitext(basename(argument))[0]}.difference(_LABELS)
    if not names.isdisjoint(symptoms.speakers(call.output)):
        return True
    if "/" not in argument or command.name[0] in programs.WELL_KNOWN:  # `git add ./build.sh` does not run it
        return False
    path = resolve(argument, resolve(command.folder, call.cwd))
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _is_a_known_host(command: Command) -> bool:
    return _runs_a_file(command) or _runs_elsewhere(command) or command.name in programs.RUN_PROGRAMS


def _runs_elsewhere(command: Command) -> bool:
    return command.name in programs.RUN_ELSEWHERE or command.name[-1] == "exec"


def _runs_a_file(command: Command) -> bool:
    return command.name in programs.RUN_FILES or (len(command.name) == 1 and command.name[0] in programs.INTERPRETERS)


def _gives_code(option: str, command: Command) -> bool:
    is_a_shell = command.program in ("sh", "bash", "zsh")  # whose `-e` only stops it at an error
    return bool(_GIVES_CODE.fullmatch(option) or (re.fullmatch(r"-[a-z]{0,3}e", option) and not is_a_shell))


def _arguments_before(command: Command, word: str) -> list[str]:
    """All of them, if the command lacks the word."""
    arguments = [part for part in command.argv[1:] if part not in command.head]
    names = [part.partition("=")[0] for part in arguments]
    return arguments[: names.index(word)] if word in names else arguments
