"""The exported section of an instruction file. Pure functions that change whole lines, so every other byte stays.

Each line ends in a comment with two hashes. The key names the lesson, and is the same on every teammate's machine.
The seal is of the words as they were exported, so anyone's copy of skillmend can tell that a person has edited them.
"""

import re
from dataclasses import dataclass

from analyzer.documents import markdown, section
from analyzer.documents.errors import CannotEdit
from analyzer.hook.exported import KEY_LENGTH
from analyzer.model import short_id

START, END = "<!-- skillmend-export:start -->", "<!-- skillmend-export:end -->"
HEADING = "## Known pitfalls"
SEAL_LENGTH = 4
LONGEST_LINE = 2000  # characters; a longer one is not ours, and would be slow to match

_MARKER = re.compile(r"<!--\s*skillmend-export:", re.I)
_TAGGED = re.compile(rf"\s*[-*+]\s+(.*?)\s*<!--\s*([0-9a-f]{{{KEY_LENGTH}}})\.([0-9a-f]{{{SEAL_LENGTH}}})\s*-->\s*")


@dataclass(frozen=True, slots=True)
class Line:
    key: str
    seal: str
    text: str

    @property
    def is_edited(self) -> bool:
        return self.seal != _seal(self.text)

    def __str__(self) -> str:
        return f"- {self.text} <!-- {self.key}.{self.seal} -->"


def key_of(cause: str) -> str:
    return short_id(cause)[:KEY_LENGTH]


def sealed(key: str, text: str) -> Line:
    return Line(key, _seal(text), text)


def blanked(text: str) -> str:
    """The text with spaces for the section's words, which name mistakes and do not teach them. Offsets stay."""
    start, end = text.find(START) + len(START), text.rfind(END)
    if not len(START) <= start <= end:
        return text
    return text[:start] + re.sub(r"[^\r\n]", " ", text[start:end]) + text[end:]


def lines_in(text: str) -> list[Line] | None:
    """None if the file has no such section."""
    rows = markdown.lines(text)
    if not (found := _locate(text)):
        return None
    return list(filter(None, map(_parse, rows[found[0] + 1 : found[1]])))


def update(text: str, added: list[Line], removed: list[Line]) -> str:
    """Lines are kept in the order of their keys, so that two people's additions seldom meet in a merge."""
    eol = markdown.last_line_end(text)
    if not (found := _locate(text)):
        return _with_a_new_section(text, sorted(added, key=lambda line: line.key), eol) if added else text
    rows = markdown.lines(text)
    inside, seen = [], set()
    for row in rows[found[0] + 1 : found[1]]:
        line = _parse(row)
        if not line or (line not in removed and line not in seen):  # a merge may have kept a line from both sides
            inside.append(row)
        seen.add(line)
    for line in added:
        inside.insert(_place_for(line, inside), f"{line}{eol}")
    return "".join([*rows[: found[0] + 1], *inside, *rows[found[1] :]])


def _seal(text: str) -> str:
    return short_id(text)[:SEAL_LENGTH]


def _parse(row: str) -> Line | None:
    found = _TAGGED.fullmatch(row) if len(row) < LONGEST_LINE else None
    return Line(found[2], found[3], found[1]) if found else None


def _locate(text: str) -> tuple[int, int] | None:
    """The numbers of the two markers' lines."""
    section.locate(text)  # it refuses a file with a merge conflict
    starts = [marker.start() for marker in _MARKER.finditer(text)]
    if not starts:
        return None
    alone = markdown.comments(text)
    if [alone.get(start) for start in starts] != [START, END]:
        raise CannotEdit("the markers of its exported section are orphaned, doubled or quoted")
    return markdown.line_number(text, starts[0]), markdown.line_number(text, starts[1])


def _place_for(line: Line, rows: list[str]) -> int:
    """Before the first line with a later key; else after the last exported line, or at the end if there is none."""
    keys = {number: other.key for number, row in enumerate(rows) if (other := _parse(row))}
    later = [number for number, key in keys.items() if key > line.key]
    return later[0] if later else max(keys, default=len(rows) - 1) + 1


def _with_a_new_section(text: str, lines: list[Line], eol: str) -> str:
    """It goes before the file's last line end, so the file ends as it did."""
    whole, body = eol.join([START, HEADING, "", *map(str, lines), END]), text.removesuffix(eol)
    added = f"{body}{eol}{eol}{whole}{text[len(body) :]}" if text.strip("\ufeff") else f"{text}{whole}{eol}"
    try:
        _locate(added)
    except CannotEdit:
        raise CannotEdit("the file ends inside a code block or comment that is never closed") from None
    return added
