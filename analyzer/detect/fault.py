"""A recognised failure, and what a family of errors must provide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from analyzer.clients.events import Call
from analyzer.detect import usage
from analyzer.model import DEFINITE, UNFIXED, Finding, Trigger
from analyzer.safety.words import code, is_plain, plain
from analyzer.shell.command import Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import INTERPRETERS, TASK_RUNNERS, family

QUOTE = "['\"`\u2018\u2019]?"
ANY_ERROR = "\0"  # as a hint: the family is also asked about every call that the client marked as failed
# How far a command got before it failed. A fix that fails at a later stage has still cured the earlier one.
SHELL, LAUNCH, USAGE, WORK = range(4)


@dataclass
class Fault:
    call: Call
    kind: str  # in the family's own terms
    token: str  # what the error blames
    phrase: str  # fixed words of the error, with nothing of the user's in them
    command: Command | None = None  # the part of a command line that failed
    stage: int = USAGE
    head: Words = ()  # the words that name what was called, where the error knows better than `command.head`
    wanted: str = ""  # what the error asks for instead
    through: str = ""  # a program that an alias or hook put in front, as its usage line shows
    excerpt: str = ""  # of the output, for a family that reads it again
    loose: bool = False  # only a symptom, which ordinary output may also show

    def __post_init__(self) -> None:
        self.head = self.head or (self.command.head if self.command else ())

    @property
    def title(self) -> str:
        """The command or tool, as advice names it."""
        return code(*self.names or [self.call.tool])

    @property
    def names(self) -> list[str]:
        """The head without the folders that differ between machines."""
        return [word.rpartition("/")[2] if word.startswith(("/", "~", "$")) else word for word in self.head]

    @property
    def key(self) -> list[str]:
        """The head as causes name it: the same however the command was reached."""
        words = [family(word) for word in self.head]
        return words[1:] if len(words) > 1 and words[0] in INTERPRETERS else words

    @property
    def is_portable(self) -> bool:
        """Whether the command is the same in every project: no script, task or dependency of this one."""
        if not self.command or self.command.wrapper or self.command.program in TASK_RUNNERS:
            return False
        by_manager = self.command.program in ("npm", "pnpm", "yarn", "bun") and self.head[1:2] != ("install",)
        return not (by_manager or "run" in self.head[1:2] or re.search(r"[/.]", "".join(self.head)))

    def suggests(self, word: str) -> bool:
        """Whether the error itself offers a word."""
        offers = re.findall(r"(?is)(?:did you mean|similar|replaced by|instead)(.{0,80})", self.call.output[:3000])
        return any(word.lstrip("-") in re.findall(r"\w[\w:-]*\w", offer) for offer in offers)

    def names_command(self, command: Command) -> bool:
        """Whether another command calls the same thing."""
        key = self.key
        words = [family(word) for word in (*command.head, *command.operands[:2])]
        return key in (words[: len(key)], words[1 : len(key) + 1] if words[0] in INTERPRETERS else None)

    def unfixed(self, cause: str, advice: str, *, shown: Sequence[str] | None = None, **fields: Any) -> Finding:
        """The finding before any fix is known. `shown` are the words that identify the failing call."""
        words = [plain(word) for word in ([*self.names, self.token] if shown is None else shown) if word]
        phrase = " ".join(self.phrase.lower().split())
        needed = [word.rpartition("/")[2] if word in self.names else word for word in words]
        named = [self.token.strip("-").lower()] if is_plain(self.token) and self.token in words else []
        named = [word for word in named if word in self.call.output.lower()]
        finding = Finding(self.call.id, cause, "", "", self.call.at, advice, base=UNFIXED)
        finding.problem = " ".join(words) if self.command else " ".join([self.call.tool, *words])
        finding.evidence = phrase
        finding.subject = usage.subject(self.command) if self.command else self.call.tool
        finding.trigger = Trigger(self.call.tool, [word.lower() for word in needed], [phrase, *named])
        return replace(finding, **fields)


def fixed(finding: Finding, fixes: Sequence[Call], advice: str, remedy: str, **fields: Any) -> Finding:
    """The same finding with its fix. `remedy` is the working form, in words that passed `plain`."""
    fields = {"base": DEFINITE, "resolution": remedy, **fields}
    return replace(finding, fixes=[fix.id for fix in dict.fromkeys(fixes)], advice=advice, remedy=remedy, **fields)


def suspects(call: Call, or_any: Sequence[str] = ()) -> list[Command]:
    """The commands of a call that can have failed: behind exit 0, only those whose status was thrown away.

    `or_any` names programs that exit 0 whatever happens.
    """
    heard = (c for c in parse(call.command) if not c.is_probe and (not c.quiet or c.program in or_any))
    return [c for c in heard if call.state != "ok" or not c.checked or c.program in or_any]


def hints(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


def grammar(*patterns: str) -> list[re.Pattern[str]]:
    """Compile error messages. `TOKEN` stands for the blamed word, which may be quoted."""
    token = rf"{QUOTE}(?<![\w./@+])(?P<token>[\w./@:+-]{{0,200}}[\w+]){QUOTE}"
    return [re.compile(pattern.replace("TOKEN", token), re.I | re.M) for pattern in patterns]


def wording(match: re.Match[str]) -> str:
    """The longest run of a matched message that lies outside its named groups, which hold what varies."""
    text, start = match[0], match.start()
    for name in match.re.groupindex:
        if match[name]:
            text = text[: match.start(name) - start] + "\n" * len(match[name]) + text[match.end(name) - start :]
    return max((part.strip(" :'\"`\u2018\u2019.-") for part in text.split("\n")), key=len)
