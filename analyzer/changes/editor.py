"""Making an edit in a text, and taking it back. Pure functions that splice, so every other byte stays."""

from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import accumulate

from analyzer.changes import sites
from analyzer.documents import markdown, placement, section
from analyzer.documents.errors import CannotEdit
from analyzer.model import Swap
from analyzer.safety import inert
from analyzer.safety.prose import is_whole
from analyzer.store.changes import Edit, Mark

Splice = tuple[int, str, str]  # where, what stands there, what takes its place


@dataclass(slots=True)
class Patched:
    text: str
    marks: list[Mark] = field(default_factory=list)


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogateescape")).hexdigest()[:12]


def patch(text: str, edit: Edit, lesson: str, *, skill: bool = True) -> Patched:
    span = section.locate(text)
    if edit.swap:
        found = [site for site in sites.find(text, edit) if not (span and span[0] <= site.start < span[1])]
        if not found:
            raise CannotEdit("the file no longer holds the failing command")
        new = sites.as_written(edit.swap).new
        patched = _swap(text, [(site.start, site.old, new) for site in found], new)
    elif edit.placement:
        patched = Patched(placement.apply(text, edit.placement, _checked(edit.line)))
    else:
        patched = Patched(section.add(text, learned_line(_checked(edit.line), lesson), capped=skill))
    if not inert.acts_alike(text, patched.text, skill=skill):
        raise CannotEdit("Claude Code would run, attach or expand part of the new text")
    return patched


def unpatch(text: str, edit: Edit, lesson: str, marks: list[Mark], *, skill: bool = True) -> str:
    """The text without our edit, or without as much of it as a person has left."""
    section.locate(text)
    if edit.swap:
        restored = _splice(text, _ours(text, sites.as_written(edit.swap), marks))
    elif edit.placement:
        restored = placement.take_back(text, edit.placement, edit.line)
    else:
        restored = section.remove(text, learned_line(edit.line, lesson))
    if not inert.acts_alike(text, restored, skill=skill):
        raise CannotEdit("the edit is now part of something that Claude Code runs, attaches or expands")
    return restored


def learned_line(line: str, lesson: str) -> str:
    return f"- {inert.quote_mentions(line)} [{lesson}]"


def _checked(line: str) -> str:
    if not line or not is_whole(line):
        raise CannotEdit("it needs your wording, in `skillmend review`")
    if not line.isprintable() or "<!--" in line or line.startswith(("#", "```", "~~~")):
        raise CannotEdit("the new text is not one plain line")
    return line


def _splice(text: str, splices: list[Splice]) -> str:
    parts, at = [], 0
    for start, old, new in sorted(splices):
        parts += [text[at:start], new]
        at = start + len(old)
    return "".join([*parts, text[at:]])


def _swap(text: str, splices: list[Splice], new: str) -> Patched:
    """Mark each line that we wrote in, and each that an undo could mistake for one."""
    text = _splice(text, splices)
    lines = markdown.lines(text)
    starts = list(accumulate(map(len, lines), initial=0))
    ours: dict[int, list[tuple[int, str]]] = defaultdict(list)
    shift = 0
    for start, old, _ in splices:
        number = min(bisect_right(starts, start + shift), len(lines)) - 1
        ours[number].append((start + shift - starts[number], old))
        shift += len(new) - len(old)
    written = {_line_digest(lines[number]) for number in ours}
    return Patched(text, [Mark(key, ours.get(number, [])) for number, key in _candidates(lines, new, written)])


def _line_digest(line: str) -> str:
    return digest(line.rstrip("\r\n"))


def _candidates(lines: list[str], new: str, written: set[str]) -> list[tuple[int, str]]:
    keyed = ((number, _line_digest(line)) for number, line in enumerate(lines) if new in line)
    return [(number, key) for number, key in keyed if new or key in written]


def _ours(text: str, swap: Swap, marks: list[Mark]) -> list[Splice]:
    """Find our words again: by their line's hash, wherever it has moved, or else as the same command."""
    lines = markdown.lines(text)
    starts = list(accumulate(map(len, lines), initial=0))
    unclaimed: dict[str, deque[int]] = defaultdict(deque)
    for number, key in _candidates(lines, swap.new, {mark.digest for mark in marks}):
        unclaimed[key].append(number)
    splices: list[Splice] = []
    altered = []
    for mark in marks:
        if unclaimed[mark.digest]:
            start = starts[unclaimed[mark.digest].popleft()]
            splices += [(start + column, swap.new, old) for column, old in mark.splices]
        else:
            altered.append(mark)
    strangers = sorted(number for numbers in unclaimed.values() for number in numbers)
    if not swap.new or len(strangers) != len(altered):
        return splices
    for mark, number in zip(altered, strangers, strict=True):
        hits = [hit.start() for hit in sites.whole(swap.new).finditer(lines[number])]
        if len(hits) == len(mark.splices) and _runs_program(lines[number], swap):
            splices += [(starts[number] + hit, swap.new, swap.old) for hit in hits]
    return splices


def _runs_program(line: str, swap: Swap) -> bool:
    """Whether a line still teaches the program, and has not become a remark on the old form."""
    remark = sites.whole(swap.old).search(line.replace(swap.new, " "))
    return not remark and sites.mentions(line.lstrip(), " ".join([*swap.command[:1], swap.new]))
