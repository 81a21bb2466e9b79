"""The places where a document teaches the very command that failed."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile
from posixpath import basename

from analyzer.detect.request import Request
from analyzer.documents import examples
from analyzer.documents.examples import Example, Word
from analyzer.model import Swap
from analyzer.safety import inert
from analyzer.safety.words import is_plain
from analyzer.shell.command import ASSIGNMENT, Command
from analyzer.shell.programs import FOLDER_OPTIONS, GLOBAL_OPTIONS, PACKAGE_OPTIONS, family
from analyzer.store.changes import Edit

MOST_WORDS = 200  # of one command

_OPENERS = re.compile(r"[$%>!{*-]|\d+\.|\w+:|if|then|else|do|while|until|command|watch")
_PROSE = re.compile(r"(?i)and|or|then|with|to|for|but|before|after|if|when|the|a|is|not|by|via|using|from|in|on")
_HOST = re.compile(r"https?://(?:[^/@\s]{0,200}@)?([\w.:-]+)(?![\w.:-]*[<${])")
_TAKES_FIELDS = re.compile(r"--?(?:json|jq|q|o|c|fields?|columns?|select|format|output|query|sort(?:-by)?|include)")
_HTTP_CLIENTS = ("curl", "wget", "http", "https")
# Options of package managers and task runners that choose another folder, package or file of scripts.
_ELSEWHERE = re.compile(
    "|".join((*FOLDER_OPTIONS, *PACKAGE_OPTIONS))
    + r"|-C.+|-(?:[dfpr]|pl|ws)|--(?:file|justfile|makefile|package|project(?:-dir)?|recursive|taskfile"
    r"|working-dir(?:ectory)?|workspaces|workspace-root)"
)
_TABLES = re.compile(r"(?i)\b(?:from|join|into|update|using)\s+[^\s,]+(?:(?:\s+as)?\s+\w+)?\s*(,)?")


@dataclass(frozen=True, slots=True, order=True)
class Site:
    start: int
    old: str
    prefix: str = ""  # of a route, the part of the URL's path before it


def find(text: str, edit: Edit) -> list[Site]:
    """Where the edit's swap belongs, in order. None lies in text that the client acts on."""
    swap = edit.swap
    if not swap or not swap.old or swap.old.lstrip("/") not in text:
        return []
    found: set[Site] = set()
    for example in examples.taught(text, swap.old.lstrip("/")):
        if swap.kind == "script" and _runs_elsewhere(example):
            continue
        for words in _arguments(example, swap, edit):
            found.update(_within(words, swap, edit))
    if len({site.prefix for site in found}) > 1:  # several routes end alike: only the whole path is surely it
        found = {site for site in found if not site.prefix}
    live = sorted(match.span() for match in inert.live(text))
    reach = list(accumulate((end for _, end in live), max, initial=0))
    return [site for site in sorted(found) if reach[bisect_left(live, (site.start + len(site.old), 0))] <= site.start]


def as_written(swap: Swap) -> Swap:
    """A route is replaced without its first slash, which a document may leave out."""
    return replace(swap, old=swap.old[1:], new=swap.new[1:]) if _is_route(swap) else swap


def _is_route(swap: Swap) -> bool:
    return swap.kind in ("route", "value") and swap.old.startswith("/") and swap.new.startswith("/")


def mentions(text: str, problem: str) -> bool:
    """Whether the document still has all the words of the failing call together, and not as a warning."""
    words = [word.removeprefix("./").lstrip("/") for word in problem.split()]
    if not words or not all(word in text for word in words):
        return False
    patterns = [whole(word) for word in words]
    for example in examples.taught(text, words[-1]):
        start, end = example.words[0].start(), example.words[-1].end()
        line = text[max(start - examples.NEARBY, 0) : start].rpartition("\n")[2] + text[start:end]
        line += text[end : end + examples.NEARBY].partition("\n")[0]
        if all(pattern.search(line) for pattern in patterns):
            return True
    return False


def whole(word: str) -> re.Pattern[str]:
    return re.compile(r"(?<![\w-])" * (word[:1] != "/") + re.escape(word) + r"(?![\w-])")


