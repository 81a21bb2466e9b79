"""The places where a document uses a name outside any command line: a tool, a parameter, a variable or a host."""

import re
from collections.abc import Iterator

from analyzer.correction import Correction, Replacement
from analyzer.documents import examples, markdown
from analyzer.documents.splices import Splice
from analyzer.shell import sql

COMMA_WITHIN, LONGEST_ARGUMENT = 80, 300  # characters before a written argument, and of it

_QUERY = re.compile(r"(?i)\b(?:select|insert into|update|delete from)\s[^;`]{1,2000}")
# A name that cannot be an ordinary word: `API`, `code-review`, `pageId`.
_IN_CAPITALS_OR_PARTS = re.compile(r"[A-Z]{3}|\w[-_:]\w|[a-z][A-Z]")
# The brackets of a written call, such as `search(query, limit)`, with one level of brackets inside them.
_CALL_ARGUMENTS = re.compile(r"`? ?\((?:[^()]|\([^()]{0,500}\)){0,2000}\)")
_AFTER_A_PARAMETER = ("=", ":", '"', "'", "*")
_NEXT_TOOL = re.compile(r"mcp__\w|\n#{1,6} ")


def names(text: str, one: Replacement) -> Iterator[Splice]:
    """A tool, skill, agent type, variable or host. An ordinary word counts only where it is set off as a name."""
    old, new = one.old[0], one.new[0]
    gains_a_namespace = new.endswith(old)
    hits = list(_hits(text, old, _whole_name(old)))
    as_a_name = [(start, example) for start, example in hits if text[start - 1 : start] != "/"]
    for start, example in as_a_name or hits:  # where a document has both, `/name` is the command that a person types
        is_set_off = example.in_code or text[start - 1 : start] in ('"', "'", "*", "/", "@")
        is_a_title = gains_a_namespace and example.in_heading  # "# code-review" is still true of `team:code-review`
        if is_set_off or (_IN_CAPITALS_OR_PARTS.search(old) and not is_a_title):
            yield Splice(start, old, new)


def _whole_name(name: str) -> re.Pattern[str]:
    """Finds a name where it is no part of a longer one. What may follow it depends on the kind of name."""
    is_port = name.startswith(":")
    if name.isupper():  # a variable, which may begin a path
        after = r"(?!\w)"
    elif name.endswith("_"):  # the prefix of a server's tools
        after = ""
    elif is_port or "." in name:  # a host, which a path may follow
        after = r"(?![\w-])"
    else:
        after = r"(?![\w/-]|\.md|:\w)"
    before = "" if is_port else r"(?<![\w:.-])(?<!\w/)"
    return re.compile(before + re.escape(name) + after)


def in_queries(text: str, correction: Correction) -> list[Splice]:
    """A column or a clause in a query that a document shows by itself, without the command that runs it."""
    old, new = correction.old, correction.new
    name = re.compile(rf"(?<![\w$<-]){re.escape(old)}(?![\w>-])" if old.isidentifier() else re.escape(old))
    found = []
    for block in markdown.blocks(text):
        for query in _QUERY.finditer(text, block.start, block.end):
            if sorted(sql.tables(query[0])) == sorted(correction.context):
                found += [Splice(hit.start(), old, new) for hit in name.finditer(text, query.start(), query.end())]
    return found


def parameters(text: str, tool: str, one: Replacement) -> Iterator[Splice]:
    """A tool's parameter, or a parameter's value, wherever the document is speaking of that tool."""
    old, new = one.old[0], one.new[0]
    mentions = re.finditer(rf"(?:(?<=__)|(?<![\w-])){re.escape(tool)}\b", text)  # alone, or after `mcp__server__`
    passages = [_passage_about(text, mention) for mention in mentions]
    for start, example in _hits(text, old, re.compile(rf"(?<![\w<$/-]){re.escape(old)}(?![\w>/-])")):
        end = start + len(old)
        is_set_off = example.in_code or text.startswith(_AFTER_A_PARAMETER, end) or _IN_CAPITALS_OR_PARTS.search(old)
        if not is_set_off or not any(begin <= start < stop for begin, stop in passages):
            continue
        if new:
            yield Splice(start, old, new)
        elif dropped := _argument_around(text, start, old):
            yield dropped


def _argument_around(text: str, start: int, name: str) -> Splice | None:
    """One argument of a written call, with its value and one of the commas beside it."""
    value = r"""(?:\s*[:=]\s*(?:"[^"\n]*"|'[^'\n]*'|\[[^\]\n]*\]|[^,)}`\s]+))?"""
    argument = rf"""["']?{re.escape(name)}["']?{value}"""
    after_a_comma = rf",\s*{argument}(?=\s*[,)}}`]|\s*$)"
    before_a_comma = rf"{argument},\s*"
    alone = rf"(?<=[({{]){argument}(?=[)}}])"
    for pattern in (after_a_comma, before_a_comma, alone):
        for hit in re.compile(pattern, re.M).finditer(text, max(start - COMMA_WITHIN, 0), start + LONGEST_ARGUMENT):
            if hit.start() <= start < hit.end():
                return Splice(hit.start(), hit[0], "")
    return None


def _passage_about(text: str, mention: re.Match[str]) -> tuple[int, int]:
    """A written call's arguments; else the paragraph and what it introduces, or the section that a heading opens."""
    if call := _CALL_ARGUMENTS.match(text, mention.end()):
        return call.span()
    blocks = [block for block in markdown.blocks(text) if block.end > mention.start()]
    if not blocks or blocks[0].start > mention.start():
        return 0, 0  # the mention is in no block, but in front matter or a quoted diff
    own, line = blocks[0], text.rfind("\n", 0, mention.start()) + 1
    if text.startswith("|", line):  # in a table, only its row
        return line, (text.find("\n", line) + 1 or len(text))
    end = own.end
    for block in blocks[1:]:
        is_introduced = mention[0] in block.lead or (block.kind == "code" and block is blocks[1])
        if not (is_introduced or mention[0] in block.heading):
            break
        end = block.end
    following = _NEXT_TOOL.search(text, mention.end(), end)
    return line, following.start() if following else end


def _hits(text: str, holding: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, examples.Example]]:
    for word, example in examples.taught_words(text, holding):
        yield from ((word.start() + hit.start(), example) for hit in pattern.finditer(word[0]))
