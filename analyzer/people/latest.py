"""The session that a command means when it is given none."""

from collections.abc import Iterator
from pathlib import Path

from analyzer.clients.claude import locate, records
from analyzer.clients.claude.reader import Reader
from analyzer.errors import UserError
from analyzer.hook.places import project_of
from analyzer.model import Session


def transcript(named: Path | None = None) -> Path | None:
    """The named transcript, checked; else this project's latest, analyzed or not."""
    if named and named.is_dir():
        raise UserError(f"{named} is a folder. Name one session's *.jsonl file.")
    if named:
        return locate.expand([named])[0]
    project = project_of(str(Path.cwd()))
    paths = filter(Path.is_file, locate.user_folder().glob("*/*.jsonl"))
    for path in sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True):
        session = next((reader.session for reader in follow(path) if reader.session.cwd), None)
        if session and not session.agent and project_of(session.cwd) == project:
            return path
    return None


def follow(path: Path) -> Iterator[Reader]:
    """The reader after each record. What it has finished with is let go, so memory stays flat."""
    reader = Reader(Session())
    with path.open("rb") as file:
        for record, offset in records.Lines(file).records():
            reader.feed(record, offset)
            yield reader
            for call in reader.finished:
                del reader.calls[call.id]
            reader.finished.clear()
            reader.prompts.clear()
