"""Starting the daemon. Whoever takes the lock starts it and hands the lock over, so there is never a second one."""

import fcntl
import os
import sys
import time

from . import index, jobs, notices, places

LOCK = "daemon.lock"
STARTS = "daemon.starts"  # a byte for each start since a daemon last got through its work
STOP = "stop"  # in tmp/: asks the daemon to exit
LOCK_FD = 3  # where a started daemon finds its lock

MOST_STARTS = 3
MOST_WAIT = 900  # seconds that a running daemon may leave a job unclaimed
STALLED = "skillmend's analyzer has stopped working, so nothing new is learned. `skillmend doctor` says why."

_FOLDERS = ("HOME", "PYTHONUSERBASE", "CODEX_HOME", "GEMINI_CLI_HOME", "GIT_CEILING_DIRECTORIES")
_KEPT = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", *_FOLDERS)


def lock_path() -> str:
    return os.path.join(places.home(), LOCK)


def running() -> bool:
    try:
        with open(lock_path(), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False


def take_lock() -> int | None:
    """The descriptor that holds the daemon's lock, or None if a daemon has it."""
    lock = os.open(os.path.join(places.data_folder(), LOCK), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(200):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if running():
                break
            time.sleep(0.002)  # it was only someone asking `running`
        else:
            os.ftruncate(lock, 0)
            if os.path.exists(request := os.path.join(jobs.folder(), STOP)):
                os.unlink(request)
            return lock
    os.close(lock)
    return None


def start() -> bool:
    """Start the daemon, unless it runs."""
    if (lock := take_lock()) is None:
        return False
    try:
        _count_start()
        if not os.fork():
            _become_daemon(lock)
    finally:
        os.close(lock)
    return True


def resume() -> None:
    """See that queued work gets done, and tell the user if it does not."""
    try:
        if (jobs.owed() or index.is_outdated()) and not start() and (since := stuck_since()):
            notices.post(f"stalled-{since}", STALLED)
    except OSError:  # the data folder cannot be written, which `doctor` reports
        pass


def prepare() -> None:
    """A call has failed, so the turn will end with a job. A daemon that starts now is ready for it by then."""
    try:
        if starts() < MOST_STARTS:
            start()
    except OSError:
        pass


def starts() -> int:
    try:
        return os.path.getsize(os.path.join(places.home(), STARTS))
    except OSError:
        return 0


def stuck_since() -> int:
    """When the job was queued that a long-running daemon has not claimed, or 0."""
    oldest = min(filter(None, map(jobs.queued_at, jobs.names(jobs.PENDING))), default=0)
    stuck = oldest and running() and time.time() - max(oldest / 1e9, os.path.getmtime(lock_path())) > MOST_WAIT
    return oldest if stuck else 0


def environment() -> dict[str, str]:
    """All that the daemon keeps of a session's environment, which holds API keys."""
    folders = {"PATH": os.defpath, "CLAUDE_CONFIG_DIR": places.claude_folder(), "SKILLMEND_HOME": places.home()}
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | folders


def _count_start() -> None:
    with open(os.path.join(places.home(), STARTS), "ab") as file:
        if file.tell() == MOST_STARTS:
            notices.post(f"stalled-{time.time_ns()}", STALLED)
        file.write(b".")


def _become_daemon(lock: int) -> None:
    """Leave the session's terminal, pipes, folder and environment behind."""
    try:
        variables = environment()
        os.setsid()
        os.chdir("/")
        os.dup2(lock, LOCK_FD)
        os.set_inheritable(LOCK_FD, True)
        null = os.open(os.devnull, os.O_RDWR)
        for standard in range(LOCK_FD):
            os.dup2(null, standard)
            os.set_inheritable(standard, True)
        os.closerange(LOCK_FD + 1, 4096)
        os.execve(sys.executable, [sys.executable, "-P", "-m", "analyzer.daemon"], variables)
    finally:
        os._exit(1)
