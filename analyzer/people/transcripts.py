"""Finding and reading the session that a command is about."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from glob import escape
from pathlib import Path

from analyzer.clients.claude import locate, records
from analyzer.clients.claude.reader import Reader
from analyzer.clients.events import Call, Prompt
from analyzer.errors import UserError
from analyzer.hook.places import project_of
from analyzer.model import Session

CALLER = "CLAUDE_CODE_SESSION_ID"  # the client sets it for the commands that a session runs
MOST_OF_A_COMMAND = 2000  # characters


@dataclass
class Conversation:
    session: Session
    prompts: list[Prompt] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)  # as they finished; only one that failed keeps its output
    skills: dict[str, str] = field(default_factory=dict)  # folder: name


def choose(named: Path | None = None) -> Path | None:
    """The named transcript, checked; else the calling session's; else this project's latest."""
    if named and named.is_dir():
        raise UserError(f"{named} is a folder. Name one session's *.jsonl file.")
    if named:
        return locate.expand([named])[0]
    if caller := os.environ.get(CALLER):
        return of_session(caller)  # if that has no transcript, another session's would mislead
    project = project_of(str(Path.cwd()))
    paths = filter(Path.is_file, locate.user_folder().glob("*/*.jsonl"))
    for path in sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True):
        session = next((reader.session for reader in _follow(path) if reader.session.cwd), None)
        if session and not session.agent and project_of(session.cwd) == project:
            return path
    return None


def of_session(session: str) -> Path | None:
    paths = filter(Path.is_file, locate.user_folder().glob(f"*/{escape(Path(session).name)}.jsonl"))
    return max(paths, key=os.path.getmtime, default=None)


def read(path: Path) -> Conversation:
    conversation = Conversation(Session())
    for reader in _follow(path):
        conversation.session = reader.session
        conversation.prompts += reader.prompts
        conversation.calls += map(_slim, reader.finished)
        conversation.skills |= {skill.folder: skill.name for skill in reader.skills}
    conversation.session.id = conversation.session.id or path.stem
    return conversation


def _slim(call: Call) -> Call:
    return replace(
        call,
        input={name: value for name, value in call.input.items() if name in ("file_path", "skill", "url")},
        command=call.command[:MOST_OF_A_COMMAND],
        output=call.output if call.state in ("error", "timeout") else "",
    )


def _follow(path: Path) -> Iterator[Reader]:
    """The reader after each record, holding only what that record finished."""
    reader = Reader(Session())
    with path.open("rb") as file:
        for record, offset in records.Lines(file).records():
            reader.feed(record, offset)
            yield reader
            for call in reader.finished:
                del reader.calls[call.id]
            reader.finished.clear()
            reader.prompts.clear()
            reader.skills.clear()
