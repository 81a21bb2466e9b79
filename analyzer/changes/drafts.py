"""What a change would do to its file as that stands now."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from analyzer.changes import diffs, editor
from analyzer.documents import disk
from analyzer.store.changes import Change, Mark


@dataclass(slots=True)
class Draft:
    before: str | None  # None: there is no file
    after: str | None
    marks: list[Mark] = field(default_factory=list)

    def whole_diff(self, change: Change) -> str:
        return diffs.whole(change.path, self.before or "", self.after or "")

    def stored_diff(self, change: Change) -> str:
        return diffs.stored(change.path, change.edit, change.lesson, self.before or "", self.after or "")


def to_apply(change: Change) -> Draft:
    before = disk.read(Path(change.path)) if change.skill or os.path.lexists(change.path) else None
    patched = editor.patch(before or "", change.edit, change.lesson, skill=change.skill)
    return Draft(before, patched.text, patched.marks)


def to_undo(change: Change) -> Draft:
    if not os.path.lexists(change.path):
        return Draft(None, None)
    before = disk.read(Path(change.path))
    after = editor.unpatch(before, change.edit, change.lesson, change.marks, skill=change.skill)
    return Draft(before, None if change.created and before and not after else after)
