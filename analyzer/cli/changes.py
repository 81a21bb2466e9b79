from collections.abc import Sequence
from pathlib import Path

import click

from analyzer.cli.output import json_option, print_diff, print_json
from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT
from analyzer.store import changes as store
from analyzer.store import database, lessons
from analyzer.store.changes import Change

STATUSES = ("proposed", "applied", "rejected", "undone")
_COLOURS = {"proposed": "yellow", "applied": "green"}


@click.command()
@click.option("--status", type=click.Choice(STATUSES), help="Only the changes with this status.")
@json_option
def changes(status: store.ChangeStatus | None, as_json: bool) -> None:
    """List edits to skills and instruction files, oldest first.

    `…` stands for your file's own words, which skillmend does not store. `review` shows the whole diff.

    \b
    Example:
      skillmend changes --status proposed
    """
    with database.reading() as db:
        found = store.select(db, status)
    if as_json:
        print_json({"changes": [_entry(change) for change in found]})
        return
    for change in found:
        label = click.style(change.status.ljust(8), fg=_COLOURS.get(change.status))
        click.echo(f"{click.style(change.id, bold=True)}  {label}  {short(change.path)}  (lesson {change.lesson})")
        if change.status == "proposed" and change.reason:
            click.echo(f"Needs review: {change.reason}.")
        for note in change.notes:
            click.echo(f"Note: {note}")
        if change.diff:
            print_diff(change.diff.split("\n", 2)[2])
        click.echo()
    if not found:
        click.echo(f"No {status + ' ' if status else ''}changes.")
    if any(change.status == "proposed" for change in found):
        click.echo("Decide with `skillmend review`, or `skillmend apply ID` and `skillmend reject ID`.")
    if any(change.status == "applied" for change in found):
        click.echo("`skillmend undo ID` takes an applied change back.")


@click.command()
@click.argument("key", metavar="ID")
def apply(key: str) -> None:
    """Apply a proposed change, or release a lesson that waits for approval.

    ID is a change's id or a lesson's, or the start of one. A lesson's id applies all that it proposes.

    \b
    Example:
      skillmend apply 3f2a
    """
    from analyzer import pipeline
    from analyzer.changes import deciding, rules

    with pipeline.editing() as db:
        lesson, found = deciding.find(db, key)
        if not lesson:
            raise UserError(f"The evidence for {key!r} is gone. Use `skillmend reject` or `skillmend undo` on it.")
        waiting, free_text = lesson.status == "waiting", lesson.best.source != TRANSCRIPT
        chosen = _having(found, "proposed") or [c for c in _having(found, "undone", "rejected") if not c.undoes]
        if free_text and waiting and (rule := rules.next_change(db, lesson)):  # as its file stands now
            chosen = [rule] if rule.edit.line else []
        if not chosen and not waiting:
            _nothing_to(found, "apply", "applied", f"Lesson {lesson.id} is {lesson.status} and proposes no change")
            return
        obstacles = {change.id: deciding.approve(db, change, lesson) for change in chosen}
        if released := waiting and not (free_text and chosen):
            deciding.release(db, lesson)
    if released:
        click.echo(f"Approved lesson {lesson.id}: {lesson.advice}")
    faults = [obstacles[change.id] or outcome(change) for change in chosen]
    for change in (change for change, fault in zip(chosen, faults, strict=True) if not fault):
        click.echo(done(change))
    if failed := [f"{c.id} to {short(c.path)}: {fault}" for c, fault in zip(chosen, faults, strict=True) if fault]:
        raise UserError(f"Did not apply {'; '.join(failed)}. It stays proposed: `skillmend reject` drops it.")


@click.command()
@click.argument("key", metavar="ID")
def reject(key: str) -> None:
    """Turn a proposed change down for good. The id of a lesson that waits for approval turns that down too.

    \b
    Example:
      skillmend reject 3f2a
    """
    from analyzer import pipeline
    from analyzer.changes import deciding

    with pipeline.editing() as db:
        lesson, found = deciding.find(db, key)
        chosen = _having(found, "proposed")
        for change in chosen:
            deciding.reject(db, change)
        if forgotten := lesson and lesson.status == "waiting" and lesson.id.startswith(key.strip("[] ").lower()):
            lessons.decide(db, lesson.id, "forgotten")
        elif not chosen:
            _nothing_to(found, "reject", "rejected", f"Nothing is proposed under {key!r}")
    for change in chosen:
        click.echo(f"Rejected {change.id}. {short(change.path)} stays as it is.")
    if lesson and forgotten:
        click.echo(f"Lesson {lesson.id} will not be advised.")


@click.command()
@click.argument("key", metavar="ID")
def undo(key: str) -> None:
    """Take an applied change back, for good. Your own edits to the file stay.

    \b
    Example:
      skillmend undo 3f2a
    """
    from analyzer import pipeline
    from analyzer.changes import deciding, drafts
    from analyzer.changes.refusal import Refusal

    with pipeline.editing() as db:
        _, found = deciding.find(db, key)
        chosen = _having(found, "applied")
        if not chosen:
            _nothing_to(found, "undo", "undone", f"Nothing is applied under {key!r}")
        try:
            previews = [drafts.to_undo(change) for change in chosen]
        except Refusal as refusal:
            raise UserError(f"Did not undo {key}: {refusal}. Mend that and try again.") from None
        for change in chosen:
            deciding.undo(db, change)
    for change, preview in zip(chosen, previews, strict=True):
        if fault := _fault(change.id, "undone"):
            raise UserError(f"Did not undo {change.id} in {short(change.path)}: {fault}. Mend that and try again.")
        if preview.before == preview.after:
            click.echo(f"{short(change.path)} no longer has {change.id} as it was written, so it stays as you left it.")
        else:
            click.echo(f"Undid {change.id} in {short(change.path)}. It will not be applied again.")


def outcome(change: Change) -> str:
    """Why an approved change was not written after all; empty if it was."""
    return _fault(change.undoes, "undone") if change.undoes else _fault(change.id, "applied")


def done(change: Change) -> str:
    if change.undoes:
        return f"Undid {change.undoes} in {short(change.path)}."
    return f"Applied {change.id} to {short(change.path)}. To take it back: skillmend undo {change.id}"


def short(path: Path | str) -> str:
    path = Path(path)
    if path.is_relative_to(Path.cwd()) and Path.cwd() != Path("/"):
        return str(path.relative_to(Path.cwd()))
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _fault(key: str, wanted: str) -> str:
    with database.reading() as db:
        change = store.get(db, key)
    return "" if change.status == wanted else change.reason


def _having(found: Sequence[Change], *statuses: str) -> list[Change]:
    return [change for change in found if change.status in statuses]


def _nothing_to(found: Sequence[Change], verb: str, already: str, fault: str) -> None:
    """Doing it twice is no error."""
    if verb == "reject" and (applied := _having(found, "applied")) and not _having(found, already):
        raise UserError(f"{applied[0].id} is applied. `skillmend undo {applied[0].id}` takes it back.")
    if not (same := _having(found, already)):
        raise UserError(f"{fault}. `skillmend changes` shows what there is to {verb}.")
    click.echo(f"{same[0].id} is already {already}.")


def _entry(change: Change) -> dict[str, object]:
    keys = ("id", "lesson", "path", "status", "diff", "reason", "automatic", "session", "at", "notes", "undoes")
    return {key: getattr(change, key) for key in keys}
