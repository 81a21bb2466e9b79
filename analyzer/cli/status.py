import click

from analyzer import __version__, config
from analyzer.cli.output import print_json
from analyzer.daemon import control
from analyzer.errors import UserError
from analyzer.hook import jobs, launch, places
from analyzer.publish.wording import count
from analyzer.review import counts
from analyzer.setup import health
from analyzer.store import database, listing, relearn, sessions, totals


def status(as_json: bool) -> None:
    """Analyze whatever is pending, then show where things stand."""
    settings = config.load()
    with database.reading() as db:
        owed = totals.work_is_owed(db) or health.advice(db) or relearn.settings_changed(db, settings)
    if owed or jobs.owed() or control.fault():
        from analyzer.daemon import worker

        worker.drain()
    with database.reading() as db:
        read, lessons, changes = sessions.count(db), totals.lessons(db), totals.changes(db)
        statuses = [row.status for row in counts.counted(db, listing.rows(db))]
        asked = to_review(db) if changes.get("proposed") or "waiting" in statuses else ""
        problems = list(filter(None, [_hooks(), health.analyzer(), health.queue(), health.transcripts(db)]))
    running = launch.running()
    if as_json:
        numbers = {"sessions": read, "lessons": lessons, "changes": changes, "failed": len(jobs.names(jobs.FAILED))}
        print_json({"version": __version__, "home": places.home(), "daemon": running, **numbers, "problems": problems})
        return
    click.secho(f"skillmend {__version__}", bold=True)
    click.echo(f"Sessions  {read:,} analyzed")
    click.echo(f"Lessons   {f'{len(statuses):,}: {counts.by_status(statuses)}' if statuses else 'none yet'}")
    click.echo(f"Changes   {_tally(changes)}")
    click.echo(f"Daemon    {'running' if running else 'idle; the stop hook starts it'}")
    click.echo(f"Data      {places.home()}\n")
    for problem in problems:
        click.secho(f"! {problem}", fg="yellow")
    if asked:
        click.echo(asked)
    elif statuses or read:
        click.echo("`skillmend lessons` lists what was learned, and `skillmend report` charts it.")
    else:
        click.echo("`skillmend replay` learns from your past sessions, and `skillmend demo` shows an example.")


def to_review(db: database.Db) -> str:
    """A sentence on how many questions `review` has; empty if it has none."""
    from analyzer.review import agenda

    projects = [question.item.lesson.project for question in agenda.questions(db)]
    if not projects:
        return ""
    here = listing.current_project(db)
    if here and (own := projects.count(here)) < len(projects):
        everywhere = f"`skillmend review --all` has {count(len(projects), 'question')} for you"
        return f"{everywhere}; {own or 'none'} of them here." if len(projects) > 1 else f"{everywhere}, elsewhere."
    return f"`skillmend review` has {count(len(projects), 'question')} for you."


def _hooks() -> str:
    try:
        return health.hooks()
    except UserError as error:
        return str(error)


def _tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(numbers.items(), key=lambda pair: -pair[1])) or "none yet"
