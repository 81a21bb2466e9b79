"""The commands that a document teaches. They are not valid shell: they have placeholders, prompts and prose."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from analyzer.documents import markdown
from analyzer.documents.markdown import Block

Word = re.Match[str]

# A lenient shell. A word is a run of: a quoted string (an apostrophe after a letter opens none), a placeholder such as
# `<app name>` or `[a|b]`, the `&` of a URL's query, an escaped character, or any character that the shell leaves alone.
_TOKEN = re.compile(
    r"""(?P<joined>\\[ \t]*(?:\r\n?|\n))|(?P<comment>(?<!\S)\#[^\r\n]*)"""
    r"""|(?P<word>(?:"(?:[^"\\]|\\.){0,2000}"|(?<!\w)'[^']{0,2000}'"""
    r"""|<[^<>\s][^<>\r\n]{0,60}>|[\[{][^\s\]};&`]{1,60}[\]}]|(?<=\w)&(?=\w+=)|\\[^\r\n]|[^\s;|&()`\\])++)"""
    r"|(?P<open>\()|(?P<close>\))|(?P<line>[\r\n])|[;|&`]",
    re.S,
)
_DONT = r"don['\u2019]?t"
_AGAINST = rf"wrong|incorrect|bad|broken|deprecated|obsolete|outdated|legacy|anti-?patterns?|mistakes?|{_DONT}s"
_WARNS_BEFORE = re.compile(
    "(?i)"
    rf"\b(?:{_AGAINST})\b\W*(?:\w+\W+){{0,2}}$"  # "Wrong:" or "the deprecated form is", right before the command
    r"|\bbefore\W*:\W*$"  # the first half of "Before: … After: …"
    r"|[❌✗✘🚫⛔]|~~\W*$"  # a cross, or the start of struck-out text
    rf"|\b(?:never|{_DONT}|avoid|instead of|rather than|no longer|used to|formerly|previously|old|stop using"
    r"|(?<!need )not(?! the | an? ))\b"  # "not", except in "need not" and "not the first time"
    r"(?! forget| skip| hesitate)"  # "don't forget" asks for the command
)
_WARNS_AFTER = re.compile(
    r"(?i)[\s`*_~(#:—-]*"  # the markup that closes the command
    r"(?:[❌✗✘]|(?:(?:which|this|is|was|has been|will|now|always) )*"  # a cross, or the words that lead to a verdict
    rf"(?:{_AGAINST}|removed|renamed|replaced|fails?|errors out|no longer|never"
    r"|(?:don['\u2019]t|do not) (?:use|do|run)"
    r"|(?:does|did|wo|will)(?: not|n['\u2019]t) (?:work|exist)|not (?:work|supported|valid))\b)"
)
# Of a section, such as "Common mistakes".
_WARNING_HEADING = re.compile(
    rf"(?i)\W*(?:common )?(?:{_AGAINST}|never|avoid|don['\u2019]t|do not|what not to)\b|.*[❌🚫]"
)
# A table's column may also be headed "Old" or "Before".
_WARNING_COLUMN = re.compile(r"(?i)[\W_]*(?:old|before|previous(?:ly)?|formerly|instead of|not)(?![a-z])|.*[✗✘⛔]")
# "Never run this" forbids the block below it. "Never deploy on a Friday" does not.
_FORBIDS_WHAT_FOLLOWS = (
    r"(?:never|not|don['\u2019]t|avoid|stop|no longer)\b[^.!]{0,40}\b(?:this|these|following|below|run|use|call|type)"
)
_POINTS_AHEAD = re.compile(
    r"(?i)[^.!\s]\s*$"  # the sentence is left open, as by a colon
    rf"|\b(?:{_FORBIDS_WHAT_FOLLOWS}|{_AGAINST}|old|previously|formerly|used to)\b[^.!]{{0,60}}[.!]\s*$"
)
_PROMPT = re.compile(r"[ \t>]*\$ ")
# A quoted line of output, such as "error: …", "ship: fatal: …" or "unknown option".
_ERROR = re.compile(
    r"(?i)[\s#>=→`]*(?:[\w./-]+: ){0,2}(?:(?:error|fatal)[^\s:]{0,10}:|npm (?:error|ERR!)|\*\*\* |\(\d+\) "
    r"|(?:unknown|unrecognized|unexpected|invalid|no such) (?:json )?(?:flag|option|argument|\w*command|field|column))"
)
_CLAUSE_END = re.compile(r"[.,;!?]\s|\s[—|]\s|\b(?:but|then)\b|[✅✓✔]|\n[ \t>]*(?:[-*+]|\d+\.)\s")
_SENTENCE_END = re.compile(r"[.!?]\s")
NEARBY = 200  # characters


@dataclass(frozen=True, slots=True)
class Example:
    """One command in code, or one stretch of prose, which may hold a command."""

    words: list[Word]
    in_code: bool
    after_cd: bool
    in_block: bool  # of code, rather than a span in a sentence
    in_heading: bool


