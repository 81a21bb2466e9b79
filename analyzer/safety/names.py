"""Whether two names stand for the same thing."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal

from analyzer.shell import vocabulary

Relation = Literal[
    "same",
    "unknown",  # nothing speaks for or against
    "other",  # another job, a lesser one, the opposite, or a wider reach
]

_PART = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_NEGATING_PREFIX = re.compile(r"^(?:no|un|de|dis|non|skip)")


@lru_cache(maxsize=2048)
def parts(name: str) -> tuple[str, ...]:
    """The words that a name is made of: `db:migrateUp` has db, migrate and up."""
    return tuple(part.lower() for part in _PART.findall(name[:200]))


@lru_cache(maxsize=2048)
def synonyms(name: str) -> frozenset[str]:
    words = frozenset((*parts(name), "".join(parts(name))))
    return words.union(*(group for group in vocabulary.GROUPS if group & words))


def respelled(old: str, new: str) -> bool:
    """The same words in the same order, joined or capitalised in another way."""
    letters = "".join(parts(old))
    splits_off_a_prefix = "re" in set(parts(old)) ^ set(parts(new))  # to `re-sign` is not to `resign`
    return len(letters) > 2 and letters == "".join(parts(new)) and not splits_off_a_prefix


def changed(old: str, new: str) -> tuple[set[str], set[str]]:
    """The words that were lost and those that were gained, leaving out any that the other name has a synonym for."""
    if respelled(old, new):
        return set(), set()
    lost, gained = set(parts(old)) - synonyms(new), set(parts(new)) - synonyms(old)
    for one, other in [(one, other) for one in lost for other in gained if _one_stem(one, other)]:
        lost.discard(one)
        gained.discard(other)
    return lost, gained


def _one_stem(one: str, other: str) -> bool:
    """`label` and `labels`, `conf` and `config`, `recurse` and `recursive`."""
    if {one, other} == {"with", "without"} or not (one + other).isalpha():
        return False
    short, long = sorted((one, other), key=len)
    is_cut_short = len(short) >= 4 and long.startswith(short) and len(long) - len(short) <= 5
    has_another_ending = len(short) >= 7 and short[:6] == long[:6]
    return is_cut_short or has_another_ending


def are_opposites(old: str, new: str) -> bool:
    one, other = "".join(parts(old)), "".join(parts(new))
    if one != other and (_NEGATING_PREFIX.sub("", one) == other or _NEGATING_PREFIX.sub("", other) == one):
        return True
    lost, gained = set(parts(old)) - set(parts(new)), set(parts(new)) - set(parts(old))
    if any(pair & lost and pair & gained for pair in vocabulary.OPPOSITES):
        return True
    negated = [bool(vocabulary.NEGATIONS.intersection(parts(name))) for name in (old, new)]
    return negated[0] != negated[1] and bool(set(parts(old)) & set(parts(new)))


def relation(old: str, new: str) -> Relation:
    """What becomes of a command's meaning when one name takes another's place."""
    if respelled(old, new):
        return "same"
    if old != new and len(old) == len(new) == 2 and old[0] == "-":
        return "unknown"  # `-f` is not `-F`
    lost, gained = changed(old, new)
    known_lost, known_gained = lost & vocabulary.KNOWN, gained & vocabulary.KNOWN
    # A job can only be swapped for a job, and a thing for a thing: `db:migrate` may well have become `migrate:up`.
    kinds = (vocabulary.JOB_WORDS, vocabulary.KNOWN - vocabulary.JOB_WORDS)
    swapped = [(known_lost | known_gained) & kind for kind in kinds if known_lost & kind and known_gained & kind]
    is_far = any(not any(words <= group for group in vocabulary.NEIGHBOURS) for words in swapped)
    if are_opposites(old, new) or gained & vocabulary.DRASTIC or is_far:
        return "other"
    if lost & vocabulary.RESTRAINTS and not gained:
        return "other"
    if (lost | gained) & (vocabulary.UNITS | vocabulary.READING):
        return "unknown"
    return "same" if parts(old) and parts(new) and not (lost | gained) - vocabulary.FILLERS else "unknown"


def alike(one: str, other: str) -> bool:
    """Names that a reader would take for kin: `typecheck` and `type-check`, `title` and `full_title`."""
    a, b = "".join(parts(one)), "".join(parts(other))
    mine, theirs = set(parts(one)), set(parts(other))
    if not a or not b:
        return False
    if a == b or mine <= theirs or theirs <= mine:
        return True
    if min(len(a), len(b)) >= 3 and (a.startswith(b) or b.startswith(a)):
        return True
    if mine - theirs <= vocabulary.KNOWN and theirs - mine <= vocabulary.KNOWN:
        return False  # two known words are two things, however alike they are spelled
    same_stem = not mine & theirs and len(a) >= 6 and a[:6] == b[:6]  # `reviewers` and `reviewRequests`
    odd = "".join(sorted(mine - theirs)), "".join(sorted(theirs - mine))
    return same_stem or SequenceMatcher(None, *odd).ratio() >= 0.75


def overlap(one: str, other: str) -> bool:
    """Whether two names share a word, or have words of one meaning."""
    return bool(synonyms(one) & {*parts(other), "".join(parts(other))})


def only_reads(name: str) -> bool:
    return bool(vocabulary.READING.intersection(parts(name)))


def only_shows(option: str) -> bool:
    """Whether an option governs no more than what is printed."""
    words = set(parts(option))
    return words <= vocabulary.DISPLAY and words not in ({"out"}, {"output"}, {"name"}, {"files"}, {"only"}, {"no"})
