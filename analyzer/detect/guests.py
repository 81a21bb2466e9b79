"""An interpreter or a container runs another program, its guest. A refused word may be the guest's, and not its own."""

import re

from analyzer.detect import symptoms
from analyzer.shell.command import SCRIPT, Command, Words
from analyzer.shell.programs import HOSTS, INTERPRETERS, family

_A_FILE = re.compile(r"\.|[\w.~${}@+-]*/[\w./${}@+-]*|[\w-]+\.(?:jar|go)")
_GIVES_CODE = re.compile(r"-(?:[a-z]{0,3}c|m|p|-eval|-print|Command)")
_RUN_THE_PROJECT = (("cargo", "run"), ("dotnet", "run"))  # its own program gets what follows `--`
_CONTAINERS = ("docker", "podman", "kubectl", "ssh")  # a path after these is one of their own arguments


def is_for_a_guest(command: Command, word: str, output: str) -> bool:
    """Whether a word comes after what the command runs, and the command itself did not sign the error."""
    is_a_host = command.name in HOSTS or (len(command.name) == 1 and command.name[0] in INTERPRETERS)
    if not is_a_host or not any(part == "--" or part[:1] != "-" for part in _arguments_before(command, word)):
        return False
    signs_it = command.name[0] in map(family, symptoms.speakers(output))
    return not signs_it and f"{' '.join(command.name)} --help" not in output


def name(command: Command, word: str) -> Words:
    """The words that name the guest which is given this word. Empty if nothing tells it from the host's others."""
    if command.program in _CONTAINERS:
        return ()
    before = _arguments_before(command, word)
    if command.name in _RUN_THE_PROJECT:
        return (*command.head, "--") if "--" in before else ()
    for at, part in enumerate(before):
        if _gives_code(part, command):
            return ()
        if not part.startswith("-") and (SCRIPT.fullmatch(part) or _A_FILE.fullmatch(part)):
            subcommands = Command(tuple(before[at:])).head[1:] if command.name[0] in INTERPRETERS else ()
            return (*command.head, part, *subcommands)
    return ()


def _gives_code(option: str, command: Command) -> bool:
    is_a_shell = command.program in ("sh", "bash", "zsh")  # whose `-e` only stops it at an error
    return bool(_GIVES_CODE.fullmatch(option) or (re.fullmatch(r"-[a-z]{0,3}e", option) and not is_a_shell))


def _arguments_before(command: Command, word: str) -> list[str]:
    """All of them, if the command lacks the word."""
    arguments = [part for part in command.argv[1:] if part not in command.head]
    names = [part.partition("=")[0] for part in arguments]
    return arguments[: names.index(word)] if word in names else arguments
