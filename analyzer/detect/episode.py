"""A failure with the calls that came after it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from posixpath import basename, join, normpath

from analyzer.detect.fault import USAGE, Fault
from analyzer.shell.command import Command, Words
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS
from analyzer.transcript.events import Call

WINDOW = 24  # a fix is looked for among this many calls after a failure
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")

_WORD = re.compile(r"[\w./-]{2,}")
_USAGE = re.compile(r"^\s*usage:", re.I | re.M)


@dataclass
class Episode:
    fault: Fault
    later: list[Call]  # issued by the same agent once it had seen the failure
    project: str
    fault_of: Callable[[Call], Fault | None]

    @property
    def call(self) -> Call:
        return self.fault.call

    @property
    def command(self) -> Command:
        assert self.fault.command, "only for the families of shell errors"
        return self.fault.command

    @property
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
            if call.tool in EDITS or any(
                c.is_probe or c.then == "||" or (failed and c.words == failed.words) for c in commands
            ):
                continue
            if failed and failed.program not in BYSTANDERS:  # looking at a file does not stand in for working on it
                text = " ".join(word for c in commands if c.program not in BYSTANDERS for word in c.words)
                same_number = failed.program in text and any(
                    w.isdigit() and w in re.findall(r"\d{2,}", text) for w in failed.operands
                )
                if same_number or _names_any(text, failed.operands):
                    return call
                continue
            named = [word for c in parse(self.call.command) if c.program != "cd" for word in c.operands]
            named += [] if failed else [value for value in self.call.input.values() if isinstance(value, str)]
            if self.resembles(call) or _names_any(call.command or str(call.input), named):
                return call
        return None

    def relative(self, path: str, call: Call, command: Command | None = None) -> str | None:
        """A path from the project's root; None if it lies outside, or is not known without running the shell."""
        whole = normpath(join(call.cwd, command.folder if command else "", path))
        whole = re.sub(r"/\.claude/worktrees/[^/]+", "", whole)
        if "$" in whole or "~" in whole or not f"{whole}/".startswith(f"{self.project}/"):
            return None
        return whole[len(self.project) + 1 :] or "."

    def _got_past(self, call: Call, command: Command) -> bool:
        commands, fault = parse(call.command), self.fault_of(call)
        if command.is_probe or command.then in ("&", "||") or (command.quiet and not command.checked):
            return False
        before = commands[: commands.index(command)]
        if before and before[-1].then == "||":
            return False
        if fault and fault.command and fault.command.words == command.words:  # one fix may uncover the next error
            deeper = fault.stage > self.fault.stage or (fault.stage == self.fault.stage != USAGE)
            return deeper and fault.token != self.fault.token
        if fault and (fault.stage < USAGE or (fault.phrase, fault.token) == (self.fault.phrase, self.fault.token)):
            return False
        if call.state == "ok":
            silent = not call.output.strip() or "completed with no output" in call.output[:40]
            filtered = any(c.program not in ("head", "tail") for c in commands[len(before) + 1 :][:2])
            return command.checked or not (silent and filtered)
        reached = all(c.program in BYSTANDERS or c.words in self.tried or c.then != "&&" for c in before)
        return reached and bool(call.output.strip()) and not fault and not _USAGE.search(call.output)


def _names_any(text: str, words: list[str]) -> bool:
    return any(len(name := basename(word.rstrip("/")).strip("*")) > 5 and name in text for word in words)


def is_edit(call: Call) -> bool:
    if call.command:
        return bool(re.search(r"\b(?:sed|perl) -\w*i|\b(?:cat|echo|printf)\b[^|;&\n]{0,200}[^2]> ?[\w.]", call.command))
    return call.tool in EDITS and call.state == "ok"
