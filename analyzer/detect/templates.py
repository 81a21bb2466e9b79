"""The wording of an error, as a rule writes it: plain text with a few wildcards in it.

`{a|b}` is either text, and `{a|}` is optional. The wildcards in angle brackets are listed in `WILDCARDS`.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product

_QUOTE = r"\\?['\"`\u2018\u2019]?"
_NAME = r"(?<![\w./@+$~-])(?P<{}>[\w./@:+$~-]{{0,200}}[\w+/])"
WILDCARDS = {
    "<word>": _QUOTE + _NAME.format("word") + _QUOTE,  # what the error blames, with or without quotes
    "<new>": _QUOTE + _NAME.format("new") + _QUOTE,  # what it names in that word's place
    "<option>": r"(?<![\w-])(?P<word>--\w[\w-]*)",  # a blamed word that is a long option
    "<dashless>": _QUOTE + r"(?P<dashless>\w[\w-]*)",  # the same, where the error leaves out its dashes
    "<operand>": r"\w[^\s'\"`]{0,200}",  # a word that is no option
    "<trunk>": r"(?<![\w-])(?P<word>main|master)(?![\w/-]|\.\w)",  # a blamed word that names a main branch
    "<argument>": r"(?P<word>[^\r\n]{1,300})",  # a blamed word of any characters, to the end of the line
    "<quoted>": r"(?=['\"`\u2018-])",  # what follows is in quotes or is an option, and so is no prose
    "<any>": r"[^\n]{0,200}?",
    "<lines>": r"(?s:.{0,300}?)",
    "<gap>": r"\s*",
    "<number>": r"\d+",
    "<start>": "^",  # of a line
    "<end>": r"\r?$",
}
REACH = 700  # characters on either side of its hint that a wording may span
SHORTEST_HINT = 2

_CHOICE = re.compile(r"\{([^{}|]*\|[^{}]*)\}")
_WILDCARD = re.compile(f"({'|'.join(WILDCARDS)})")


@dataclass(frozen=True)
class Wording:
    """One way to word an error, with every choice made."""

    text: str

    @cached_property
    def longest_piece(self) -> str:
        """Of plain text. Output that lacks it cannot match."""
        return max(_WILDCARD.split(self.text)[::2], key=len)

    @property
    def hint(self) -> str:
        return self.longest_piece.lower()

    @cached_property
    def spans_lines(self) -> bool:
        return any(part in self.text for part in ("\n", "<lines>", "<gap>"))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(
            "".join(WILDCARDS.get(part) or re.escape(part) for part in _WILDCARD.split(self.text)), re.I | re.M
        )

    def near(self, output: str, at: int) -> re.Match[str] | None:
        """The match that holds the hint which was seen at this place."""
        start, end = max(at - REACH, 0), at + REACH
        if not self.spans_lines:
            start = max(start, output.rfind("\n", start, at) + 1)
            end = line_end if (line_end := output.find("\n", at, end)) >= 0 else end
        matches = self.pattern.finditer(output, start, end)
        return next((match for match in matches if match.start() <= at < match.end()), None)


def fault(template: str) -> str:
    """What is wrong with a template, if anything."""
    if stranger := next(
        (wildcard for wildcard in re.findall(r"<[a-z]+>", template) if wildcard not in WILDCARDS), None
    ):
        return f"has the unknown wildcard {stranger}"
    for wording in wordings(template):
        if len(wording.hint) < SHORTEST_HINT:
            return f"needs {SHORTEST_HINT} characters of plain text in a row"
        try:
            wording.pattern  # noqa: B018
        except re.error:
            return "names the blamed word or the new one twice"
    return ""


def wordings(template: str) -> list[Wording]:
    parts = _CHOICE.split(template)
    choices = [part.split("|") if at % 2 else [part] for at, part in enumerate(parts)]
    return [Wording("".join(chosen)) for chosen in product(*choices)]
