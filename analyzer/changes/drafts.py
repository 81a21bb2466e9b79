"""What a change would do to its file as that stands now."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from analyzer.changes import diffs
from analyzer.documents import disk, editor
from analyzer.documents.catalog import Document
from analyzer.documents.edits import Mark
from analyzer.documents.errors import CannotEdit
from analyzer.hook.checkout import line_checksum
from analyzer.store.changes import Change


@dataclass(slots=True)
class Draft:
    before: str | None  # None: there is no file
    after: str | None
    marks: list[Mark] = field(default_factory=list)

    def whole_diff(self, change: Change) -> str:
        return diffs.whole(change.path, self.before or "", self.after or "")

    def stored_diff(self, change: Change) -> str:
        return diffs.stored(change.path, change.edit, change.tag, self.before or "", self.after or "")

    def stale_lines(self) -> list[int]:
        """A checksum of each line that the edit takes away, by which a hook sees that one is back."""
        before, after = (
            (text or "").encode(errors="surrogateescape").splitlines() for text in (self.before, self.after)
        )
        return sorted({*map(line_checksum, before)} - {*map(line_checksum, after)})


def document_of(change: Change) -> Document:
    return Document(change.document or change.path, change.checkout)


def is_writable(change: Change, project: str) -> bool:
    """Whether `apply` would take its file. No message suggests that command for one that it would refuse."""
    try:
        disk.check_writable(Path(change.path), project, change.id)
    except CannotEdit:
        return False
    return True


def to_apply(change: Change) -> Draft:
    before = disk.read(Path(change.path)) if change.skill or os.path.lexists(change.path) else None
    patched = editor.patch(before or "", change.edit, change.tag, document_of(change), skill=change.skill)
    return Draft(before, patched.text, patched.marks)


def shown_diff(change: Change) -> str:
    """For a proposal, the whole diff against the file as it stands. For any other, the stored one."""
    if change.status == "proposed" and not change.undoes and os.path.isfile(change.path):
        with suppress(CannotEdit):
            return f"{to_apply(change).whole_diff(change)}\n"
    return change.diff


def to_undo(change: Change) -> Draft:
    if not os.path.lexists(change.path):
        return Draft(None, None)
    before = disk.read(Path(change.path))
    after = editor.unpatch(before, change.edit, change.tag, change.marks, skill=change.skill)
    return Draft(before, None if change.created and before and not after else after)
