"""The end of a turn: count what is new in the transcript, and queue the session unless it is trivial.

The counts are for the whole session, since a turn without errors may hold the fix for an earlier one.
"""

import os
import time

from . import jobs, launch, places

TYPE_CHECKING = False  # importing `typing` takes too long
if TYPE_CHECKING:
    from .adapter import Adapter

TALLIES = "tallies"  # a folder with each session's counts so far
BUDGET = 512 << 10  # bytes scanned in one run; a larger transcript is never trivial
FEWEST_CALLS = 3
PATIENCE = 0.5  # seconds that a turn with an error waits for the daemon, so that its notice comes in the same turn

_COUNTS = ("offset", "calls", "results", "errors", "retries")


def run(event: dict[str, object], adapter: Adapter, *, may_wait: bool) -> None:
    """`may_wait` says that this hook run shows notices to the user."""
    path = event.get("transcript_path") or os.environ.get("CLAUDE_TRANSCRIPT_PATH")
    session, had_an_error = "", False
    if isinstance(path, str) and os.path.isfile(path := os.path.abspath(os.path.expanduser(path))):
        session = str(event.get("session_id") or os.path.basename(path).removesuffix(".jsonl"))
        session = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else "_" for c in session[:100])
        had_an_error = _consider(path, session, adapter)
    launch.resume()
    if may_wait and had_an_error:
        _wait_for(session)


def _wait_for(session: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while jobs.is_owed(session) and launch.running() and time.monotonic() < deadline:
        time.sleep(0.01)


def hides_calls(chunk: bytes) -> bool:
    """Whether a transcript in which no call was found has the ids of some: its format has changed."""
    return any(sign in chunk for sign in (b'"toolu_', b'"call_id"', b'"functionResponse"'))


def _consider(path: str, session: str, adapter: Adapter) -> bool:
    """Returns whether the turn had an error."""
    with open(os.path.join(places.data_folder(TALLIES), session), "a+b") as saved, open(path, "rb") as transcript:
        saved.seek(0)
        size, counts = transcript.seek(0, os.SEEK_END), saved.read().split()
        if len(counts) != len(_COUNTS) or not all(map(bytes.isdigit, counts)) or int(counts[0]) > size:
            counts = [b"0"] * len(_COUNTS)
        tally = dict(zip(_COUNTS, map(int, counts), strict=True))
        start = transcript.seek(max(tally["offset"], size - BUDGET))
        chunk = transcript.read(size - start)
        *lines, unfinished = chunk.split(b"\n")
        earlier_errors = tally["errors"]
        adapter.count(lines, tally)
        tally["offset"] = size - len(unfinished)
        if (
            tally["calls"] >= FEWEST_CALLS
            or tally["errors"]
            or size > BUDGET
            or unfinished
            or tally["results"] < tally["calls"]  # not flushed yet
            or (not tally["calls"] and hides_calls(chunk))
            or (not start and len(lines) > 1 and b'"user"' not in chunk)  # a format that we do not know
            or adapter.has_subagents(path, chunk)
        ):
            counted = {name: tally[name] for name in ("calls", "errors", "retries")}
            jobs.put(session, {"session_id": session, "transcript_path": path, **counted})
        saved.truncate(0)
        saved.write(" ".join(map(str, tally.values())).encode())
    return tally["errors"] > earlier_errors
