"""Telling a standing rule from the rest of what people write, and wording it as one line."""

import re
from collections.abc import Iterator

_VERBS = (
    "add|amend|ask|assume|avoid|branch|build|bump|call|catch|change|check|close|commit|confirm|copy|create|declare"
    "|delete|deploy|disable|document|edit|enable|ensure|escape|export|fetch|follow|force|format|generate|give|guess"
    "|handle|hard-?code|hide|ignore|import|include|indent|install|keep|leave|lint|list|log|look|make|mention|merge"
    "|mock|modify|move|name|note|open|pass|pin|prefer|prefix|print|publish|pull|push|put|quote|read|rebase|rebuild"
    "|regenerate|release|remember|remove|rename|replace|report|require|reset|restart|return|reuse|review|rewrite|run"
    "|save|search|seed|send|set|show|sign|skip|sort|split|squash|start|stash|store|swallow|tag|tell|test|throw|touch"
    "|try|update|use|validate|verify|wait|work|wrap|write"
)
_ADVERBS = r"(?:(?:ever|just|also|only|first|[a-z]+ly) ){0,2}"
_DONT = r"(?:do not|don'?t)"
_MUST = r"(?:should|must|need to|have to)"
_HERE = r"(?:here|in (?:this|our) (?:repo(?:sitory)?|project|code ?base|team))"
_HENCEFORTH = r"(?:from now on|going forward|in (?:the )?future|next time|as a rule|every time)"
_NAME = r"`?[\w.@/+-]{2,40}(?: (?:run|exec))?`?"
_RATHER = r"(?:not|instead of|rather than|over)"
_SHIP = r"(?:force.)?(?:commit|push|merge|amend|rebase|squash|publish|deploy)"
_TRUNK = r"(?:the )?(?:main|master)"
_WRITING = r"(?:commit(?: and PRs?)? (?:messages?|subjects?)|PR (?:titles?|descriptions?|body)|branch names?)"
_CHECK = r"(?:tests?|lint\w*|fmt|format\w*|type.?check\w*|CI)"

_NOISE = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|<details.*?(?:</details>|\Z)|\n(?:>|\t| {4})[^\n]*", re.S)
_BREAK = re.compile(r"([.!?])(?<!e\.g\.)(?<!i\.e\.) (?!not )")
# Where an order may begin inside a sentence.
_JOINT = re.compile(r"(?:[,;:]| [-—]| and| but) (?=please|always|never|do ?n|we |ensure|make sure|remember)", re.I)
_ASIDE = re.compile(r"\(([^()]+)\)")
_LEAD_IN = re.compile(
    r"(?:[-*•] |\d\. )?(?:(?:(?:no+|nope|wrong|stop|wait|nit|note|important|remember|again|yes|yeah)\s*[,.:!—-]+"
    r"|(?:no(?= (?:we|use|don|do not|never|always)\b)|ok(?:ay)?|also|and|but|please|actually|btw|remember (?:to|that)"
    r"|(?:ensure|make sure) (?:to|(?:that )?(?:you|we))|i (?:told you|said)(?: to)?)\b[,:]?)\s*){0,4}",
    re.I,
)
_TRAILER = re.compile(rf"(?:,? (?:please|thanks|i said|{_HERE}|{_HENCEFORTH}))*[\s.!;,]*$", re.I)
# What ties a sentence to the task at hand, so that it would make no sense in an instruction file.
_PASSING = re.compile(
    r"\b(?:now|yet|today|tonight|this time|any ?more|for the moment|above|below|maybe|i think|here|i(?:'ll| will)"
    r"|th(?:is|ese|ose)(?! (?:repo|project|code ?base))|that(?= one|$|,| (?:file|part|way|change))|lines? \d+)\b|#\d|://",
    re.I,
)
_ACT = re.compile(
    rf"(?:always |never |{_DONT} )?{_ADVERBS}(?:{_VERBS})\b(?P<dangling> (?:it|them|that|so|anything|one)\b)?", re.I
)

