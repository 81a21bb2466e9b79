"""The marked section at the end of a file, which holds the lines that were learned."""

import re

from analyzer.documents import markdown
from analyzer.documents.errors import CannotEdit

START, END = "<!-- skillmend:start -->", "<!-- skillmend:end -->"
HEADING = "## Learned notes"
MOST_LINES = 10  # in a skill, markers and heading included

_MARKER = re.compile(r"<!--\s*skillmend:", re.I)
_CONFLICT = re.compile(r"(?<![^\r\n\ufeff])(?:<{7}|>{7})(?!\S)")


def span(text: str) -> tuple[int, int] | None:
    """Where the section seems to be, for those who only read the file."""
    start, end = text.find(START), text.rfind(END)
    return (start, end) if 0 <= start < end else None


def outside(text: str) -> str:
    """What people wrote. A value in a learned line is no sign that it may be known."""
    start, end = span(text) or (0, 0)
    return text[:start] + text[end:]


def locate(text: str) -> tuple[int, int] | None:
    """From the start of one marker to the end of the other. Refuses a file whose state leaves that in doubt."""
    if _CONFLICT.search(text):
        raise CannotEdit("the file has an unresolved merge conflict")
    starts = [marker.start() for marker in _MARKER.finditer(text)]
    if not starts:
        return None
    alone = markdown.comments(text)
    if [alone.get(start) for start in starts] != [START, END]:
        raise CannotEdit("the file's skillmend markers are orphaned, doubled or quoted")
    return starts[0], starts[1] + len(END)


def add(text: str, line: str, *, capped: bool) -> str:
    """A new section goes before the file's last line end, so the file ends as it did."""
    eol = markdown.last_line_end(text)
    if found := locate(text):
        if capped and sum(bool(held.strip()) for held in markdown.lines(text[slice(*found)])) >= MOST_LINES:
            raise CannotEdit(f"the learned section is full ({MOST_LINES} lines)")
        at = len(text[: found[1] - len(END)].rstrip())  # past the last word before the closing marker
        at += len(markdown.lines(text[at : found[1]])[0].rstrip("\r\n"))  # trailing spaces stay on their line
        return f"{text[:at]}{eol}{line}{text[at:]}"
    section, body = eol.join([START, HEADING, line, END]), text.removesuffix(eol)
    added = f"{body}{eol}{eol}{section}{text[len(body) :]}" if text else section + eol
    try:
        locate(added)
    except CannotEdit:
        raise CannotEdit("the file ends inside a code block or comment that is never closed") from None
    return added


def remove(text: str, line: str) -> str:
    """Take a line out if it is still as we wrote it, and the section with its last line."""
    if not (found := locate(text)):
        return text
    start, end = found
    inside, removed = re.subn(rf"(?:\r\n?|\n){re.escape(line)}[ \t]*(?=[\r\n])", "", text[start:end], count=1)
    is_empty = inside.split() == f"{START} {HEADING} {END}".split()
    if not (removed and is_empty):
        return text[:start] + inside + text[end:]
    eol = "\r\n" if f"{START}\r\n" in inside else inside[len(START)]
    if not start:
        return text[end:].removeprefix(eol)
    gap = eol * 2 if text.endswith(eol * 2, 0, start) else eol
    return text[:start].removesuffix(gap) + text[end:]
