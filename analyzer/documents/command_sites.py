"""Whether a correction fits a document's command line, and which of the line's words it changes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename

from analyzer.correction import Correction, Replacement, is_slot, with_slots_filled
from analyzer.documents import command_splices, examples, path_spelling
from analyzer.documents.catalog import Document
from analyzer.documents.command_lines import Line, Piece, same_program
from analyzer.documents.splices import Splice, whole
from analyzer.shell.command import Command, is_flag
from analyzer.shell.programs import FOLDER_OPTIONS, PACKAGE_OPTIONS, RUN_SCRIPTS, family

CD_WITHIN = 2 * examples.NEARBY  # characters before a command, in which its `cd` is looked for

# Options of package managers and task runners that choose another folder, package or file of scripts.
_ELSEWHERE = re.compile(
    "|".join((*FOLDER_OPTIONS, *PACKAGE_OPTIONS))
    + r"|-C.+|-(?:[dfpr]|pl|ws)|--(?:file|justfile|makefile|package|project(?:-dir)?|recursive|taskfile"
    r"|working-dir(?:ectory)?|workspaces|workspace-root)"
)
# A table that a query names, with any alias. The group is the comma that lists a second one: `from users u, teams`.
_TABLES = re.compile(r"(?i)\b(?:from|join|into|update|using)\s+[^\s,]+(?:(?:\s+as)?\s+\w+)?\s*(,)?")
# These kinds of correction rewrite how a command begins.
AT_THE_START = ("program", "launcher", "variable", "folder", "step", "other")


def mend(text: str, line: Line, correction: Correction, document: Document) -> list[Splice]:
    """The splices for one line; none if it is another use of the command."""
    if not _is_the_same_use(text, line, correction):
        return []
    if correction.whole and (all_of_it := _splices_for(text, line, correction.whole, correction, document)):
        return all_of_it
    if correction.whole and correction.kind == "program":
        return []  # the new program has a grammar of its own, which this line was not tried in
    if correction.kind == "program":
        correction = _behind_its_interpreter(line, correction)
    first, *others = (_splices_for(text, line, one, correction, document) for one in correction.replacements)
    return [splice for splices in (first, *others) for splice in splices] if first else []


def _behind_its_interpreter(line: Line, correction: Correction) -> Correction:
    """`old.py` became `python3 new.py`. A line that says `python3 old.py` is stale too."""
    first, *others = correction.replacements
    with_interpreter = [*first.new[:1], *first.old]
    if len(first.old) == 1 and len(first.new) == 2 and line.texts[:2] == with_interpreter:
        return replace(correction, replacements=[Replacement(with_interpreter, first.new), *others])
    return correction


def _is_the_same_use(text: str, line: Line, correction: Correction) -> bool:
    """Whether a line would fail as the call did. With other tables, scripts or subcommands, it may be right."""
    said = " ".join(line.texts)
    if not all(whole(word).search(said) for word in correction.context):
        return False
    if correction.kind == "field" and correction.context and _count_tables(said) > len(correction.context):
        return False  # the column may be the other table's
    if family(correction.command[0]) in RUN_SCRIPTS and correction.kind == "subcommand":
        return _runs_in(text, line, correction.folder)
    if correction.kind in AT_THE_START:
        has_its_own_cd = correction.kind == "folder" and line.example.after_cd
        return not has_its_own_cd and not _only_names_the_program(line, correction)
    return correction.kind in ("value", "quoting", "order") or not _has_another_subcommand(line, correction)


def _count_tables(query: str) -> int:
    return sum(2 if comma else 1 for comma in _TABLES.findall(query))


def _runs_in(text: str, line: Line, folder: str) -> bool:
    """Whether a line means the scripts of this folder or package. Another has scripts of its own."""
    texts = line.texts[: line.texts.index("--")] if "--" in line.texts else line.texts
    if line.example.after_cd:
        nearby = text[max(line.pieces[0].start - CD_WITHIN, 0) : line.pieces[-1].end]
        says_where = nearby[nearby.rfind("cd ") :]
    elif any(map(_ELSEWHERE.fullmatch, texts)):
        says_where = " ".join(texts)
    else:
        return True
    return bool(folder and whole(basename(folder)).search(says_where))


def _only_names_the_program(line: Line, correction: Correction) -> bool:
    """Neither "We test with `pytest`" nor "pytest finds the tests" runs the program."""
    texts = line.texts
    is_lone_word = len(texts) == 1 and texts[0].isalpha() and not line.example.in_block
    is_sentence = not line.example.in_code and not any(map(is_flag, texts)) and len(correction.command) == 1
    return is_lone_word or is_sentence


def _has_another_subcommand(line: Line, correction: Correction) -> bool:
    """Whether a line goes on to a subcommand that the failed call lacked, and which has options of its own."""
    command, old = correction.command, correction.replacements[0].old
    further = Command((*command, *line.texts[line.first_argument :])).head[len(command) :]
    replaces_the_whole_command = old[:1] == command[:1]
    return bool(further) and further[0] not in old and not replaces_the_whole_command


def _splices_for(text: str, line: Line, one: Replacement, correction: Correction, document: Document) -> list[Splice]:
    if one.inside:
        return list(command_splices.renaming_inside(line.pieces[line.first_argument :], one.old[0], one.new[0]))
    if correction.kind == "option" and _has_the_new_options(line, one):
        return []
    if one.old:
        found = (_replace(text, line, at, one, correction, document) for at in _occurrences(line, one, correction))
        splices = [splice for splice in found if splice]
    else:
        new = _spelled(one.new, {}, document)
        splices = [command_splices.adding(line.pieces, len(line.pieces), new)] if new else []
    if line.example.in_code:
        return [command_splices.with_mentions_quoted(text, splice) for splice in splices]
    return splices


def _has_the_new_options(line: Line, one: Replacement) -> bool:
    options = {word.partition("=")[0] for word in one.new if is_flag(word) and word not in one.old}
    return bool(options) and options <= set(line.texts)


def _occurrences(line: Line, one: Replacement, correction: Correction) -> Iterator[int]:
    """The index of the piece at which the old words begin. Only an option may be there more than once."""
    is_at_start = correction.kind in AT_THE_START and one is correction.replacements[0]
    for at in range(1) if is_at_start else _its_own_words(line, one, correction):
        found = line.pieces[at : at + len(one.old)]
        if len(found) != len(one.old) or not all(map(_matches, found, one.old, strict=True)):
            continue
        earlier_arguments = line.pieces[line.first_argument : at]
        if correction.kind == "subcommand" and earlier_arguments and not is_flag(earlier_arguments[0].text):
            return  # it is an argument of another subcommand, as `push` is in `ship help push`
        yield at
        if not is_flag(one.old[0]):
            return


def _its_own_words(line: Line, one: Replacement, correction: Correction) -> range:
    """What follows `--` is another program's, unless it goes to a script, or the correction reaches past a `--` too."""
    texts = line.texts
    if "--" in correction.command:  # it is about that other program
        return range(texts.index("--") + 1, len(texts))
    if "--" not in texts or "--" in (*one.old, *correction.context) or family(correction.command[0]) in RUN_SCRIPTS:
        return range(len(texts))
    return range(texts.index("--"))


def _matches(piece: Piece, word: str) -> bool:
    if is_slot(word):
        return not is_flag(piece.text)
    if "/" in word and "://" not in word:
        return same_program(piece.text, word)
    return piece.text == word


def _replace(
    text: str, line: Line, at: int, one: Replacement, correction: Correction, document: Document
) -> Splice | None:
    """The splice for one occurrence of the old words; None if it is mended already, or cannot be."""
    if len(one.new) > len(one.old) and line.texts[at : at + len(one.new)] == one.new:
        return None  # the old words are only the start of the new, as `db` is of `db migrate`
    found = line.pieces[at : at + len(one.old)]
    own = {word: piece.written for word, piece in zip(one.old, found, strict=True)}
    if (new := _spelled(one.new, own, document)) is None:
        return None
    if correction.kind == "quoting":
        return command_splices.quoting(found[-1])
    return command_splices.replacing(text, line.pieces, at, at + len(found), new)


def _spelled(words: list[str], own: dict[str, str], document: Document) -> list[str] | None:
    """The new words, with the document's own spelling of those that stay. None if it cannot spell a path."""
    spelled = [own.get(word) or path_spelling.spell_argument(with_slots_filled(word, own), document) for word in words]
    return spelled if all(spelled) else None
