"""Whether two names stand for the same goal."""

import re
from difflib import SequenceMatcher
from typing import Literal

from analyzer.shell import vocabulary

Relation = Literal[
    "same",
    "unknown",  # nothing speaks for or against
    "other",  # another job, the opposite, or a wider reach
]

_NEGATION = re.compile(r"^(?:no|un|de|dis|non|skip)")
_UNITS = {"ms", "s", "sec", "secs", "seconds", "min", "minutes", "kb", "mb", "gb", "bytes"}


def parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name[:100])]


def relation(old: str, new: str) -> Relation:
    """What becomes of a command's meaning when one name takes another's place."""
    a, b = "".join(parts(old)), "".join(parts(new))
    if a == b:
        return "same" if a else "unknown"
    lost, gained = set(parts(old)) - synonyms(new), set(parts(new)) - synonyms(old)
    respelt = {word for word in gained if any(word[:6] == other[:6] for other in lost)}  # `recurse`, `recursive`
    negated = _NEGATION.sub("", a) == b or _NEGATION.sub("", b) == a or ("no" in lost ^ gained and alike(old, new))
    near = any(lost | gained <= group for group in vocabulary.NEIGHBOURS)
    another = lost & vocabulary.KNOWN and gained & vocabulary.KNOWN and not near
    if negated or another or (gained - respelt) & vocabulary.DRASTIC or (lost & vocabulary.RESTRAINTS and not gained):
        return "other"
    return "same" if (not lost or alike(old, new)) and not differ_in_unit(old, new) else "unknown"


def differ_in_unit(old: str, new: str) -> bool:
    return bool((set(parts(old)) ^ set(parts(new))) & _UNITS)


def alike(one: str, other: str) -> bool:
    """Two spellings of one name: `typecheck` and `type-check`, `--conf` and `--config`, `title` and `full_title`."""
    a, b = "".join(parts(one)), "".join(parts(other))
    mine, theirs = set(parts(one)), set(parts(other))
    if not a or not b:
        return False
    if (
        a == b
        or mine <= theirs
        or theirs <= mine
        or (min(len(a), len(b)) >= 3 and (a.startswith(b) or b.startswith(a)))
    ):
        return True
    odd = "".join(sorted(mine - theirs)), "".join(sorted(theirs - mine))
    same_stem = not mine & theirs and len(a) >= 6 and a[:6] == b[:6]  # `reviewers` and `reviewRequests`
    distinct = mine - theirs <= vocabulary.KNOWN and theirs - mine <= vocabulary.KNOWN
    return not distinct and (same_stem or SequenceMatcher(None, *odd).ratio() >= 0.75)


def synonyms(name: str) -> set[str]:
    words = {*parts(name), "".join(parts(name))}
    return words.union(*(goal for goal in vocabulary.GOALS if goal & words))


def overlap(one: str, other: str) -> bool:
    return bool(set(parts(one)) & synonyms(other))


def only_looks(name: str) -> bool:
    """Whether a subcommand changes nothing."""
    return bool(vocabulary.LOOKS.intersection(parts(name)))


def only_shows(flag: str) -> bool:
    """Whether an option governs no more than what is printed."""
    return set(parts(flag)) <= vocabulary.DISPLAY
