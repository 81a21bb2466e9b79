"""Each link of the chain from a session to a mended skill. A check returns the fault with its fix, or nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import orjson

from analyzer import config
from analyzer.clients import claude, hook_command, table
from analyzer.clients.claude import settings as claude_settings
from analyzer.clients.client import Client
from analyzer.errors import UserError
from analyzer.hook import launch, places
from analyzer.setup import bundled, health, removal
from analyzer.store import database

PATIENCE = 30  # seconds


@dataclass
class Verdict:
    check: str
    status: Literal["ok", "warn", "fail"]
    detail: str


def run() -> Iterator[Verdict]:
    clients = table.present() or [table.DEFAULT]
    left_out = [client for client in clients if _is_left_out(client)]
    for client in clients:
        name = "settings" if client is claude else client.NAME
        is_optional = client in left_out and left_out != clients  # at least one client must have the hooks
        yield _verdict(name, partial(health.hooks_of, client), f"{client.TITLE} has the hooks.", is_optional)
    for name, check, fine in _CHECKS:
        yield _verdict(name, check, fine, name in _OPTIONAL)


def _verdict(name: str, check: Callable[[], str], fine: str, is_optional: bool) -> Verdict:
    try:
        fault = check()
    except UserError as error:
        fault = str(error)
    except (OSError, ValueError, sqlite3.Error, subprocess.TimeoutExpired) as error:
        fault = f"{error}. Mend that, then run `skillmend doctor` again."
    if not fault:
        return Verdict(name, "ok", fine)
    return Verdict(name, "warn" if is_optional else "fail", fault)


def _is_left_out(client: Client) -> bool:
    try:
        return not health.is_set_up(client)
    except UserError, OSError:  # its own check reports the file
        return False


def _hook_runs() -> str:
    """Run each registered command on an event that needs a scratch data folder and no more."""
    commands = [command for client in table.present() for command in client.hook_file().commands()]
    for command in commands or [hook_command.direct(table.DEFAULT.NAME)]:
        with tempfile.TemporaryDirectory() as scratch:
            event = orjson.dumps({"hook_event_name": "SessionStart", "session_id": "doctor", "cwd": scratch})
            shell = ["/bin/sh", "-c", command.removesuffix(hook_command.SILENCER)]
            if fault := _fault_of(shell, event, os.environ | {"SKILLMEND_HOME": scratch}):
                return f"The hook fails ({fault}). Run `skillmend install`."
    return ""


def _daemon_loads() -> str:
    fault = _fault_of([sys.executable, "-P", "-c", "import analyzer.daemon.loop"], b"", launch.environment())
    return fault and f"The daemon cannot start ({fault}). Install skillmend again."


def _fault_of(command: list[str], stdin: bytes, environment: dict[str, str]) -> str:
    done = subprocess.run(command, input=stdin, env=environment, cwd="/", capture_output=True, timeout=PATIENCE)
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return last_line or (f"exit {done.returncode}" if done.returncode else "")


def _data_folder() -> str:
    home = Path(places.home())
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    try:
        for folder in (nearest, *filter(Path.is_dir, home.glob("*"))):
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(bytes(4096))
    except OSError as error:
        return f"{folder} cannot be written ({error.strerror}). Mend that, or set SKILLMEND_HOME."
    if nearest == home and home.stat().st_mode & 0o077:
        return f"Other users can open {home}. Run `chmod 700` on it."
    return ""


def _config() -> str:
    config.load()
    return ""


def _database() -> str:
    with database.reading() as db:
        return "" if database.is_sound(db) else str(database.damaged())


def _advice() -> str:
    with database.reading() as db:
        return health.advice(db)


def _transcripts() -> str:
    with database.reading() as db:
        return health.transcripts(db)


def _formats() -> str:
    with database.reading() as db:
        return health.unknown_formats(db)


def _skills() -> str:
    missing = [name for name in bundled.names() if not (bundled.folder() / name).exists()]
    if claude_settings.plugin_is_enabled():
        if any(bundled.folder().glob(f"*/{bundled.RECEIPT}")):
            return f"The plugin's skills are also in {bundled.folder()}. `skillmend install` removes those copies."
        return ""
    if not health.is_set_up(claude):
        return ""
    if missing:
        return f"{len(missing)} bundled skills are not in {bundled.folder()}. Run `skillmend install`."
    if not shutil.which("skillmend"):
        folder = (removal.links() or [Path(sys.executable)])[0].parent
        return f"The bundled skills call `skillmend`, which is not on PATH. Add {folder} to PATH."
    return ""


# Each with its name, and what is said if it finds no fault.
_CHECKS: list[tuple[str, Callable[[], str], str]] = [
    ("hook", _hook_runs, "The hook runs."),
    ("data", _data_folder, "The data folder is private and writable."),
    ("config", _config, "The settings are valid."),
    ("database", _database, "The database is sound."),
    ("advice", _advice, "The hooks can read what was learned."),
    ("daemon", lambda: _daemon_loads() or health.analyzer(), "The daemon can start, and has met no fault."),
    ("queue", health.queue, "No job was set aside."),
    ("transcripts", _transcripts, "Nothing points to a format that cannot be read."),
    ("formats", _formats, "Every transcript so far was in a known format."),
    ("skills", _skills, "The bundled skills are in place."),
]
_OPTIONAL = ("formats", "skills")
