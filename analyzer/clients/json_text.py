"""A settings file as text: reading it, and writing it back in the form that its owner gave it."""

import json
import re
from pathlib import Path

from analyzer.errors import UserError
from analyzer.model import Json

_BOM = "\ufeff"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.S)
_KEY = re.compile(rf"\s*[{{,]\s*({_STRING})\s*:\s*")


class CommentsInTheWay(Exception):
    """The change cannot be written without losing a comment."""


def parse(path: Path, raw: bytes, *, comments: bool = False) -> Json:
    try:
        text = raw.decode("utf-8-sig")
        settings = json.loads((_blank_comments(text) if comments else text).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Correct it first.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not UTF-8. Save it as UTF-8.") from None
    if not isinstance(settings, dict):
        raise UserError(f"{path} must be an object. Correct it first.")
    return settings


def peek(path: Path, *, comments: bool = False) -> Json:
    """Settings that we only consult. Those that cannot be read count as empty."""
    try:
        return parse(path, path.read_bytes(), comments=comments)
    except OSError, UserError:
        return {}


def render(settings: Json, like: bytes, changed: str) -> bytes:
    """JSON with the indent, line ends, BOM and comments that the file had. Only the key `changed` may differ."""
    old = like.decode()
    indented = re.search(r'\n([ \t]+)"', old)
    indent, line_end = indented[1] if indented else "  ", "\r\n" if "\r\n" in old else "\n"
    if _blank_comments(old) == old:
        text = (json.dumps(settings, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end)
    else:
        value = json.dumps(settings.get(changed, {}), indent=indent, ensure_ascii=False)
        text = _with_value(old.removeprefix(_BOM), changed, value.replace("\n", line_end + indent), line_end + indent)
    if old.startswith(_BOM):
        text = _BOM + text
    return text.encode(errors="backslashreplace")


def comments_in(raw: bytes) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(raw.decode())))


def _with_value(text: str, key: str, value: str, new_line: str) -> str:
    """The text with one value of its object replaced or added, and all else as it was."""
    bare, at = _blank_comments(text), 0
    while member := _KEY.match(bare, at):
        _, at = json.JSONDecoder().raw_decode(bare, member.end())
        if json.loads(member[1]) == key:
            if text[member.end() : at] != bare[member.end() : at]:
                raise CommentsInTheWay
            return text[: member.end()] + value + text[at:]
    if "{" not in bare:
        raise CommentsInTheWay
    inside, comma = bare.index("{") + 1, "," if at else ""
    return f'{text[:inside]}{new_line}"{key}": {value}{comma}{text[inside:]}'


def _blank_comments(text: str) -> str:
    """Spaces in place of each comment, so that every other character keeps its line and its place."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)