def _core(word: Word) -> str:
    return word[0].lstrip("[*\"'").rstrip("]*\"'.,:!?")


def _runs_elsewhere(example: Example) -> bool:
    """Another folder or package has other scripts."""
    own = takewhile(lambda core: core != "--", map(_core, example.words))
    return example.after_cd or any(_ELSEWHERE.fullmatch(core.partition("=")[0]) for core in own)


def _arguments(example: Example, swap: Swap, edit: Edit) -> Iterator[list[Word]]:
    """The words that follow the swap's command, wherever the example runs it."""
    words = example.words[:MOST_WORDS]
    cores = [_core(word) for word in words]
    if not swap.command:
        yield words
        return
    for at in range(len(words)):
        end = _past_name(cores, at, swap.command)
        if end is None or (example.in_code and not _is_run(words, at)):
            continue
        rest = words[end:] if example.in_code else _until_prose(words, at, end)
        deeper = Command((*swap.command, *map(_core, rest))).head[len(swap.command) :]
        if swap.old in deeper or _is_route(swap) or set(deeper) <= set(edit.cause.split()):
            yield rest  # else it is another subcommand


def _past_name(cores: list[str], at: int, name: list[str]) -> int | None:
    """Where a command's name ends, if it starts here. Options may stand between its words."""
    if not _same_program(cores[at], name[0]):
        return None
    for wanted in name[1:]:
        at = _past_options(cores, at + 1, wanted)
        if at >= len(cores) or not _same_program(cores[at], wanted):
            return None
    return at + 1


def _past_options(cores: list[str], at: int, wanted: str) -> int:
    """The first word from here on that is the wanted one, or else is no option and no option's value."""
    while at < len(cores) and cores[at].startswith("-") and cores[at] != wanted:
        at += 2 if cores[at] in GLOBAL_OPTIONS else 1
    return at


def _same_program(written: str, wanted: str) -> bool:
    """The folders must agree as far as both name them. A document's placeholder stands for any."""
    if family(basename(written)) != family(basename(wanted)):
        return False
    theirs, ours = (path.removeprefix("./").split("/")[-2::-1] for path in (written, wanted))
    leads_away = len(theirs) > len(ours) and written[0] not in "$<"
    if leads_away and (wanted.startswith("./") or written.startswith("../")):
        return False
    return all(a == b or a[:1] in "$<" for a, b in zip(theirs, ours, strict=False))


def _is_run(words: list[Word], at: int) -> bool:
    """Whether a word is the program of its command, and no argument of another."""
    lead = [word[0] for word in words[:at]]
    while lead and (_OPENERS.fullmatch(lead[0]) or ASSIGNMENT.match(lead[0])):
        del lead[0]
    return _core(words[at]) in Command((*lead, _core(words[at]))).head


def _until_prose(words: list[Word], at: int, end: int) -> list[Word]:
    """Outside code, a command's arguments last until the sentence takes over."""
    said = [word[0] for word in words]
    if examples.warns(" ".join([*said[:at], ""])) or examples.warns_after(" ".join(said[end:])):
        return []
    for stop in range(end, len(words)):
        bare = said[stop].isalpha() and said[stop - 1].isalpha() and stop > end
        if bare or _PROSE.fullmatch(said[stop]) or said[stop - 1][-1] in ".,:!?" or said[stop].startswith("./"):
            return words[end:stop]
    return words[end:]


