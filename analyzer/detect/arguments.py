"""The difference between the arguments of two runs of one program."""

import os
import re
from dataclasses import replace

from analyzer.attempts import Difference
from analyzer.correction import Replacement
from analyzer.detect import options, pieces, subcommands
from analyzer.detect.failure import Failure
from analyzer.detect.word_lists import apart, rearranged, value_of, without
from analyzer.project.paths import resolve
from analyzer.shell.command import is_flag

_NAMES_INSIDE = ("field", "column", "table")  # an error of these kinds blames a part of an argument
_LOOKS_LIKE_A_PATH = re.compile(r"[.~$]?[\w.{}$-]*/[^\s:]*|[\w.-]+\.[a-z]{1,5}")


def compare(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    """Decide which sort of word changed. `old` and `new` are the arguments of the failed run and the working one."""
    old, new = apart(old), apart(new)
    gone, came = without(old, new), without(new, old)
    word, blames = failure.word, failure.blames
    if not gone and not came:
        return rearranged(replace(pair, kind="order", old=old, new=new), failure, old, new)
    if blames == "script" and word in new and any(map(is_flag, came)):  # the same script, of another package
        return options.difference(replace(failure, word=""), pair, old, new)
    if blames in ("script", "subcommand") or (blames == "renamed" and not is_flag(word)):
        return subcommands.difference(failure, pair, old, new)
    if retired := pieces.of_a_retired_name(pair, gone, came):
        return retired

    old_verbs, new_verbs = subcommands.leading(failure, old), subcommands.leading(failure, new)
    if old_verbs != new_verbs[: len(old_verbs)]:
        if failure.rule and blames != "renamed":
            return None  # the error found no fault with the subcommand, so another one is another job
        return subcommands.difference(failure, pair, old, new)
    if blames == "route" or any(map(pieces.is_url, gone)):
        found = pieces.of_request(pair, gone, came)
        if not found and all(map(is_flag, gone)):  # the address is the same
            return options.difference(replace(failure, word=""), pair, old, new)
        return found

    holder = next((one for one in gone if word and not is_flag(one) and pieces.holds(one, word)), "")
    if not holder and any(map(is_flag, (word, *gone, *came))):
        return options.difference(failure, pair, old, new)
    if old_verbs != new_verbs and not gone:
        return subcommands.difference(failure, pair, old, new)
    return _argument(failure, pair, old, new, holder or next(iter(gone), ""))


def quoting(pair: Difference) -> Difference | None:
    """The last word that only gained quotes. Its replacement keeps the words, since the editor adds the quotes."""
    failed, working = pair.failed.command, pair.working.command
    assert failed and working
    for before, after in zip(failed.typed[::-1], working.typed[::-1], strict=False):
        if before != after and before == re.sub("['\"\\\\]", "", after):
            name, _, value = before.partition("=") if is_flag(before) else ("", "", before)
            words = [name, value] if name and value else [before]
            return replace(pair, kind="quoting", old=[before], new=[after], replacements=[Replacement(words, words)])
    return None


def path(pair: Difference, old: str, new: str) -> Difference:
    """Both paths are made absolute, but for one that starts with a variable which nothing had set."""
    (was, _, rest), (now, _, new_rest) = old.partition("/"), new.partition("/")
    if was[:1] == now[:1] == "$" and rest == new_rest and "HOME" not in (was.strip("${}"), now.strip("${}")):
        return replace(pair, kind="variable", old=[was.strip("${}")], new=[now.strip("${}")])
    gone, came = resolve(old, pair.failed.folder), resolve(new, pair.working.folder)
    gone = old if "$" in gone else gone
    return replace(pair, kind="path", old=[gone], new=[came], replacements=[Replacement([gone], [came])])


def _argument(failure: Failure, pair: Difference, old: list[str], new: list[str], was: str) -> Difference | None:
    """The argument `was` changed or went. It is empty where one only came."""
    gone, came = without(old, new), without(new, old)
    before = old[old.index(was) - 1] if was in old[1:] else ""
    option = before if is_flag(before) else ""
    if option and option not in new:
        if value_of(option, old) == was:  # it went together with its option
            return options.difference(replace(failure, word=option), pair, old, new)
        option = ""
    plain = [word for word in came if not is_flag(word)]
    now = value_of(option, new) if option else pieces.likeliest(was, plain, old, new)
    if was and now and now in came:
        return _replaced(failure, replace(pair, option=option, exact=(gone, came) == ([was], [now])), was, now)
    if failure.blames in (*_NAMES_INSIDE, "path"):
        return None
    if any(map(is_flag, came)) and not gone:
        return options.difference(failure, pair, old, new)
    return rearranged(replace(pair, kind="value", old=gone, new=came, exact=False), failure, old, new)


def _replaced(failure: Failure, pair: Difference, was: str, now: str) -> Difference | None:
    """One argument in another's place: a string in a piece of code, a path, a name inside it, or its whole value."""
    if " " in was and (literal := pieces.literals(was, now, failure.call.output)):
        if failure.blames == "path":
            return path(pair, *literal)
        gone, came = [literal[0]], [literal[1]]
        found = replace(pair, kind="value", old=gone, new=came, option="")
        return replace(found, replacements=[Replacement(gone, came, inside=True)])
    if failure.blames == "path" or (not failure.rule and _is_a_path(was, now, pair)):
        return path(pair, was, now)
    if failure.blames in _NAMES_INSIDE:
        return pieces.of_text(pair, was, now, failure.word)
    blames_a_part = failure.word and was != failure.word
    if blames_a_part and (inside := pieces.of_text(pair, was, now, failure.word)):
        return inside
    anchor = [pair.option] if pair.option else []
    whole = [Replacement([*anchor, was], [*anchor, now])]
    return replace(pair, kind="value", old=[was], new=[now], replacements=whole)


def _is_a_path(was: str, now: str, pair: Difference) -> bool:
    is_shaped = _LOOKS_LIKE_A_PATH.fullmatch(was) and _LOOKS_LIKE_A_PATH.fullmatch(now)
    has_same_name = os.path.basename(was.rstrip("/")) == os.path.basename(now.rstrip("/"))
    return bool(is_shaped) and (has_same_name or os.path.lexists(resolve(now, pair.working.folder)))
