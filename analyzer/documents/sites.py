"""Where a correction belongs in a document, and what in the document speaks against making it unseen."""

import re
from dataclasses import replace
from functools import lru_cache
from posixpath import basename

from analyzer.correction import Correction, Replacement, is_slot
from analyzer.documents import command_sites, examples, exported, language, markdown, name_sites, path_sites, section
from analyzer.documents.catalog import Document
from analyzer.documents.splices import Sites, Splice, apply, whole
from analyzer.safety import inert
from analyzer.shell.command import is_flag

_PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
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
    if sites.taught and (notes := section.span(text)):
        sites.taught = [splice for splice in sites.taught if not notes[0] <= splice.start < notes[1]]
        sites.mentioned = [splice for splice in sites.mentioned if not notes[0] <= splice.start < notes[1]]
    if not sites.taught:
        return Sites()
    sites.mentioned += _mentions(text, correction, sites)
    sites.doubt = sites.doubt or _doubt(text, correction, document, sites)
    return sites


def teaches(text: str, command: list[str], word: str = "") -> bool:
    """Whether a document tells an agent to run a command, and has the word that its error blamed."""
    return basename(command[0]) in text and word in text and _teaches(text, tuple(command), word)


@lru_cache(maxsize=256)
def _teaches(text: str, command: tuple[str, ...], word: str) -> bool:
    text = exported.blanked(text)
    lines = [line for line in command_sites.lines(text, list(command)) if line.example.in_code]
    is_option_of_its_own = is_flag(word) and any(e.words[0][0] == word for _, e in examples.taught_words(text, word))
    return any(not word or is_option_of_its_own or whole(word).search(" ".join(line.texts)) for line in lines)


def _locate(text: str, correction: Correction, document: Document) -> Sites:
    if correction.kind == "path":
        return path_sites.find(text, correction, document)
    if correction.kind == "route":
        return _in_routes(text, correction)
    if not correction.command:
        return Sites([splice for one in correction.replacements for splice in name_sites.names(text, one)])
    if correction.kind == "parameter":
        tool = correction.command[0]
        return Sites([splice for one in correction.replacements for splice in name_sites.parameters(text, tool, one)])
    return _in_commands(text, correction, document)


def _in_routes(text: str, correction: Correction) -> Sites:
    """The route that failed is taught. Other routes, which only the wider replacements fit, count as mentions."""
    wider = (replace(correction, replacements=[one], context=[]) for one in correction.replacements[1:])
    taught = name_sites.routes(text, correction)
    last_segment = len(correction.old.rpartition("/")[2]) + 1  # with its slash
    ends = {splice.end for splice in taught} | {splice.end - last_segment for splice in taught}
    return Sites(taught, [one for other in wider for one in name_sites.routes(text, other) if one.end not in ends])


def _in_commands(text: str, correction: Correction, document: Document) -> Sites:
    if correction.kind == "step" and " ".join(correction.replacements[0].new).partition(" && ")[0] in text:
        return Sites()  # the document has that step, and the agent left it out
    sites, uses = Sites(), set()
    for line in command_sites.lines(text, correction.command):
        if splices := command_sites.mend(text, line, correction, document):
            sites.taught += splices
            uses.add(line.leading_words)
    if not sites.taught and correction.kind == "field" and correction.context:
        return Sites(name_sites.in_queries(text, correction))
    if not sites.taught and basename(correction.command[-1]) in text:
        return Sites(_named_alone(text, correction), doubt="the document only speaks of the word, outside any command")
    if len(uses) > 1 and correction.kind != "subcommand":
        sites.doubt = "the document also has the command with other words after it, which may be other subcommands"
    return sites


def _named_alone(text: str, correction: Correction) -> list[Splice]:
    """An option or a value that a document about the command names in a span of its own, as in a table of choices."""
    old, new = _changed_words(correction)
    if correction.kind not in ("option", "value") or not len(old) == len(new) == 1 or old[0].isalnum():
        return []
    spans = [word for word, example in examples.taught_words(text, old[0]) if example.in_code]
    alone = [word for word in spans if word[0] == old[0] and text[word.start() - 1 : word.start()] == "`"]
    return [Splice(word.start(), old[0], new[0]) for word in alone] if len(alone) == len(spans) else []


def _changed_words(correction: Correction) -> tuple[list[str], list[str]]:
    """The words that its first replacement takes away, and those that it brings."""
    first = correction.replacements[0]
    return [word for word in first.old if word not in first.new], [word for word in first.new if word not in first.old]


def _renamed_word(correction: Correction) -> tuple[str, str] | None:
    """The old word and the new, where one only took the other's place."""
    old, new = _changed_words(correction)
    is_name = correction.kind in ("option", "subcommand", "field") and len(old) == len(new) == 1
    return (old[0], new[0]) if is_name and not is_slot(old[0]) and is_flag(old[0]) == is_flag(new[0]) else None


