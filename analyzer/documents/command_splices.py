"""Changing words of a document's command, so that its spaces, quotes and brackets still fit."""

import re
from collections.abc import Iterator

from analyzer.documents.command_lines import Piece
from analyzer.documents.splices import Splice
from analyzer.shell.command import is_flag

_QUOTES = ('"', "'")
_MENTION = re.compile(r"(?<=\s)@[\w./@:+-]+(?!\S)")


def replacing(text: str, pieces: list[Piece], at: int, end: int, new: list[str]) -> Splice | None:
    """New words for the pieces from `at` up to `end`. Those at either end that stay as they are, are left alone."""
    if not new:  # a dropped option takes its joined value with it
        return _dropping(text, pieces, at, end + 1 if _is_joined(pieces, end) else end)
    while at < end and new and pieces[at].written == new[0]:
        at, new = at + 1, new[1:]
    while at < end and new and pieces[end - 1].written == new[-1]:
        end, new = end - 1, new[:-1]
    if at == end:
        return adding(pieces, at, new) if new else None
    return _exchanging(text, pieces, at, end, new) if new else _dropping(text, pieces, at, end)


def adding(pieces: list[Piece], at: int, new: list[str]) -> Splice:
    """New words before the piece of this index, or after the last."""
    words = " ".join(new)
    return Splice(pieces[at - 1].end, "", f" {words}") if at else Splice(pieces[0].start, "", f"{words} ")


def quoting(piece: Piece) -> Splice:
    return Splice(piece.start, piece.written, f"'{piece.text}'")


def renaming_inside(arguments: list[Piece], old: str, new: str) -> Iterator[Splice]:
    """A name in a list, a filter or a query. Placeholders and quoted strings of the same spelling stay."""
    name = re.compile(rf"(?<![\w$</-])(?<!\s'){re.escape(old)}(?![\w>/-])" if old.isidentifier() else re.escape(old))
    for before, piece in zip([Piece(0, ""), *arguments], arguments, strict=False):
        is_positional = piece.text == old and not is_flag(before.text)
        lists_the_new_name = new.isidentifier() and re.search(rf"(?:^|,){new}(?:,|$)", piece.text)
        if not is_positional and not lists_the_new_name:
            yield from (Splice(piece.start + hit.start(), old, new) for hit in name.finditer(piece.written))


def with_mentions_quoted(text: str, splice: Splice) -> Splice:
    """A client takes a bare `@scope/package` for a file to attach. In quotes, it is the same word to the shell."""
    if "@" in splice.old or "'" in splice.new or '"' in splice.new:
        return splice  # the document attaches a file on purpose, or more quotes could fall inside the others
    before = text[max(splice.start - 1, 0) : splice.start]
    return Splice(splice.start, splice.old, _MENTION.sub(r"'\g<0>'", before + splice.new)[len(before) :])


def _is_joined(pieces: list[Piece], at: int) -> bool:
    return at < len(pieces) and pieces[at].is_joined


def _dropping(text: str, pieces: list[Piece], at: int, end: int) -> Splice:
    start, stop = pieces[at].start, pieces[end - 1].end
    if _is_joined(pieces, end):
        stop += 1  # `--name=value` becomes `value`
    elif text[start - 1 : start] + text[stop : stop + 1] == "[]":
        start, stop = pieces[at - 1].end, stop + 1  # the brackets around an optional part go with it
    elif at:
        start = pieces[at - 1].end  # the words take the space before them along
    elif end < len(pieces):
        stop = pieces[end].start  # or, at the start of the command, the one after
    return Splice(start, text[start:stop], "")


def _exchanging(text: str, pieces: list[Piece], at: int, end: int, new: list[str]) -> Splice:
    start, stop, words = pieces[at].start, pieces[end - 1].end, " ".join(new)
    is_short_option = len(words) <= len("-n") and words != "--"
    if is_short_option and _is_joined(pieces, end):
        stop, words = stop + 1, f"{words} "  # `--name=value` becomes `-n value`
    elif len(new) == end - at == 1 and (quote := pieces[at].written[:1]) in _QUOTES and words[0] not in _QUOTES:
        words = f"{quote}{words}{quote}"  # a word that takes the place of a quoted one gets its quotes
    return Splice(start, text[start:stop], words)
