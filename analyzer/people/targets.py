"""Checking the document and the place that a submitted finding names."""

import os
from pathlib import Path

from analyzer.changes import owner
from analyzer.documents import catalog, disk, markdown, placement
from analyzer.documents.errors import CannotEdit
from analyzer.hook.places import claude_folder
from analyzer.safety import bypass


def document(named: str, skill: str) -> Path:
    """The named document, or else the named skill's file."""
    checkout = owner.checkout_at(str(Path.cwd()))
    if not named:
        if found := owner.skill_named(skill, checkout):
            return found.path
        raise CannotEdit(f"there is no skill named {skill}")
    path = Path(os.path.abspath(os.path.expanduser(named)))
    if not path.is_file():
        path = Path(os.path.abspath(checkout / named))
    if not path.is_file():
        raise CannotEdit("there is no such document")
    folders = [checkout, Path(claude_folder()), *owner.personal_skills()]
    if not any(path.is_relative_to(folder) for folder in folders):
        raise CannotEdit("the document is neither this project's nor one of your own")
    if not catalog.is_obeyed(path):
        raise CannotEdit("the file is no skill, and no instruction, rules or command file")
    return path


def keys(path: Path, how: placement.How | None, quoted: str, new: str) -> dict[str, str]:
    """What a finding keeps of its document and place, once the edit is known to fit there."""
    checkout = owner.checkout_at(str(Path.cwd()))
    kept = {"document": str(path.relative_to(checkout) if path.is_relative_to(checkout) else path)}
    if not how:
        return kept
    text = disk.read(path)
    place = placement.locate(text, how, quoted)
    if not placement.is_applied(text, place, new):
        edited = placement.apply(text, place, new)
        if how == "replace":
            _check_whole_line(text, edited)
    return kept | {"place": how, "place_line": place.line, "place_old": place.old}


def _check_whole_line(before: str, after: str) -> None:
    """Words that are harmless alone can make a bypass of the line that they go into."""
    for old, new in zip(markdown.lines(before), markdown.lines(after), strict=True):
        if old != new and (skipped := bypass.in_text(new)) and not bypass.in_text(old):
            raise CannotEdit(f"the new line {skipped}")
