"""One module for each family of errors. To add a family, write its module and list it here."""

from typing import Protocol

from analyzer.clients.events import Call
from analyzer.detect.episode import Episode
from analyzer.detect.families import (
    adjustments,
    arguments,
    dialects,
    environments,
    fields,
    flags,
    folders,
    git,
    http,
    names,
    parameters,
    paths,
    policies,
    prerequisites,
    programs,
    subcommands,
    timeouts,
    values,
)
from analyzer.detect.fault import Fault
from analyzer.model import Finding


class Family(Protocol):
    @property
    def __name__(self) -> str: ...

    @property
    def HINTS(self) -> tuple[str, ...]:
        """Lower-case text, a piece of which is in each of its errors. `ANY_ERROR` asks for every plain failure."""

    def recognise(self, call: Call, output: str) -> Fault | None:
        """What went wrong, from the call alone. Of a shell's output, it is shown the lines that hold a hint."""

    def explain(self, episode: Episode) -> Finding | None:
        """The finding, with its fix if there was one. None if nothing lasting went wrong."""


# The more specific come first.
FAMILIES: list[Family] = [
    timeouts,
    dialects,
    policies,
    fields,
    flags,
    subcommands,
    arguments,
    programs,
    environments,
    folders,
    http,
    git,
    names,
    parameters,
    prerequisites,
    paths,
    values,
    adjustments,
]
