"""Writing the changes that are owed.

Each write has three steps: record the file's hash before and after, replace the file at once, record the result.
After a crash, the file's hash tells how far the last run got.
"""

import errno
import os
from dataclasses import replace
from pathlib import Path

from analyzer.changes import drafts
from analyzer.changes.drafts import Draft
from analyzer.documents import disk, editor
from analyzer.documents.errors import CannotEdit
from analyzer.store import changes, lessons
from analyzer.store.changes import Change
from analyzer.store.database import Db, transaction

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # the write stays owed


def carry_out(db: Db) -> None:
    for change in changes.owed(db):
        try:
            _write(db, change)
        except CannotEdit as error:
            _give_up(db, change, str(error))
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise
            _give_up(db, change, f"the file cannot be written ({error.strerror})")
        else:
            _finish(db, change)


def _write(db: Db, change: Change) -> None:
    path, applying = Path(change.path), change.intent == "apply"
    if change.after:  # an earlier run began this write
        disk.sweep(path)
        found = _digest(disk.read(path) if os.path.lexists(path) else None)
        if found == change.after:
            return
        if found != change.before and applying:  # someone has edited it since, with our edit in it or without
            if (undo := drafts.to_undo(change)).before == undo.after:
                raise CannotEdit(disk.CHANGED_MEANWHILE)
            return
    draft = drafts.to_apply(change) if applying else drafts.to_undo(change)
    if draft.before == draft.after:
        return
    lesson = lessons.get(db, change.lesson)
    disk.check_writable(path, lesson.project if lesson else "/", change.id)
    _begin(db, change, draft)
    disk.write(path, draft.after, draft.before)


def _digest(text: str | None) -> str:
    return "none" if text is None else editor.digest(text)


def _begin(db: Db, change: Change, draft: Draft) -> None:
    change.before, change.after = _digest(draft.before), _digest(draft.after)
    if change.intent == "apply":
        change.marks, change.created, change.diff = draft.marks, draft.before is None, draft.stored_diff(change)
        change.stale_lines = draft.stale_lines()
    with transaction(db):
        changes.put(db, change)


def _finish(db: Db, change: Change) -> None:
    applied = change.intent == "apply"
    with transaction(db):
        changes.put(db, replace(change, status="applied" if applied else "undone", intent="", before="", after=""))
        for other in changes.of_lesson(db, change.lesson):
            if other.undoes == change.id:
                changes.put(db, replace(other, status="moot" if applied else "undone"))


def _give_up(db: Db, change: Change, reason: str) -> None:
    automatic = change.automatic and change.intent == "undo"
    with transaction(db):
        changes.put(db, replace(change, reason=reason, automatic=automatic, intent="", before="", after=""))
