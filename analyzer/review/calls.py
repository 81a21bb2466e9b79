"""The call that failed and those that worked. They are not stored, so they are read from the transcript to be shown."""

from collections.abc import Iterator
from pathlib import Path

from analyzer.clients import transcripts
from analyzer.clients.events import Call
from analyzer.model import Session, ToolFinding
from analyzer.safety.prose import scrub
from analyzer.store import sessions
from analyzer.store.database import Db

MOST_CHARACTERS = 300


def as_made(db: Db, finding: ToolFinding) -> list[str]:
    """The failed call and then its fixes, without what could be a secret. Empty once the transcript is gone."""
    wanted = [finding.call, *finding.fixes]
    for path in sessions.paths(db, finding.session):
        found: dict[str, Call] = {}
        for call in _finished_calls(path):
            if call.id in wanted:
                found[call.id] = call
            if found.keys() == set(wanted):
                return [_in_words(found[key], list(found.values())) for key in wanted]
    return []


def _finished_calls(path: Path) -> Iterator[Call]:
    try:
        with path.open("rb") as file:
            client = transcripts.client_of(path, file)
            reader = client.new_reader(Session(client=client.NAME), path)
            for record, offset in reader.lines(file).records():
                reader.feed(record, offset)
                yield from reader.finished
                for call in reader.finished:
                    reader.calls.pop(call.id, None)
                reader.finished.clear()
    except OSError:
        return


def _in_words(call: Call, compared: list[Call]) -> str:
    """A tool's arguments that tell the calls apart come first, since a long text is cut."""
    names = sorted(call.input, key=lambda name: all(other.input.get(name) == call.input[name] for other in compared))
    arguments = " ".join(f"{name}: {call.input[name]}" for name in names)
    text = call.command or f"{call.tool} {arguments}"
    return scrub(text.replace(f"{call.cwd}/", ""), MOST_CHARACTERS)