def _within(words: list[Word], swap: Swap, edit: Edit) -> Iterator[Site]:
    cores = [_core(word) for word in words]
    said = " ".join(cores)
    is_http = bool(swap.command) and (swap.command[0] in _HTTP_CLIENTS or "api" in cores[:1] + swap.command)
    others = [word for word in edit.problem.split() if word not in (*swap.command, swap.old)]
    if swap.kind != "path" and not all(whole(word.lstrip("/")).search(said) for word in others):
        return
    if is_http and not swap.old.startswith("-") and not _same_server(said, edit.cause):
        return
    if re.search(r"\bcolumn ", edit.cause) and _reads_several_tables(said):  # the name may be another table's
        return
    if swap.old.startswith("-"):
        yield from _flags(words, cores, swap)
    elif _is_route(swap):
        yield from _routes(words, swap)
    elif swap.kind in ("subcommand", "script"):
        at = _past_options(cores, 0, swap.old)
        if cores[at : at + 1] == [swap.old] and not f"{' '.join(cores[at:])} ".startswith(f"{swap.new} "):
            yield Site(words[at].start() + words[at][0].index(swap.old), swap.old)
    elif swap.kind == "field":
        yield from _fields(words, swap, is_http)
    elif swap.new:
        pattern = re.compile(rf"(?:(?<![\w.$<-])|(?<=-X)){re.escape(swap.old)}(?![\w>-]|[.:]\w)")
        for word in (word for word in words if swap.new not in word[0] or swap.new in swap.old):
            yield from (Site(word.start() + hit.start(), swap.old) for hit in pattern.finditer(word[0]))


def _reads_several_tables(query: str) -> bool:
    commas = _TABLES.findall(query)  # for each table, the comma that lists another
    return len(commas) > 1 or any(commas)


def _same_server(command: str, cause: str) -> bool:
    """Unless both hosts are known, they may be one."""
    servers = {Request("", host, (), {}, "", frozenset()).server for host in _HOST.findall(command)}
    return not servers or " on " not in cause or any(server in cause for server in servers)


def _flags(words: list[Word], cores: list[str], swap: Swap) -> Iterator[Site]:
    if "--" in cores and not {"run", "test"} & set(swap.command):  # the rest belongs to another program
        cores = cores[: cores.index("--")]
    names = [core.partition("=")[0] for core in cores]
    for word, name, following in zip(words, names, [*cores[1:], "-"], strict=False):
        if name != swap.old or (swap.new and swap.new in names):
            continue
        value = word[0].partition("=")[2]
        if swap.new:
            yield Site(word.start() + word[0].index(name), name)
        elif word[0].startswith(name) and word.string[word.start() - 1] == " ":
            # A value is kept for the undo, so it must be a placeholder. A next word might be the flag's value.
            is_placeholder = value.startswith("<") and is_plain(value)
            if is_placeholder or (word[0] == name and following.startswith("-")):
                yield Site(word.start() - 1, f" {word[0]}")


def _routes(words: list[Word], swap: Swap) -> Iterator[Site]:
    for word in words:
        url = re.match(
            r"""["'<]?(?:https?://[^/]*|localhost[:\d]*|[\d.:]{7,}|\$\{?\w+\}?|<[^>]*>)?([^?#\s]*)""", word[0]
        )
        assert url
        bare = not url[1].startswith("/")  # as in `gh api repos/...`
        path = "/" * bare + url[1].rstrip("\"'>.,")
        at = f"{path}/".find(f"{swap.old}/")
        mended = f"{swap.new}/" in f"{path}/" and swap.new not in swap.old
        if at >= 0 and not mended and not re.search(r"^/[@.~]|[=:]", path[:at]):
            yield Site(word.start() + url.start(1) + at + 1 - bare, swap.old[1:], path[:at])


def _fields(words: list[Word], swap: Swap, is_http: bool) -> Iterator[Site]:
    as_key = r"""(?<![\w$<.-]){}(?=\\?["']?\s?[:=])"""
    as_name = r"(?<![\w$</-])(?<!\s'){}(?![\w>/-]|\.\w)"
    old, new = (re.compile((as_key if is_http else as_name).format(re.escape(name))) for name in (swap.old, swap.new))
    before = ["", *(word[0] for word in words)]
    for (previous, said), word in zip(pairwise(before), words, strict=True):
        is_list = _TAKES_FIELDS.fullmatch(previous) or _TAKES_FIELDS.fullmatch(said.partition("=")[0])
        if (is_http or is_list or re.search(r"(?i)\w,\w|\bselect\s", said)) and not new.search(said):
            yield from (Site(word.start() + hit.start(), swap.old) for hit in old.finditer(said))
