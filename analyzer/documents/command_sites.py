"""Lining a document's commands up with the one that failed, and carrying the difference onto them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from analyzer.correction import Correction, Replacement, is_slot, with_slots_filled
from analyzer.documents import examples, path_sites
from analyzer.documents.catalog import Document
from analyzer.documents.examples import Example
from analyzer.documents.splices import Splice, whole
from analyzer.shell.command import ASSIGNMENT, SUBCOMMAND, Command, is_flag
from analyzer.shell.programs import FOLDER_OPTIONS, GLOBAL_OPTIONS, PACKAGE_OPTIONS, RUN_SCRIPTS, family

MOST_WORDS = 200  # of one command

_OPENERS = re.compile(r"[$%>!{*-]|\d+\.|\w+:|if|then|else|do|while|until|command|watch")
_PROSE = re.compile(r"(?i)and|or|then|with|to|for|but|before|after|if|when|the|a|is|not|by|via|using|from|in|on")
_REDIRECTION = re.compile(r"\d?>|<(?![\w./-].*>)")
# Options of package managers and task runners that choose another folder, package or file of scripts.
_ELSEWHERE = re.compile(
    "|".join((*FOLDER_OPTIONS, *PACKAGE_OPTIONS))
    + r"|-C.+|-(?:[dfpr]|pl|ws)|--(?:file|justfile|makefile|package|project(?:-dir)?|recursive|taskfile"
    r"|working-dir(?:ectory)?|workspaces|workspace-root)"
)
_MENTION = re.compile(r"(?<=\s)@[\w./@:+-]+(?!\S)")
_JOINED_METHOD = re.compile(r"-X(?:GET|POST|PUT|PATCH|DELETE|HEAD)")
_TABLES = re.compile(r"(?i)\b(?:from|join|into|update|using)\s+[^\s,]+(?:(?:\s+as)?\s+\w+)?\s*(,)?")
# These kinds of correction rewrite how a command begins.
_AT_THE_START = ("program", "launcher", "variable", "folder", "step", "other")


@dataclass(frozen=True, slots=True)
class Piece:
    """A word of a document's command, without the Markdown around it. `--name=value` is two."""

    start: int
    written: str

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def text(self) -> str:
        is_quoted = len(self.written) > 1 and self.written[0] == self.written[-1] and self.written[0] in "\"'"
        return self.written[1:-1] if is_quoted else self.written


@dataclass(frozen=True, slots=True)
class Line:
    """A document's use of a command."""

    pieces: list[Piece]  # from its launcher to its last argument
    arguments: int  # where those begin that follow the words which name it
    example: Example

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces]

    @property
    def leading_words(self) -> tuple[str, ...]:
        """What may be further subcommands."""
        words = self.texts[self.arguments : self.arguments + 2]
        return tuple(words[: next((at for at, word in enumerate(words) if not SUBCOMMAND.fullmatch(word)), 2)])


def lines(text: str, command: list[str]) -> Iterator[Line]:
    """Each place where a document tells an agent to run a command."""
    for holding, name in [(family(command[0]), command), *_aliases(text, command)]:
        for example in examples.taught(text, holding):
            pieces = [piece for word in example.words[:MOST_WORDS] for piece in _pieces(word, example)]
            texts = [piece.text for piece in pieces]
            for at in range(len(pieces)):
                if holding in texts[at] and (end := _past_name(texts, at, name)) is not None:
                    if example.in_code and (start := _start_of_command(texts, at)) is not None:
                        if len(own := _until_redirection(pieces[start:])) >= end - start:
                            yield Line(own, end - start, example)
                    elif not example.in_code and (stop := _end_in_prose(text, pieces, at, end)):
                        yield Line(pieces[at:stop], end - at, example)


