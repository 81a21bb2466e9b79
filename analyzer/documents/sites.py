"""Where a correction belongs in a document, and what in the document speaks against making it unseen."""

import re
from dataclasses import replace
from functools import lru_cache
from posixpath import basename

from analyzer.correction import Correction, Replacement
from analyzer.documents import (
    command_lines,
    command_sites,
    examples,
    exported,
    language,
    markdown,
    mentions,
    name_sites,
    path_sites,
    route_sites,
    section,
)
from analyzer.documents.catalog import Document
from analyzer.documents.splices import Sites, Splice, apply, whole
from analyzer.safety import inert
from analyzer.shell.command import is_flag

# Words near a line that tie it to one version, platform or machine.
_CONDITION = re.compile(
    r"(?i)\b(?:v\d+|version|\d+\.(?:\d+|x)|legacy|older|old|pinned|lts|mac ?os|linux|windows|bsd|gnu|fallback|"
    r"otherwise|unless|(?:on|in|inside) (?:the |a |our )?(?:\w+ )?(?:ci|servers?|hosts?|containers?|images?|"
    r"branch(?:es)?|runners?|machines?|box(?:es)?|repo\w*|clusters?)|verbatim|exactly|as is|do not (?:edit|change))\b"
)
_HANDS_OFF = re.compile(r"(?i)\b(?:do not|don't|never) (?:edit|change|modify|touch|update|rewrite) (?:this|these)\b")


def find(text: str, correction: Correction, document: Document) -> Sites:
    """Nothing, unless the document teaches the failing call."""
    text = exported.blanked(text)
    sites = _locate(text, correction, document)
    if sites.taught and (notes := section.span(text)):  # a learned note names the mistake, and does not teach it
        sites.taught = [splice for splice in sites.taught if not notes[0] <= splice.start < notes[1]]
        sites.mentioned = [splice for splice in sites.mentioned if not notes[0] <= splice.start < notes[1]]
    if not sites.taught:
        return Sites()
    sites.mentioned += mentions.find(text, correction, sites.taught)
    sites.doubt = sites.doubt or _doubt(text, correction, document, sites)
    return sites


def teaches(text: str, command: list[str], word: str = "") -> bool:
    """Whether a document tells an agent to run a command, and has the word that its error blamed."""
    return basename(command[0]) in text and word in text and _teaches(text, tuple(command), word)


@lru_cache(maxsize=256)
def _teaches(text: str, command: tuple[str, ...], word: str) -> bool:
    text = exported.blanked(text)
    lines = [line for line in command_lines.find(text, list(command)) if line.example.in_code]
    # An option may be listed apart from its command, as in a table.
    is_listed = is_flag(word) and any(one.words[0][0] == word for _, one in examples.taught_words(text, word))
    return any(not word or is_listed or whole(word).search(" ".join(line.texts)) for line in lines)


def _locate(text: str, correction: Correction, document: Document) -> Sites:
    if correction.kind == "path":
        return path_sites.find(text, correction, document)
    if correction.kind == "route":
        return route_sites.find(text, correction)
    if not correction.command:
        return Sites([splice for one in correction.replacements for splice in name_sites.names(text, one)])
    if correction.kind == "parameter":
        tool = correction.command[0]
        return Sites([splice for one in correction.replacements for splice in name_sites.parameters(text, tool, one)])
    return _in_commands(text, correction, document)


def _in_commands(text: str, correction: Correction, document: Document) -> Sites:
    if correction.kind == "step" and " ".join(correction.replacements[0].new).partition(" && ")[0] in text:
        return Sites()  # the document has that step, and the agent left it out
    sites, uses = Sites(), set()
    for line in command_lines.find(text, correction.command):
        if splices := command_sites.mend(text, line, correction, document):
            sites.taught += splices
            uses.add(line.leading_words)
    if not sites.taught and correction.kind == "field" and correction.context:
        return Sites(name_sites.in_queries(text, correction))
    if not sites.taught and basename(correction.command[-1]) in text:
        doubt = "the document only speaks of the word, outside any command"
        return Sites(mentions.named_alone(text, correction), doubt=doubt)
    if len(uses) > 1 and correction.kind != "subcommand":
        sites.doubt = "the document also has the command with other words after it, which may be other subcommands"
    return sites


def _doubt(text: str, correction: Correction, document: Document, sites: Sites) -> str:
    splices = sites.taught
    if _is_run_or_attached(text, splices, document):
        return "the client itself runs or attaches that text"
    if _shows_the_new_form(text, correction, document):
        return "the document shows the new form too, so the old one may be meant"
    if sites.mentioned or mentions.speaks_of_the_old_word(apply(text, sites.all), correction):
        return "the document also speaks of the old word outside the command"
    holding = (block for block in markdown.blocks(text) for one in splices if block.start <= one.start <= block.end)
    if any(map(examples.is_under_a_warning, holding)):
        return "the sentence before the command may be a warning against it"
    prose = [_prose_around(text, splice.start) for splice in splices]
    if not all(map(language.may_be_english, prose)) or not language.is_english(_prose(text)):
        return "skillmend reads only English, so it cannot tell whether the document warns against the command"
    if any(map(_CONDITION.search, prose)) or _asks_for_a_version(text, correction):
        return "the document ties that command to a version, a platform or a machine"
    return "the document asks not to be changed" if _HANDS_OFF.search(text) else ""


def _is_run_or_attached(text: str, splices: list[Splice], document: Document) -> bool:
    """A variable such as `${CLAUDE_SKILL_DIR}` does not count, since the client only fills it in."""
    live = [match for match in inert.live(text, skill=document.is_template) if not match[0].startswith("$")]
    return any(match.start() < splice.end and splice.start < match.end() for match in live for splice in splices)


def _asks_for_a_version(text: str, correction: Correction) -> bool:
    """Whether the document gives the program a version anywhere. Then this machine's copy may be what is stale."""
    if correction.kind not in ("option", "subcommand") or not correction.command:
        return False
    program = re.escape(
        basename(correction.command[0])
    )  # then such as "v2", "CLI version 2", "2.x", "2+", "2 or later"
    return bool(re.search(rf"(?i)\b{program}\W{{1,6}}(?:CLI\W+)?(?:v\d|version \d|\d+(?:\.[\dx]|\+| or ))", text))


def _shows_the_new_form(text: str, correction: Correction, document: Document) -> bool:
    first = correction.replacements[0]
    if correction.kind in ("path", "route") or not correction.command:
        return correction.old not in correction.new and correction.new in text.replace(correction.old, "")
    if mentions.speaks_of_the_new_word(text, correction):
        return True
    if not first.new or not all(first.new):
        return False
    # The document teaches the new form wherever the opposite correction would fit.
    backwards = replace(correction, replacements=[Replacement(first.new, first.old, first.inside)])
    return bool(_locate(text, backwards, document).taught)


def _prose(text: str, start: int = 0, end: int | None = None) -> str:
    """The words outside code, and the comments inside it."""
    stretches = []
    for block in markdown.blocks(text):
        if block.end > start and (end is None or block.start < end):
            passages = markdown.passages(text, block)
            stretches += [text[begin:stop] for begin, stop, in_code in passages if not in_code]
            stretches += re.findall(r"(?<!\S)# (.*)", text[block.start : block.end]) if block.kind == "code" else []
    return " ".join(stretches)


def _prose_around(text: str, at: int) -> str:
    block = next((block for block in markdown.blocks(text) if block.start <= at <= block.end), None)
    return f"{block.heading} {block.lead} {_prose(text, block.start, block.end)}" if block else ""
