"""Whether a document's prose is English, the one language in which skillmend can see a warning."""

import re

from analyzer.safety import title_words
from analyzer.shell import vocabulary

FEW = 7  # words; among fewer, common ones may be missing by chance

_COMMON = frozenset(
    "a after an and are as at be before by do for from has have how if in into is it its not of on one only or run "  # noqa: SIM905
    "so that the their then this to use we what when which with you your".split()
)
# Those left out are common words in other languages too.
_ONLY_IN_ENGLISH = _COMMON - {"a", "an", "as", "do", "in", "is", "of", "on", "so", "to", "we", "for", "at", "be", "use"}
_FAMILIAR = _COMMON | title_words.OF_WORK | title_words.JOINING | vocabulary.KNOWN
_FOREIGN_NEGATIONS = frozenset(
    "aldri aldrig asla ikke inte jamais jangan kein keine nicht nie niemals niet nigdy nooit nunca pas".split()  # noqa: SIM905
)


def may_be_english(prose: str) -> bool:
    """For a part of a document. In English, 19 words of 20 are ASCII, and at least a tenth are common ones."""
    words = _words(prose)
    if sum(not word.isascii() for word in words) > len(words) / 20 or not _FOREIGN_NEGATIONS.isdisjoint(words):
        return False
    if len(words) < FEW:
        return True
    return sum(word in _COMMON for word in words) >= len(words) / 10 and not _ONLY_IN_ENGLISH.isdisjoint(words)


def is_english(prose: str) -> bool:
    """For a whole document. Of a very short one, half the words must be familiar, unless it has only a title."""
    words = _words(prose)
    is_familiar = sum(word in _FAMILIAR for word in words) * 2 >= len(words)
    return may_be_english(prose) and (not 1 < len(words) < FEW or is_familiar)


def _words(prose: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", prose.lower())
