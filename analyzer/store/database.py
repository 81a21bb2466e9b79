"""Opening the database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.store.migrations import STEPS

Db = sqlite3.Connection


def path() -> Path:
    return Path(places.home(), "skillmend.db")


@contextmanager
def reading() -> Iterator[Db]:
    """The store as it stands, for commands that only look. It creates nothing and waits for no writer."""
    with closing(_connect(path() if path().exists() else ":memory:")) as db:
        yield db


@contextmanager
def scratch_copy() -> Iterator[Db]:
    """A copy in memory, for dry runs."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        with reading() as db:
            db.backup(copy)
        yield copy


@contextmanager
def writing() -> Iterator[Db]:
    """The store, with the lock that makes its holder the only writer of the store, the views and people's files."""
    from filelock import FileLock

    with FileLock(Path(places.data_folder(), "write.lock"), mode=0o600):
        if not path().exists():
            _create()
        with closing(_connect(path())) as db:
            yield db


@contextmanager
def transaction(db: Db) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def checkpoint(db: Db) -> None:
    """Commit what the transaction holds so far, and go on in a new one."""
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")


def _create() -> None:
    """Put a whole database in place at once, so that a reader never meets a blank one."""
    draft = path().with_suffix(".new")
    draft.unlink(missing_ok=True)
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(_connect(draft)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    draft.replace(path())


def _connect(where: Path | str) -> Db:
    db = sqlite3.connect(where, timeout=60, isolation_level=None)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        db.close()
        if isinstance(error, sqlite3.OperationalError):  # a full disk, say: the file itself is sound
            raise
        raise UserError(f"{where} cannot be read ({error}). Move it aside, then run `skillmend replay`.") from None
    if version > len(STEPS):
        db.close()
        raise UserError(f"{where} was written by a newer skillmend. Upgrade skillmend to use it.")
    for number, step in enumerate(STEPS[version:], version + 1):
        db.executescript(f"BEGIN IMMEDIATE; {step}; PRAGMA user_version = {number}; COMMIT;")
    return db
