"""Opening the database."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.store import migrations, safekeeping
from analyzer.store.packed import blobs

Db = sqlite3.Connection

UPGRADING = "upgrading"  # a memo: the records are converted, and the rest of the upgrade is owed
_WIPE = "wipe"  # a memo: text was deleted that must not linger in the file


def path() -> Path:
    return Path(places.home(), "skillmend.db")


@contextmanager
def reading() -> Iterator[Db]:
    """The store as it stands, for commands that only look. It creates nothing and waits for no writer."""
    with _opened(path()) if _exists() else closing(_blank(":memory:")) as db:
        if is_outdated(db):
            raise UserError(f"{path()} is from an earlier release. Run `skillmend` once to upgrade it.")
        yield db


def needs_upgrade() -> bool:
    if not _exists():
        return False
    with _opened(path()) as db:
        return is_outdated(db) or bool(db.execute("SELECT 1 FROM memos WHERE key = ?", (UPGRADING,)).fetchone())


def is_outdated(db: Db) -> bool:
    return version(db) < len(migrations.STEPS)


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
        if not _exists():
            _create()
        with _opened(path()) as db:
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


def owe_a_wipe(db: Db) -> None:
    db.execute("INSERT OR REPLACE INTO memos VALUES (?, '')", (_WIPE,))


def wipe(db: Db) -> None:
    """Rewrite the file and empty its journal, if deleted text may linger in either."""
    if not db.execute("SELECT 1 FROM memos WHERE key = ?", (_WIPE,)).fetchone():
        return
    db.execute("VACUUM")
    is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if not is_blocked:  # by a reader: then the next run tries again
        db.execute("DELETE FROM memos WHERE key = ?", (_WIPE,))


def damaged() -> UserError:
    return UserError(
        f"{path()} is damaged. Move it aside, then run `skillmend replay`: "
        "that keeps your decisions, learns again from your transcripts and only proposes edits."
    )


def _exists() -> bool:
    return path().exists() and path().stat().st_size > 0


def _create() -> None:
    """Put a whole database in place at once, so that a reader never meets a blank one."""
    draft = path().with_suffix(".new")
    for leftover in (draft, Path(f"{path()}-wal"), Path(f"{path()}-shm")):
        leftover.unlink(missing_ok=True)
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(_blank(draft)) as db:
        with transaction(db):
            safekeeping.restore(db)
        db.execute("PRAGMA journal_mode = WAL")
    draft.replace(path())


def _blank(where: Path | str) -> Db:
    db = sqlite3.connect(where, isolation_level=None)
    with transaction(db):
        migrations.extend(db, since=0)
    return db


@contextmanager
def _opened(where: Path) -> Iterator[Db]:
    with closing(sqlite3.connect(where, timeout=60, isolation_level=None)) as db:
        try:
            if version(db) > len(migrations.STEPS):
                raise UserError(f"{where} was written by a newer skillmend. Upgrade skillmend to use it.")
            yield db
        except (sqlite3.DatabaseError, orjson.JSONDecodeError, zlib.error, KeyError, TypeError) as error:
            if type(error) is sqlite3.DatabaseError or not is_sound(db):  # a garbled row shows as any of the others
                raise damaged() from None
            raise


def is_sound(db: Db) -> bool:
    """Whether every page and every record can be read."""
    try:
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            return False
        for table in ("transcripts", "findings", "lessons", "changes"):
            for (data,) in db.execute(f"SELECT data FROM {table}"):
                orjson.loads(data)
        for table in ("packed_sessions", "packed_findings", "packed_uses", "packed_deliveries"):
            for (data,) in db.execute(f"SELECT data FROM {table}"):
                blobs.unpack(data)
        for (data,) in db.execute("SELECT starts FROM packed_projects"):
            blobs.unpack(data)
    except sqlite3.OperationalError:  # a full disk or a lock, say, which tells nothing of the file
        return True
    except sqlite3.DatabaseError, orjson.JSONDecodeError, zlib.error:
        return False
    return True


def version(db: Db) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
