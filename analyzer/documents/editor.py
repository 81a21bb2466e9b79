"""Making an edit in a text, and taking it back. Pure functions that splice, so every other byte stays."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import accumulate
from posixpath import basename

from analyzer.documents import markdown, placement, section, sites, splices
from analyzer.documents.catalog import Document
from analyzer.documents.edits import Edit, Mark
from analyzer.documents.errors import CannotEdit
from analyzer.documents.splices import Splice, whole
from analyzer.safety import inert, values
from analyzer.safety.prose import GAP, is_whole


@dataclass(slots=True)
class Patched:
    text: str
    marks: list[Mark] = field(default_factory=list)


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogateescape")).hexdigest()[:12]


def patch(text: str, edit: Edit, lesson: str, document: Document, *, skill: bool = True) -> Patched:
    """`skill` says whether the client treats the file as a template."""
    section.locate(text)
    if edit.correction:
        if not (found := sites.find(text, edit.correction, document).all):
            raise CannotEdit("the file no longer holds the failing command")
        if not all(values.may_keep_for_undo(splice.old) for splice in found):
            raise CannotEdit("the text that would go may hold a secret, which skillmend would have to keep for an undo")
        patched = _marked(splices.apply(text, found), found)
        is_inert = inert.acts_no_further(text, patched.text, skill=skill)
    else:
        line = _checked(edit.line)
        if edit.placement:
            patched = Patched(placement.apply(text, edit.placement, line))
        else:
            patched = Patched(section.add(text, learned_line(line, lesson), capped=skill))
        is_inert = inert.acts_alike(text, patched.text, skill=skill)
    if not is_inert:
        raise CannotEdit("Claude Code would run, attach or expand part of the new text")
    return patched


def unpatch(text: str, edit: Edit, lesson: str, marks: list[Mark], *, skill: bool = True) -> str:
    """The text without our edit, or without as much of it as a person has left."""
    section.locate(text)
    if marks:
        command = edit.correction.command if edit.correction else []
        return splices.apply(text, _ours(text, marks, basename(command[0]) if command else ""))
    if edit.placement:
        restored = placement.take_back(text, edit.placement, edit.line)
    else:
        restored = section.remove(text, _as_written(text, learned_line(edit.line, lesson)))
    if not inert.acts_alike(text, restored, skill=skill):
        raise CannotEdit("the edit is now part of something that Claude Code runs, attaches or expands")
    return restored


def learned_line(line: str, lesson: str) -> str:
    return f"- {inert.quote_mentions(line)} [{lesson}]"


def _as_written(text: str, line: str) -> str:
    """The file's own words for a line, where some of ours have since been erased from the store."""
    found = re.search(r"[^\r\n]+".join(map(re.escape, line.split(GAP))), text) if GAP in line else None
    return found[0] if found else line


def _checked(line: str) -> str:
    """A note or a rule must be whole, and must not open a comment, a heading or a block of code."""
    if not line or not is_whole(line):
        raise CannotEdit("it needs your wording, in `skillmend review`")
    if not line.isprintable() or "<!--" in line or line.startswith(("#", "```", "~~~")):
        raise CannotEdit("the new text is not one plain line")
    return line


def _marked(patched: str, made: list[Splice]) -> Patched:
    """Mark each line that we wrote in, and each that an undo could mistake for one."""
    lines = markdown.lines(patched)
    starts = list(accumulate(map(len, lines), initial=0))
    ours: dict[int, list[Splice]] = defaultdict(list)
    shift = 0  # by how much the splices so far have moved the text
    for splice in made:
        number = min(bisect_right(starts, splice.start + shift), len(lines)) - 1
        ours[number].append(Splice(splice.start + shift - starts[number], splice.old, splice.new))
        shift += len(splice.new) - len(splice.old)
    marks = [Mark(_line_digest(lines[number]), written) for number, written in ours.items()]
    return Patched(patched, [Mark(key, ours.get(number, [])) for number, key in _candidates(lines, marks)])


def _line_digest(line: str) -> str:
    return digest(line.rstrip("\r\n"))


def _candidates(lines: list[str], marks: list[Mark]) -> list[tuple[int, str]]:
    """The lines that are marked or hold one of our new words, each with its number and hash."""
    words = {splice.new for mark in marks for splice in mark.splices if splice.new}
    marked = {mark.digest for mark in marks}
    keyed = ((number, _line_digest(line)) for number, line in enumerate(lines))
    return [(number, key) for number, key in keyed if key in marked or any(word in lines[number] for word in words)]


def _ours(text: str, marks: list[Mark], program: str) -> list[Splice]:
    """Find our words again: by their line's hash, wherever it has moved, or else as the same command."""
    lines = markdown.lines(text)
    starts = list(accumulate(map(len, lines), initial=0))
    unclaimed: dict[str, deque[int]] = defaultdict(deque)
    for number, key in _candidates(lines, marks):
        unclaimed[key].append(number)
    back: list[Splice] = []
    altered = []
    for mark in marks:
        if unclaimed[mark.digest]:
            start = starts[unclaimed[mark.digest].popleft()]
            back += [Splice(start + splice.start, splice.new, splice.old) for splice in mark.splices]
        else:
            altered.append(mark)
    # A line that has been edited has lost its hash. Such lines are paired off in order, if none is new or missing.
    left_over = sorted(number for numbers in unclaimed.values() for number in numbers)
    if len(left_over) == len(altered):
        for mark, number in zip(altered, left_over, strict=True):
            found = _in_altered_line(lines[number], mark, program)
            back += [Splice(starts[number] + splice.start, splice.old, splice.new) for splice in found]
    return back


def _in_altered_line(line: str, mark: Mark, program: str) -> list[Splice]:
    """Our word in a line that a person has edited since, unless the line has become a remark on the old form."""
    if len(written := {(splice.old, splice.new) for splice in mark.splices}) != 1:
        return []
    ((old, new),) = written
    hits = [hit.start() for hit in whole(new).finditer(line)] if new else []
    is_remark = bool(old) and bool(whole(old).search(line.replace(new, " ")))
    if len(hits) != len(mark.splices) or is_remark or (program not in line and program not in old):
        return []
    return [Splice(hit, new, old) for hit in hits]
