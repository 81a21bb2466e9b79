"""Diffs: a whole one to show, and one that is safe to store."""

import re
from difflib import SequenceMatcher, unified_diff

from analyzer.correction import Correction, is_slot
from analyzer.documents import command_sites, editor, markdown
from analyzer.documents.edits import Edit
from analyzer.safety.words import is_plain

MOST_LINES = 20  # hunks of a stored diff, and lines on each side of one
LONGEST_LINE = 300  # characters

_WORD = re.compile(r"[^\s`]+")
_HARMLESS = re.compile(r"<[a-z][a-z_-]{0,30}>|[-*\\|]|&&")  # a placeholder, or punctuation
_ADDED_THEN_REMOVED = re.compile(r"(?m)^((?:\+(?!\+\+ ).*\n)+)((?:-.*\n)+)")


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
    elif before == after:  # the file has not been read
        rows = [sign + side for sign, side in zip("-+", _sides(correction), strict=True)]
    else:
        rows = _hunks(before, after, correction)
    return "\n".join([f"--- {path}", f"+++ {path}", *rows, ""]) if rows else ""


def in_words(edit: Edit) -> str:
    """An edit as one sentence of a notice."""
    if not edit.correction:
        return f'a note says "{edit.line}"'
    old, new = _sides(edit.correction)
    return f"`{old}` becomes `{new}`."


def _hunks(before: str, after: str, correction: Correction) -> list[str]:
    known = [*correction.command, *(word for one in correction.replacements for word in (*one.old, *one.new))]
    known += [word.rpartition("/")[2] for word in known]
    old, new = markdown.lines(before), markdown.lines(after)
    hunks = [hunk for hunk in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if hunk[0] != "equal"]
    rows = []
    for _, start, end, new_start, new_end in hunks[:MOST_LINES]:
        rows.append(f"@@ -{start + 1} +{new_start + 1} @@")
        rows += [f"-{_elide(line, known)}" for line in old[start:end][:MOST_LINES]]
        rows += [f"+{_elide(line, known)}" for line in new[new_start:new_end][:MOST_LINES]]
    return rows


def _sides(correction: Correction) -> list[str]:
    """The old words and the new, each after the name of their command, unless that is what they change."""
    first = correction.replacements[0]
    named = [word for word in correction.command if word not in (*first.old, *first.new)]
    if correction.kind in command_sites.AT_THE_START:
        named = []
    return [" ".join("…" if is_slot(word) else word for word in (*named, *side)) for side in (first.old, first.new)]


def backwards(diff: str) -> str:
    """The diff that takes this one back, with each hunk's removed lines before its added ones."""
    header, rows = diff.split("\n")[:2], diff.split("\n")[2:]
    flipped = "\n".join(header + [{"+": "-", "-": "+"}.get(row[:1], row[:1]) + row[1:] for row in rows])
    return _ADDED_THEN_REMOVED.sub(r"\2\1", flipped)


def _elide(line: str, known: list[str]) -> str:
    """A line with `…` for all but the known words, placeholders and punctuation."""
    parts = {part for word in known for part in (*word.split(), word.removeprefix("/")) if part}
    longest_first = sorted(parts, key=lambda word: (-len(word), word))
    ours = re.compile("|".join(rf"{re.escape(word)}(?![\w-])" for word in longest_first))

    def keep(word: re.Match[str]) -> str:
        if _HARMLESS.fullmatch(word[0]) and (not word[0].startswith("<") or is_plain(word[0])):
            return word[0]
        if not (hit := ours.search(word[0])):
            return "…"
        before = "…" if hit.start() > 0 else ""
        after = "…" if hit.end() < len(word[0]) else ""
        return before + hit[0] + after

    return re.sub(r"…(?: …)+", "…", " ".join(_WORD.sub(keep, line).split()))[:LONGEST_LINE]


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in line.removeprefix("\ufeff"))
