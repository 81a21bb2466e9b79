import os
from collections import defaultdict
from pathlib import Path

import click

from analyzer import config, pipeline
from analyzer.changes import diffs
from analyzer.cli.output import json_option, print_diff, print_json
from analyzer.documents import exported
from analyzer.documents.errors import CannotEdit
from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.publish.wording import count, from_here, line, place
from analyzer.store import database, lessons
from analyzer.team import export as exporting
from analyzer.team.export import Export


@click.command()
@click.argument("lesson_ids", metavar="[ID]...", nargs=-1)
@click.option("--write", is_flag=True, help="Make the edit. Without this, it is only shown.")
@json_option
def export(lesson_ids: tuple[str, ...], write: bool, as_json: bool) -> None:
    """Keep this project's confirmed lessons in a short section of its instruction file, for your team.

    It leaves out whatever may be true only on this machine. Lines that anyone has edited or deleted stay that way,
    unless you name a deleted lesson's ID.

    \b
    Example:
      skillmend export
      skillmend export --write
    """
    project, checkout = places.project_of(os.getcwd()), Path(places.checkout_of(os.getcwd()) or os.getcwd())
    if config.load().ignores(places.clone_of(os.getcwd())):
        raise UserError(f"{place(str(checkout))} is in `ignored_projects`, so there is nothing to export.")
    with pipeline.editing() if write else database.reading() as db:
        named = [lessons.find(db, typed) for typed in lesson_ids]
        for lesson in named:
            if lesson.project != project:
                raise UserError(f"Lesson {lesson.id} belongs to {place(lesson.project)}. Export it from there.")
            if lesson.status != "confirmed":
                raise UserError(f"Lesson {lesson.id} is {lesson.status}, and only confirmed lessons are exported.")
        try:
            planned = exporting.plan(db, project, checkout, [lesson.id for lesson in named])
            if write:
                exporting.write(db, planned, project)
        except CannotEdit as error:
            raise UserError(f"Cannot export to the instruction file: {error}. Mend that and try again.") from None
    name = from_here(planned.path)
    diff = diffs.whole(name, planned.before or "", planned.after or "")
    if as_json:
        added = [lesson.id for lesson, _ in planned.added]
        left_out = [{"lesson": lesson.id, "reason": reason} for lesson, reason in planned.left_out]
        written = write and bool(diff)
        print_json({"path": str(planned.path), "diff": diff, "written": written, "added": added, "left_out": left_out})
        return
    if diff:
        print_diff(diff)
        click.echo()
    _explain(planned)
    if diff and write:
        click.echo(f"Wrote {name}. Commit it, and your team's agents read it too.")
    elif diff:
        click.echo(f"`skillmend export --write{''.join(f' {typed}' for typed in lesson_ids)}` makes this edit.")
    elif exported.START in (planned.before or ""):
        click.echo(f"{name} is up to date.")
    else:
        click.echo("Nothing to export here. `skillmend lessons` lists what is known, and `confirm ID` confirms one.")


def _explain(planned: Export) -> None:
    for _, removed, why in planned.removed:
        if why:
            click.echo(f"No longer advised, since {why}: {line(removed.text)}")
    for edited, why in planned.doubted:
        click.echo(f"No longer advised, since {why}, but edited by hand and so left to you: {line(edited.text)}")
    by_reason = defaultdict(list)
    for lesson, reason in planned.left_out:
        by_reason[reason].append(lesson.id)
    for reason, ids in by_reason.items():
        others = f" and {count(len(ids) - 3, 'other')}" if len(ids) > 3 else ""
        click.echo(f"Left out {', '.join(ids[:3])}{others}: {reason}.")