def taught(text: str, holding: str) -> Iterator[Example]:
    """Each command, or stretch of prose, that holds some text and that the document does not warn against."""
    for block in markdown.blocks(text) if holding in text else ():
        if block.kind == "comment" or text.find(holding, block.start, block.end) < 0:
            continue
        # The edges of the cells under headers such as "Wrong". Past an odd number of edges, a word is inside one.
        wrong = [edge for *cell, header in markdown.cells(text, block) if _heads_mistakes(header) for edge in cell]
        for example in _examples(text, block):
            words = example.words
            if any(holding in word[0] for word in words):
                in_wrong_cell = bisect_right(wrong, words[0].start()) % 2
                if not in_wrong_cell and not _warned(text, block, words, example.in_code):
                    yield example


def taught_words(text: str, holding: str) -> Iterator[tuple[Word, Example]]:
    """Each word that holds some text, unless its own clause warns against it."""
    for example in taught(text, holding):
        for word in (word for word in example.words if holding in word[0]):
            if example.in_code or not warns(text[example.words[0].start() : word.start()]):
                yield word, example


def warns(prose: str) -> bool:
    """Whether prose speaks against what comes next."""
    return bool(_WARNS_BEFORE.search(_CLAUSE_END.split(prose[-NEARBY:])[-1]))


def is_under_a_warning(block: Block) -> bool:
    """Whether the sentence before a block forbids something, which may or may not be the block's command."""
    return warns(block.lead.rstrip(".!"))


def warns_after(prose: str) -> bool:
    """Whether a sentence goes on to speak against the command that it began with."""
    return any(_WARNS_AFTER.match(prose, gap.end()) for gap in re.finditer(r"\s", prose[:NEARBY]))


def _examples(text: str, block: Block) -> Iterator[Example]:
    """A `cd` holds to the end of its fence or code span. One that ends a span holds for the spans after it."""
    ended_in_cd = False
    for start, end, in_code in markdown.passages(text, block):
        after_cd = is_cd = ended_in_cd
        for words in filter(None, _commands(text, start, end, wraps=in_code and block.kind == "prose")):
            yield Example(words, in_code, after_cd, block.kind == "code", text.startswith("#", block.start))
            is_cd = any(word[0] in ("cd", "pushd") for word in words)
            after_cd |= is_cd
        ended_in_cd |= in_code and is_cd


def _commands(text: str, start: int, end: int, *, wraps: bool) -> Iterator[list[Word]]:
    """The words of each command, and of each in brackets. `wraps`: a line end is only a space, as in a code span."""
    nested: list[list[Word]] = [[]]
    for token in _TOKEN.finditer(text, start, end):
        kind = token.lastgroup
        if kind == "word" and wraps and _is_quote_marker(text, token):
            continue
        if kind == "word":
            nested[-1].append(token)
        elif kind == "open":
            nested.append([])
        elif kind == "close" and len(nested) > 1:
            yield nested.pop()
        elif kind not in ("joined", "comment") and not (kind == "line" and wraps):
            yield nested.pop()
            nested.append([])
    yield from nested


def _is_quote_marker(text: str, word: Word) -> bool:
    """Whether a `>` begins a line of a block quote, into which a code span has wrapped."""
    before = text[max(word.start() - NEARBY, 0) : word.start()]
    return not word[0].strip(">") and before.rstrip(" \t>").endswith(("\r", "\n"))


def _warned(text: str, block: Block, words: list[Word], in_code: bool) -> bool:
    start, end = words[0].start(), words[-1].end()
    before, after = text[max(block.start, start - NEARBY) : start], text[end : min(block.end, end + NEARBY)]
    if _WARNING_HEADING.match(block.heading) or (is_under_a_warning(block) and _POINTS_AHEAD.search(block.lead)):
        return True
    if _is_shown_failing(before + text[start:end], after):
        return True
    if block.kind == "code":
        return _comments_warn(before, after)
    rest_of_sentence = _SENTENCE_END.split(after)[0].partition("\n")[0]
    return warns(before) or (in_code and bool(_WARNS_AFTER.match(rest_of_sentence)))


def _comments_warn(before: str, after: str) -> bool:
    """In a block of code, only two comments speak of a command: the one on the line above, and the one beside it."""
    lines = markdown.lines(f"{before}.")  # the dot stands for the command, so that the last line is its own
    above = lines[-2].strip() if len(lines) > 1 else ""
    if above.startswith(("#", "//", "❌")) and warns(f"{above.rstrip('.!:')}:"):
        return True
    beside = re.match(r"[ \t]+(?:#|❌).*", after)
    return bool(beside and _WARNS_AFTER.match(beside[0]))


def _heads_mistakes(header: str) -> bool:
    return bool(_WARNING_HEADING.match(header) or _WARNING_COLUMN.match(header))


def _is_shown_failing(through_command: str, after: str) -> bool:
    """Whether an error is quoted as the output: the next line, or after a prompt all lines up to the next prompt."""
    below = markdown.lines(after)[1:]
    prompted = _PROMPT.match(markdown.lines(through_command)[-1])
    output = takewhile(lambda line: not _PROMPT.match(line), below) if prompted else below[:1]
    return any(map(_ERROR.match, output))
