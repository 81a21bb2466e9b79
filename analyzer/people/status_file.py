"""A task's STATUS.md. Text is spliced in, so comments, order and every other byte stay."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
            self._bullet(heading, points)

    def save(self) -> None:
        real = self.path.resolve()
        text = (self.opening + self.front + self.closing if self.front else self.opening.strip("-\r\n")) + self.body
        files.replace(real, text.encode(), real.stat().st_mode & 0o777, durable=True)

    def _set(self, name: str, value: str | list[Any]) -> None:
        before = self.fields
        old = before.get(name) or []
        if not isinstance(value, str):
            if not isinstance(old, list):
                raise UserError(f"{self.path}: `{name}` must be a list. Correct it; nothing was written.")
            value = [*old, *(item for item in value if item not in old)]
        if value == old:
            return
        root = YAML(typ="safe", pure=True).compose(self.front)
        key, node = next(((k, v) for k, v in (root.value if root else []) if k.value == name), (None, None))
        added = [] if isinstance(value, str) else value[len(old) :]
        if key is None or node is None:
            self.front += f"{name}:{'' if added else ' ' + _yaml(value)}{self.newline}{self._items(added, 2)}"
        elif isinstance(node, SequenceNode) and not node.flow_style and added:
            end = self.front.index("\n", _last(node).end_mark.index - 1) + 1
            self.front = self.front[:end] + self._items(added, node.start_mark.column) + self.front[end:]
        else:
            start = self.front.index(":", key.end_mark.index) + 1
            empty = node.value == "" == self.front[node.start_mark.index : node.end_mark.index]
            end = start if empty else len(self.front[: node.end_mark.index].rstrip())
            self.front = f"{self.front[:start]} {_yaml(value)}{self.front[end:]}"
        try:
            kept = self.fields == before | {name: value}
        except YAMLError:
            kept = False
        if not kept:
            raise UserError(f"{self.path}: `{name}` cannot be set in this layout. Give each field a line of its own.")

    def _items(self, items: list[Any], indent: int) -> str:
        return "".join(f"{' ' * indent}- {_yaml(item)}{self.newline}" for item in items)

    def _bullet(self, heading: str, points: list[str]) -> None:
        lines = markdown.lines(self.body)
        headings = _headings(self.body)
        whole = _section(headings, "postmortem", 0, len(lines), 1)
        part = whole and _section(headings, heading, whole[0] + 1, whole[1], whole[2] + 1)
        start, end, level = part or whole or (len(lines), len(lines), 2)
        there = {line.strip() for line in lines[start:end]} if part else set()
        if not (new := [f"- {point}" for point in dict.fromkeys(points) if f"- {point}" not in there]):
            return
        while end and not lines[end - 1].strip():
            end -= 1
        if not part:
            new = [*([] if whole else ["## Postmortem", ""]), f"{'#' * (level + 1)} {heading}", "", *new]
        above = "".join(lines[:end])
        gap = [] if part and lines[end - 1].startswith("- ") else [""]
        if above and not above.endswith("\n"):
            above += self.newline
        self.body = above + "".join(line + self.newline for line in gap + new) + "".join(lines[end:])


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
    try:
        fields = _load(parts[2])
    except (YAMLError, ValueError, RecursionError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + parts[1].count("\n") + 1
        raise _malformed(path, line, "the front matter is not valid YAML") from None
    if not isinstance(fields, dict | None):
        raise _malformed(path, 2, "the front matter is not a list of `name: value` fields")
    return StatusFile(path, mark + parts[1], parts[2], parts[3].rstrip("\r\n") + newline, text[parts.end() :], newline)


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


def _last(node: Any) -> Any:
    """The node where a block ends. The block's own end lies after any comments that follow it."""
    if isinstance(node.value, str) or node.flow_style:
        return node
    return _last(node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1])


def _headings(body: str) -> list[tuple[int, int, str]]:
    tokens = MarkdownIt().parse(body)
    opens = ((token, tokens[at + 1]) for at, token in enumerate(tokens) if token.type == "heading_open")
    return [(token.map[0], int(token.tag[1]), _plain(text.content)) for token, text in opens if token.map]


def _section(
    headings: list[tuple[int, int, str]], title: str, start: int, end: int, level: int
) -> tuple[int, int, int] | None:
    """The first and last line and the level of a section within these lines, at this level or deeper."""
    for line, depth, text in headings:
        if start <= line < end and depth >= level and text == _plain(title):
            return line, next((at for at, other, _ in headings if line < at < end and other <= depth), end), depth
    return None


def _plain(title: str) -> str:
    return re.sub(r"\W", "", title).casefold()
