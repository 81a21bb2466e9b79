"""What differs between two lists of words. Here `old` is the failed command's list, and `new` the working one's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from analyzer.attempts import Difference
from analyzer.correction import Replacement, slot
from analyzer.detect.failure import Failure
from analyzer.shell.command import is_flag

LONGEST_SPAN = 10  # words that one edit of a line may rearrange


def apart(words: Sequence[str]) -> list[str]:
    """`--name=value` is two words."""
    return [part for word in words for part in (word.split("=", 1) if is_flag(word) else [word])]


def without(words: list[str], others: list[str]) -> list[str]:
    """Each of the others takes away one equal word, so a word that is there twice may stay once."""
    left = Counter(others)
    kept = []
    for word in words:
        if left[word]:
            left[word] -= 1
        else:
            kept.append(word)
    return kept


def value_of(flag: str, words: list[str]) -> str | None:
    following = words[words.index(flag) + 1 :][:1]
    return following[0] if following and not following[0].startswith("-") else None


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many words two lists have in common at their start, and how many of the others at their end."""
    most = min(len(old), len(new))
    start = next((at for at in range(most) if old[at] != new[at]), most)
    return start, next((at for at in range(most - start) if old[-1 - at] != new[-1 - at]), most - start)


def span(old: list[str], new: list[str]) -> tuple[int, list[str], list[str]]:
    """Where two lists begin to differ, and what each has from there up to their common end."""
    start, end = shared_ends(old, new)
    return start, old[start : len(old) - end], new[start : len(new) - end]


def rearranged(found: Difference, failure: Failure, old: list[str], new: list[str]) -> Difference:
    """The difference with one replacement for the stretch that changed, and a slot for each argument that moved."""
    assert found.working.command
    start, was, now = span(old, new)
    named = {*failure.head, *found.working.command.head}
    moved = [word for word in was if word in now and not word.startswith("-") and word not in named]
    slots = {word: slot(number) for number, word in enumerate(moved)}

    # An edit finds its place in a line by a fixed word. Only one that adds to the very end needs none.
    needs_an_anchor = was[0] in slots if was else start < len(old)
    if needs_an_anchor:
        earlier = [failure.head[-1], *old[:start]]
        anchor = max(at for at, word in enumerate(earlier) if at == 0 or word in named or is_flag(word))
        lead = [earlier[anchor], *(slot(len(slots) + at) for at in range(len(earlier) - anchor - 1))]
        was, now = [*lead, *was], [*lead, *now]
    if max(len(was), len(now)) > LONGEST_SPAN:
        return found
    was, now = ([slots.get(word, word) for word in side] for side in (was, now))
    return replace(found, replacements=[Replacement(was, now)])
