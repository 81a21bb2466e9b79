"""Picking a person's own sentence as a draft, for when no agent is there to word a rule. Nothing is reworded."""

import re

LONGEST = 240  # characters of a sentence that could be a rule
MOST_READ = 20_000  # characters of a text

# Fenced code, comments, folded details, quoted lines and indented code.
_NOT_THEIR_WORDS = re.compile(
    r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|<details.*?(?:</details>|\Z)|\n(?:>|\t| {4})[^\n]*", re.S
)
_SENTENCE_END = re.compile(r"([.!?])(?<!e\.g\.)(?<!i\.e\.) (?!not )")
_INSISTING = r"i (?:already )?(?:told you|said)(?: already| before)?(?: to)?"
# What comes before the rule itself: a bullet or a name, then words such as "No,", "also" and "I told you to".
_LEAD_IN = re.compile(
    r"(?:[-*\u2022] |\d\. |@[\w-]+,? )?"
    r"(?:(?:no+|nope|wrong|stop|wait|nit|note|remember|again)\s*[,.:!\u2014-]+\s*"
    rf"|(?:ok(?:ay)?|also|and|but|please|actually|remember to|{_INSISTING})\b[,:]?\s*){{0,4}}",
    re.I,
)
_OBJECTION = re.compile(rf"(?:no+|nope|wrong|{_INSISTING})\b", re.I)
# How a rule for the future begins: "Always …", "We don't …", "Use X, not Y", "Run X before you commit".
_STANDING = re.compile(
    r"(?:(?:you|we) (?:should |must )?)?(?:always|never(?! mind)) \S"
    r"|(?:we (?:do not|don'?t)|(?:do not|don'?t) (?:ever|use|edit|commit|push|merge)) \S"
    r"|(?:stop|avoid) \w+ing \S|we (?:use|prefer) \S|(?:from now on|going forward|next time),? \S"
    r"|(?:use|prefer) \S+,? (?:not|instead of|rather than|over) \S"
    r"|(?:run|ask|use) .* before (?:you )?(?:commit|push|merg)",
    re.I,
)
# Any other order is about the task, unless the person is objecting to what was just done.
_ORDER = re.compile(r"(?:use|prefer|run|do not|don'?t) \S", re.I)
# What ties a sentence to the moment, so that it would make no sense in an instruction file.
_OF_THE_MOMENT = re.compile(
    r"\b(?:now(?! on)|yet|just|today|anything|above|below|it|them|that|one|option|i|need|want|know|think|care|worry"
    r"|have|th(?:is|ese|ose)(?! (?:repo|project|code ?base)))\b|#\d|://",
    re.I,
)
_OF_THE_MOMENT_EVEN_IN_A_REASON = re.compile(r"\b(?:i|yet|just)\b", re.I)
_THANKS = re.compile(
    r"(?:\W|\b(?:lgtm|thanks|thank you|thx|nice|great|good|looks|to me|work|job|catch|done|fixed|ship it|1)\b)*",
    re.I,
)


def split(text: str) -> list[str]:
    """A text's own sentences: no code blocks, quotations or markup comments."""
    text = _NOT_THEIR_WORDS.sub("\n", "\n" + text[:MOST_READ].replace("\r", "").replace("\u2019", "'"))
    return [sentence for part in _SENTENCE_END.sub("\\1\n", text).split("\n") if (sentence := part.strip())]


def standing_rules(text: str, *, objecting: bool = False) -> list[str]:
    """The sentences that are plainly worded as rules for the future, each without its lead-in."""
    objecting = objecting or bool(_OBJECTION.match(text))
    found = []
    for sentence in split(text):
        if len(sentence) > LONGEST or sentence.endswith(("?", ":")):
            continue
        said = _LEAD_IN.sub("", sentence.replace("**", ""), count=1)
        is_rule = _STANDING.match(said) or (objecting and _ORDER.match(said))
        first_clause = re.split(r"[,;] ", said)[0]  # what follows is often a reason: "..., it is generated"
        if is_rule and not _OF_THE_MOMENT.search(first_clause) and not _OF_THE_MOMENT_EVEN_IN_A_REASON.search(said):
            found.append(as_line(said))
    return found


def standing_rule(text: str) -> str:
    return next(iter(standing_rules(text)), "")


def as_line(sentence: str) -> str:
    """With a capital and a full stop."""
    sentence = sentence.strip().rstrip(".!;,")
    return f"{sentence[:1].upper()}{sentence[1:]}." if sentence else ""


def remark(text: str) -> str:
    """The first sentence that is more than thanks or praise; empty if there is none."""
    return next((sentence for sentence in split(text) if not _THANKS.fullmatch(sentence[:200])), "")
