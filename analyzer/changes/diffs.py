"""Diffs: a whole one to show, and one that is safe to store."""

import re
from difflib import SequenceMatcher, unified_diff

from analyzer.correction import Correction, is_slot
from analyzer.documents import editor, markdown
from analyzer.documents.edits import Edit
from analyzer.safety.words import is_plain

MOST_LINES = 20

_WORD = re.compile(r"[^\s`]+")
_HARMLESS = re.compile(r"<[a-z][a-z_-]{0,30}>|[-*\\|]|&&")


def whole(path: str, before: str, after: str) -> str:
    """For the terminal only: it quotes the file."""
    old, new = ([_printable(line.rstrip("\r\n")) for line in markdown.lines(text)] for text in (before, after))
    return "\n".join(unified_diff(old, new, path, path, n=2, lineterm=""))


def stored(path: str, edit: Edit, lesson: str, before: str = "", after: str = "") -> str:
    """Only our own words and placeholders: any other word of the file could be a secret."""
    correction, rows = edit.correction, []
    if edit.placement:
        rows = [f"-{edit.placement.old}", f"+{edit.line}"] if edit.placement.old else [f"+{edit.line}"]
    elif not correction:
        rows = [f"+{editor.learned_line(edit.line, lesson)}"] if edit.line else []
    elif before == after:
        rows = [sign + side for sign, side in zip("-+", _sides(correction), strict=True)]
    else:
        known = [*correction.command, *(word for one in correction.replacements for word in (*one.old, *one.new))]
        known += [word.rpartition("/")[2] for word in known]
        old, new = markdown.lines(before), markdown.lines(after)
        hunks = [hunk for hunk in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if hunk[0] != "equal"]
        for _, start, end, new_start, new_end in hunks[:MOST_LINES]:
            rows.append(f"@@ -{start + 1} +{new_start + 1} @@")
            rows += [f"-{_elide(line, known)}" for line in old[start:end][:MOST_LINES]]
            rows += [f"+{_elide(line, known)}" for line in new[new_start:new_end][:MOST_LINES]]
    return "\n".join([f"--- {path}", f"+++ {path}", *rows, ""]) if rows else ""


def in_words(edit: Edit) -> str:
    """An edit as one sentence of a notice."""
    if not edit.correction:
        return f'a note says "{edit.line}"'
    old, new = _sides(edit.correction)
    return f"`{old}` becomes `{new}`."


def _sides(correction: Correction) -> list[str]:
    first = correction.replacements[0]
    named = [word for word in correction.command if word not in (*first.old, *first.new)]
    named = named if correction.kind not in ("program", "launcher", "other", "step", "folder", "variable") else []
    return [" ".join("…" if is_slot(word) else word for word in (*named, *side)) for side in (first.old, first.new)]


def backwards(diff: str) -> str:
    """The diff that takes this one back, with each hunk's removed lines before its added ones."""
    header, rows = diff.split("\n")[:2], diff.split("\n")[2:]
    flipped = "\n".join(header + [{"+": "-", "-": "+"}.get(row[:1], row[:1]) + row[1:] for row in rows])
    return re.sub(r"(?m)^((?:\+(?!\+\+ ).*\n)+)((?:-.*\n)+)", r"\2\1", flipped)


def _elide(line: str, known: list[str]) -> str:
    """A line with `…` for all but the known words, placeholders and punctuation."""
    parts = {part for word in known for part in (*word.split(), word.removeprefix("/")) if part}
    longest_first = sorted(parts, key=lambda word: (-len(word), word))
    ours = re.compile("|".join(rf"{re.escape(word)}(?![\w-])" for word in longest_first))

    def keep(word: re.Match[str]) -> str:
        if _HARMLESS.fullmatch(word[0]) and (len(word[0]) < 3 or is_plain(word[0])):
            return word[0]
        if not (hit := ours.search(word[0])):
            return "…"
        before = "…" if hit.start() > 0 else ""
        after = "…" if hit.end() < len(word[0]) else ""
        return before + hit[0] + after

    return re.sub(r"…(?: …)+", "…", " ".join(_WORD.sub(keep, line).split()))[:300]


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in line.removeprefix("\ufeff"))
