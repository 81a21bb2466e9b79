"""Two attempts at one job, as the detector hands them to the safety gates. They hold raw text, and are never stored."""

from dataclasses import dataclass, field

from analyzer.clients.events import Call
from analyzer.correction import Kind, Replacement
from analyzer.project.paths import joined
from analyzer.shell.command import Command


@dataclass(slots=True)
class Attempt:
    """One command of a shell call, or a whole call of another tool."""

    call: Call
    command: Command | None = None

    @property
    def folder(self) -> str:
        return joined(self.call.cwd, self.command.folder if self.command else "")

    @property
    def program(self) -> str:
        return self.command.program if self.command else ""

    @property
    def text(self) -> str:
        if self.command:
            return " ".join((*self.command.env, *self.command.words))
        return self.call.command or " ".join(f"{name} {value}" for name, value in self.call.input.items())


@dataclass(slots=True)
class Difference:
    """The one thing that tells a working attempt from a failed one."""

    kind: Kind
    failed: Attempt
    working: Attempt
    old: list[str] = field(default_factory=list)  # the words that went
    new: list[str] = field(default_factory=list)  # and those that came
    option: str = ""  # the option or parameter whose value changed
    kept_value: str | None = None  # what a renamed or dropped option had, and the working attempt still has
    exact: bool = True  # nothing else changed
    is_clear: bool = True  # though more may have changed, this is what cured the failure
    replacements: list[Replacement] = field(default_factory=list)  # with raw words, until the gates have seen them
    context: list[str] = field(default_factory=list)  # words that tell this use of the command from others
    steps: list[Attempt] = field(default_factory=list)  # a step that came first, or the rest of a job done in parts
