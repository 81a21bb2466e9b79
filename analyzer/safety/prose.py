"""People's words, cut down to what is safe to keep."""

import re
from collections.abc import Iterator

from analyzer.safety import identifiers, title_words
from analyzer.safety.words import is_plain

GAP = "[…]"
MOST_READ = 20_000  # characters
LONGEST_TITLE = 10  # words
ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

_BLOCK = re.compile(r"```.*?(?:```|\Z)|-----BEGIN.*?(?:-----END[^\n]*|\Z)|" + ANSI.pattern, re.S)
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n\s*\n")
# After such a word, nothing tells a passphrase from the rest of the sentence.
_CUE = re.compile(
    r"pass(?:word|wd|phrase|code)|\b(?:pass|pw)\b(?=\s*(?:is\b|[:=`'\"]))|_pass|_pw|pwd|secret|token(?!s|iz)|bearer"
    r"|credential|\bcreds\b|(?:\b|_|api|access)key\b|\bpin\b(?= (?:is|code))|mnemonic"
    r"|(?:seed|recovery) (?:phrase|words)"
    r"|\b(?:log ?in|sign[ -]?in|auth(?:orization|enticate)?)\b(?!(?-i: [a-z]{1,10})?\W*$)"
    r"|cookie|\bunlock|identified by|[\s`]-[pua](?=\S{4}|\s)",
    re.I,
)
# For `mysql` or `curl`, `-p`, `-u` and `-a` bring a credential. In a code span of one of these programs they never do.
_HARMLESS_OPTION = re.compile(
    r"`(?:mkdir|cp|ls|tsc|(?:python3? -m |uv run )?pytest|cargo (?:build|check|clippy|test)"
    r"|git (?:add|branch|commit|log|push|stash)) -[pua]\Z"
)
# Names that advice may quote, but that in free text could as well be a password.
_COINED = re.compile(
    r"(?<![a-z])(?:[A-Z][a-z]+){3}|^(?=\w{11})[A-Z][a-z]+[A-Z]|[A-Za-z]{4}[-_]?\d{2}"
    r"|\w:[^a-z:\d/]|\w:[a-z]{13}|(?:[a-z]{4,}-){3}[a-z]"
)
_KEY_BLOCK = re.compile(r"-----BEGIN.*?(?:-----END[^\n]*|\Z)", re.S)
_HOME = re.compile(r"(?<![\w.])/(?:home|Users)/[^/\s]+")
_LONG_WORD = re.compile(r"[A-Za-z0-9+=_-]{14,}")
_EDGE = "\"'`()[]{},.;:!?*“”‘’—–"  # noqa: RUF001


def scrub(text: str, most: int = 300) -> str:
    """One line of at most `most` characters, with a gap wherever a secret could have been.

    Code blocks, personal identifiers and words of no familiar shape go, and so does whatever follows talk of a
    credential in its sentence.
    """
    sentences = _SENTENCE.split(identifiers.hide(_visible(_BLOCK.sub(" ", text[:MOST_READ])), GAP))
    words: list[str] = []
    for word in (word for sentence in sentences for word in _safe_words(sentence)):
        if word != GAP or words[-1:] != [GAP]:
            words.append(word)
        if sum(map(len, words)) > most:
            break
    line = " ".join(words)
    return line if len(line) <= most else line[: most - 1].rpartition(" ")[0] + "…"


def is_whole(text: str) -> bool:
    """Whether scrubbing left a text without gaps."""
    return GAP not in text and not text.endswith("…")


def excerpt(text: str, most: int) -> str:
    """Both ends of a text, for an agent to read and never to be stored.

    It keeps the code and the sentences that `scrub` would cut, since the sense lies in them. Identifiers and words
    that look random still go.
    """
    if len(text) > MOST_READ:
        text = f"{text[: MOST_READ // 2]} {GAP} {text[-MOST_READ // 2 :]}"
    text = _HOME.sub("~", _visible(_KEY_BLOCK.sub(GAP, ANSI.sub("", text))))
    text = identifiers.hide(text, GAP)
    text = " ".join(_LONG_WORD.sub(lambda word: word[0] if is_plain(word[0]) else GAP, text).split())
    return text if len(text) <= most else f"{text[: most * 2 // 3]} {GAP} {text[-most // 3 :]}"


def title(prompt: str) -> str:
    """The start of a prompt, up to its first word that is not one of `title_words`. Empty if that says too little.

    The title of a title is that title.
    """
    first, *rest = prompt[:2000].split("\n")
    if first.endswith(":"):  # a line that only announces a plan gives way to the plan's heading
        first = next((line for line in rest if line.startswith("# ")), first)
    words: list[str] = []
    for typed in first.lstrip("#*->/ ").split()[:LONGEST_TITLE]:
        word = typed.rstrip(".,:;!?")
        if word.lower() not in title_words.OF_WORK and word.lower() not in title_words.JOINING:
            break
        words.append(word)
        if typed.endswith((".", "!", "?")):
            break
    while words and words[-1].lower() in title_words.JOINING:
        words.pop()
    return " ".join(words) if len(words) > 1 else ""


def _visible(text: str) -> str:
    """Without the characters that show nothing, by which an identifier could be split."""
    if text.isprintable():
        return text
    return "".join(character for character in text if character.isprintable() or character.isspace())


def _safe_words(sentence: str) -> Iterator[str]:
    cues = (cue for cue in _CUE.finditer(sentence) if not _HARMLESS_OPTION.search(sentence, 0, cue.end()))
    cue = next(cues, None)
    words = sentence.split() if not cue else sentence[: cue.end()].split()
    if cue and re.search(r"[`'\"=]", sentence[: cue.start()]):  # a quoted value may come before the word for it
        words = re.sub(r"([`'\"])(?<!\w.).*?(?:\1|$)", GAP, " ".join(words)).split()
    yield from map(_safe_word, words)
    if cue and sentence[cue.end() :].strip(f"{_EDGE}s \n"):
        yield GAP


def _safe_word(word: str) -> str:
    if len(word) < 13 and word.isalpha() and word.islower():
        return word
    core = word.strip(_EDGE).replace("'", "").replace("’", "").replace("(", "")  # noqa: RUF001
    name, assigned, value = core.partition("=")
    if assigned and len(value) > 5:
        return f"{name}={GAP}" if is_plain(name) else GAP
    is_text = not core.isascii() and all(not character.isascii() or character.isalpha() for character in core)
    return word if len(core) < 5 or is_text or (is_plain(core) and not _COINED.search(core)) else GAP
