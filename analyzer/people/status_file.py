"""A task's STATUS.md. Text is spliced in, so comments, order and every other byte stay."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import SequenceNode

from analyzer import files
from analyzer.documents import markdown
from analyzer.errors import UserError

MOST_BYTES = 1 << 20
_FRONT = re.compile(r"(\s*---[ \t]*\r?\n)(.*?)^((?:---|\.\.\.)[ \t]*(?:\r?\n|\Z))", re.S | re.M)

Field = str | list[str] | list[dict[str, str]]  # a list is added to, and a string replaces


class _Heading(NamedTuple):
    line: int
    level: int
    title: str  # as `_plain` gives it


class _Section(NamedTuple):
    start: int  # the line of its heading
    end: int  # the line after its last
    level: int


@dataclass
class StatusFile:
    path: Path
    opening: str  # up to the front matter
    front: str
    closing: str
    body: str
    newline: str

    @property
    def fields(self) -> dict[str, Any]:
        return _load(self.front) or {}

    def add(self, fields: Mapping[str, Field], sections: Mapping[str, list[str]]) -> None:
        for name, value in fields.items():
            self._set(name, value)
        for heading, points in sections.items():
            self._add_points(heading, points)

    def save(self) -> None:
        real = self.path.resolve()
        if self.front:
            text = self.opening + self.front + self.closing + self.body
        else:  # no front matter is written, but a byte order mark stays
            text = self.opening.strip("-\r\n") + self.body
        files.replace(real, text.encode(), real.stat().st_mode & 0o777, durable=True)

    def _set(self, name: str, value: Field) -> None:
        before = self.fields
        old = before.get(name) or []
        if isinstance(value, str):
            wanted: str | list[Any] = value
            added: list[Any] = []
        elif isinstance(old, list):
            added = [item for item in value if item not in old]
            wanted = [*old, *added]
        else:
            raise UserError(f"{self.path}: `{name}` must be a list. Correct it; nothing was written.")
        if wanted == old:
            return
        self.front = self._front_with(name, wanted, added)
        if not self._reads_as(before | {name: wanted}):
            raise UserError(f"{self.path}: `{name}` cannot be set in this layout. Give each field a line of its own.")

    def _front_with(self, name: str, value: str | list[Any], added: list[Any]) -> str:
        """A list with an item to a line gets the `added` ones at its end. Any other value is written anew."""
        if not (field := _field_named(self.front, name)):
            if added:
                return f"{self.front}{name}:{self.newline}{self._items(added, indent=2)}"
            return f"{self.front}{name}: {_yaml(value)}{self.newline}"
        key, node = field
        if added and isinstance(node, SequenceNode) and not node.flow_style:
            end = self.front.index("\n", _last(node).end_mark.index - 1) + 1
            return self.front[:end] + self._items(added, indent=node.start_mark.column) + self.front[end:]
        start, end = _span_of_value(self.front, key, node)
        return f"{self.front[:start]} {_yaml(value)}{self.front[end:]}"

    def _reads_as(self, fields: dict[str, Any]) -> bool:
        """YAML has layouts that a splice breaks, such as `{a: 1, b: 2}`, so the result is read back."""
        try:
            return self.fields == fields
        except YAMLError:
            return False

    def _items(self, items: list[Any], indent: int) -> str:
        return "".join(f"{' ' * indent}- {_yaml(item)}{self.newline}" for item in items)

    def _add_points(self, heading: str, points: list[str]) -> None:
        """Add those that are new under a heading of the Postmortem section. Either is made if it is missing."""
        lines, headings = markdown.lines(self.body), _headings(self.body)
        whole_body = _Section(start=0, end=len(lines), level=0)
        postmortem = _section(headings, "Postmortem", whole_body)
        own = postmortem and _section(headings, heading, postmortem)
        there = {line.strip() for line in lines[own.start : own.end]} if own else set()
        if not (new := [f"- {point}" for point in dict.fromkeys(points) if f"- {point}" not in there]):
            return
        end = (own or postmortem or whole_body).end
        while end and not lines[end - 1].strip():
            end -= 1
        if not postmortem:
            new = ["", "## Postmortem", "", f"### {heading}", "", *new]
        elif not own:
            new = ["", f"{'#' * (postmortem.level + 1)} {heading}", "", *new]
        elif not lines[end - 1].startswith("- "):
            new = ["", *new]
        above = "".join(lines[:end])
        if above and not above.endswith("\n"):
            above += self.newline
        self.body = above + "".join(line + self.newline for line in new) + "".join(lines[end:])


def read(path: Path) -> StatusFile:
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over 1 MB. Name the task's STATUS.md.")
    try:
        whole = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8; nothing was written.") from None
    text = whole.removeprefix("\ufeff")
    mark, newline = whole[: len(whole) - len(text)], "\r\n" if "\r\n" in text else "\n"
    if "\0" in text or re.search(r"\r(?!\n)", text):
        raise UserError(f"{path} is not UTF-8 text with LF or CRLF line ends. Save it so; nothing was written.")
    if conflict := re.search(r"^<{7} ", text, re.M):
        raise _malformed(path, text.count("\n", 0, conflict.start()) + 1, "there is a merge conflict")
    if not re.match(r"\s*---[ \t]*\r?\n", text):
        return StatusFile(path, f"{mark}---{newline}", "", f"---{newline}", text, newline)
    if not (parts := _FRONT.match(text)):
        raise _malformed(path, 1, "the front matter has no closing ---")
    opening, front, closing = parts.groups()
    try:
        fields = _load(front)
    except (YAMLError, ValueError, RecursionError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + opening.count("\n") + 1
        raise _malformed(path, line, "the front matter is not valid YAML") from None
    if not isinstance(fields, dict | None):
        raise _malformed(path, 2, "the front matter is not a list of `name: value` fields")
    return StatusFile(path, mark + opening, front, closing.rstrip("\r\n") + newline, text[parts.end() :], newline)


def _malformed(path: Path, line: int, cause: str) -> UserError:
    return UserError(f"{path}, line {line}: {cause}. Correct it and close the task again; nothing was written.")


def _load(front: str) -> Any:
    return YAML(typ="safe", pure=True).load(front)


def _yaml(value: object) -> str:
    """On one line. JSON's strings are YAML's too."""
    if isinstance(value, dict):
        pairs = (f"{key if str(key).isidentifier() else _yaml(key)}: {_yaml(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _field_named(front: str, name: str) -> tuple[Any, Any] | None:
    """The nodes of a field's key and value, which know where they are in the text."""
    root = YAML(typ="safe", pure=True).compose(front)
    return next(((key, node) for key, node in root.value if key.value == name), None) if root else None


