"""Telling a standing rule from the rest of what people write, and wording it as one line."""

import re

VERBS = (
    "add|amend|ask|assume|avoid|branch|build|bump|call|catch|change|check|close|commit|confirm|copy|create|declare"
    "|delete|deploy|disable|document|edit|enable|ensure|escape|export|fetch|follow|force|format|generate|give|guess"
    "|handle|hard-?code|hide|ignore|import|include|indent|install|keep|leave|lint|list|log|look|make|mention|merge"
    "|mock|modify|move|name|note|open|pass|pin|prefer|prefix|print|publish|pull|push|put|quote|read|rebase|rebuild"
    "|regenerate|release|remember|remove|rename|replace|report|require|reset|restart|return|reuse|review|rewrite|run"
    "|save|search|seed|send|set|show|sign|skip|sort|split|squash|start|stash|store|swallow|tag|tell|test|throw|touch"
    "|try|update|use|validate|verify|wait|wrap|write"
)
_ADVERBS = r"(?:(?:ever|just|also|only|first|[a-z]+ly) ){0,2}"
_ACT = rf"{_ADVERBS}(?:{VERBS})\b"
_DONT = r"(?:do not|don'?t)"
_HERE = r"(?:here|in (?:this|our) (?:repo(?:sitory)?|project|code ?base|team))"
_HENCEFORTH = r"(?:from now on|going forward|in (?:the )?future|next time|as a rule|every time)"
_UNCHECKED = r"(?:directly|without|to (?:main|master))\b"
_NAME = r"`?[\w.@/+-]{2,40}(?: (?:run|exec))?`?"

_NOISE = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|<details.*?(?:</details>|\Z)|\n(?:>|\t| {4})[^\n]*", re.S)
_BREAK = re.compile(r"([.!?])(?<!e\.g\.)(?<!i\.e\.) ")
_LEAD_IN = re.compile(
    r"(?:[-*•] |\d\. )?(?:(?:(?:no+|nope|wrong|stop|wait|nit|note|important|remember|again)\s*[,.:!—-]+"
    r"|(?:no(?= (?:we|use|don|do not|never|always)\b)|ok(?:ay)?|also|and|but|please|actually|btw|remember (?:to|that)"
    r"|i (?:told you|said)(?: to)?)\b[,:]?)\s*){0,4}",
    re.I,
)
_TRAILER = re.compile(rf"(?:,? (?:please|thanks|i said|{_HERE}|{_HENCEFORTH}))*[\s.!;,]*$", re.I)
# What ties a sentence to the task at hand, so that it would make no sense in an instruction file.
_PASSING = re.compile(
    r"\b(?:for now|right now|yet|today|tonight|this time|any ?more|for the moment|above|below|maybe|i think|here"
    r"|th(?:is|ese|ose)(?! (?:repo|project|code ?base))|that(?= one|$|,| (?:file|part|way|change))|lines? \d+)\b|#\d|://",
    re.I,
)
_DANGLING = re.compile(rf"(?:always |never |{_DONT} )?{_ACT} (?:it|them|that|so|anything|one)\b", re.I)

