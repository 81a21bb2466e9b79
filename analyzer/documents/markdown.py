"""Where a Markdown file's prose and code lie. Everything is an offset into the text, which is never rendered."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_LEAD = 300  # characters

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*[\r\n].*?(?<=[\r\n])---[ \t]*(?![^\r\n])", re.S)
# A `|` in a code span, or after a backslash, does not end a table's cell.
_CELL = re.compile(r"(?:^[\s>]*\|?|\|)((?:`[^`]{0,2000}`|\\.|[^|])*+)")
_UNDERLINE = re.compile(r"[\s>|:]*-[\s|:-]*")  # of a table's header


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["prose", "code", "comment"]
    start: int
    end: int
    lead: str  # the words that introduce it
    heading: str


def lines(text: str) -> list[str]:
    """With their ends, and split only where Markdown does."""
    return _LINE.findall(text)


def line_number(text: str, offset: int) -> int:
    """Of the line that holds an offset, counted from 0."""
    return len(lines(text[: offset + 1])) - 1


def last_line_end(text: str) -> str:
    """The line end that new lines at the end of a text should have."""
    ends = re.findall(r"\r\n?|\n", text)
    return ends[-1] if ends else "\n"


def start_of_body(text: str) -> int:
    """Past the byte order mark and the front matter."""
    start = 1 if text.startswith("\ufeff") else 0
    return front.end() if (front := _FRONT_MATTER.match(text, start)) else start


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")


@lru_cache(maxsize=128)
def blocks(text: str) -> list[Block]:
    """The blocks that hold text, but for front matter and quoted diffs."""
    body = start_of_body(text)
    starts = list(accumulate(map(len, lines(text[body:])), initial=body))
    found: list[Block] = []
    heading = last = ""  # `last` is the prose just read, which may introduce what comes next
    list_leads = [""]  # for each list that is open, the sentence with a colon that introduces it
    for token in _parser().parse(text[body:]):
        if token.type.endswith("list_open"):
            list_leads.append(last if last.rstrip("*_").endswith(":") else list_leads[-1])
        elif token.type.endswith("list_close"):
            list_leads.pop()
            last = ""
        elif token.type == "heading_close":
            heading, last = last, ""
        elif token.map and token.content:
            start, end = (starts[min(line, len(starts) - 1)] for line in token.map)
            if token.type == "html_block" and token.content.lstrip().startswith("<!--"):
                found.append(Block("comment", start, end, "", heading))
            elif token.type in ("inline", "html_block"):
                found.append(Block("prose", start, end, list_leads[-1], heading))
                last = token.content[-LONGEST_LEAD:].strip()
            elif token.info.strip() not in ("diff", "patch"):
                if token.type == "fence":
                    start = starts[token.map[0] + 1]
                found.append(Block("code", start, end, last or list_leads[-1], heading))
                last = ""
    return found


def comments(text: str) -> dict[int, str]:
    """Each comment that is a block of its own, by its offset. One in code or inside a sentence is not."""
    return {block.start: text[block.start : block.end].rstrip() for block in blocks(text) if block.kind == "comment"}


def passages(text: str, block: Block) -> Iterator[tuple[int, int, bool]]:
    """A block's stretches, each with whether it is code. A code span ends at the next run of as many backticks."""
    if block.kind == "code":
        yield block.start, block.end, True
        return
    runs = [run.span() for run in re.compile(r"`+").finditer(text, block.start, block.end)]
    waiting: dict[int, deque[int]] = defaultdict(deque)  # by their length, where the runs start that are still ahead
    for start, end in runs:
        waiting[end - start].append(start)
    at = block.start
    for start, end in runs:
        alike = waiting[end - start]
        alike.popleft()
        if start >= at and alike:
            yield at, start, False
            yield end, alike[0], True
            at = alike[0] + end - start
    yield at, block.end, False


def cells(text: str, block: Block) -> Iterator[tuple[int, int, str]]:
    """The cells of a block's table, each with its column's header."""
    headers: list[str] = []
    at = block.start
    for above, line in pairwise(["", *lines(text[block.start : block.end])]):
        if not headers and "|" in line and _UNDERLINE.fullmatch(line):
            headers = _CELL.findall(above)
        for header, cell in zip(headers, _CELL.finditer(line), strict=False):
            yield at + cell.start(1), at + cell.end(1), header
        at += len(line)
