"""An interpreter or a container is a host: it runs another program, its guest. A refused word may be the guest's."""

import re

from analyzer.detect import symptoms
from analyzer.shell.command import SCRIPT, SUBCOMMAND, Command, Words
from analyzer.shell.programs import INTERPRETERS, RUN_ELSEWHERE, RUN_FILES, RUN_SCRIPTS, family

_A_FILE = re.compile(r"\.|[\w.~${}@+-]*/[\w./${}@+-]*|[\w-]+\.[A-Za-z]\w{0,4}")
_LOAD_A_FILE = ("-I", "-cp", "-r", "--config", "--env-file", "--import", "--loader", "--require", "--source")
_CHOOSE_THE_GUEST = ("--bin", "--example", "--package", "--project")
_GIVES_CODE = re.compile(r"-(?:[a-z]{0,3}c|m|p|-eval|-print|Command)")


def is_for_a_guest(command: Command, word: str, output: str) -> bool:
    """Whether a word comes after what the command runs, and the command itself did not sign the error."""
    before = _arguments_before(command, word)
    if "--" in before:
        is_handed_on = command.program not in RUN_SCRIPTS  # whose head names the guest already: `npm run build`
    else:
        is_a_host = _runs_a_file(command) or command.name in RUN_ELSEWHERE or command.name[-1] == "exec"
        is_handed_on = is_a_host and any(not part.startswith("-") for part in before)
    if not is_handed_on:
        return False
    signs_it = command.name[0] in map(family, symptoms.speakers(output))
    return not signs_it and f"{' '.join(command.name)} --help" not in output


def name(command: Command, word: str) -> Words:
    """The words that name the guest which is given this word. Empty if nothing tells it from the host's others."""
    before = _arguments_before(command, word)
    for at, part in enumerate(before):
        if part == "--":
            following = tuple(before[at + 1 :])
            is_named = following and (SUBCOMMAND.fullmatch(following[0]) or SCRIPT.fullmatch(following[0]))
            return (*command.head, "--", *(Command(following).head if is_named else ()))
        if not _runs_a_file(command):
            continue
        if _gives_code(part, command):
            return ()
        is_only_loaded = at > 0 and before[at - 1] in _LOAD_A_FILE
        if _A_FILE.fullmatch(part) and not part.startswith("-") and not is_only_loaded:
            subcommands = Command(tuple(before[at:])).head[1:] if command.name[0] in INTERPRETERS else ()
            return (*command.head, part, *subcommands)
    return ()


def chosen(command: Command) -> list[str]:
    """The words that say which of a project's programs gets what follows `--`, as in `cargo run --bin api --`."""
    options = (*_CHOOSE_THE_GUEST, "-p") if command.program == "cargo" else _CHOOSE_THE_GUEST
    return [value for option in options if (value := command.value_of(option))]


def _runs_a_file(command: Command) -> bool:
    return command.name in RUN_FILES or (len(command.name) == 1 and command.name[0] in INTERPRETERS)


def _gives_code(option: str, command: Command) -> bool:
    is_a_shell = command.program in ("sh", "bash", "zsh")  # whose `-e` only stops it at an error
    return bool(_GIVES_CODE.fullmatch(option) or (re.fullmatch(r"-[a-z]{0,3}e", option) and not is_a_shell))


def _arguments_before(command: Command, word: str) -> list[str]:
    """All of them, if the command lacks the word."""
    arguments = [part for part in command.argv[1:] if part not in command.head]
    names = [part.partition("=")[0] for part in arguments]
    return arguments[: names.index(word)] if word in names else arguments