# Each form of a standing rule: cues that spare most sentences the pattern, the pattern, and how it reads as an order.
_STANDING = [
    ("always|never", rf"(?:(?:you|we) {_MUST} |we |i want you to )?((?:always|never) .+)", r"\1"),
    (" ever ", rf"({_DONT} ever .+)", r"\1"),
    ("should|must", rf"(?:you|we) {_MUST} {_ADVERBS}(use .+ {_HERE}.*)", r"\1"),
    (
        "now on|forward|future|time|a rule|here|in this|in our",
        rf"(?:{_HENCEFORTH}|{_HERE}),? (?:please |we |you should )?(.+)",
        r"\1",
    ),
    ("now on|forward|next time", r"(.+) (?:from now on|going forward|next time)\W*", r"\1"),
    ("we use|we prefer", rf"we ((?:use|prefer) {_NAME}(?: for [\w ]+)?(?: {_HERE}\b.*|,? {_RATHER} .+))", r"\1"),
    ("we use", rf"we (use {_NAME} for [\w ]+)\W*", r"\1"),
    ("we do", rf"we ({_DONT} .+ {_HERE}\b.*|{_DONT} use {_NAME}\W*)", r"\1"),
    (" uses ", rf"(?:this|our) (?:repo(?:sitory)?|project|code ?base) uses ({_NAME},? {_RATHER} .+)", r"use \1"),
    # How work is checked, committed and shipped outlasts the task.
    ("do not|don", rf"({_DONT} {_SHIP}\b.* (?:directly|without|unless|(?:on|to|into) {_TRUNK})\b.*)", r"\1"),
    ("do not|don", rf"({_DONT} (?:force.push|commit any \w|(?:edit|modify|update) .+ (?:by hand|manually)).*)", r"\1"),
    ("do not|don", rf"({_DONT} (?:run .*\b{_CHECK}\b.* (?:too|unless|without)|skip .*\b{_CHECK})\b.*)", r"\1"),
    (
        "should|must",
        rf"(?:you|we) (?:should|must)(?: not|n'?t) ((?:\w+ (?:and|or) )?(?:git )?{_SHIP} .+)",
        r"do not \1",
    ),
    (
        "before",
        r"(?:you (?:should|must) )?((?:run|use|ask) .+ before (?!we )(?:\w+ )?(?:commit|push|merg|open).*)",
        r"\1",
    ),
    (" after e", rf"(?:you {_MUST} )?((?:run|update|commit) (?:.+ )?after (?:each|every) .+)", r"\1"),
    ("before", rf".*\b(?:we|you) (?:want to|{_MUST}) (run `.+ before (?:\w+ing an? PR|committing|pushing))\W*", r"\1"),
    ("should", rf"we should (?:use|be using) (.+ {_RATHER} .+ (?:wherever|everywhere).*)", r"use \1"),
    ("forget", rf"{_DONT} forget to (.+ (?:before|after|when|whenever) (?:you|\w+ing) .+)", r"\1"),
    ("commit|pr |branch", rf"((?:{_DONT}|avoid) .+ (?:in|to) (?:the |your )?{_WRITING}\b.*)", r"\1"),
    (
        "branch",
        rf".*\b(?:in|on|from|use) a (feature|new|separate) branch[,.]* not (?:directly )?(?:on |to )?({_TRUNK})\b.*",
        r"work on a \1 branch, not on \2",
    ),
]
# These last only when a person is objecting to what was just done.
_OBJECTIONS = [
    ("use ", rf"(?:we )?(use {_NAME}(?:,? {_RATHER} {_NAME}| instead| {_HERE}| for [\w ]+)?)\W*", r"\1"),
    ("use ", rf"({_DONT} use {_NAME}[,;] use {_NAME}(?: instead)?)\W*", r"\1"),
    (" uses ", rf"(?:this|our) (?:repo(?:sitory)?|project|code ?base) uses ({_NAME})\W*", r"use \1"),
    ("prefer", r"(prefer \w.+)", r"\1"),
    ("do", rf"({_DONT} (?:commit|edit|modify|touch) (?:the )?(?:generated|`?@?[\w/-]*[./]\w).*)", r"\1"),
]
_CONVENTION = re.compile(rf"(?:the |all |our )?{_WRITING} (?:should|must)\b.+", re.I)
_SUBJECT = re.compile(r"\A(?:you|we) (?:should|must|need to) ", re.I)
KNOWN_GAP = re.compile(r"^Known gap in the (?P<name>\S+) [\w ]+: (?P<why>.+)")


def sentences(text: str) -> list[str]:
    """A text's own sentences: no code blocks, quotations or markup comments."""
    text = _NOISE.sub("\n", "\n" + text[:20_000].replace("\r", "").replace("\u2019", "'"))
    return [sentence for part in _BREAK.sub("\\1\n", text).split("\n") if (sentence := part.strip())]


def standing(sentence: str, *, objecting: bool = False) -> str:
    """The rule that a sentence, its ending or an aside in it lays down for the future; empty if none."""
    if not (said := _bare(sentence)):
        return ""
    for part in (said, *map(_bare, _inner(said))):
        if rule := _rule(part, _STANDING + _OBJECTIONS * objecting):
            return rule
    return ""


def order(sentence: str) -> str:
    """A sentence as a rule, if it tells someone what to do; for text that was asked for as advice."""
    said = _SUBJECT.sub("", _bare(sentence))
    act = _ACT.match(said)
    return _line(said) if act and (act["dangling"] or said[act.end() :].startswith(" ")) else standing(sentence)


def known_gap(name: str, kind: str, why: str) -> str:
    """A warning, for a gap that nobody has worded a rule for."""
    return f"Known gap in the {name} {kind}: {why.rstrip('.')}."


def _inner(said: str) -> Iterator[str]:
    """The parts that may stand alone. After a condition or a quotation mark, none does."""
    for joint in _JOINT.finditer(said):
        if not re.search(r'(?i)\b(?:if|when|unless|so|says?|said|should)\b|"', said[: joint.start()]):
            yield said[joint.end() :]
    yield from _ASIDE.findall(said)


def _rule(said: str, forms: list[tuple[str, str, str]]) -> str:
    lower = said.lower()
    rule = said if _CONVENTION.match(said) else ""
    for cues, form, wording in forms:
        if not rule and any(map(lower.__contains__, cues.split("|"))) and (found := re.fullmatch(form, said, re.I)):
            act = _ACT.match(worded := found.expand(wording))
            rule = worded if act and not act["dangling"] and worded[act.end() :].strip(" .!") else ""
    rule = rule and _line(rule)
    return "" if _PASSING.search(rule[:-1]) else rule


def _bare(sentence: str) -> str:
    if len(sentence) > 240 or sentence.endswith(("?", ":")):
        return ""
    return _LEAD_IN.sub("", sentence.replace("**", ""), count=1)


def _line(rule: str) -> str:
    rule = _TRAILER.sub("", re.sub(rf"(?i) {_HERE}(?=,| not\b| instead\b)", "", rule))
    rule = re.sub(r"(?<!\S)@([\w./-]*[./]\w+|[\w./-]+/)", r"`\1`", rule)  # a file, as the client has it mentioned
    rule = re.sub(r"(?i)^don'?t\b", "do not", rule.lower() if rule.isupper() else rule).removesuffix(" instead")
    return f"{rule[:1].upper()}{rule[1:]}."