def _aliases(text: str, command: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each variable that a document sets to a command's program or script, with the command's name as it then reads."""
    for at, word in enumerate(command[:2]):
        if basename(word) in text:
            setting = rf"""\b(\w+)=(?:\S*|["'][^"'\n]{{0,200}}){re.escape(basename(word))}(?=["']?(?:\s*$|;|`))"""
            for variable in re.findall(setting, text, re.M)[:5]:
                for spelling in (f"${variable}", f"${{{variable}}}"):
                    yield spelling, [spelling, *command[at + 1 :]]


def mend(text: str, line: Line, correction: Correction, document: Document) -> list[Splice]:
    """The splices for one line; none if it is another use of the command."""
    if not _is_the_same_use(text, line, correction):
        return []
    if correction.whole and (all_of_it := _splices_for(text, line, correction.whole, correction, document)):
        return all_of_it
    if correction.whole and correction.kind == "program":
        return []  # the new program has a grammar of its own, which this line was not tried in
    first, *others = (_splices_for(text, line, one, correction, document) for one in correction.replacements)
    return [splice for splices in (first, *others) for splice in splices] if first else []


def _splices_for(text: str, line: Line, one: Replacement, correction: Correction, document: Document) -> list[Splice]:
    if one.inside:
        return list(_inside(line.pieces[line.arguments :], one.old[0], one.new[0]))
    splices = list(_replace(text, line, one, correction, document))
    return [_with_mentions_quoted(text, splice) for splice in splices] if line.example.in_code else splices


def _with_mentions_quoted(text: str, splice: Splice) -> Splice:
    """A client takes a bare `@scope/package` for a file to attach. In quotes, it is the same word to the shell."""
    if "@" in splice.old or "'" in splice.new or '"' in splice.new:
        return splice  # the document attaches a file on purpose, or more quotes could fall inside the others
    before = text[max(splice.start - 1, 0) : splice.start]
    return Splice(splice.start, splice.old, _MENTION.sub(r"'\g<0>'", before + splice.new)[len(before) :])


def _pieces(word: re.Match[str], example: Example) -> Iterator[Piece]:
    written = word[0]
    if written.startswith(("[-", "**", "*")) or not example.in_code:
        written = written.lstrip("[*")
    start = word.end() - len(written)
    while written[-1:] == "]" and written.count("]") > written.count("["):
        written = written[:-1]
    if not example.in_code:
        written = written.rstrip("*.,:!?")
    name, equals, value = written.partition("=")
    if equals and is_flag(name):
        yield Piece(start, name)
        yield Piece(start + len(name) + 1, value)
    elif _JOINED_METHOD.fullmatch(written):
        yield Piece(start, written[:2])
        yield Piece(start + 2, written[2:])
    elif written:
        yield Piece(start, written)


def _past_name(texts: list[str], at: int, name: list[str]) -> int | None:
    """Where a command's name ends, if it starts here. Options may stand between its words."""
    if not same_program(texts[at], name[0]):
        return None
    for wanted in name[1:]:
        at += 1
        while at < len(texts) and texts[at].startswith("-"):
            has_value = texts[at] in GLOBAL_OPTIONS or texts[at + 2 : at + 3] == [wanted]
            at += 2 if has_value and texts[at + 1 : at + 2] != [wanted] else 1
        if at >= len(texts) or not same_program(texts[at], wanted):
            return None
    return at + 1


def same_program(written: str, wanted: str) -> bool:
    """The folders must agree as far as both name them. A document's placeholder stands for any."""
    if family(written) != family(wanted):
        return False
    theirs, ours = (path.removeprefix("./").split("/")[-2::-1] for path in (written, wanted))
    leads_away = len(theirs) > len(ours) and written[0] not in "$<{~/"
    if leads_away and (wanted.startswith("./") or written.startswith("../")):
        return False
    return all(a == b or a[:1] in "$<{~" for a, b in zip(theirs, ours, strict=False))


def _start_of_command(texts: list[str], at: int) -> int | None:
    """Where the command begins whose program or script a word is; None if it is an argument of another."""
    start = 0
    while start < at and (_OPENERS.fullmatch(texts[start]) or ASSIGNMENT.match(texts[start])):
        start += 1
    runs_it = texts[at] in Command(tuple(texts[start : at + 1])).head
    is_a_script = "/" in texts[at] and family(texts[start]) in ("deno", "bun", "go", "py", "source", ".")
    return start if runs_it or is_a_script else None


def _until_redirection(pieces: list[Piece]) -> list[Piece]:
    return pieces[: next((at for at, piece in enumerate(pieces) if _REDIRECTION.match(piece.written)), len(pieces))]


def _end_in_prose(text: str, pieces: list[Piece], at: int, end: int) -> int:
    """Outside code, a command's arguments last until the sentence takes over. 0 if the sentence warns against it."""
    said = [piece.written for piece in pieces]
    if examples.warns(text[pieces[0].start : pieces[at].start]) or examples.warns_after(" ".join(said[end:])):
        return 0
    for stop in range(end, len(pieces)):
        is_bare = said[stop].isalpha() and said[stop - 1].isalpha() and stop > end
        ends_clause = text[pieces[stop - 1].end] in ".,:!?"
        if is_bare or ends_clause or _PROSE.fullmatch(said[stop]) or said[stop].startswith("./"):
            return stop
    return len(pieces)


def _is_the_same_use(text: str, line: Line, correction: Correction) -> bool:
    """Whether a line would fail as the call did. With other tables, scripts or subcommands, it may be right."""
    texts, first = line.texts, correction.replacements[0]
    said = " ".join(texts)
    if not all(whole(word).search(said) for word in correction.context):
        return False
    if correction.kind == "field" and correction.context and _reads_other_tables(said, correction.context):
        return False
    if family(correction.command[0]) in RUN_SCRIPTS and correction.kind == "subcommand":
        return _runs_in(text, line, correction.folder)
    if correction.kind in _AT_THE_START:
        is_plain_word = len(texts) == 1 and texts[0].isalpha()  # it names the program, and does not run it
        is_sentence = not line.example.in_code and not any(map(is_flag, texts)) and len(correction.command) == 1
        is_there = correction.kind == "folder" and line.example.after_cd
        return not (is_sentence or is_there or (is_plain_word and not line.example.in_block))
    deeper = Command((*correction.command, *texts[line.arguments :])).head[len(correction.command) :]
    is_whole = first.old[:1] == correction.command[:1]
    return not deeper or deeper[0] in first.old or is_whole or correction.kind in ("value", "quoting", "order")


def _reads_other_tables(query: str, tables: list[str]) -> bool:
    commas = _TABLES.findall(query)  # for each table, the comma that lists another
    return len(commas) + sum(map(bool, commas)) > len(tables)


def _runs_in(text: str, line: Line, folder: str) -> bool:
    """Whether a line means the scripts of this folder or package. Another has scripts of its own."""
    texts = line.texts[: line.texts.index("--")] if "--" in line.texts else line.texts
    if not line.example.after_cd and not any(map(_ELSEWHERE.fullmatch, texts)):
        return True
    nearby = text[max(line.pieces[0].start - 2 * examples.NEARBY, 0) : line.pieces[-1].end]
    last_cd = nearby[nearby.rfind("cd ") :] if line.example.after_cd else " ".join(texts)
    return bool(folder and whole(basename(folder)).search(last_cd))


def _replace(text: str, line: Line, one: Replacement, correction: Correction, document: Document) -> Iterator[Splice]:
    pieces, texts = line.pieces, line.texts
    new_flags = [word.partition("=")[0] for word in one.new if is_flag(word) and word not in one.old]
    if new_flags and correction.kind == "option" and set(new_flags) <= set(texts):
        return  # the line has them already
    if not one.old:
        if new := _spelled(one.new, {}, document):
            yield Splice(pieces[-1].end, "", " " + " ".join(new))
        return
    last = len(pieces)
    if "--" in texts and "--" not in one.old and family(correction.command[0]) not in RUN_SCRIPTS:
        last = last if "--" in correction.context else texts.index("--")  # the rest belongs to another program
    is_at_start = correction.kind in _AT_THE_START and one is correction.replacements[0]
    for at in range(1 if is_at_start else last):
        found = pieces[at : at + len(one.old)]
        if len(found) != len(one.old) or not all(map(_matches, found, one.old)):
            continue
        if correction.kind == "subcommand" and any(not is_flag(t) for t in texts[line.arguments : at][:1]):
            return  # it is an argument of another subcommand
        new = _spelled(one.new, dict(zip(one.old, (piece.written for piece in found), strict=True)), document)
        is_mended = len(one.new) > len(one.old) and texts[at : at + len(one.new)] == one.new
        if new is not None and not is_mended:
            count = len(found)
            if not new and is_flag(found[-1].text) and text.startswith("=", found[-1].end):
                count += 1  # a dropped option takes its joined value with it
            yield from _splice(text, pieces, at, count, new, quotes=correction.kind == "quoting")
        if not is_flag(one.old[0]):  # only an option may be given twice
            return


def _matches(piece: Piece, word: str) -> bool:
    if is_slot(word):
        return not is_flag(piece.text)
    if "/" in word and "://" not in word:
        return same_program(piece.text, word)
    return piece.text == word


def _spelled(words: list[str], own: dict[str, str], document: Document) -> list[str] | None:
    """The new words, with the document's own spelling of those that stay. None if it cannot spell a path."""
    spelled = [own.get(word) or path_sites.spell_argument(with_slots_filled(word, own), document) for word in words]
    return spelled if all(spelled) else None


def _splice(text: str, pieces: list[Piece], at: int, count: int, new: list[str], *, quotes: bool) -> Iterator[Splice]:
    """Replace `count` pieces, leaving alone those at either end that stay as they are."""
    end = at + count
    if quotes:
        yield Splice(pieces[end - 1].start, pieces[end - 1].written, f"'{pieces[end - 1].text}'")
        return
    while at < end and new and pieces[at].written == new[0]:
        at, new = at + 1, new[1:]
    while at < end and new and pieces[end - 1].written == new[-1]:
        end, new = end - 1, new[:-1]
    words = " ".join(new)
    if at == end:  # something is only added
        if words:
            yield Splice(pieces[at - 1].end, "", f" {words}") if at else Splice(pieces[0].start, "", f"{words} ")
        return
    start, stop = pieces[at].start, pieces[end - 1].end
    has_joined_value = text[stop : stop + 1] == "=" and end < len(pieces)
    if has_joined_value and (not words or not new[-1].startswith("--")) and len(words) < 3:
        stop, words = stop + 1, f"{words} ".lstrip()  # a value that stays is no longer joined to an option
    elif not words and text[start - 1 : start] + text[stop : stop + 1] == "[]":
        start, stop = pieces[at - 1].end, stop + 1  # the brackets around an optional part go with it
    elif not words:
        if at:  # dropped words take the space before them along, or else the one after
            start = pieces[at - 1].end
        elif end < len(pieces):
            stop = pieces[end].start
    elif len(new) == end - at == 1 and (quote := pieces[at].written[0]) in "\"'" and words[0] not in "\"'":
        words = f"{quote}{words}{quote}"
    yield Splice(start, text[start:stop], words)


def _inside(pieces: list[Piece], old: str, new: str) -> Iterator[Splice]:
    """A name in a list, a filter or a query. Placeholders and quoted strings of the same spelling stay."""
    name = re.compile(rf"(?<![\w$</-])(?<!\s'){re.escape(old)}(?![\w>/-])" if old.isidentifier() else re.escape(old))
    for before, piece in zip([Piece(0, ""), *pieces], pieces, strict=False):
        is_argument = piece.text == old and not is_flag(before.text)
        has_both = new.isidentifier() and re.search(rf"(?:^|,){new}(?:,|$)", piece.text)
        if not is_argument and not has_both:
            yield from (Splice(piece.start + hit.start(), old, new) for hit in name.finditer(piece.written))
