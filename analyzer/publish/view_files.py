"""Writing views, so that a person's edit or deletion stays and a crash is taken for neither.

Before a file is touched, the store commits both digests that it may then have. Any other content is a person's.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from analyzer import files
from analyzer.hook import places
from analyzer.store import database, views
from analyzer.store.database import Db

ABSENT = "-"

Wanted = dict[str, dict[str, str]]  # owner: all its files, each a path in the data folder and its text


def sync(db: Db, wanted: Wanted) -> set[str]:
    """Make these owners' files the wanted ones, and return the paths that a person has taken over."""
    due: list[tuple[str, str, bytes | None]] = []
    theirs = set()
    for owner, texts in wanted.items():
        known = views.owned(db, owner)
        for path in known | texts:
            content = texts[path].encode(errors="replace") if path in texts else None
            now, then, ours = _digest(read(path)), _digest(content), known.get(path, ABSENT).split()
            if now not in ours and (now != then or content is None):
                theirs.add(path)
            elif ours != [then]:
                views.put(db, path, owner, f"{now} {then}")
                due.append((path, owner, content))
    if due:
        database.checkpoint(db)
    for path, owner, content in due:
        if content is None:
            _remove(path)
            views.remove(db, path)
        else:
            write(path, content)
            views.put(db, path, owner, _digest(content))
    return theirs


def untouched(db: Db) -> set[str]:
    """The views that are still as we wrote them."""
    return {path for path, digests in views.everything(db).items() if _digest(read(path)) in digests.split()}


def read(path: str) -> bytes | None:
    try:
        return Path(places.home(), path).read_bytes()
    except FileNotFoundError:
        return None


def write(path: str, content: bytes) -> None:
    folder, _, name = path.rpartition("/")
    files.replace(Path(places.data_folder(folder), name), content)


def _remove(path: str) -> None:
    file = Path(places.home(), path)
    file.unlink(missing_ok=True)
    files.draft_of(file).unlink(missing_ok=True)  # of a write that was killed
    with suppress(OSError):  # not empty
        file.parent.rmdir()


def _digest(content: bytes | None) -> str:
    return ABSENT if content is None else sha256(content).hexdigest()[:20]