def _span_of_value(front: str, key: Any, node: Any) -> tuple[int, int]:
    """From the key's colon to the end of the value. A value that is left out has no place of its own."""
    start = front.index(":", key.end_mark.index) + 1
    is_left_out = node.value == "" and node.start_mark.index == node.end_mark.index
    return start, start if is_left_out else len(front[: node.end_mark.index].rstrip())


def _last(node: Any) -> Any:
    """The node where a block ends. The block's own end lies after any comments that follow it."""
    if isinstance(node.value, str) or node.flow_style:
        return node
    return _last(node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1])


def _headings(body: str) -> list[_Heading]:
    tokens = MarkdownIt().parse(body)
    opens = ((token, tokens[at + 1]) for at, token in enumerate(tokens) if token.type == "heading_open")
    return [_Heading(token.map[0], int(token.tag[1]), _plain(text.content)) for token, text in opens if token.map]


def _section(headings: list[_Heading], title: str, within: _Section) -> _Section | None:
    """The first section of this title inside another. It lasts until a heading of its own level or a higher one."""
    inside = [one for one in headings if within.start <= one.line < within.end and one.level > within.level]
    if not (own := next((one for one in inside if one.title == _plain(title)), None)):
        return None
    end = next((one.line for one in inside if one.line > own.line and one.level <= own.level), within.end)
    return _Section(own.line, end, own.level)


def _plain(title: str) -> str:
    return re.sub(r"\W", "", title).casefold()
