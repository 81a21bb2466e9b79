"""What is stored of an edit. It is apart from the editor, which commands that only list have no time to import."""

from dataclasses import dataclass

from analyzer.correction import Correction
from analyzer.documents.placement import Placement
from analyzer.documents.splices import Splice


@dataclass(slots=True)
class Edit:
    """What to do to a file: a correction in place, else a line to add. With neither, a person has yet to word it."""

    correction: Correction | None = None
    line: str = ""
    placement: Placement | None = None  # where the line goes; without one, into the learned section


@dataclass(slots=True)
class Mark:
    """A line of a patched file, known by its hash, and where in it we wrote."""

    digest: str
    splices: list[Splice]  # each starts at a column of the patched line
