"""The faults that are quick to find: the status shows these, and `doctor` looks further."""

import os
from collections import Counter
from pathlib import Path

from analyzer.clients import claude, hook_command, table
from analyzer.clients.claude import settings as claude_settings
from analyzer.clients.client import Client
from analyzer.daemon import control
from analyzer.hook import index, jobs, launch, stop
from analyzer.model import Session
from analyzer.publish.wording import count
from analyzer.store import sessions, totals
from analyzer.store.database import Db

RECENT = 30  # transcripts looked at for a change of format
IN_A_ROW = 3  # odd sessions that are no chance
LONG = 100  # records; a session this long seldom makes no call


def is_set_up(client: Client) -> bool:
    return bool(client.hook_file().registered()) or (client is claude and claude_settings.plugin_is_enabled())


def hooks() -> str:
    """The first fault of a client that is set up. One that the user left out is no fault, unless all are."""
    clients = table.present() or [table.DEFAULT]
    set_up = [client for client in clients if is_set_up(client)]
    return next(filter(None, map(hooks_of, set_up or clients)), "")


def hooks_of(client: Client) -> str:
    file, fix = client.hook_file(), f"Run `skillmend install --client {client.NAME}`."
    if client is table.DEFAULT:
        fix = "Run `skillmend install`."
    if not is_set_up(client):
        return f"The hooks are not in {file.path}. {fix}"
    for path in (path for command in file.commands() for path in hook_command.needed_files(command)):
        if not os.path.exists(path):
            return f"The hooks run {path}, which is gone. {fix}"
    if file.registered() and (outdated := file.outdated()):
        return f"The hook for {', '.join(outdated)} in {file.path} is missing or out of date. {fix}"
    return client.obstacle()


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
    """Whether a client's sessions since its last one with calls look like a format that we cannot read."""
    recent = [(path, session) for path, session in totals.last_added(db, RECENT) if path.is_file()]
    odd: Counter[str] = Counter()
    readable = set()
    for path, session in sorted(recent, key=lambda pair: pair[0].stat().st_mtime_ns, reverse=True):
        if session.root:
            readable.add(session.client)
        if session.client in readable:
            continue
        if _is_odd(session):
            odd[session.client] += 1
        if _hides_calls(path) or odd[session.client] >= IN_A_ROW:
            client = f"{table.CLIENTS[session.client].TITLE} {session.version}".strip()
            return f"No tool calls were found in recent transcripts: {client} may have a new format. Upgrade skillmend."
    return ""


def unknown_formats(db: Db) -> str:
    """How many transcripts, however old, were mostly lines that we do not know."""
    unknown = Counter(one.client for one in sessions.of_project(db) if not one.root and one.bad_lines > one.replies)
    if not unknown:
        return ""
    tally = ", ".join(count(number, f"{table.CLIENTS[name].TITLE} transcript") for name, number in unknown.items())
    return f"Nothing was learned from {tally} in an unknown format. Upgrade skillmend, then run `skillmend replay`."


def _is_odd(session: Session) -> bool:
    """For a session without calls, whether it is unlike a short talk that needed none."""
    return not session.replies or session.records >= LONG or session.bad_lines > session.replies


def _hides_calls(path: Path) -> bool:
    with path.open("rb") as file:
        return stop.hides_calls(file.read(stop.BUDGET))
