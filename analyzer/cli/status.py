import click

from analyzer import __version__, config
from analyzer.cli.output import print_json
from analyzer.daemon import control
from analyzer.errors import UserError
from analyzer.hook import jobs, launch, places
from analyzer.setup import health
from analyzer.store import database, relearn, sessions, totals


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
        problems = list(filter(None, [_hooks(), health.analyzer(), health.queue(), health.transcripts(db)]))
    running = launch.running()
    if as_json:
        counts = {"sessions": read, "lessons": lessons, "changes": changes, "failed": len(jobs.names(jobs.FAILED))}
        print_json({"version": __version__, "home": places.home(), "daemon": running, **counts, "problems": problems})
        return
    click.secho(f"skillmend {__version__}", bold=True)
    click.echo(f"Sessions  {read:,} analyzed")
    click.echo(f"Lessons   {_tally(lessons)}")
    click.echo(f"Changes   {_tally(changes)}")
    click.echo(f"Daemon    {'running' if running else 'idle; the stop hook starts it'}")
    click.echo(f"Data      {places.home()}\n")
    for problem in problems:
        click.secho(f"! {problem}", fg="yellow")
    if changes.get("proposed") or lessons.get("waiting"):
        click.echo("`skillmend review` goes through what waits for you.")
    elif lessons:
        click.echo("`skillmend lessons` lists what was learned, and `skillmend report` charts it.")
    else:
        click.echo("`skillmend replay` learns from your past sessions, and `skillmend demo` shows an example.")


def _hooks() -> str:
    try:
        return health.hooks()
    except UserError as error:
        return str(error)


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(counts.items(), key=lambda pair: -pair[1])) or "none yet"
