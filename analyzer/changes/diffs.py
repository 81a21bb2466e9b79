"""Diffs: a whole one to show, and one that is safe to store."""

import re
from difflib import unified_diff

from analyzer.changes import editor
from analyzer.documents import markdown
from analyzer.safety.words import is_plain
from analyzer.store.changes import Edit

MOST_LINES = 20

_WORD = re.compile(r"[^\s`]+")
_HARMLESS = re.compile(r"<[a-z][a-z_-]{0,30}>|[-*\\|]|&&")


def whole(path: str, before: str, after: str) -> str:
    """For the terminal only: it quotes the file."""
    old, new = ([_printable(line.rstrip("\r\n")) for line in markdown.lines(text)] for text in (before, after))
    return "\n".join(unified_diff(old, new, path, path, n=2, lineterm=""))


def stored(path: str, edit: Edit, lesson: str, before: str = "", after: str = "") -> str:
    """Only our own words and placeholders: any other word of the file could be a secret."""
    swap, rows = edit.swap, []
    if edit.placement:
        rows = [f"-{edit.placement.old}", f"+{edit.line}"] if edit.placement.old else [f"+{edit.line}"]
    elif not swap:
        rows = [f"+{editor.learned_line(edit.line, lesson)}"] if edit.line else []
    elif before == after:
        rows = [f"{sign}{' '.join([*swap.command, word]).strip()}" for sign, word in (("-", swap.old), ("+", swap.new))]
    else:
        known = [word for word in (*swap.command, swap.old, swap.new) if word]
        pairs = enumerate(zip(markdown.lines(before), markdown.lines(after), strict=False), 1)
        for number, (old, new) in [(number, pair) for number, pair in pairs if pair[0] != pair[1]][:MOST_LINES]:
            rows += [f"@@ -{number} +{number} @@", f"-{_elide(old, known)}", f"+{_elide(new, known)}"]
    return "\n".join([f"--- {path}", f"+++ {path}", *rows, ""]) if rows else ""


def backwards(diff: str) -> str:
    header, rows = diff.split("\n")[:2], diff.split("\n")[2:]
    flipped = "\n".join(header + [{"+": "-", "-": "+"}.get(row[:1], row[:1]) + row[1:] for row in rows])
    return re.sub(r"(?m)^(\+(?!\+\+ ).*\n)(-.*\n)", r"\2\1", flipped)


def _elide(line: str, known: list[str]) -> str:
    parts = {part for word in known for part in (*word.split(), word.removeprefix("/")) if part}
    longest_first = sorted(parts, key=lambda word: (-len(word), word))
    ours = re.compile("|".join(rf"{re.escape(word)}(?![\w-])" for word in longest_first))

    def keep(word: re.Match[str]) -> str:
        if _HARMLESS.fullmatch(word[0]) and (len(word[0]) < 3 or is_plain(word[0])):
            return word[0]
        hit = ours.search(word[0])
        return "…" * (hit.start() > 0) + hit[0] + "…" * (hit.end() < len(word[0])) if hit else "…"

    return re.sub(r"…(?: …)+", "…", " ".join(_WORD.sub(keep, line).split()))[:300]


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in line.removeprefix("\ufeff"))
