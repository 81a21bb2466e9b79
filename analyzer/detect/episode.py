"""A failure with the calls that came after it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, join, normpath

from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.fault import USAGE, WORK, Fault
from analyzer.shell.command import Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

WINDOW = 24  # calls kept after a failure; its fix is looked for in the first 16 that can be one
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")

_WORD = re.compile(r"[\w./-]{2,}")
_USAGE = re.compile(r"^\s*usage:", re.I | re.M)


@dataclass
class Episode:
    fault: Fault
    later: list[Call]  # issued by the same agent once it had seen the failure
    project: str
    checkout: str  # the root of the working tree that the failure was in
    fault_of: Callable[[Call], Fault | None]

    @property
    def call(self) -> Call:
        return self.fault.call

    @property
    def command(self) -> Command:
        assert self.fault.command, "only for the families of shell errors"
        return self.fault.command

    @cached_property
    def tried(self) -> set[Words]:
        return {command.words for command in parse(self.call.command)}

    def attempts(self, *, within: int = 16, holding: str = "") -> Iterator[tuple[Call, Command]]:
        """The later commands that got past the failure, in calls whose text holds `holding`."""
        for call in self.later[:within]:
            if call.command and call.state in ("ok", "error") and holding in call.command:
                yield from ((call, command) for command in parse(call.command) if self._got_past(call, command))

    def successes(self, *, within: int = 16) -> Iterator[Call]:
        """The later calls of any tool that worked."""
        return (call for call in self.later[:within] if call.state == "ok" and not self.fault_of(call))

    def until(self, call: Call) -> list[Call]:
        return self.later[: self.later.index(call)]

    def edited_before(self, call: Call) -> bool:
        return any(is_edit(earlier) for earlier in self.until(call))

    def same_target(self, call: Call, but: Iterable[str | None] = ()) -> bool:
        """Whether a call works on something that the failed command did, or that named nothing."""
        targets = {basename(word.rstrip("/")) for word in self.command.operands if word not in but} - {"", "."}
        text = call.command or str(call.input)
        return not targets or any(target in text for target in targets) or self.resembles(call)

    def resembles(self, call: Call) -> bool:
        """Whether a call is the failed command line, partly rewritten."""
        before, after = (set(_WORD.findall(c.command[:5000])) for c in (self.call, call))
        return len(before) > 5 and len(before & after) >= 0.6 * len(before)

    def workaround(self, *, within: int = 3) -> Call | None:
        """One of the next calls that worked, by any other means, on what the failed call named."""
        failed = self.fault.command
        for call in self.successes(within=within):
            commands = parse(call.command)
            proves_nothing = any(
                c.is_probe or c.then == "||" or c.words == getattr(failed, "words", ()) for c in commands
            )
            if call.tool not in EDITS and not proves_nothing and self._same_subject(call):
                return call
        return None

    def _same_subject(self, call: Call) -> bool:
        failed = self.fault.command
        if failed and failed.program not in BYSTANDERS:  # looking at a file does not stand in for working on it
            text = " ".join(word for c in parse(call.command) if c.program not in BYSTANDERS for word in c.words)
            same_number = failed.program in text and not set(re.findall(r"\d{2,}", text)).isdisjoint(failed.operands)
            return same_number or _names_any(text, [*failed.operands, *(w for w in failed.head[1:] if "." in w)])
        named = [word for c in parse(self.call.command) if c.program != "cd" for word in c.operands]
        named += [] if failed else [value for value in self.call.input.values() if isinstance(value, str)]
        return self.resembles(call) or _names_any(call.command or str(call.input), named)

    def relative(self, path: str, call: Call, command: Command | None = None) -> str | None:
        """A path from the project's root; None if it lies outside, or is not known without running the shell."""
        whole = normpath(join(call.cwd, command.folder if command else "", path))
        whole = re.sub(r"/\.claude/worktrees/[^/]+", "", whole)
        for root in () if "$" in whole or "~" in whole else (self.checkout, self.project):
            if root and f"{whole}/".startswith(f"{root}/"):
                return whole[len(root) + 1 :] or "."
        return None

    def calls_the_same(self, call: Call, fix: Command) -> bool:
        """Whether a later command runs the very program and subcommand that failed."""
        failed = self.command
        pairs = ((self.call, failed), (call, fix))
        files = {normpath(join(c.cwd, command.folder, command.argv[0])) for c, command in pairs}
        return self.fault.names_command(fix) and (
            len(files) == 1 or "/" not in failed.argv[0] or "/" not in fix.argv[0]
        )

    def _got_past(self, call: Call, command: Command) -> bool:
        commands = parse(call.command)
        at = commands.index(command)
        hidden = command.then in ("&", "||") or (command.quiet and not command.checked)
        if command.is_probe or hidden or command.conditional or (at and commands[at - 1].then == "||"):
            return False
        if fault := self.fault_of(call):
            if fault.command and fault.command.words == command.words:
                return self._is_next_error(fault) and not (fault.stage == WORK and self._is_refusal(call, command))
            if call.state == "error" or fault.stage < USAGE or fault.token == self.fault.token:
                return False
        if call.state == "ok" and command.checked:
            return True
        if call.state == "ok":
            silent = not call.output.strip() or "completed with no output" in call.output[:40]
            filtered = any(c.program not in ("head", "tail") for c in commands[at + 1 : at + 3])
            return not (silent and filtered) and not self._is_refusal(call, command)
        reached = all(c.program in BYSTANDERS or c.words in self.tried or c.then != "&&" for c in commands[:at])
        return reached and bool(call.output.strip()) and not self._is_refusal(call, command)

    def _is_next_error(self, fault: Fault) -> bool:
        """A fix may uncover a later stage's error. But a parser that names another flag may not have come to ours."""
        same_stage = fault.stage == self.fault.stage and fault.stage != USAGE
        return (fault.stage > self.fault.stage or same_stage) and fault.token != self.fault.token

    def _is_refusal(self, call: Call, command: Command) -> bool:
        """Whether a command was turned away again, rather than failing at its work."""
        start = call.output[:600]
        if call.exit in (126, 127) or ("usage:" in start.lower() and _USAGE.search(start)):
            return True
        terse = len(call.output) < 600 and (call.state == "error" or symptoms.complains(start))
        blames_the_fix = any(flag in start for flag in command.flags if flag not in self.call.command)
        return terse and (call.exit in (2, 64) or blames_the_fix or symptoms.is_guard(start))


def _names_any(text: str, words: list[str]) -> bool:
    return any(len(name := basename(word.rstrip("/")).strip("*")) > 5 and name in text for word in words)


def is_edit(call: Call) -> bool:
    if call.command:
        return bool(re.search(r"\b(?:sed|perl) -\w*i|\b(?:cat|echo|printf)\b[^|;&\n]{0,200}[^2]> ?[\w.]", call.command))
    return call.tool in EDITS and call.state == "ok"
