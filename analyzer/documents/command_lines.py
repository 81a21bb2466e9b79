"""Finding the lines on which a document tells an agent to run a given command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from posixpath import basename

from analyzer.documents import examples
from analyzer.documents.examples import Example
from analyzer.shell.command import ASSIGNMENT, SUBCOMMAND, Command, is_flag
from analyzer.shell.programs import GLOBAL_OPTIONS, family

MOST_WORDS = 200  # of one command
MOST_ALIASES = 5  # variables that hold one program or script

# What may stand before a command: a prompt, a bullet or number, a label such as `run:`, or a word of the shell.
_OPENERS = re.compile(r"[$%>!{*-]|\d+\.|\w+:|if|then|else|do|while|until|command|watch")
# A word with which the sentence goes on after a command: "Run make lint before you commit."
_PROSE = re.compile(r"(?i)and|or|then|with|to|for|but|before|after|if|when|the|a|is|not|by|via|using|from|in|on")
_REDIRECTION = re.compile(r"\d?>|<(?![\w./-].*>)")  # `<file>` is a placeholder instead
_JOINED_METHOD = re.compile(r"-X(?:GET|POST|PUT|PATCH|DELETE|HEAD)")
_SCRIPT_RUNNERS = ("deno", "bun", "go", "py", "source", ".")
_ANY_FOLDER = "$<{~"  # a folder's name that begins with one of these may stand for any


@dataclass(frozen=True, slots=True)
class Piece:
    """A word of a document's command, without the Markdown around it. `--name=value` is two, and so is `-XPOST`."""

    start: int
    written: str
    is_joined: bool = False  # it is the value of `--name=value`, and may be empty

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
    first_argument: int  # the index of the piece after the words that name the command
    example: Example

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces]

    @property
    def leading_words(self) -> tuple[str, ...]:
        """Its first two arguments, as far as they may be further subcommands."""
        return tuple(takewhile(SUBCOMMAND.fullmatch, self.texts[self.first_argument : self.first_argument + 2]))


def find(text: str, command: list[str]) -> Iterator[Line]:
    """Each place where a document tells an agent to run a command, which is given by the words that name it."""
    if not all(family(word) in text for word in command[1:]):
        return  # this spares parsing the document
    for program, name in [(family(command[0]), command), *_aliases(text, command)]:
        for example in examples.taught(text, program):
            pieces = [piece for word in example.words[:MOST_WORDS] for piece in _pieces(word, example)]
            texts = [piece.text for piece in pieces]
            for at in range(len(pieces)):
                if program not in texts[at] or (end := _past_name(texts, at, name)) is None:
                    continue
                if example.in_code:
                    yield from _in_code(pieces, texts, at, end, example)
                elif not _is_warned_against(text, pieces, at, end):
                    yield Line(pieces[at : _end_in_prose(text, pieces, end)], end - at, example)


def same_program(written: str, wanted: str) -> bool:
    """Whether two spellings may mean one program or script. Their folders must agree as far as both name them.

    So `bin/ship` is `ship` and `tools/bin/ship`, but not `lib/ship`. Nor is it `./ship`, which says where it lies.
    """
    if family(written) != family(wanted):
        return False
    theirs, ours = _folders_outwards(written), _folders_outwards(wanted)
    leads_away = len(theirs) > len(ours) and written[0] not in f"{_ANY_FOLDER}/"
    if leads_away and (wanted.startswith("./") or written.startswith("../")):
        return False
    return all(a == b or not a or a[0] in _ANY_FOLDER for a, b in zip(theirs, ours, strict=False))


def _folders_outwards(path: str) -> list[str]:
    """`./tools/bin/ship` gives `bin`, `tools`. The last of an absolute path is empty."""
    return path.removeprefix("./").split("/")[-2::-1]


