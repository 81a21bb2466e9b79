"""The difference between two runs of one program whose subcommand, script or target changed."""

import re
from dataclasses import replace
from itertools import takewhile

from analyzer.attempts import Difference
from analyzer.correction import Replacement
from analyzer.detect.failure import Failure
from analyzer.detect.word_lists import shared_ends, span
from analyzer.safety import names
from analyzer.shell.command import SUBCOMMAND, is_flag

_NAME = re.compile(r"[:+]?[A-Za-z][\w:.-]{0,50}")
_FILE_SUFFIX = re.compile(r"\.[a-z]{1,5}$")


def leading(failure: Failure, words: list[str]) -> list[str]:
    """The subcommands that a run of the failed program begins with, as deep as the failed one's name goes."""
    depth = len([word for word in failure.head[1:] if SUBCOMMAND.fullmatch(word)])
    plain = [word for before, word in zip(["", *words], words, strict=False) if not _is_global(before, word, failure)]
    return list(takewhile(SUBCOMMAND.fullmatch, plain))[:depth]


def _is_global(before: str, word: str, failure: Failure) -> bool:
    """Whether a word is an option or its value, which may stand before a subcommand."""
    return word.startswith("-") or (before.startswith("-") and word not in failure.head)


def difference(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    start = _start_of_the_change(failure.word, old, new)
    was, now = _changed_names(failure, old[start:], new[start:])
    old_rest, new_rest = old[start + len(was) :], new[start + len(now) :]
    is_exact = old_rest == new_rest

    if now and not old_rest and len(new_rest) == 1 and names.overlap(" ".join(was), new_rest[0]):
        now, is_exact = [*now, *new_rest], True  # a part of its name has become an option
    elif not now and was == [failure.word]:
        if failure.blames == "script":
            return _script_of_a_package(pair, failure, old, new)
        if new_rest and is_flag(new_rest[0]):  # the whole of it has become an option
            now, is_exact = new_rest[:1], old_rest == new_rest[1:]
    if not was and now and start:  # another word came after the last of its name
        was, now = [old[start - 1]], [old[start - 1], *now]
    if not was or was == now or (failure.blames == "script" and not now):
        return None
    return replace(pair, kind="subcommand", old=was, new=now, exact=is_exact, replacements=[Replacement(was, now)])


def _start_of_the_change(blamed: str, old: list[str], new: list[str]) -> int:
    """Where the lists part. If that is at an option before the blamed word, the change that counts is at the word."""
    start, _ = shared_ends(old, new)
    is_further_on = blamed in old and blamed not in new and old.index(blamed) > start
    return old.index(blamed) if is_further_on and old[start].startswith("-") else start


def _changed_names(failure: Failure, old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The names that each list begins with, less the arguments that only look like names."""
    was, now = (list(takewhile(lambda word: _may_be_a_subcommand(word, failure), words)) for words in (old, new))
    while len(was) > 1 and now and was[-1] == now[-1] and was[-1] != failure.word:
        was, now = was[:-1], now[:-1]
    has_further_targets = failure.word in was[:-1] and len(was) > len(now) > 0 and was[-1] not in now
    if failure.blames == "script" and has_further_targets:  # as in `make lint test`, where only `lint` is blamed
        was = was[: max(was.index(failure.word) + 1, len(now))]
    return was, now


def _may_be_a_subcommand(word: str, failure: Failure) -> bool:
    """A word with a dot is taken for a file, unless the error itself calls it a subcommand."""
    return bool(_NAME.fullmatch(word)) and (word == failure.word or not _FILE_SUFFIX.search(word))


def _script_of_a_package(pair: Difference, failure: Failure, old: list[str], new: list[str]) -> Difference | None:
    """Options now say whose script it is: `build:web` may have become `--filter web build`."""
    _, was, now = span(old, new)
    job = " ".join(word for word in now if not is_flag(word))
    if was != [failure.word] or not names.overlap(failure.word, job):
        return None
    return replace(
        pair, kind="subcommand", old=was, new=[job], exact=False, is_clear=False, replacements=[Replacement(was, now)]
    )
