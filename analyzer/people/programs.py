"""Running git and gh."""

import os
import subprocess

from analyzer.errors import UserError
from analyzer.safety.prose import scrub

PATIENCE = 60  # seconds
GH_NOT_SIGNED_IN = 4  # its exit code


class Failed(UserError):
    """A program is missing or refused. The message is the cause, for the caller to add what follows from it."""


def run(*command: str, stdin: str = "") -> str:
    name = " ".join(command[:2])
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
            env=os.environ | {"NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": "", "GIT_OPTIONAL_LOCKS": "0"},
        )
    except FileNotFoundError:
        raise Failed(f"`{command[0]}` is not installed") from None
    except subprocess.TimeoutExpired:
        raise Failed(f"`{name}` gave no answer in {PATIENCE} seconds") from None
    if command[0] == "gh" and done.returncode == GH_NOT_SIGNED_IN:
        raise Failed("`gh` is not signed in (`gh auth login` does that)")
    if done.returncode:
        cause = scrub(done.stderr.strip().partition("\n")[0], 160).rstrip(".")
        raise Failed(f"`{name}` failed: {cause or f'exit code {done.returncode}'}")
    return done.stdout
