"""A failure with the calls that came after it, and which of those got past it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from posixpath import basename

from analyzer.attempts import Attempt
from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.failure import Failure
from analyzer.project.paths import Place
from analyzer.safety.words import Unquotable, plain
from analyzer.shell.command import Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, PACKAGE_OPTIONS

WINDOW = 24  # calls kept after a failure
REACH = 16  # of those, the first in which its fix is looked for
TERSE = 600  # characters; a command that says more has been at work
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")

_WORD = re.compile(r"[\w./-]{2,}")
_USAGE = re.compile(r"^\s*usage:", re.I | re.M)
_WRITERS = ("sed -", "perl -", "cat", "echo", "printf")
_WRITES_A_FILE = re.compile(r"\b(?:sed|perl) -\w*i|\b(?:cat|echo|printf)\b[^|;&\n]{0,200}[^2]> ?[\w.]")
_IGNORES = re.compile(r"ignor|unknown|unrecogni|no effect|not supported|deprecated")
_SWITCHED = re.compile(r"^Switched to branch '", re.M)
# A command that meets one of these errors has been found and started.
_STARTED = ("module", "variable", "path", "step", "timeout", "column", "table", "field")


@dataclass
class Episode:
    failure: Failure
    later: list[Call]  # issued by the same agent on the same branch, once it had seen the failure
    place: Place
    failure_of: Callable[[Call], Failure | None]

    @property
    def call(self) -> Call:
        return self.failure.call

    @cached_property
    def tried(self) -> set[Words]:
        return {command.words for command in parse(self.call.command)}

    @property
    def package(self) -> str:
        """The package or folder whose scripts the failed command meant. It raises `Unquotable` outside the project."""
        command = self.failure.command
        assert command
        if chosen := next(filter(None, map(command.value_of, PACKAGE_OPTIONS)), None):
            return plain(chosen)
        if folder := self.place.relative(self.failure.attempt.folder):
            return plain(folder if folder == "." else f"{folder}/")
        raise Unquotable

    def attempts(self, within: int = REACH, only: Callable[[Command], bool] | None = None) -> Iterator[Attempt]:
        """The later commands, and calls of other tools, that got past the failure. `only` picks among commands."""
        for call in self.later[:within]:
            if not call.command:
                if self.succeeded(call):
                    yield Attempt(call)
            elif call.state in ("ok", "error"):
                for command in filter(only, parse(call.command)):
                    if self._got_past(call, command):
                        yield Attempt(call, command)

    def successes(self, within: int = REACH) -> Iterator[Call]:
        return filter(self.succeeded, self.later[:within])

    def succeeded(self, call: Call) -> bool:
        return call.state == "ok" and not self.failure_of(call)

    def until(self, call: Call) -> list[Call]:
        return self.later[: self.later.index(call)]

    def edited_before(self, call: Call) -> bool:
        return any(map(is_edit, self.until(call)))

    def is_new_request(self, call: Call) -> bool:
        """Whether the person has spoken since the failure."""
        return call.turn != self.call.turn

    def leaves_the_project(self, later: Attempt) -> bool:
        here = self.failure.attempt.folder
        if enters_a_skill(self.failure, later):
            return False
        return later.folder != here and bool(self.place.relative(here)) and not self.place.relative(later.folder)

    def resembles(self, call: Call) -> bool:
        """Whether a call is the failed command line, partly rewritten."""
        before, after = (set(_WORD.findall(one.command[:5000])) for one in (self.call, call))
        return len(before) > 5 and len(before & after) >= 0.6 * len(before)

    def same_target(self, call: Call) -> bool:
        """Whether a call works on something that the failed command did, or that named nothing."""
        command = self.failure.command
        refused = [flag for flag in command.flags if symptoms.mentions(self.failure.line, flag)] if command else []
        but = {self.failure.word, *(map(command.value_of, (self.failure.word, *refused)) if command else ())}
        operands = command.operands if command else []
        targets = {basename(word.rstrip("/")) for word in operands if word not in but} - {"", "."}
        text = call.command or str(call.input)
        return not targets or any(target in text for target in targets) or self.resembles(call)

    @cached_property
    def was_a_visit(self) -> bool:
        """Whether the agent soon went back to another branch, having done no work on this one."""
        for call in self.later:
            if is_edit(call) or "git commit" in call.command or "git push" in call.command:
                return False
            if "git" in call.command and "Switched to" in call.output and _SWITCHED.search(call.output):
                return True
        return False

    def _got_past(self, call: Call, command: Command) -> bool:
        """Whether one command of a later line is seen to have run, and not to have been refused."""
        if not _outcome_shows(call, command) or self.leaves_the_project(Attempt(call, command)):
            return False
        failure = self.failure_of(call)
        if failure and failure.rule:
            if (failure.rule, failure.word) == (self.failure.rule, self.failure.word):
                return False
            if not failure.command or failure.command.position == command.position:
                return self._is_further_on(failure)
            if call.state == "error" and failure.command.position < command.position:
                return False
        elif failure and not self.failure.rule and failure.fingerprint == self.failure.fingerprint:
            return False
        if call.state == "ok" and command.checked and not (call.exit_unknown or failure):
            return True
        commands = parse(call.command)
        if call.state == "ok":  # its own status was lost, so its output must tell, unless a filter has swallowed that
            is_silent = not call.output.strip() or "completed with no output" in call.output[:40]
            filters = commands[command.position + 1 : command.position + 3]
            is_filtered = any(one.program not in ("head", "tail") for one in filters)
            return not (is_silent and is_filtered) and not self._is_refused(call, command)
        # The line failed. That may be the work's own result, which we can tell only where a rule knew the first error.
        before = commands[: command.position]
        was_reached = all(one.program in BYSTANDERS or one.words in self.tried or one.then != "&&" for one in before)
        return was_reached and bool(self.failure.rule) and not self._is_refused(call, command)

    def _is_further_on(self, next_failure: Failure) -> bool:
        """A fix may uncover the next error. But a parser that names another option may not have come to ours."""
        could_not_start = self.failure.blames in ("program", "folder", "module", "nothing")
        return could_not_start and next_failure.blames in _STARTED and next_failure.word != self.failure.word

    def _is_refused(self, call: Call, command: Command) -> bool:
        """Whether a command was turned away again, rather than finding fault with the code."""
        start = call.output[:TERSE]
        if call.exit in (126, 127) or ("usage:" in start.lower() and _USAGE.search(start)):
            return True
        if len(call.output) >= TERSE or symptoms.is_report(start):
            return False
        is_last_word = command.checked and call.state == "error"
        return is_last_word or symptoms.complains(start)


def _outcome_shows(call: Call, command: Command) -> bool:
    """Whether a command surely ran, was meant to do work, and would have been heard if it had failed."""
    is_a_fallback = command.position > 0 and parse(call.command)[command.position - 1].then == "||"
    is_hidden = command.then in ("&", "||") or (command.quiet and not command.checked)
    if command.is_probe or command.conditional or is_a_fallback or is_hidden:
        return False
    return not _was_ignored(command, call) and not symptoms.did_nothing(call.output)


def _was_ignored(command: Command, call: Call) -> bool:
    """Whether a program went on, but said that it does not know one of the options."""
    options = [flag.lstrip("-") for flag in command.flags if len(flag) > 4]
    lines = call.output[:TERSE].split("\n") if options else []
    return any(option in line and _IGNORES.search(line.lower()) for line in lines for option in options)


def enters_a_skill(failure: Failure, later: Attempt) -> bool:
    """Whether the agent went to a skill's own folder for a script that it had looked for in the project."""
    is_a_script = failure.blames == "path" and bool(failure.command and failure.word in failure.command.head)
    return is_a_script and "/skills/" in later.folder and "/skills/" not in failure.attempt.folder


def may_run(call: Call, name: Words) -> bool:
    """Whether a call holds all the words that name a command. If it does not, parsing it can be spared."""
    return all(word in call.command for word in name)


def is_edit(call: Call) -> bool:
    if call.command:
        return _writes_a_file(call.command)
    return call.tool in EDITS and call.state == "ok"


@lru_cache(maxsize=256)
def _writes_a_file(line: str) -> bool:
    return any(program in line for program in _WRITERS) and bool(_WRITES_A_FILE.search(line))
