"""Whether a file has a rule already, in much the same words."""

import re
from pathlib import Path

from analyzer.documents import disk

_FILLER = frozenset({"a", "an", "the", "always", "please", "we", "you", "should", "must", "do", "here", "to"})
_NEGATION = re.compile(r"\b(?:never|don['\u2019]t|no|avoid)\b")
_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*(?:\n|[-*+#]|\d+\.)")  # or a new paragraph, list item or heading


def already_says(path: Path | str, text: str) -> bool:
    """Whether one sentence of a file has the text's words in their order, and does not deny them."""
    wanted = _main_words(text)
    content = disk.read_or_empty(Path(path))
    if not wanted:
        return False
    for sentence in _SENTENCE_END.split(content):
        if _says(_main_words(sentence), wanted):
            return True
    has_several_sentences = bool(re.search(r"[.!?]\s+\S", text))  # then only the very same words count
    return has_several_sentences and f" {' '.join(wanted)} " in f" {' '.join(_main_words(content))} "


def _says(words: list[str], wanted: list[str]) -> bool:
    """The wanted words must come in order, with no "not" among them and at most half as many others in between."""
    matched = extra = 0
    for word in words:
        if word == wanted[matched]:
            matched += 1
            if matched == len(wanted):
                return extra <= len(wanted) // 2
        elif word == "not":
            return False
        elif matched:
            extra += 1
    return False


def _main_words(text: str) -> list[str]:
    words = re.findall(r"-{0,2}\w+(?:[./:-]\w+)*", _NEGATION.sub("not", text.lower()))
    return [word for word in words if word not in _FILLER]
