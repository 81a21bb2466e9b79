"""A new step or a replacement at one place in a document. Pure functions that splice, so every other byte stays."""

import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from analyzer.documents import markdown, steps
from analyzer.documents.errors import CannotEdit
from analyzer.safety import inert
from analyzer.safety.prose import scrub

How = Literal["before", "after", "replace"]


@dataclass(frozen=True, slots=True)
class Placement:
    how: How
    line: str  # a hash of the line concerned, so that its words are not stored
    old: str = ""  # the words that a replacement takes out, which undoing it needs


def locate(text: str, how: How, quoted: str) -> Placement:
    """The one place that holds the quoted words, however the document wraps them."""
    if not quoted.split():
        raise CannotEdit("no words of the document are quoted")
    found = list(re.finditer(r"\s+".join(map(re.escape, quoted.split())), text))
    if not found:
        raise CannotEdit("the document does not hold the quoted words")
    if len(found) > 1:
        raise CannotEdit(f"the document holds the quoted words {len(found)} times, so quote more of the line")
    lines = markdown.lines(text)
    number = markdown.line_number(text, found[0].start())
    if how != "replace":
        return Placement(how, _digest(lines[number]))
    old = found[0][0]
    if old not in steps.words_of(lines[number]):
        raise CannotEdit("the words to replace must lie on one line, after its number or bullet")
    if scrub(old) != " ".join(old.split()):
        raise CannotEdit(f'the words to replace are stored, and part of them could be a secret ("{scrub(old)}")')
    return Placement(how, _digest(lines[number]), old)


def apply(text: str, place: Placement, new: str) -> str:
    lines = markdown.lines(text)
    numbers = [number for number, line in enumerate(lines) if _digest(line) == place.line]
    if not numbers:
        raise CannotEdit("the line that it concerns has changed or is gone")
    if len(numbers) > 1:
        raise CannotEdit("the file has the line that it concerns more than once")
    number = numbers[0]
    last_character = len("".join(lines[: number + 1]).rstrip()) - 1
    if not _is_content(text, last_character):
        raise CannotEdit("the place is not in the text, but in front matter, a comment or markup")
    if is_applied(text, place, new):
        raise CannotEdit("the file says so already")
    if place.how == "replace":
        start = lines[number].index(steps.words_of(lines[number]))
        lines[number] = lines[number][:start] + lines[number][start:].replace(place.old, new, 1)
        edited = "".join(lines)
    else:
        edited = steps.insert(text, number, new, before=place.how == "before")
    if not inert.acts_alike(text, edited):
        raise CannotEdit("Claude Code would run, attach or expand part of the new text")
    return edited


def take_back(text: str, place: Placement, new: str) -> str:
    """The text without the edit. A line that a person has reworded since is theirs, and stays."""
    if place.how != "replace":
        return steps.remove(text, new, before=place.how == "before")
    lines = markdown.lines(text)
    for number, line in enumerate(lines):
        for hit in re.finditer(f"(?={re.escape(new)})", line):  # overlapping occurrences too
            restored = line[: hit.start()] + place.old + line[hit.start() + len(new) :]
            if _digest(restored) == place.line:
                return "".join([*lines[:number], restored, *lines[number + 1 :]])
    return text


def is_applied(text: str, place: Placement, new: str) -> bool:
    if place.how == "replace":
        return take_back(text, place, new) != text
    return any(steps.words_of(line) == new for line in markdown.lines(text))


def _digest(line: str) -> str:
    """The same when the line's list is numbered or indented anew."""
    return sha256(steps.words_of(line).encode(errors="surrogateescape")).hexdigest()[:12]


def _is_content(text: str, offset: int) -> bool:
    """Front matter grants tools, and a comment may be a marker."""
    blocks = [block for block in markdown.blocks(text) if block.kind != "comment"]
    return any(block.start <= offset < block.end for block in blocks)