def _aliases(text: str, command: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each variable that a document sets to a command's program or script, with the command's name as it then reads.

    After `SHIP=./bin/ship`, the command `ship push` may also be written `$SHIP push`.
    """
    for at, word in enumerate(command[:2]):
        if basename(word) in text:
            lines = "\n".join(line for line in text.split("\n") if "=" in line and basename(word) in line)
            setting = rf"""\b(\w+)=(?:\S*|["'][^"'\n]{{0,200}}){re.escape(basename(word))}(?=["']?(?:\s*$|;|`))"""
            for variable in re.findall(setting, lines, re.M)[:MOST_ALIASES] if lines else ():
                for spelling in (f"${variable}", f"${{{variable}}}"):
                    yield spelling, [spelling, *command[at + 1 :]]


def _pieces(word: re.Match[str], example: Example) -> Iterator[Piece]:
    """Emphasis, the brackets of `[--optional part]` and a sentence's punctuation are no part of a word."""
    written = word[0]
    if written.startswith(("[-", "*")) or not example.in_code:
        written = written.lstrip("[*")
    start = word.end() - len(written)
    while written[-1:] == "]" and written.count("]") > written.count("["):
        written = written[:-1]
    if not example.in_code:
        written = written.rstrip("*.,:!?")
    name, equals, value = written.partition("=")
    if equals and is_flag(name):
        yield Piece(start, name)
        yield Piece(start + len(name) + 1, value, is_joined=True)
    elif _JOINED_METHOD.fullmatch(written):
        yield Piece(start, written[:2])
        yield Piece(start + 2, written[2:])
    elif written:
        yield Piece(start, written)


def _past_name(texts: list[str], at: int, name: list[str]) -> int | None:
    """Where a command's name ends, if it starts here. Options may stand between its words: `git -C web status`."""
    if not same_program(texts[at], name[0]):
        return None
    for wanted in name[1:]:
        at += 1
        while at < len(texts) and texts[at].startswith("-") and texts[at] != wanted:
            at += 2 if _has_a_value(texts, at, wanted) else 1
        if at >= len(texts) or not same_program(texts[at], wanted):
            return None
    return at + 1


def _has_a_value(texts: list[str], option: int, wanted: str) -> bool:
    """An unknown option is taken to have a value if just one word stands between it and the wanted subcommand."""
    if texts[option + 1 : option + 2] == [wanted]:
        return False
    return texts[option] in GLOBAL_OPTIONS or texts[option + 2 : option + 3] == [wanted]


def _in_code(pieces: list[Piece], texts: list[str], at: int, end: int, example: Example) -> Iterator[Line]:
    """The command whose name lasts from `at` to `end`, with its launcher and without any redirection."""
    if (start := _start_of_command(texts, at)) is not None:
        own = list(takewhile(lambda piece: piece.is_joined or not _REDIRECTION.match(piece.written), pieces[start:]))
        if len(own) >= end - start:
            yield Line(own, end - start, example)


def _start_of_command(texts: list[str], at: int) -> int | None:
    """Where the command begins whose program or script a word is; None if it is an argument of another."""
    start = 0
    while start < at and (_OPENERS.fullmatch(texts[start]) or ASSIGNMENT.match(texts[start])):
        start += 1
    runs_it = texts[at] in Command(tuple(texts[start : at + 1])).head
    is_a_script = "/" in texts[at] and family(texts[start]) in _SCRIPT_RUNNERS
    return start if runs_it or is_a_script else None


def _is_warned_against(text: str, pieces: list[Piece], at: int, end: int) -> bool:
    """Whether the sentence speaks against the command whose name lasts from `at` to `end`."""
    before = text[pieces[0].start : pieces[at].start]
    return examples.warns(before) or examples.warns_after(" ".join(piece.written for piece in pieces[end:]))


def _end_in_prose(text: str, pieces: list[Piece], first_argument: int) -> int:
    """Outside code, a command's arguments last until the sentence takes over."""
    for at in range(first_argument, len(pieces)):
        if pieces[at].is_joined:
            continue
        previous, word = pieces[at - 1], pieces[at].written
        is_second_plain_word = at > first_argument and previous.written.isalpha() and word.isalpha()
        follows_a_clause = text[previous.end] in ".,:!?"
        if is_second_plain_word or follows_a_clause or _PROSE.fullmatch(word) or word.startswith("./"):
            return at
    return len(pieces)
