"""The daemon's life: work, wait, and leave when idle, asked to, or replaced by an upgrade."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import analyzer
from analyzer import pipeline
from analyzer.daemon import control, housekeeping, journal
from analyzer.daemon.watch import Watch
from analyzer.daemon.worker import OUTSIDE_FAULTS, Worker
from analyzer.errors import UserError
from analyzer.files import stamp
from analyzer.hook import jobs, launch, places

IDLE = 300.0  # seconds without work before it exits
SWEEP = 1.0  # seconds between looks at the queue and the followed transcripts
FLUSH, QUICK = 2.0, 0.15  # the client writes on after Stop: for so long after a job, look this often
RETRY = 3.0  # seconds between tries during a fault
DAY = 86400.0  # seconds after which a daemon that is never idle tidies all the same


def serve(lock: int, idle: float, *, echo: bool = False) -> None:
    """Run as the holder of the daemon's lock."""
    os.umask(0o077)
    os.set_inheritable(lock, False)
    daemon = _Daemon(lock, journal.open_log(echo=echo))
    try:
        reason = daemon.run(idle)
    except Exception as error:
        daemon.log.error("crashed", **journal.describe(error))
        raise
    finally:
        daemon.watch.close()
    daemon.log.info("stopped", reason=reason)
    os.close(lock)
    # A hook that queued a job just now saw the lock taken, and counts on us.
    if (reason == "idle" and jobs.names(jobs.PENDING)) or (reason == "upgraded" and jobs.owed()):
        launch.start()


class _Daemon:
    def __init__(self, lock: int, log: journal.Log) -> None:
        self.lock, self.log = lock, log
        self.worker, self.watch = Worker(log), Watch()
        self.code = stamp(Path(analyzer.__file__))
        self.signalled = False
        self.sound = False  # the last try met no fault

    def run(self, idle: float) -> str:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(self, "signalled", True))
        with suppress(OSError):
            os.pwrite(self.lock, b"%d\n" % os.getpid(), 0)
            places.data_folder(jobs.FOLDER)
        self.log.info("started", version=analyzer.__version__, pid=os.getpid())
        active = tidied = time.monotonic()
        while not (reason := self._reason_to_leave()):
            self.watch.renew()
            if self._work():
                active = time.monotonic()
            elif time.monotonic() - active >= idle:
                self._tidy()
                return "idle"
            elif time.monotonic() - tidied >= DAY:
                self._tidy()
                tidied = time.monotonic()
            self.worker.forget(IDLE)
            self.watch.wait(min(self._pause(), idle))
        return reason

    def _pause(self) -> float:
        if not self.sound:
            return RETRY
        return 0 if self.worker.busy else QUICK if time.monotonic() - self.worker.claimed_at < FLUSH else SWEEP

    def _work(self) -> bool:
        try:
            if not self.sound:
                self.worker.claim()
                pipeline.analyze([])  # what a crash or a fault left undone
            worked = self.worker.work(lambda: bool(self._reason_to_leave()))
        except OUTSIDE_FAULTS as error:
            text = str(error) if isinstance(error, UserError) else f"{error}. Mend that, and it carries on."
            if text != control.fault():
                self.log.error("waiting", **journal.describe(error))
            control.set_fault(text)
            worked = self.sound = False
        else:
            if not self.sound:
                control.set_fault("")
            self.sound = True
        Path(places.home(), launch.STARTS).unlink(missing_ok=True)
        return worked

    def _tidy(self) -> None:
        with suppress(*OUTSIDE_FAULTS):  # it can wait, and the next job reports the fault
            housekeeping.tidy()

    def _reason_to_leave(self) -> str:
        if self.signalled or os.path.exists(os.path.join(jobs.folder(), launch.STOP)):
            return "asked"
        if (lock := stamp(Path(launch.lock_path()))) is None or lock[0] != os.fstat(self.lock).st_ino:
            return "its lock is gone"
        return "upgraded" if stamp(Path(analyzer.__file__)) != self.code else ""
