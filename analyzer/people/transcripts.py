"""Finding and reading the session that a command is about."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from analyzer.clients import transcripts
from analyzer.clients.events import Call, Prompt
from analyzer.clients.reader import Reader
from analyzer.errors import UserError
from analyzer.hook.places import clone_of
from analyzer.model import Session

CALLER = "CLAUDE_CODE_SESSION_ID"  # Claude Code sets it for the commands that a session runs
ID_IN_A_NAME = 8  # every client puts at least so many characters of a session's id into its transcript's name
MOST_OF_A_COMMAND = 2000  # characters
BATCH = 500  # calls whose whole output is held in memory


@dataclass
class Conversation:
    session: Session
    prompts: list[Prompt]
    calls: list[Call]  # as they finished; only one that failed keeps its output
    skills: dict[str, str]  # folder: name


def choose(named: Path | None = None) -> Path | None:
    """The named transcript, checked; else the calling session's; else this project's latest, of any client."""
    if named and named.is_dir():
        raise UserError(f"{named} is a folder. Name one session's *.jsonl file.")
    if named:
        return transcripts.expand([named])[0]
    if caller := os.environ.get(CALLER):
        return of_session(caller)  # if that has no transcript, another session's would mislead
    clone = clone_of(str(Path.cwd()))
    for path in _latest_first(transcripts.expand([])):
        session = _opening(path)
        if session.cwd and not session.agent and clone_of(session.cwd) == clone:
            return path
    return None


def of_session(key: str) -> Path | None:
    """A session's own transcript, not a subagent's."""
    for path in _latest_first(path for path in transcripts.expand([]) if key[:ID_IN_A_NAME] in path.name):
        session = _opening(path)
        if key in (path.stem, session.id) and not session.agent:
            return path
    return None


def read(path: Path) -> Conversation:
    calls: dict[str, Call] = {}
    with path.open("rb") as file:
        reader = _reader(path, file)
        for record, offset in reader.lines(file).records():
            reader.feed(record, offset)
            if len(reader.finished) >= BATCH:
                calls |= _take_finished(reader)
    calls |= _take_finished(reader)
    reader.session.id = reader.session.id or path.stem
    skills = {skill.folder: skill.name for skill in reader.skills}
    return Conversation(reader.session, reader.prompts, list(calls.values()), skills)


def _latest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True)


def _opening(path: Path) -> Session:
    """What a transcript's first records say of its session. It is blank if the file cannot be read."""
    try:
        with path.open("rb") as file:
            reader = _reader(path, file)
            for record, offset in reader.lines(file).records():
                reader.feed(record, offset)
                if reader.session.cwd:
                    break
    except OSError:
        return Session()
    return reader.session


def _reader(path: Path, file: BinaryIO) -> Reader:
    client = transcripts.client_of(path, file)
    return client.new_reader(Session(client=client.NAME), path)


def _take_finished(reader: Reader) -> dict[str, Call]:
    """The finished calls by their ids. The reader lets go of them."""
    taken = {call.id: _slim(call) for call in reader.finished}
    reader.finished.clear()
    reader.keep([call for call in reader.calls.values() if call.state in ("pending", "background")])
    return taken


def _slim(call: Call) -> Call:
    return replace(
        call,
        input={name: value for name, value in call.input.items() if name in ("file_path", "skill", "url")},
        command=call.command[:MOST_OF_A_COMMAND],
        output=call.output if call.state in ("error", "timeout") else "",
    )
