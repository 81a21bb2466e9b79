import os
from collections.abc import Sequence
from dataclasses import replace

import click

from analyzer.cli import written
from analyzer.cli.output import json_option, print_diff, print_json
from analyzer.errors import UserError
from analyzer.publish.wording import count, from_here
from analyzer.store import changes as store
from analyzer.store import database, listing
from analyzer.store.changes import Change

STATUSES = ("proposed", "applied", "rejected", "undone")
_COLOURS = {"proposed": "yellow", "applied": "green"}


@click.command()
@click.option("--status", type=click.Choice(STATUSES), help="Only the changes with this status.")
@click.option("-a", "--all", "everything", is_flag=True, help="Every project's changes, and not only this one's.")
@json_option
def changes(status: store.ChangeStatus | None, everything: bool, as_json: bool) -> None:
    """List this project's edits to skills and instruction files, oldest first.

    `…` stands for your file's own words, which skillmend does not store. `review` shows the whole diff.

    \b
    Example:
      skillmend changes --status proposed
    """
    with database.reading() as db:
        every, project = store.select(db, status), "" if everything else listing.current_project(db)
        projects = {row.id: row.project for row in listing.rows(db)}
    found = [change for change in every if not project or projects.get(change.lesson, project) == project]
    if as_json:
        print_json({"changes": [_entry(change) for change in found]})
        return
    for change in found:
        label = click.style(change.status.ljust(8), fg=_COLOURS.get(change.status))
        click.echo(f"{click.style(change.id, bold=True)}  {label}  {from_here(change.path)}  (lesson {change.lesson})")
        if change.status == "proposed" and change.reason:
            click.echo(f"Needs review: {change.reason}.")
        for note in change.notes:
            click.echo(f"Note: {note}")
        if change.diff:
            print_diff(change.diff.split("\n", 2)[2])
        click.echo()
    if not found:
        click.echo(f"No {status + ' ' if status else ''}changes.")
    if elsewhere := len(every) - len(found):
        click.echo(f"Other projects have {count(elsewhere, 'change')}: `skillmend changes --all`.")
    if proposed := [change for change in found if change.status == "proposed"]:
        from analyzer.changes import drafts

        can_apply = all(drafts.is_writable(change, projects.get(change.lesson, "/")) for change in proposed)
        by_id = ", or `skillmend apply ID` and `skillmend reject ID`" if can_apply else ""
        click.echo(f"Decide with `skillmend review{' --all' if everything else ''}`{by_id}.")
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
    from analyzer.review import deciding

    with pipeline.editing() as db:
        target = deciding.find(db, key)
        if not (lesson := target.lesson):
            raise UserError(f"The evidence for {key!r} is gone. Use `skillmend reject` or `skillmend undo` on it.")
        chosen = deciding.to_apply(db, target)
        approval = deciding.approve(db, lesson, chosen)
    if approval.released:
        click.echo(f"Approved lesson {lesson.id}: {lesson.fix.advice if lesson.fix else lesson.advice}")
    elif not chosen:
        _nothing_to(target.changes, "apply", "applied", f"Lesson {lesson.id} is {lesson.status} and proposes no change")
    failed = []
    for change in chosen:
        if fault := approval.obstacles.get(change.id) or written.fault(change):
            failed.append(f"{change.id} to {from_here(change.path)}: {fault}")
        else:
            click.echo(written.done(change))
    if failed:
        raise UserError(f"Did not apply {'; '.join(failed)}. It stays proposed: `skillmend reject` drops it.")


@click.command()
@click.argument("key", metavar="ID")
def reject(key: str) -> None:
    """Turn a proposed change down, so that it is not offered again.

    The id of a lesson that waits for approval turns that down too.

    \b
    Example:
      skillmend reject 3f2a
    """
    from analyzer import pipeline
    from analyzer.review import deciding

    with pipeline.editing() as db:
        target = deciding.find(db, key)
        chosen = target.having("proposed")
        forgotten = deciding.reject(db, replace(target, changes=chosen))
    for change in chosen:
        click.echo(f"Rejected {change.id}. {from_here(change.path)} stays as it is.")
    if target.lesson and forgotten:
        click.echo(f"Lesson {target.lesson.id} will not be advised.")
    elif not chosen:
        if (applied := target.having("applied")) and not target.having("rejected"):
            raise UserError(f"{applied[0].id} is applied. `skillmend undo {applied[0].id}` takes it back.")
        _nothing_to(target.changes, "reject", "rejected", f"Nothing is proposed under {key!r}")


@click.command()
@click.argument("key", metavar="ID")
def undo(key: str) -> None:
    """Take an applied change back. It never applies itself again, and your own edits to the file stay.

    \b
    Example:
      skillmend undo 3f2a
    """
    from analyzer import pipeline
    from analyzer.changes import drafts
    from analyzer.documents.errors import CannotEdit
    from analyzer.review import deciding

    with pipeline.editing() as db:
        target = deciding.find(db, key)
        chosen = target.having("applied")
        if not chosen:
            _nothing_to(target.changes, "undo", "undone", f"Nothing is applied under {key!r}")
        for change in chosen:
            if change.checkout and not os.path.isdir(change.checkout) and not os.path.lexists(change.path):
                raise UserError(f"Did not undo {change.id}: {change.checkout} is gone. If it moved, run this there.")
        try:
            previews = [drafts.to_undo(change) for change in chosen]
        except CannotEdit as refusal:
            raise UserError(f"Did not undo {key}: {refusal}. Mend that and try again.") from None
        for change in chosen:
            deciding.undo(db, change)
    for change, preview in zip(chosen, previews, strict=True):
        file = from_here(change.path)
        if fault := written.short_of(change.id, "undone"):
            raise UserError(f"Did not undo {change.id} in {file}: {fault}. Mend that and try again.")
        if preview.before == preview.after:
            click.echo(f"{file} no longer has {change.id} as it was written, so it stays as you left it.")
        else:
            click.echo(f"Undid {change.id} in {file}. It will not be applied again.")


def _nothing_to(found: Sequence[Change], verb: str, already: str, fault: str) -> None:
    """Doing it twice is no error."""
    if not (same := [change for change in found if change.status == already]):
        raise UserError(f"{fault}. `skillmend changes` shows what there is to {verb}.")
    click.echo(f"{same[0].id} is already {already}.")


def _entry(change: Change) -> dict[str, object]:
    from analyzer.changes import drafts

    keys = ("id", "lesson", "path", "status", "diff", "reason", "automatic", "session", "at", "notes", "undoes")
    return {key: getattr(change, key) for key in keys} | {"diff": drafts.shown_diff(change)}
