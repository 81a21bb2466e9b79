"""What a sentence is about, whatever its wording."""

import re
from dataclasses import dataclass

from analyzer.people import rules

Terms = frozenset[str]

_FILLER = """a about again all also always an and any anything anywhere are as at be been being but by can code could
did direct directly do does done each either ensure even ever every file first for from get had hand has have here i if
in instead into is it its just keep left like make manual manually may me must my need never new no nor not of on one
only or our own please prefer project proper properly rather really remember repo run should so some still sure than
that the their them then there these they this those to too try unit up us use used using very was we were what when
where which while who why will with without would yet you your yourself miss missing lack absent forgot avoid stop
address apply feedback fix fixup oops"""
_SAME = {
    "test": "coverage untested spec",
    "validate": "validation unvalidated sanitize sanitise sanitization unsanitized invalid",
    "input": "parameter param payload argument",
    "endpoint": "api route handler",
    "function": "helper utility util method",
    "doc": "documentation document undocumented docstring",
    "error": "exception",
    "handle": "catch caught unhandled uncaught",
    "edit": "modify change touch update",
    "remove": "delete drop",
    "main": "master trunk",
    "lint": "linter",
    "format": "formatter",
    "null": "nil none undefined",
    "add": "write include",
    "dependency": "package dep",
}
_OPPOSITES = [("add", "remove"), ("enable", "disable"), ("before", "after"), ("more", "less"), ("long", "short")]
_LIGHT = ("add", "before", "after", "branch")  # these can set two rules apart, but not make them alike

_WORD = re.compile(r"-{0,2}\.?\w+(?:[./]\w+)*")
_REFUSED = re.compile(r"\b(?:never|not|avoid|stop|instead of|rather than|over)\b")
_LACK = re.compile(r"\b(?:no|not|never|missing|lacks?|lacking|without|absent|forgot|needs?)\b|(?=\bun\w+ed\b)")
_PLACE = re.compile(r"\b(?:in|on|for|at|to|when|before|after|from|inside|of|with|because)\b|[,;:]")
_REASON = re.compile(r",? (?:because|since|so that|to avoid)\b.*|[,;] (?:it|they|too)\b.*", re.I)


def _stem(word: str) -> str:
    if not word.isalpha() or len(word) < 4:
        return word
    word = re.sub(r"(?<=\w{3})(?:ing|ed|ion|ly)$", "", re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", word)))
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))


_IGNORED = {_stem(word) for word in _FILLER.split()}
_MEANING = {_stem(other): _stem(word) for word, others in _SAME.items() for other in others.split()}
_WEIGHTLESS = frozenset(map(_stem, _LIGHT))


@dataclass(frozen=True, slots=True)
class Gist:
    words: Terms
    head: Terms  # what is ordered, lacking or wrong, as opposed to where
    is_rule: bool
    refused: Terms = frozenset()  # what a rule is against
    lacks: bool = False  # a fault that is an absence

    @property
    def terms(self) -> Terms:
        return self.words - _WEIGHTLESS


def of(text: str) -> Gist:
    text = rules.KNOWN_GAP.sub(r"\g<why> for \g<name>", text)
    is_rule = bool(rules.order(text))
    text = re.sub(r"n['\u2019]t\b|(?<=\bdo)nt\b", " not", text.lower()).replace(".md", "")
    head = _head(text)
    if is_rule:
        against = " ".join(" ".join(_REFUSED.split(clause)[1:]) for clause in re.split(r"[,;]|\. ", text))
        return Gist(_terms(text), _head(_REFUSED.split(text)[0]) or head, True, _terms(against) - _WEIGHTLESS)
    lack = _LACK.search(text)
    return Gist(_terms(text), (lack and _head(text[lack.end() :])) or head, False, lacks=bool(lack))


def essence(rule: str) -> str:
    """The same for rules that order the same, whatever they add about the alternative or the reason."""
    gist = of(_REASON.sub("", rule))
    asked = gist.words - gist.refused - {"branch"}
    forbids = not asked - _WEIGHTLESS or re.match(r"(?i)never|do ?n|avoid", rule) or not gist.is_rule
    return " ".join([*sorted(asked), *(["/", *sorted(gist.refused)] if forbids else [])])


def likeness(a: Gist, b: Gist) -> float:
    """Up to 1 for two wordings of one rule or fault, and 0 for anything else."""
    shared = _dice(a.terms, b.terms)
    if not shared or _opposed(a, b):
        return 0
    if a.is_rule and b.is_rule:
        alike = _nested(a, b, a.terms - a.refused, b.terms - b.refused) or _nested(a, b, a.refused, b.refused)
        alike = alike and not (a.terms - a.refused - b.terms and b.terms - b.refused - a.terms)
    elif a.lacks and b.lacks:
        alike = _dice(a.head, b.head) >= 0.6 or shared >= 0.85
    else:
        alike = shared >= 0.6 and bool(a.head & b.terms and b.head & a.terms)
        alike = alike and (a.head <= b.terms or b.head <= a.terms)
    return shared if alike else 0


def _nested(a: Gist, b: Gist, ours: Terms, theirs: Terms) -> bool:
    """Whether one rule only spells the other out. With a word swapped, it is another rule."""
    small, large = sorted((ours, theirs), key=len)
    if not small or not small <= large:
        return False
    return small == large or a.head == b.head or (len(small) > 1 and _dice(small, large) >= 0.6)


def _opposed(a: Gist, b: Gist) -> bool:
    if a.is_rule and b.is_rule and ((a.terms - a.refused) & b.refused or (b.terms - b.refused) & a.refused):
        return True
    ours, theirs = a.words - b.words, b.words - a.words
    pairs = [(_stem(x), _stem(y)) for x, y in _OPPOSITES]
    return any((x in ours and y in theirs) or (y in ours and x in theirs) for x, y in pairs)


def _head(text: str) -> Terms:
    return _terms(_PLACE.split(text)[0]) - _WEIGHTLESS


def _terms(text: str) -> Terms:
    stems = map(_stem, _WORD.findall(text))
    return frozenset(_MEANING.get(stem, stem) for stem in stems if stem not in _IGNORED)


def _dice(a: Terms, b: Terms) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)
