"""Reading and detecting: a pure function of one transcript, which can stop anywhere and go on later.

A failure is judged by the calls that follow it. So a bookmark keeps, beside the offset of the first unread byte,
the offsets of the last few calls. The next reading loads those lines again and judges their failures anew. No text
of the transcript is kept.
"""

import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zlib import crc32

import orjson

from analyzer import __version__
from analyzer.clients import transcripts
from analyzer.clients.events import Call, Prompt
from analyzer.clients.reader import Pause
from analyzer.clients.table import CLIENTS
from analyzer.detect.cautions import asks_for_secrecy, warns_of_odd_tools
from analyzer.detect.episode import WINDOW
from analyzer.detect.examine import Examiner, whereabouts
from analyzer.detect.objections import Objection, objection_in
from analyzer.detect.tally import Tally
from analyzer.detect.teachers import MOST_SKILLS
from analyzer.model import AnyFinding, PersonFinding, Session

BATCH = 500  # calls held in memory
LONGEST_WAIT = 100  # calls after which one that has no result is given up

Listener = Callable[[Prompt, Session], PersonFinding | None] | None  # what to make of a person's words, if anything


@dataclass
class Bookmark:
    session: Session = field(default_factory=Session)
    offset: int = 0
    seal: int = 0  # checksum of the first and last bytes read
    pause: Pause = field(default_factory=Pause)
    version: str = __version__  # new rules read the whole transcript again


class Judged(NamedTuple):
    """A failed call, whether or not it gave a finding."""

    call: str
    at: str
    last_considered: str  # when the last of the calls was issued that it was judged by


@dataclass
class Reading:
    path: Path
    since: bytes  # the bookmark that it started from
    bookmark: bytes = b""
    session: Session = field(default_factory=Session)
    findings: list[AnyFinding] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    reexamined: list[str] = field(default_factory=list)  # calls whose earlier findings these replace
    judged: list[Judged] = field(default_factory=list)
    uses: list[tuple[int, str, str]] = field(default_factory=list)  # signature, first time, last time
    advised: dict[str, str] = field(default_factory=dict)
    bad_lines: int = 0
    unfinished: bool = False
    error: str = ""


def read(path: Path, since: bytes, budget: int | None, listen: Listener) -> Reading:
    """What is new in a transcript. Its bookmark equals `since` if nothing is."""
    reading = Reading(path, since, since)
    try:
        with path.open("rb", buffering=1 << 18) as file:
            _Pass(file, reading, listen).run(budget)
    except OSError as error:
        reading.error = error.strerror or "cannot be read"
    except Exception as error:  # one odd transcript must not cost the others; the message may quote it
        place = traceback.extract_tb(error.__traceback__)[-1]
        reading.error = f"skillmend met {type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return reading


class _Pass:
    def __init__(self, file: BinaryIO, reading: Reading, listen: Listener) -> None:
        self.file, self.reading, self.listen = file, reading, listen
        self.bookmark = self._bookmark()
        self.session = self.bookmark.session
        if not self.bookmark.offset:
            self.session.client = transcripts.client_of(reading.path, file).NAME
        self.reader = CLIENTS[self.session.client].new_reader(self.session, reading.path)
        self.examiner = Examiner(self.reader)
        self.tally = Tally(self.session, self.examiner.failure)

    def run(self, budget: int | None) -> None:
        reader, session, reading = self.reader, self.session, self.reading
        if self.file.seek(0, 2) == self.bookmark.offset:
            return
        reader.resume(self.file, self.bookmark.pause)
        lines = reader.lines(self.file, self.bookmark.offset)
        stop = lines.offset + (budget or float("inf"))
        for record, offset in lines.records(stop):
            if not reader.feed(record, offset):
                lines.bad += 1
            if len(reader.calls) > BATCH or len(reader.prompts) + len(reader.skills) > BATCH:
                self._digest()
        self._digest(final=True)
        session.records += lines.count
        reading.bad_lines, reading.unfinished = lines.bad, lines.offset >= stop
        self._close(lines.offset)

    def _bookmark(self) -> Bookmark:
        saved = orjson.loads(self.reading.since or b"{}")
        is_current = saved.get("version") == __version__ and saved.keys() == vars(Bookmark()).keys()
        if not is_current or saved["seal"] != self._seal(saved["offset"]):
            return Bookmark()
        return Bookmark(**saved | {"session": Session(**saved["session"]), "pause": Pause(**saved["pause"])})

    def _seal(self, offset: int) -> int:
        size, number = min(offset, 1024), self.file.fileno()
        return crc32(os.pread(number, size, 0) + os.pread(number, size, offset - size))

    def _digest(self, final: bool = False) -> None:
        """Count what has come in, judge the calls that can be judged, and let go of what is done with."""
        reader, session = self.reader, self.session
        session.id = session.id or self.reading.path.stem
        place = whereabouts(session.cwd, session.cwd) if session.cwd else None
        session.project = session.project or (place.project if place else "")
        calls = list(reader.calls.values())
        self.tally.calls(reader.finished, calls, place.checkout if place else "")
        self.tally.skills(reader.skills)
        for prompt in reader.prompts:
            if objection := objection_in(prompt, session.prompted):
                self.reading.objections.append(objection)
            session.prompted = prompt.at
            session.unusual = session.unusual or (prompt.at if warns_of_odd_tools(prompt) else "")
            session.confidential = session.confidential or (prompt.at if asks_for_secrecy(prompt) else "")
        if listen := self.listen:
            self.tally.prompts(reader.prompts)
            self.reading.findings += filter(None, (listen(prompt, session) for prompt in reader.prompts))
        done = _count_final(calls)
        self._judge(calls, len(calls) if final else done)
        self._release(calls, done)

    def _judge(self, calls: list[Call], count: int) -> None:
        if self.session.confidential:
            calls = list(takewhile(lambda call: call.at < self.session.confidential, calls))
        for at, call in enumerate(calls[:count]):
            if failure := self.examiner.failure(call):
                if self.reading.since:
                    self.reading.reexamined.append(call.id)
                following = calls[at + 1 : at + 1 + WINDOW]
                self.reading.judged.append(Judged(call.id, call.at, (following or [call])[-1].at))
                if finding := self.examiner.finding(failure, following):
                    self.reading.findings.append(finding)

    def _release(self, calls: list[Call], done: int) -> None:
        reader = self.reader
        reader.finished.clear()
        reader.prompts.clear()
        reader.keep(calls[done:])
        self.examiner.forget(calls[:done])
        earlier = [skill for skill in reader.skills if not calls or skill.offset < calls[done].offset]
        del reader.skills[: max(len(earlier) - MOST_SKILLS, 0)]

    def _close(self, offset: int) -> None:
        reader, session, reading = self.reader, self.session, self.reading
        session.bad_lines += reading.bad_lines
        bookmark = Bookmark(session, offset, self._seal(offset), reader.pause())
        reading.session, reading.bookmark, reading.advised = session, orjson.dumps(bookmark), reader.advised
        reading.uses = self.tally.uses()


def _count_final(calls: list[Call]) -> int:
    """How many calls can be judged for good, since all those that follow them closely have their results."""
    recent = range(max(len(calls) - LONGEST_WAIT, 0), len(calls))
    return max(next((at for at in recent if calls[at].state == "pending"), len(calls)) - WINDOW, 0)
