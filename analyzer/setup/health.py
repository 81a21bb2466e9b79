"""The faults that are quick to find: the status shows these, and `doctor` looks further."""

import os
import shlex
from pathlib import Path

from analyzer.daemon import control
from analyzer.hook import index, jobs, launch, stop
from analyzer.model import Session
from analyzer.setup import settings
from analyzer.store import totals
from analyzer.store.database import Db

RECENT = 10  # transcripts looked at for a change of format
IN_A_ROW = 3  # odd sessions that are no chance
LONG = 100  # records; a session this long seldom makes no call


def hooks() -> str:
    loaded = settings.load()
    commands = settings.registered(loaded)
    if not commands:
        return f"The hooks are not in {settings.path()}. Run `skillmend install`."
    if missing := [event for event in settings.EVENTS if event not in commands]:
        return f"No hook is registered for {', '.join(missing)}. Run `skillmend install`."
    if loaded.get("disableAllHooks"):
        return f'"disableAllHooks" is set in {settings.path()}. Remove it.'
    for command in {command for group in commands.values() for command in group}:
        for path in (word for word in shlex.split(command) if word.startswith("/")):
            if not os.path.exists(path):
                return f"The hooks run {path}, which is gone. Run `skillmend install`."
    return ""


def analyzer() -> str:
    if fault := control.fault():
        return f"The analyzer's last try failed: {fault}"
    if launch.starts() > launch.MOST_STARTS:
        return "The daemon dies each time that it starts. `skillmend daemon run` shows why."
    if launch.stuck_since():
        return f"The daemon (process {control.pid()}) takes no jobs. Kill it: no work is lost."
    return ""


def queue() -> str:
    if failed := len(jobs.names(jobs.FAILED)):
        return (
            f"{failed} job{'s were' if failed > 1 else ' was'} set aside after an error. "
            f"`skillmend daemon start` tries again; if that fails, please report it with {control.log_path()}"
        )
    return ""


def advice(db: Db) -> str:
    if totals.lessons(db) and index.load() is None:
        return f"{index.path()} is missing or damaged, so sessions get no advice. Run `skillmend` to rebuild it."
    return ""


def transcripts(db: Db) -> str:
    """Whether the sessions since the last one with calls look like a format that we cannot read."""
    recent = [(path, session) for path, session in totals.last_added(db, RECENT) if path.is_file()]
    odd = 0
    for path, session in sorted(recent, key=lambda pair: pair[0].stat().st_mtime_ns, reverse=True):
        if session.root:
            break
        odd += IN_A_ROW if _hides_calls(path) else _is_odd(session)
        if odd >= IN_A_ROW:
            client = f"Claude Code {session.version}".strip()
            return f"No tool calls were found in recent transcripts: {client} may have a new format. Upgrade skillmend."
    return ""


def _is_odd(session: Session) -> bool:
    return not session.replies or session.records >= LONG or session.bad_lines > session.replies


def _hides_calls(path: Path) -> bool:
    with path.open("rb") as file:
        return stop.hides_calls(file.read(stop.BUDGET))
