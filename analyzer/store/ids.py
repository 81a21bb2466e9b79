"""Ids as people type them: the start of one, in any letter case, perhaps with the brackets that advice shows."""

from collections.abc import Sequence

from analyzer.errors import UserError

TEST = "id >= ? AND id < ?"


def bounds(typed: str) -> list[str]:
    """The values for TEST. Nothing lies between those of an empty id."""
    start = typed.strip("[] ").lower()
    return [start, start and f"{start}~"]


def only[T](found: Sequence[T], typed: str, noun: str, listing: str) -> T:
    """The one match. `listing` is the command that shows the ids."""
    if len(found) != 1:
        fault = f"More than one {noun} has an id that starts with" if found else f"No {noun} has the id"
        raise UserError(f"{fault} {typed!r}. `skillmend {listing}` lists them.")
    return found[0]