def _mentions(text: str, correction: Correction, sites: Sites) -> list[Splice]:
    """Where the document speaks of a renamed word by itself, as in a table of options, or in its front matter."""
    if not correction.command or correction.kind == "parameter" or not (renamed := _renamed_word(correction)):
        return []
    old, new = renamed
    phrase = re.compile(rf"{re.escape(basename(correction.command[-1]))} ({re.escape(old)})(?![\w-]|:\w)")
    found = [Splice(hit.start(1), old, new) for hit in phrase.finditer(text, 0, markdown.start_of_body(text))]
    edited = {splice.start for splice in sites.taught}
    alone = []
    for word, example in examples.taught_words(text, old):
        for hit in re.finditer(rf"(?<![\w:/.-]){re.escape(old)}(?![\w/-]|[:.]\w)", word[0]):
            start = word.start() + hit.start()
            begins_a_span = example.in_code and not example.in_block and word is example.words[0]
            if begins_a_span or (not example.in_code and _is_distinctive(old)):
                alone.append(Splice(start, old, new))
            elif start not in edited and example.in_code and is_flag(old):
                return found  # another command has that option too, so a mention may be of either
    return found + [splice for splice in alone if splice.start not in edited]


def _is_distinctive(word: str) -> bool:
    return not word.isalpha()


def _doubt(text: str, correction: Correction, document: Document, sites: Sites) -> str:
    live = [match.span() for match in inert.live(text, skill=document.is_template)]
    splices = sites.taught
    if any(start < one.end and one.start < end and text[start] != "$" for start, end in live for one in splices):
        return "the client itself runs or attaches that text"
    if _shows_the_new_form(text, correction, document):
        return "the document shows the new form too, so the old one may be meant"
    if sites.mentioned or _speaks_of_the_old_word(apply(text, sites.all), correction):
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


def _asks_for_a_version(text: str, correction: Correction) -> bool:
    """Whether the document gives the program a version anywhere. Then this machine's copy may be what is stale."""
    if correction.kind not in ("option", "subcommand") or not correction.command:
        return False
    program = re.escape(basename(correction.command[0]))
    return bool(re.search(rf"(?i)\b{program}\W{{1,6}}(?:CLI\W+)?(?:v\d|version \d|\d+(?:\.[\dx]|\+| or ))", text))


def _shows_the_new_form(text: str, correction: Correction, document: Document) -> bool:
    first = correction.replacements[0]
    if correction.kind in ("path", "route") or not correction.command:
        return correction.old not in correction.new and correction.new in text.replace(correction.old, "")
    backwards = replace(correction, replacements=[Replacement(first.new, first.old, first.inside)])
    renamed = _renamed_word(correction)
    own = apply(text, _without_other_uses(text, renamed[1], correction)) if renamed else text
    is_mentioned = renamed and (f"`{renamed[1]}" in own or (is_flag(renamed[1]) and whole(renamed[1]).search(own)))
    return bool(is_mentioned or (first.new and all(first.new) and _locate(text, backwards, document).taught))


def _speaks_of_the_old_word(mended: str, correction: Correction) -> bool:
    """Whether the old word is left anywhere, but for an ordinary word in a sentence that is not set off as a name."""
    first = correction.replacements[0]
    gone = [word for word in first.old if word not in first.new and not is_slot(word)]
    if correction.kind == "path" and basename(correction.old) != basename(correction.new):
        gone = [basename(correction.old)]
    if correction.kind == "route":
        gone = list(set(correction.old.split("/")) - set(correction.new.split("/")))
    rest = mended.replace(correction.new, " ") if correction.old in correction.new else mended
    for word in gone:
        rest = apply(rest, _without_other_uses(rest, word, correction))
        hits = [hit.start() for hit in whole(word).finditer(rest)]
        if hits and (_is_distinctive(word) or any(rest[at - 1 : at] in ("`", '"', "'", "*") for at in hits)):
            return True
        if correction.command and f"{basename(correction.command[-1])} {word}" in rest:
            return True
    return False


def _without_other_uses(text: str, word: str, correction: Correction) -> list[Splice]:
    """Blank out a word as another program's option, or in another server's route: the edit leaves those true."""
    blanks = []
    for found, example in examples.taught_words(text, word):
        if correction.kind == "route":
            is_foreign = name_sites.is_of_another_server(found[0], correction)
        elif correction.kind == "option" and is_flag(word):
            said = [one[0] for one in example.words]
            names_ours = any(basename(ours) in " ".join(said) for ours in correction.command[:1])
            is_foreign = bool(_PROGRAM.fullmatch(said[0])) and said[0] not in correction.command and not names_ours
        else:
            is_foreign = False
        if is_foreign and example.in_code:
            blanks.append(Splice(found.start(), found[0], "…"))
    return blanks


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
