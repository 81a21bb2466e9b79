"""Working through the queue, a slice of each session at a time, so that a huge one starves no other.

A job is claimed by renaming it, so a hook can queue the session again meanwhile. It is deleted once its work is stored.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from analyzer import __version__, files, pipeline
from analyzer.clients import transcripts
from analyzer.daemon import control, journal
from analyzer.errors import UserError
from analyzer.files import Stamp, stamp
from analyzer.hook import jobs, launch, notices

SLICE = 8 << 20  # bytes of one file at a time
MOST_FILES = 16  # of one session at a time

OUTSIDE_FAULTS = (UserError, OSError, sqlite3.OperationalError)  # no job is to blame, so the jobs stay queued


class Job(BaseModel):
    transcript_path: str
    calls: int = 0
    errors: int = 0
    retries: int = 0


@dataclass
class Followed:
    job: Job
    claimed: bool = True  # its job's file is waiting to be deleted
    active: float = field(default_factory=time.monotonic)
    read: dict[Path, Stamp] = field(default_factory=dict)  # each file as it was when last read to its end


@dataclass
class Worker:
    log: journal.Log
    followed: dict[str, Followed] = field(default_factory=dict)  # by session
    claimed_at: float = 0

    @property
    def busy(self) -> bool:
        return any(one.claimed for one in self.followed.values())

    def work(self, interrupted: Callable[[], bool] = bool) -> bool:
        """Give each session that needs it one turn. False if none did."""
        self.claim()
        worked = False
        for session, followed in list(self.followed.items()):
            if interrupted():
                break
            worked |= self._turn(session, followed)
        return worked

    def forget(self, idle: float) -> None:
        """Stop following the sessions that have been quiet for so many seconds."""
        since = time.monotonic() - idle
        self.followed = {name: one for name, one in self.followed.items() if one.claimed or one.active > since}

    def claim(self) -> None:
        """Take jobs in the order queued. If daemons keep dying, those that they left go last: one may be the cause."""
        suspicious, found = launch.starts() >= launch.MOST_STARTS, []
        for name in jobs.owed():
            session, is_new = name.rsplit(".", 2)[0], name.endswith(jobs.PENDING)
            found.append((suspicious and not is_new, jobs.queued_at(name), session, is_new))
        for *_, session, is_new in sorted(found):
            if is_new:
                _move(session, jobs.PENDING, jobs.WORKING)
                self.claimed_at = time.monotonic()
            if is_new or session not in self.followed:
                self._follow(session)

    def _follow(self, session: str) -> None:
        try:
            job = Job.model_validate_json(_file(session, jobs.WORKING).read_bytes())
        except FileNotFoundError:  # another process has done it
            return
        except ValidationError as error:
            self._set_aside(session, journal.describe(error))
        else:
            known = self.followed.get(session)
            self.followed[session] = Followed(job, read=known.read if known else {})

    def _turn(self, session: str, followed: Followed) -> bool:
        began = time.monotonic()
        try:
            paths = transcripts.with_subagents(Path(followed.job.transcript_path).resolve())
            stamps = {path: stamp(path) for path in paths}
            changed = [path for path, now in stamps.items() if now and now != followed.read.get(path)]
            result = pipeline.analyze(changed[:MOST_FILES], budget=SLICE) if changed else pipeline.Result()
        except OUTSIDE_FAULTS:
            raise
        except Exception as error:
            self._set_aside(session, journal.describe(error))
            return True
        if cause := next((cause for path, cause in result.unreadable.items() if stamp(path)), ""):
            self._set_aside(session, {"error": "unreadable", "cause": cause})
            return True
        followed.read |= {p: now for p in changed[:MOST_FILES] if p not in result.unfinished and (now := stamps[p])}
        if changed:
            followed.active = time.monotonic()
            counts = followed.job.model_dump(exclude={"transcript_path"}) | {"bad_lines": result.bad_lines}
            self.log.info("analyzed", session=session, **counts, ms=round((followed.active - began) * 1000))
        if followed.claimed and not result.unfinished and len(changed) <= MOST_FILES:
            _file(session, jobs.FAILED).unlink(missing_ok=True)
            _file(session, jobs.WORKING).unlink(missing_ok=True)
            followed.claimed = False
        return bool(changed)

    def _set_aside(self, session: str, why: dict[str, object]) -> None:
        self.log.error("set aside", session=session, **why)
        if (followed := self.followed.pop(session, None)) and not followed.claimed:
            files.replace(_file(session, jobs.FAILED), followed.job.model_dump_json().encode())
        _move(session, jobs.WORKING, jobs.FAILED)
        text = "skillmend could not analyze a session. Run `skillmend doctor`."
        notices.post(f"failed-{__version__}-{why['error']}", text)


def drain() -> None:
    """Do all that is queued, in this process."""
    worker = Worker(journal.open_log())
    pipeline.analyze([])
    while worker.work():
        worker.forget(idle=0)
    control.set_fault("")


def _file(session: str, state: str) -> Path:
    return Path(jobs.folder(), session + state)


def _move(session: str, old: str, new: str) -> None:
    with suppress(FileNotFoundError):
        _file(session, old).replace(_file(session, new))
