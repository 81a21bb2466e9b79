"""The places where a document names a file or folder that has moved."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename, dirname
from typing import Literal

from analyzer.correction import Correction
from analyzer.documents import examples, markdown, path_spelling
from analyzer.documents.catalog import Document
from analyzer.documents.examples import Example
from analyzer.documents.path_spelling import PLACEHOLDER, Reading
from analyzer.documents.splices import Sites, Splice
from analyzer.project.paths import below, resolve

# One character of a name, or a whole placeholder: `${DIR:-.}`, `$DIR`, `{name}`, `{{ name }}` or `<name>`.
_PART = r"(?:\$\{\w+(?::-[^}\s]*)?\}|\$\w+|\{\{?[\w .-]{1,30}\}\}?|<[\w .-]{1,40}>|[\w.~+*-])"
_PATH = re.compile(rf"(?<![\w.:/~+*-])/?{_PART}+(?:/(?:{_PART}|@)*)*")
_ANY_NAME = re.compile(r"<[^>]*>|\{[^}]*\}")

# The first two are as in `Sites`. A path is "still valid" if it is not run, and can be read as a file that exists.
_Role = Literal["taught", "mentioned", "still valid"]


@dataclass(frozen=True, slots=True)
class _Move:
    """From `/app/bin/ship` to `/app/tools/ship`, what moved is `/app/bin`, to `/app/tools`."""

    old: str
    new: str
    moved_from: str
    moved_to: str


def find(text: str, correction: Correction, document: Document) -> Sites:
    move = _move_of(correction, document.checkout)
    old_folder = correction.old.split("/")[-2:-1]
    found: dict[_Role, list[Splice]] = {"taught": [], "mentioned": [], "still valid": []}
    for name in {basename(move.old), basename(move.moved_from), *old_folder} - {""}:
        for written, start, example in _written_paths(text, name):
            readings = path_spelling.readings(written, document, correction.folder)
            exists = any(_exists(reading.path) for reading in readings)
            is_link = text[start - 2 : start] == "]("
            if concerned := _how_concerned(readings, move, example, exists):
                role, reading, target = concerned
                if is_link and exists:
                    continue  # a link that works is left alone
                if spelling := path_spelling.spell(target, reading, document, is_link=is_link):
                    spelling = spelling.removesuffix("/.") + ("/" if written.endswith("/") else "")
                    found[role].append(Splice(start, written, spelling))
            elif not exists and _is_the_old_name_alone(written, move):
                found["mentioned"].append(Splice(start, written, basename(move.new)))
    # A path that is still valid can have taught the mistake only if no other did.
    return Sites(found["taught"] or found["still valid"], found["mentioned"])


def _move_of(correction: Correction, checkout: str) -> _Move:
    old = correction.old if correction.old[0] == "$" else resolve(correction.old, checkout)
    new = resolve(correction.new, checkout)
    moved_from, moved_to = old, new
    while basename(moved_from) == basename(moved_to) and "/" in moved_from.strip("/") and "/" in moved_to.strip("/"):
        moved_from, moved_to = dirname(moved_from), dirname(moved_to)
    return _Move(old, new, moved_from, moved_to)


def _written_paths(text: str, holding: str) -> Iterator[tuple[str, int, Example]]:
    for hit in _PATH.finditer(text, 0, markdown.start_of_body(text)):  # a workflow's front matter names its files
        if holding in hit[0] and "/" in hit[0]:
            yield hit[0], hit.start(), Example([hit], in_code=True, after_cd=False, in_block=False, in_heading=False)
    for word, example in examples.taught_words(text, holding):
        for hit in _PATH.finditer(word[0]):
            written = hit[0] if example.in_code else hit[0].strip("*").rstrip(".")
            start = word.start() + word[0].index(written, hit.start())
            is_name = example.in_code or "/" in written or "." in written  # `docs` in a sentence is only a word
            if holding in written and is_name:
                yield written, start, example


def _how_concerned(
    readings: list[Reading], move: _Move, example: Example, exists: bool
) -> tuple[_Role, Reading, str] | None:
    """A written path's role, the reading by which the move concerns it, and where it is now."""
    is_run = example.in_block or (example.in_code and len(example.words) > 1)
    may_be_stale = is_run or not exists
    if reading := next((one for one in readings if one.path == move.old), None):
        return "taught" if may_be_stale else "still valid", reading, move.new
    if may_be_stale and (moved := _moved_along(readings, move)):
        reading, target = moved
        covers_the_failed_path = fnmatchcase(move.old, _ANY_NAME.sub("*", reading.path))  # as `bin/<tool>` does
        return "taught" if covers_the_failed_path else "mentioned", reading, target
    return None


def _moved_along(readings: list[Reading], move: _Move) -> tuple[Reading, str] | None:
    """Another path of the folder that moved, where the disk shows that it went the same way."""
    for reading in readings:
        if (rest := below(reading.path, move.moved_from)) and not _exists(reading.path):
            target = resolve(rest, move.moved_to)
            names_nothing_that_moved = PLACEHOLDER.match(rest) and move.moved_from == reading.base
            if _exists(target) and not names_nothing_that_moved:
                return reading, target
    return None


def _is_the_old_name_alone(written: str, move: _Move) -> bool:
    """Whether it is a renamed file's name without its folder, as in "edit `deploy.yml`"."""
    return written == basename(move.old) != basename(move.new) and "." in written


def _exists(path: str) -> bool:
    """As far as it is spelled out: for `logs/<date>.txt`, whether there is a `logs`."""
    if placeholder := PLACEHOLDER.search(path):
        path = dirname(path[: placeholder.start()])
    return os.path.lexists(path)
