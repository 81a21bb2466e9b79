"""Which documents reached the agent. Codex has no tool for reading: the model prints a file with a shell command."""

import os
import re
import shlex
from pathlib import Path

from analyzer.clients import skill_files

_PRINTERS = ("cat", "sed", "head", "tail", "nl", "bat", "less", "more")
_SEPARATOR = re.compile(r"&&|[;|\n]")
_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")  # the first hides the second


def printed(command: str, cwd: str) -> list[str]:
    """The Markdown files that a command line prints."""
    found = []
    for part in _SEPARATOR.split(command.partition("<<")[0]) if ".md" in command else ():
        if ".md" not in part and not part.lstrip().startswith("cd"):
            continue
        try:
            program, *words = shlex.split(part)
        except ValueError:  # nothing, or half of a quoted text
            continue
        if program == "cd" and words:
            cwd = _absolute(words[0], cwd)
        elif os.path.basename(program) in _PRINTERS and not any(word.startswith(("-i", ">")) for word in words):
            found += [_absolute(word, cwd) for word in words if word.endswith(".md") and "*" not in word]
    return found


def instruction_files(cwd: str, codex_folder: Path) -> list[str]:
    """The files behind the instructions in a rollout, which has their text but not their paths."""
    found = []
    for folder in (codex_folder, *reversed(skill_files.up_to_the_checkout(cwd))):
        found += [str(folder / name) for name in _INSTRUCTIONS if os.path.isfile(folder / name)][:1]
    return found


def _absolute(path: str, cwd: str) -> str:
    path = re.sub(r"^\$HOME/|^\$\{HOME\}/", "~/", path)
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
