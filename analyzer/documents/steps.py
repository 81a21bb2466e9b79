"""Adding a step beside a line of Markdown, and removing it: an item in a list, and a paragraph anywhere else."""

import re
from dataclasses import dataclass

from analyzer.documents import markdown
from analyzer.documents.errors import CannotEdit

_BOM = "\ufeff"
# How a list item begins: `1. `, `- ` or `- [ ] `.
_MARKER = re.compile(r"(?P<indent>[ \t>]*)(?:(?P<number>\d{1,9})(?P<stop>[.)])|[-*+])[ \t]+(?P<box>\[[ xX]\] )?")
_STEP_REFERENCE = re.compile(r"\bsteps? (\d{1,9})(?:(?:-|\u2013| to | and )(\d{1,9}))?", re.I)
_STEP_HEADING = re.compile(r"^#+ +\**step \d", re.I | re.M)


@dataclass(frozen=True)
class _Span:
    start: int
    end: int  # the line after its last that is not blank


def words_of(line: str) -> str:
    """A line without its indentation, its number or bullet, and its end."""
    line = line.removeprefix(_BOM)
    marker = _MARKER.match(line)
    return line[marker.end() if marker else 0 :].strip()


def insert(text: str, number: int, step: str, *, before: bool) -> str:
    """Put a step beside the list item or block that holds this line."""
    bom, lines, eol = _split(text)
    items, index, is_list = _neighbours(lines, number)
    beside = items[index]
    if is_list:
        indent = _marker(lines[beside.start])["indent"].rstrip()  # the `>` of a quotation
        gap = indent + eol if _is_loose(items) else ""
        item = _make_room_for_an_item(text, lines, items, index, before=before) + step + eol
        new = item + gap if before else gap + item
    elif before:  # a paragraph needs a blank line on either side
        follows_text = beside.start > 0 and lines[beside.start - 1].strip()
        new = (eol if follows_text else "") + step + eol + eol
    else:
        text_follows = beside.end < len(lines) and lines[beside.end].strip()
        new = eol + step + eol + (eol if text_follows else "")
    lines.insert(beside.start if before else beside.end, new)
    return _join(text, bom, lines)


def remove(text: str, step: str, *, before: bool) -> str:
    """Take out the step and the blank line that came with it, if it stands alone as it was written."""
    bom, lines, _ = _split(text)
    numbers = [number for number, line in enumerate(lines) if words_of(line) == step]
    if len(numbers) != 1:
        return text
    items, index, is_list = _neighbours(lines, numbers[0])
    start, end = items[index].start, items[index].end
    if end - start > 1:
        return text
    if is_list and _counts_up(lines, items):
        _renumber(lines, items[index + 1 :], -1)
    has_gap_after = end < len(lines) and _is_blank(lines[end]) and (not is_list or index + 1 < len(items))
    has_gap_before = start > 0 and _is_blank(lines[start - 1]) and (not is_list or index > 0)
    if before and has_gap_after:
        end += 1
    elif not before and has_gap_before:
        start -= 1
    return _join(text, bom, lines[:start] + lines[end:])


def _make_room_for_an_item(text: str, lines: list[str], items: list[_Span], index: int, *, before: bool) -> str:
    """Renumber the items that will follow a new one beside this one, and return the new one's bullet or number."""
    marker = _marker(lines[items[index].start])
    lead = marker[0].replace(marker["box"], "[ ] ") if marker["box"] else marker[0]
    if not _counts_up(lines, items):
        return lead
    own = int(marker["number"]) + (0 if before else 1)
    later = items[index:] if before else items[index + 1 :]
    if later:
        _check_references(text, own)
        _renumber(lines, later, 1)
    return lead.replace(marker["number"], str(own), 1)


def _split(text: str) -> tuple[str, list[str], str]:
    """The byte order mark, the lines with an end to each, and the line end in use."""
    bom = _BOM if text.startswith(_BOM) else ""
    first_end = re.search(r"\r\n?|\n", text)
    eol = first_end[0] if first_end else "\n"
    whole = text if text.endswith(("\r", "\n")) else text + eol
    return bom, markdown.lines(whole.removeprefix(bom)), eol


def _join(original: str, bom: str, lines: list[str]) -> str:
    text = bom + "".join(lines)
    return text if original.endswith(("\r", "\n")) else text.removesuffix("\n").removesuffix("\r")


def _neighbours(lines: list[str], number: int) -> tuple[list[_Span], int, bool]:
    """The items of the innermost list that holds a line, which of them holds it, and True; else its block alone."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def span(node: SyntaxTreeNode) -> _Span:
        start, end = node.map or (0, 0)
        while end > start + 1 and _is_blank(lines[end - 1]):
            end -= 1
        return _Span(start, end)

    text = "".join(lines)
    body = markdown.start_of_body(text)
    text = re.sub(r"[^\r\n]", "", text[:body]) + text[body:]  # the front matter goes, and its lines still count
    tree = SyntaxTreeNode(MarkdownIt("commonmark").disable("inline").parse(text))
    holding = [node for node in tree.walk(include_self=False) if node.map and node.map[0] <= number < node.map[1]]
    if not holding:
        raise CannotEdit("the place is not in the text")
    if items := [node for node in holding if node.type == "list_item"]:
        siblings = list(items[-1].siblings)
        return [span(item) for item in siblings], siblings.index(items[-1]), True
    return [span(holding[0])], 0, False


def _marker(line: str) -> re.Match[str]:
    """Refuses a line that opens two lists at once, such as `- 1. Build`."""
    marker = _MARKER.match(line)
    if not marker or _MARKER.match(line, marker.end()):
        raise CannotEdit("the list at that place is laid out in a way that a step cannot be added to")
    return marker


def _is_blank(line: str) -> bool:
    return not line.strip("> \t\r\n")


def _is_loose(items: list[_Span]) -> bool:
    """Whether blank lines set the items apart."""
    return len(items) > 1 and items[0].end < items[1].start


def _counts_up(lines: list[str], items: list[_Span]) -> bool:
    """Whether the list is numbered, and not with one number throughout."""
    numbers = [_marker(lines[item.start])["number"] for item in items]
    return numbers[0] is not None and (len(numbers) == 1 or len(set(numbers)) > 1)


def _renumber(lines: list[str], items: list[_Span], by: int) -> None:
    """An item's further lines move with a number that gains or loses a digit, or they would fall out of it."""
    for item in items:
        old = _marker(lines[item.start])["number"]
        new = str(int(old) + by)
        if old.startswith("0"):
            new = new.zfill(len(old))
        lines[item.start] = lines[item.start].replace(old, new, 1)
        for number in range(item.start + 1, item.end):
            if len(new) > len(old) and lines[number].startswith(" "):
                lines[number] = " " + lines[number]
            elif len(new) < len(old) and lines[number].startswith("  "):
                lines[number] = lines[number][1:]


def _check_references(text: str, first_moved: int) -> None:
    if _STEP_HEADING.search(text):  # then "step 3" means a heading, which keeps its number
        return
    for reference in _STEP_REFERENCE.finditer(text):
        if int(reference[2] or reference[1]) >= first_moved:
            raise CannotEdit(f'the file speaks of "{reference[0]}", which a new step would renumber')
