"""What became of a write that a person asked for. Ask once `pipeline.editing` has ended."""

from analyzer.publish.wording import from_here
from analyzer.store import changes, database
from analyzer.store.changes import Change, ChangeStatus


def fault(change: Change) -> str:
    """Why an approved change was not written after all; empty if it was."""
    return short_of(change.undoes, "undone") if change.undoes else short_of(change.id, "applied")


def short_of(key: str, wanted: ChangeStatus) -> str:
    """Why a change has not reached a status; empty if it has."""
    with database.reading() as db:
        change = changes.get(db, key)
    return "" if change.status == wanted else change.reason


def done(change: Change) -> str:
    if change.undoes:
        return f"Undid {change.undoes} in {from_here(change.path)}."
    return f"Applied {change.id} to {from_here(change.path)}. To take it back: skillmend undo {change.id}"
