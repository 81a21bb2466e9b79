"""Personal identifiers in free text: addresses, and the numbers of cards, phones, accounts and papers."""

import re

FEWEST_DIGITS = 7  # a local phone number has as many

# A number may be written in groups: `+1 (415) 555-0132`, `4111 1111 1111 1111`, `078-05-1120`.
_GROUPED_NUMBER = re.compile(r"[+(]{0,2}\d(?:[\s().,/_\u00b7\u2010-\u2015\u2212-]{0,3}\d)*")
_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")
_LOCAL_ADDRESS = re.compile(r"127\.0\.0\.1")

_PATTERNS = {
    # A version after the sign, as in `pnpm@9.1` and `react@latest`, names no person.
    "e-mail address or login": r"(?<!\S)\S{0,99}\w[@\uff20](?!(?:v?\d[\d.x]*|latest|next|stable)\W*(?!\S))\w\S*",
    "spelled-out e-mail address": (
        r"(?<!\S)\S{1,100}(?: ?[\[(]at[\])] ?| @ )\S+(?: ?[\[(]?dot[\])]? ?\w+)*"
        r"|(?<!\S)\S{1,100} at \S{1,100}(?: [\[(]?dot[\])]? \w+)+"
    ),
    "handle": r"(?<![^\s(])@[a-z\d][\w-]*+(?![./]\w|/)",
    "home folder": r"(?:/home/|(?-i:/Users/)|\b[a-z]:\\Users\\)\S+",
    "bank account": r"(?-i:\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b)",
    "national insurance number": r"(?-i:\b[A-Z]{2}(?: ?\d\d){3} ?[A-D]\b)",
    "network address": r"(?<!\d\.)\b\d{1,3}(?:\.\d{1,3}){3}\b(?!\.\d)|\b(?:[\da-f]{2}[:-]){5}[\da-f]{2}\b",
    "street address": (
        r"\b\d{1,5}[a-z]? (?-i:[A-Z]\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|way)\b[^.\n]*"
    ),
    "announced detail": (
        r"\b(?:date of birth|dob|born on|ssn|social security|passport (?:number|no)|cvv|cvc|my name is|i live (?:at|in)"
        r"|my (?:home )?address is)\b[^\n]{0,80}"
    ),
}
_IDENTIFIER = re.compile("|".join(_PATTERNS.values()), re.I)


def hide(text: str, gap: str) -> str:
    """The text with `gap` in place of each identifier."""

    def identifier(found: re.Match[str]) -> str:
        return found[0] if _LOCAL_ADDRESS.fullmatch(found[0]) else f" {gap} "

    def number(found: re.Match[str]) -> str:
        is_short = sum(map(str.isdigit, found[0])) < FEWEST_DIGITS
        return found[0] if is_short or _DATE.fullmatch(found[0].lstrip("(")) else f" {gap} "

    return _GROUPED_NUMBER.sub(number, _IDENTIFIER.sub(identifier, text))
