"""A person's prompt that speaks against what the agent has just done."""

import re
from dataclasses import dataclass

from analyzer.clients.events import Prompt, seconds
from analyzer.model import ToolFinding

LONGEST = 600  # characters; a longer prompt is a new task, unless it opens with an objection
RECENT = 300  # seconds between a fix and a bare "no" that may still be about it

_OPENS_AGAINST = re.compile(
    r"(?i)\W*(?:(?:oh|ugh|hey|hmm+|um+|but|please)\W+)*"
    r"(?:no+\b(?! (?:problem|worries|need|more))|nope|stop|wait|whoa|wrong|"
    r"(?:nein|nee|nej|nie|non(?!-)|n[ãa]o|hayır|нет|ні)\b|不对|不是|不要|错了|いいえ|違う|ちがう|아니|"  # noqa: RUF001
    r"undo|revert|don['\u2019]?t|do not|never\b(?! mind)|"
    r"why (?:did|would|are) you|what (?:did|have) you|you should(?:n| not)|"
    r"(?:that|this|it)(?:['\u2019]s| is| was)(?:n['\u2019]t| not| wrong| the wrong| a different| only)|not that)"
)
_AGAINST = re.compile(
    r"(?i)\b(?:not|never|don['\u2019]?t|isn['\u2019]t|wasn['\u2019]t|shouldn['\u2019]t|doesn['\u2019]t|wrong|instead|undo|revert|"
    r"stop|mistake|different|only|just (?:for|this)|temporar\w+|one-off|outdated|old|back"
    r"|was right|leave|keep|downgrad\w+|ancient|shadow\w*|today|for now)\b"
)
_WORD = re.compile(r"-{0,2}\w[\w:.-]*\w")
_COMMON = {"run", "test", "build", "make", "add", "list", "git"}
_OF_DOCUMENTS = {"skill", "SKILL.md", "doc", "docs", "edit"}
_CHOICES = ("subcommand", "other", "program", "tool", "value", "step")  # a bare "no" is seldom about a flag or a path
_OF_NO_CONSEQUENCE = ("quoting", "order")


@dataclass(frozen=True, slots=True)
class Objection:
    """It holds words of a prompt, and is never stored."""

    since: str  # when the person spoke before
    at: str
    is_outright: bool  # the prompt opens with it
    words: frozenset[str]

    def concerns(self, finding: ToolFinding) -> bool:
        fix = finding.fix
        if not fix or not fix.remedy or fix.kind in _OF_NO_CONSEQUENCE or not self.since <= fix.at <= self.at:
            return False
        if fix.is_prescribed and not finding.teachers:
            return False
        failed = set(_WORD.findall(finding.problem))
        told = [fix.correction.new] if fix.correction else re.findall(r"`([^`]+)`", fix.remedy)
        came = set(_WORD.findall(" ".join(told))) - failed
        if any(word in self.words or (len(word) > 4 and word.lstrip("-") in self.words) for word in came):
            return True
        if finding.teachers:  # a document may have been edited, so less is needed to take the fix back
            return self.is_outright or not self.words.isdisjoint(_OF_DOCUMENTS | (failed - _COMMON))
        return self.is_outright and fix.kind in _CHOICES and seconds(fix.at, self.at) < RECENT


def objection_in(prompt: Prompt, since: str) -> Objection | None:
    text = prompt.text[:1000]
    is_outright = bool(_OPENS_AGAINST.match(text))
    sentences = re.split(r"[.!?]\s|\n", text) if len(prompt.text) < LONGEST else []
    against = text if is_outright else " ".join(filter(_AGAINST.search, sentences))
    return Objection(since, prompt.at, is_outright, frozenset(_WORD.findall(against))) if against else None
