"""What a client's reader makes of a transcript."""

from analyzer.clients import transcripts
from analyzer.model import Session


def read(path):
    """The reader, after the whole file. No line may be bad."""
    with path.open("rb") as file:
        client = transcripts.client_of(path, file)
        reader = client.new_reader(Session(client=client.NAME), path)
        lines = reader.lines(file)
        assert all(reader.feed(record, offset) for record, offset in lines.records())
    assert not lines.bad
    return reader


def outcomes(path):
    return [(call.command or call.tool, call.state, call.exit) for call in read(path).calls.values()]
