"""Where a document speaks of a correction's words outside the command, as in a sentence or a table of options."""

import re
from posixpath import basename

from analyzer.correction import Correction, is_slot
from analyzer.documents import examples, markdown, route_sites
from analyzer.documents.examples import Example
from analyzer.documents.splices import Splice, apply, whole
from analyzer.shell.command import is_flag

_PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
_SETS_OFF_A_NAME = ("`", '"', "'", "*")


def find(text: str, correction: Correction, taught: list[Splice]) -> list[Splice]:
    """Where the document speaks of a renamed word by itself, or after its command in the front matter."""
    if not correction.command or not (renamed := _renamed_word(correction)):
        return []
    old, new = renamed
    phrase = re.compile(rf"{re.escape(basename(correction.command[-1]))} ({re.escape(old)})(?![\w-]|:\w)")
    in_front_matter = [Splice(hit.start(1), old, new) for hit in phrase.finditer(text, 0, markdown.start_of_body(text))]
    return in_front_matter + _by_itself(text, old, new, {splice.start for splice in taught})


def named_alone(text: str, correction: Correction) -> list[Splice]:
    """An option or a value that a document about the command names in a span of its own, as in a table of choices."""
    old, new = _changed_words(correction)
    if correction.kind not in ("option", "value") or not len(old) == len(new) == 1 or old[0].isalnum():
        return []
    spans = [word for word, example in examples.taught_words(text, old[0]) if example.in_code]
    alone = [word for word in spans if word[0] == old[0] and text[word.start() - 1 : word.start()] == "`"]
    return [Splice(word.start(), old[0], new[0]) for word in alone] if len(alone) == len(spans) else []


def speaks_of_the_new_word(text: str, correction: Correction) -> bool:
    """Whether a renamed word's new name begins a code span or, if it is an option, stands anywhere."""
    if not (renamed := _renamed_word(correction)):
        return False
    new = renamed[1]
    own = _without_other_uses(text, new, correction)
    return f"`{new}" in own or (is_flag(new) and bool(whole(new).search(own)))


def speaks_of_the_old_word(mended: str, correction: Correction) -> bool:
    """Whether the old word is left anywhere, but for an ordinary word in a sentence that is not set off as a name."""
    rest = mended.replace(correction.new, " ") if correction.old in correction.new else mended
    for word in _words_gone(correction):
        rest = _without_other_uses(rest, word, correction)
        hits = [hit.start() for hit in whole(word).finditer(rest)]
        if hits and (_is_distinctive(word) or any(rest[at - 1 : at] in _SETS_OFF_A_NAME for at in hits)):
            return True
        if correction.command and f"{basename(correction.command[-1])} {word}" in rest:
            return True
    return False


def _changed_words(correction: Correction) -> tuple[list[str], list[str]]:
    """The words that its first replacement takes away, and those that it brings."""
    first = correction.replacements[0]
    return [word for word in first.old if word not in first.new], [word for word in first.new if word not in first.old]


def _renamed_word(correction: Correction) -> tuple[str, str] | None:
    """The old word and the new, where one only took the other's place."""
    old, new = _changed_words(correction)
    is_name = correction.kind in ("option", "subcommand", "field") and len(old) == len(new) == 1
    return (old[0], new[0]) if is_name and not is_slot(old[0]) and is_flag(old[0]) == is_flag(new[0]) else None


def _words_gone(correction: Correction) -> list[str]:
    if correction.kind == "path" and basename(correction.old) != basename(correction.new):
        return [basename(correction.old)]
    if correction.kind == "route":
        return list(set(correction.old.split("/")) - set(correction.new.split("/")))
    return [word for word in _changed_words(correction)[0] if not is_slot(word)]


def _by_itself(text: str, old: str, new: str, edited: set[int]) -> list[Splice]:
    """The word at the start of a code span, or in a sentence if it is distinctive. `edited` are offsets to skip."""
    name = re.compile(rf"(?<![\w:/.-]){re.escape(old)}(?![\w/-]|[:.]\w)")
    found = []
    for word, example in examples.taught_words(text, old):
        begins_a_span = example.in_code and not example.in_block and word is example.words[0]
        for hit in name.finditer(word[0]):
            if (start := word.start() + hit.start()) in edited:
                continue
            if begins_a_span or (not example.in_code and _is_distinctive(old)):
                found.append(Splice(start, old, new))
            elif example.in_code and is_flag(old):
                return []  # another command has that option too, so a mention may be of either
    return found


def _is_distinctive(word: str) -> bool:
    """`--target` and `test:e2e` cannot be ordinary words of a sentence, as `build` can."""
    return not word.isalpha()


def _without_other_uses(text: str, word: str, correction: Correction) -> str:
    """Blank out a word as another program's option, or in another server's route: the edit leaves those true."""
    blanks = []
    for found, example in examples.taught_words(text, word):
        if correction.kind == "route":
            is_foreign = route_sites.is_of_another_server(found[0], correction)
        else:
            is_foreign = correction.kind == "option" and is_flag(word) and _runs_another_program(example, correction)
        if is_foreign and example.in_code:
            blanks.append(Splice(found.start(), found[0], "…"))
    return apply(text, blanks)


def _runs_another_program(example: Example, correction: Correction) -> bool:
    said = [word[0] for word in example.words]
    names_ours = any(basename(ours) in " ".join(said) for ours in correction.command[:1])
    return bool(_PROGRAM.fullmatch(said[0])) and said[0] not in correction.command and not names_ours
