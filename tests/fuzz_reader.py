"""Fuzzes reading and detecting: `python -m tests.fuzz_reader [SECONDS]`. Add what it finds to test_transcripts.py."""

import json
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

import orjson

from analyzer.detect.reading import read
from analyzer.people import corrections
from tests.builder import World
from tests.test_real_errors import CASES

SLOW = 1.0  # seconds
ODD = [None, 0, -1, 1e99, True, "", [], {}, [None], [[]], {"type": "text"}, {"type": []}, "\ud83d", "\0", "a" * 3000]
PIECES = [
    "|",
    "&&",
    "||",
    ";",
    "\n",
    "$(",
    ")",
    "`",
    "'",
    '"',
    "\\",
    "<<EOF",
    "--",
    "-",
    "=",
    "cd",
    "run",
    "sudo",
    "/",
    "''",
]
TOOLS = [
    ("Read", {"file_path": "/a/b.yml", "offset": "1"}, "File does not exist."),
    ("Read", {"file_path": "/a/b", "limit": 1}, "File content exceeds maximum allowed tokens"),
    ("Grep", {"pattern": "a", "path": "b"}, "An unexpected parameter `path` was provided"),
    ("Skill", {"skill": "a:b"}, "<tool_use_error>Unknown skill: a:b</tool_use_error>"),
    ("Agent", {"subagent_type": "a", "prompt": "b"}, "Agent type 'a' not found"),
    ("WebFetch", {"url": "https://github.com/a/b?c=d"}, "Request failed with status code 404"),
    ("mcp__a__b", {"team": "one", "id": 1}, "The parameter `id` type is expected as `string`"),
    ("mcp__a__b", {"team": "one", "sql": "select a from b"}, "Error: no such column: a"),
]


def garble(text, chance):
    words = text.split(" ")
    for _ in range(chance.choice([0, 0, 1, 1, 2, 5])):
        at = chance.randrange(len(words) + 1)
        other = chance.choice(chance.choice(CASES)["fixed"]["command"].split())
        repeated = "".join(words[at : at + 1])[:30] * 300
        words[at : at + chance.randrange(3)] = chance.choice([[], [other], [chance.choice(PIECES)], [repeated]])
    return " ".join(words)


def mutate(value, chance):
    """The same JSON value, with one part of it swapped for something odd."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
        return chance.choice(ODD)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = mutate(value[key], chance)
    return value


def transcript(world, chance):
    session = world.session("/a")
    session.prompt(garble("No, always use pnpm here instead of npm.", chance))
    session.load(world.skill("one", garble(chance.choice(CASES)["failed"]["command"], chance)))
    for case in chance.choices(CASES, k=3):
        for step in (case["failed"], *case.get("between", []), case["fixed"]):
            outcome = {"fails" if step["exit"] else "prints": garble(step["output"], chance)}
            session.bash(garble(step["command"], chance), code=step["exit"], **outcome)
    tool, arguments, error = chance.choice(TOOLS)
    session.tool(tool, fails=error, **arguments)
    session.tool(
        tool,
        **{chance.choice([key, key, "other"]): chance.choice([value, "two", 2]) for key, value in arguments.items()},
    )
    lines = session.path.read_bytes().splitlines()
    for at in chance.choices(range(len(lines)), k=chance.randrange(4)):
        lines[at] = json.dumps(mutate(json.loads(lines[at]), chance), separators=(",", ":")).encode()
    raw = b"\n".join(lines) + b"\n"
    cut = chance.randrange(len(raw))
    return session.path, raw[:cut] + chance.choice([b"", b"", b"\0", b"\xff", b"\n"]) + raw[cut:]


def fuzz(seconds, seed=0):
    chance, end, tried, faults = random.Random(seed), time.monotonic() + seconds, 0, {}
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        while time.monotonic() < end:
            path, raw = transcript(world, chance)
            tried, began, bookmark = tried + 1, time.process_time(), b""
            try:
                for size in (chance.randrange(len(raw)), len(raw)):
                    path.write_bytes(raw[:size])
                    reading = read(path, bookmark, None, corrections.find)
                    bookmark = reading.bookmark
                    assert not reading.error, reading.error
                    orjson.dumps(reading.findings)
                assert time.process_time() - began < SLOW, "too slow"
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                if (where := f"{frame.filename}:{frame.lineno} {error!r:.80}") not in faults:
                    faults[where] = Path(tempfile.mkstemp(".jsonl")[1])
                    faults[where].write_bytes(raw)
                    print(where, faults[where], flush=True)
            path.unlink()
            world.sessions.clear()
    print(f"{tried:,} transcripts, {len(faults)} kinds of fault")
    return len(faults)


if __name__ == "__main__":
    sys.exit(fuzz(float(sys.argv[1]) if sys.argv[1:] else 600))