# Each form of a standing rule, and how it reads as an order.
_STANDING = [
    (rf"(?:(?:you|we) (?:should|must) |we |make sure (?:to|you) )?((?:always|never) {_ACT}.+)", r"\1"),
    (rf"(?:(?:you|we) (?:should|must) ){_ADVERBS}(use .+ {_HERE}.*)", r"\1"),
    (rf"(?:{_HENCEFORTH}|{_HERE}),? (?:please |we |you should )?((?:always |never |{_DONT} )?{_ACT}.+)", r"\1"),
    (rf"((?:{_DONT} )?{_ACT}.+ (?:from now on|going forward|next time))\W*", r"\1"),
    (rf"we ((?:use|prefer) {_NAME}(?: for [\w ]+)?(?: {_HERE}\b.*|,? (?:not|instead of|rather than|over) .+))", r"\1"),
    (rf"we ({_DONT} {_ACT}.+ {_HERE}\b.*|{_DONT} use {_NAME}\W*)", r"\1"),
    (rf"(?:this|our) (?:repo(?:sitory)?|project|code ?base) uses ({_NAME},? (?:not|instead of) .+)", r"use \1"),
    (rf"({_DONT} ever {_ACT}.+)", r"\1"),
    # How work is committed and shipped outlasts the task.
    (rf"(?:(?:ensure|make sure) you )?({_DONT} (?:force.)?(?:commit|push|merge)\b.* {_UNCHECKED}.*)", r"\1"),
    (r"((?:run|use) .+ before (?:you |to |every |each |any )?(?:commit|push|merg|open)\w*.*)", r"\1"),
    (rf"((?:{_DONT}|avoid) .+ in (?:the |your )?(?:commit messages?|PR (?:titles?|descriptions?))\b.*)", r"\1"),
]
# These last only when a person is objecting to what was just done.
_OBJECTIONS = [
    (rf"(?:we )?(use {_NAME}(?:,? (?:not|instead of|rather than) {_NAME}| instead| {_HERE}| for [\w ]+)?)\W*", r"\1"),
    (rf"({_DONT} use {_NAME}[,;] use {_NAME}(?: instead)?)\W*", r"\1"),
    (rf"(?:this|our) (?:repo(?:sitory)?|project|code ?base) uses ({_NAME})\W*", r"use \1"),
    (rf"({_DONT} (?:commit|edit|modify|touch) (?:the )?(?:generated|`?@?[\w/-]*[./]\w).*)", r"\1"),
]
_OPENING = re.compile(rf"(?:always|never|you|we|do|don'?t|this|our|{_HENCEFORTH}|{_HERE}|{_ACT})\b", re.I)
KNOWN_GAP = re.compile(r"^Known gap in the (?P<name>\S+) [\w ]+: (?P<why>.+)")
_ORDER = rf"(?:(?:you|we) (?:should|must|need to) )?((?:always |never |{_DONT} )?{_ACT} .+)"


def sentences(text: str) -> list[str]:
    """A text's own sentences: no code blocks, quotations or markup comments."""
    text = _NOISE.sub("\n", "\n" + text[:20_000].replace("\r", "").replace("\u2019", "'"))
    return [sentence for part in _BREAK.sub("\\1\n", text).split("\n") if (sentence := part.strip())]


def standing(sentence: str, *, objecting: bool = False) -> str:
    """The rule that a sentence lays down for the future; empty if none."""
    if not _OPENING.match(said := _bare(sentence)):
        return ""
    for form, order in _STANDING + _OBJECTIONS * objecting:
        if found := re.fullmatch(form, said, re.I):
            rule = _line(found.expand(order))
            return "" if _PASSING.search(rule[:-1]) or _DANGLING.match(rule) else rule
    return ""


def order(sentence: str) -> str:
    """A sentence as a rule, if it tells someone what to do; for text that was asked for as advice."""
    found = re.fullmatch(_ORDER, _bare(sentence), re.I)
    return _line(found[1]) if found else standing(sentence)


def known_gap(name: str, kind: str, why: str) -> str:
    """A warning, for a gap that nobody has worded a rule for."""
    return f"Known gap in the {name} {kind}: {why.rstrip('.')}."


def _bare(sentence: str) -> str:
    if len(sentence) > 240 or sentence.endswith(("?", ":")):
        return ""
    return _LEAD_IN.sub("", sentence.replace("**", ""), count=1)


def _line(rule: str) -> str:
    rule = _TRAILER.sub("", re.sub(rf"(?i) {_HERE}(?=,| not\b| instead\b)", "", rule))
    rule = re.sub(r"(?<!\S)@([\w./-]*[./]\w+|[\w./-]+/)", r"`\1`", rule)  # a file, as the client has it mentioned
    rule = re.sub(r"(?i)^don'?t\b", "do not", rule.lower() if rule.isupper() else rule).removesuffix(" instead")
    return f"{rule[:1].upper()}{rule[1:]}."
