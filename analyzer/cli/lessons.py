"""Looking at lessons, and overruling one. Looking must be quick, so it imports none of the pipeline."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import get_args

import click

from analyzer.cli.output import json_option, print_diff, print_json, print_table
from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.model import TRANSCRIPT, Finding, Json, Lesson, Status
from analyzer.publish import names
from analyzer.publish import wording as say
from analyzer.review import counts
from analyzer.store import changes, database, findings, listing, views
from analyzer.store import lessons as stored
from analyzer.store.changes import Change
from analyzer.store.listing import Row

MOST_EVIDENCE = 10


@click.command()
@click.option("-a", "--all", "everything", is_flag=True, help="Every project, and weak or retired lessons too.")
@click.option(
    "--status",
    "statuses",
    type=click.Choice(get_args(Status), case_sensitive=False),
    multiple=True,
    help="Only lessons with this status. May be repeated.",
)
@json_option
def lessons(everything: bool, statuses: tuple[str, ...], as_json: bool) -> None:
    """List this project's lessons that are advised or wait for you, the most repeated first.

    Outside any project, it lists those of all projects. --json implies --all.

    \b
    Example:
      skillmend lessons
      skillmend lessons --all --status withdrawn
    """
    with database.reading() as db:
        rows, project = listing.rows(db), listing.current_project(db)
        counted = [] if as_json or everything or statuses else counts.counted(db, rows)
    rows = [row for row in rows if (row.status in statuses if statuses else row.status not in say.HIDDEN)]
    if as_json:
        print_json({"lessons": list(map(_entry, rows))})
        return
    if not rows:
        click.echo(f"No lesson is {' or '.join(statuses)}." if statuses else _NOTHING_YET)
        return
    is_here = bool(project) and not everything
    shown = [row for row in (rows if everything or statuses else counted) if not is_here or row.project == project]
    if shown:
        _print_rows(shown, with_project=not is_here)
    if any(row.status == "waiting" for row in shown):
        click.echo("\nA waiting lesson needs your approval. `skillmend review` asks for it.", err=True)
    if more := len(rows) - len(shown):
        lead = f"\n{more:,} more" if shown else f"Nothing to advise here; {say.count(more, 'lesson')}"
        click.echo(f"{lead} with `skillmend lessons --all`.", err=bool(shown))


_NOTHING_YET = "No lessons yet. `skillmend replay` learns from your past sessions."


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@json_option
@click.pass_context
def search(ctx: click.Context, text: tuple[str, ...], as_json: bool) -> None:
    """Find the lessons, of any project, whose advice, failing call, error or skill holds every word of TEXT.

    Words are plain text in any letter case, even those that look like options. To find --json, put -- before it.

    \b
    Example:
      skillmend search gh --stat
    """
    if text == ("-h",):  # as a real option, it would also be found inside `-path`
        click.echo(ctx.get_help())
        return
    if not (words := " ".join(text).split()):
        raise UserError("There is nothing to search for. Give a word, as in `skillmend search pytest`.")
    with database.reading() as db:
        rows = [row for row in listing.matching(db, words) if row.status not in say.HIDDEN]
    if as_json:
        print_json({"lessons": list(map(_entry, rows))})
    elif rows:
        _print_rows(rows, with_project=True)
    else:
        click.echo(f"No lesson matches {' '.join(words)!r}.")


@click.command()
@click.argument("lesson_id", metavar="ID")
@json_option
def show(lesson_id: str, as_json: bool) -> None:
    """Show a lesson: its evidence, how its score adds up, whether it helped, and its changes.

    The first few characters of the id are enough.

    \b
    Example:
      skillmend show 22e179
    """
    with database.reading() as db:
        lesson = stored.find(db, lesson_id)
        evidence, edits = findings.of_lesson(db, lesson.id), changes.of_lesson(db, lesson.id)
        paths = [os.path.join(places.home(), path) for path in views.owned(db, f"lesson {lesson.id}")]
    pattern = next(filter(os.path.exists, paths), None)
    if not as_json:
        _print_lesson(lesson, pattern, evidence, edits)
        return
    fields = ("id", "advice", "confidence", "sessions", "status", "reason", "category", "project", "outcome")
    score = [{"reason": reason, "confidence": points / 10} for reason, points in lesson.score]
    changed = [{"id": edit.id, "path": edit.path, "status": edit.status, "diff": edit.diff} for edit in edits]
    rest = {"score": score, "pattern": pattern, "findings": evidence, "changes": changed}
    print_json({field: getattr(lesson, field) for field in fields} | rest)


@click.command()
@click.argument("lesson_id", metavar="ID")
def forget(lesson_id: str) -> None:
    """Erase a lesson, for good: more evidence does not bring it back.

    Its text leaves the database, the logs and the patterns. An edit that it made to a skill stays until you undo it.

    \b
    Example:
      skillmend forget 22e179
    """
    from analyzer import pipeline

    with database.reading() as db:
        stored.find(db, lesson_id)  # so that a mistyped id creates no data folder
    lesson = pipeline.forget(lesson_id)
    with database.reading() as db:
        applied = [change for change in changes.of_lesson(db, lesson.id) if change.status == "applied"]
    if lesson.status == "forgotten":
        click.echo(f"Already forgot {lesson.id}.")
    else:
        click.echo(f"Forgot {lesson.id}: {say.line(lesson.advice)}")
    for change in applied:
        click.echo(f"Its edit to {say.place(change.path)} stays; `skillmend undo {change.id}` takes it back.")


@click.command()
@click.argument("lesson_id", metavar="ID")
def confirm(lesson_id: str) -> None:
    """Make a lesson confirmed, whatever its score and whatever later sessions show. A fix that waits is approved.

    \b
    Example:
      skillmend confirm 22e179
    """
    from analyzer.review import overruling

    lesson = _overrule(lesson_id, overruling.confirm)
    click.echo(f"Confirmed {lesson.id}: {say.line(lesson.advice)}")


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("lesson_id", metavar="ID")
@click.argument("text", nargs=-1, required=True)
def reword(lesson_id: str, text: tuple[str, ...]) -> None:
    """Give a lesson your own words, which agents are told from now on. They may hold no secret and no bypass.

    \b
    Example:
      skillmend reword 22e179 'Deploy with `./shipit push --env`.'
    """
    from analyzer.review import overruling

    lesson = _overrule(lesson_id, lambda db, found: overruling.reword(db, found, " ".join(text)))
    click.echo(f"Reworded {lesson.id}: {say.line(lesson.advice)}")
    if not lesson.briefed:
        click.echo(f"It is {lesson.status}, and not in the brief. `skillmend confirm {lesson.id}` puts it there.")


def _overrule(typed: str, decide: Callable[[database.Db, Lesson], None]) -> Lesson:
    """Returns the lesson as it is afterwards."""
    from analyzer import pipeline

    with database.reading() as db:
        stored.find(db, typed)  # so that a mistyped id creates no data folder
    with pipeline.editing() as db:
        decide(db, stored.find(db, typed))
    with database.reading() as db:
        return stored.find(db, typed)


def _entry(row: Row) -> Json:
    entry = {"id": row.id, "advice": row.advice, "confidence": row.points / 10, "sessions": row.sessions}
    rest = {"category": row.category, "project": row.project, "source": row.source, "last_seen": row.last_seen}
    return {**entry, "status": row.status, **rest}


def _print_rows(rows: Sequence[Row], *, with_project: bool) -> None:
    if with_project and sys.stdout.isatty():  # a column for the project would leave the advice too little room
        for number, path in enumerate(dict.fromkeys(row.project for row in rows)):
            if number:
                click.echo()
            click.secho(say.line(say.place(path)), fg="cyan")
            _print_rows([row for row in rows if row.project == path], with_project=False)
        return

    def cells(row: Row) -> list[str]:
        project = [say.line(names.project(row.project))] if with_project else []
        return [row.id, *project, str(row.sessions), f"{row.points / 10:.1f}", row.status, say.line(row.advice)]

    project_heading = ["PROJECT"] if with_project else []
    print_table(["ID", *project_heading, "SESSIONS", "SCORE", "STATUS", "ADVICE"], list(map(cells, rows)))


def _print_lesson(lesson: Lesson, pattern: str | None, evidence: Sequence[Finding], edits: list[Change]) -> None:
    best = lesson.best
    click.secho(say.line(lesson.advice), bold=True)
    held = lesson.fix.advice if lesson.fix and lesson.status == "waiting" else ""
    facts = {
        "Lesson": lesson.id,
        "Status": f"{lesson.status}: {lesson.reason}" if lesson.reason else lesson.status,
        "Category": lesson.category,
        "Project": say.place(lesson.project),
        "Taught by": ", ".join(say.place(teacher.path, lesson.project) for teacher in lesson.teachers),
        "Failure": say.failure(best) if best.source == TRANSCRIPT and best.problem else "",
        "Held fix": held if held != lesson.advice else "",
        "Pattern": say.place(pattern or ""),
    }
    _section("", [f"{name:9} {value}" for name, value in facts.items() if value])
    _section(
        f"Confidence {lesson.confidence:.1f}", [f"{points / 10:+.1f}  {reason}" for reason, points in lesson.score]
    )
    seen = [f"{say.moment(f.at)}  {f.session[:8]:8}  {say.recovery(f)}" for f in evidence[::-1][:MOST_EVIDENCE]]
    if earlier := len(evidence) - len(seen):
        seen.append(f"and {earlier:,} earlier, which --json lists")
    _section(f"Seen in {say.count(lesson.sessions, 'session')}", seen)
    if best.source == TRANSCRIPT:
        _section("Outcome", say.outcome(lesson.outcome))
    for change in edits:
        why = [change.reason] if change.reason and change.status == "proposed" else []
        _section(f"Change {change.id}, {change.status}", [say.place(change.path), *why])
        print_diff(change.diff)
    if lesson.status == "waiting":
        approve = f"apply {lesson.id}" if best.source == TRANSCRIPT and not edits else "review"
        click.echo(f"\n`skillmend {approve}` approves it, and `skillmend forget {lesson.id}` drops it.")


def _section(heading: str, lines: list[str]) -> None:
    click.secho(f"\n{heading}" if heading else "", bold=True)
    for line in lines:
        click.echo(f"  {say.line(line)}")
