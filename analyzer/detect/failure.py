"""A call that failed, with what its error blames."""

import re
from dataclasses import dataclass
from functools import cached_property

from analyzer.attempts import Attempt
from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.rulebook import Rule
from analyzer.hook.fingerprint import fingerprint
from analyzer.project.paths import is_rooted
from analyzer.safety.words import code
from analyzer.shell.command import Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, family

_OPENS_BADLY = re.compile(r"\(eval\):|zsh:|[Ee]rror: |\W?(?i:deprecated|warning: .{0,80} is deprecated)")


@dataclass
class Failure:
    call: Call
    command: Command | None = None  # the part of a command line that failed, if that is known
    rule: Rule | None = None  # that knows the error
    word: str = ""  # that the error blames
    phrase: str = ""  # fixed words of the error, with nothing of the user's in them
    head: Words = ()  # the words that name what was called, where the error knows better than `command.head`
    new: str = ""  # what the error offers or asks for in the blamed word's place
    status: str = ""  # of a refused HTTP request
    through: str = ""  # a program that an alias or hook put in front, as its usage line shows

    def __post_init__(self) -> None:
        self.head = self.head or (self.command.head if self.command else ())

    @property
    def blames(self) -> str:
        return self.rule.blames if self.rule else ""

    @property
    def attempt(self) -> Attempt:
        return Attempt(self.call, self.command)

    @cached_property
    def line(self) -> str:
        """The line of the output that says what went wrong."""
        return symptoms.error_line(self.call.output)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.line)

    @property
    def names(self) -> list[str]:
        """The head without the folders that differ between machines."""
        return [word.rpartition("/")[2] if is_rooted(word) or _has_a_drive(word) else word for word in self.head]

    @property
    def title(self) -> str:
        """The command or tool, as advice names it."""
        return code(*self.names or [self.call.tool])

    @property
    def key(self) -> str:
        """The head as causes name it: the same however the command was reached."""
        words = [family(word) for word in self.head]
        return " ".join(words[1:] if len(words) > 1 and words[0] in INTERPRETERS else words) or self.call.tool


def _has_a_drive(path: str) -> bool:
    return ":" in path[:2]


def suspects(call: Call) -> list[Command]:
    """The commands of a call that can have failed: behind exit 0, only those whose status was thrown away."""
    heard = (command for command in parse(call.command) if not command.is_probe and not command.quiet)
    is_in_doubt = call.state != "ok" or call.exit_unknown or is_forgiven(call)
    return [command for command in heard if is_in_doubt or not command.checked]


def is_forgiven(call: Call) -> bool:
    """Whether a call passed for a success though it opens with an error, or says that its form is deprecated.

    Some programs exit 0 whatever happens. And Claude Code takes exit 1 of a search for "nothing found", even where
    the shell never started it.
    """
    return bool(_OPENS_BADLY.match(call.output))


def workers(call: Call) -> list[Command]:
    """The suspects that do a task's work, rather than look at things or pass text on."""
    return [command for command in suspects(call) if command.program not in BYSTANDERS]
