"""The only words that advice may quote: short, of a known shape, and unlike a secret.

Secrets are kept out by keeping little. Values, arguments and output are never quoted whole; a name that does not
look like one that a person would choose is not quoted at all.
"""

import re
from functools import lru_cache

_NAME = re.compile(r"[\w./@~:+=<>\[\]*-]{1,160}", re.ASCII)
_PIECE = re.compile(r"[A-Za-z0-9]+")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile(r"[aeiouy]", re.I)
_VOWELLESS = re.compile(r"[b-df-hj-np-tv-xz]{7}", re.I)
_CREDENTIALS = re.compile(
    r"://|:.*@|\w@[\w-]+\.[a-z]|^(?:sk|pk|rk|gh[pousr]|glpat|xox\w|hf|npm|whsec)[-_]\w+[-_]?\w{6}", re.I
)
SECRET_NAME = re.compile(
    r"pass(?!ed|es|ing|through)|pwd|secret|token(?!s|iz)|key|auth(?!or)|cred|cookie|phrase|mnemonic|unlock|login"
    r"|(?<![a-z])(?:pw|pin|otp|totp|mfa|code|salt|sig|seed)(?![a-z])",
    re.I,
)
_GLUED_PASSWORD = re.compile(r"-[pP](?!rint|ro[jfp]|aral|ack|attern|refix|laintext|ublish)[a-zA-Z\d]{5}")


class Unquotable(Exception):
    """Advice needs a word that may not be quoted, so there is no advice."""


@lru_cache(maxsize=4096)
def is_plain(word: str) -> bool:
    """Whether a word reads as a name: a flag, program, script, field or path."""
    if not _NAME.fullmatch(word) or _CREDENTIALS.search(word) or _GLUED_PASSWORD.match(word):
        return False
    pieces = _PIECE.findall(word)
    return all(map(_is_spoken, pieces)) and sum(len(_RUN.findall(p)) > 1 and not p.isalpha() for p in pieces) < 3


def _is_spoken(piece: str) -> bool:
    """`mergedAt`, `sha256` and `e2e` are; random text changes between letters, cases and digits too often."""
    runs = _RUN.findall(piece)
    if any(len(run) > (5 if run.isdigit() else 15) for run in runs) or _VOWELLESS.search(piece):
        return False
    if piece.isalpha():
        worded = all(len(run) > 1 and (run.isupper() or _VOWEL.search(run)) for run in runs)
        return len(runs) <= 2 or (worded and len(piece) / len(runs) >= 3 and len(piece) <= 32)
    return len(piece) <= 5 or (len(piece) <= 9 and len(runs) <= 3 and piece.islower())


def holds_word(text: str, word: str) -> bool:
    """Whether a text holds a word by itself, and not as a part of a longer one."""
    return word in text and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))


def plain(word: str) -> str:
    if not is_plain(word):
        raise Unquotable
    return word


def code(*words: str) -> str:
    """Words as a code span."""
    return f"`{' '.join(map(plain, words))}`"
