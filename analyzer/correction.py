"""The difference between a failing call and a working one, in a form that can be carried onto a document's line."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Kind = Literal[
    "program",  # another program, or the same one by another name or path
    "launcher",  # something put before the program, or taken away
    "variable",
    "folder",
    "subcommand",  # or a script, target or task
    "option",
    "value",
    "path",
    "route",  # of a URL
    "host",  # of a URL, or its port
    "field",  # a name inside an argument: a JSON field, a column, a query's parameter
    "order",
    "quoting",
    "step",  # a command that must come first
    "tool",  # the name of a tool, skill or agent type
    "parameter",  # of a tool
    "other",  # the job was done by other means
    "none",  # the same call again, which is never a correction
]

ANY_ID = "<id>"  # in a route, a segment that picks one record

_SLOT = re.compile(r"<\d+>")


def slot(number: int) -> str:
    """Stands for any one argument. The document's own word for it is kept."""
    return f"<{number}>"


def is_slot(word: str) -> bool:
    return bool(_SLOT.fullmatch(word))


def with_slots_filled(word: str, own: dict[str, str]) -> str:
    """A slot may be a part of a new word, as in `pulls/<0>`."""
    return _SLOT.sub(lambda found: own.get(found[0], found[0]).strip("\"'"), word)


@dataclass(slots=True)
class Replacement:
    old: list[str]  # words in a row; none means the end of the command
    new: list[str]
    inside: bool = False  # each is one piece of a longer word, such as a field in a list


@dataclass(slots=True)
class Correction:
    kind: Kind
    command: list[str]  # the words that name the failing command or tool; none for a path, route or name
    replacements: list[Replacement]  # a line must take the first, and takes as many of the others as it can
    whole: Replacement | None = None  # all that changed, for a line that has every word of the failed command
    context: list[str] = field(default_factory=list)  # words that the line must also hold, such as a table's name
    folder: str = ""  # from the project's root, where the command has this meaning only there
    server: str = ""  # a hash of the host that refused a route

    @property
    def old(self) -> str:
        return " ".join(self.replacements[0].old)

    @property
    def new(self) -> str:
        return " ".join(self.replacements[0].new)

    @classmethod
    def load(cls, data: dict[str, Any]) -> Self:
        data["replacements"] = [Replacement(**one) for one in data["replacements"]]
        data["whole"] = data["whole"] and Replacement(**data["whole"])
        return cls(**data)
