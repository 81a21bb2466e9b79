import math

import click

from analyzer.cli.output import json_option, print_json
from analyzer.daemon import control
from analyzer.errors import UserError
from analyzer.hook import jobs, launch


@click.group()
def daemon() -> None:
    """Start, stop or inspect the background analyzer.

    You rarely need this: the stop hook starts it, and it exits after five idle minutes.

    \b
    Example:
      skillmend daemon status
    """


@daemon.command()
def start() -> None:
    """Start it in the background, and retry the jobs that were set aside.

    \b
    Example:
      skillmend daemon start
    """
    click.echo("Started the daemon." if control.start() else "The daemon is already running.")


@daemon.command()
def stop() -> None:
    """Stop it after the job in hand. The next stop hook starts it again.

    \b
    Example:
      skillmend daemon stop
    """
    click.echo("Stopped the daemon." if control.stop() else "The daemon is not running.")


@daemon.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it runs, and what is queued.

    \b
    Example:
      skillmend daemon status --json
    """
    running, pid, fault = launch.running(), control.pid(), control.fault()
    pending, failed = len(jobs.owed()), len(jobs.names(jobs.FAILED))
    if as_json:
        print_json({"running": running, "pid": pid, "pending": pending, "failed": failed, "fault": fault})
        return
    state = "running" if running else "not running"
    click.echo(f"The daemon is {state} as process {pid}." if pid else f"The daemon is {state}.")
    click.echo(f"Jobs: {pending} queued, {failed} set aside. Log: {control.log_path()}")
    if fault:
        click.echo(f"It cannot work: {fault}")


@daemon.command()
@click.option("--idle", type=click.FloatRange(0), metavar="SECONDS", help="Exit after this long without work.")
def run(idle: float | None) -> None:
    """Run it in the foreground until Ctrl-C, and print its log.

    \b
    Example:
      skillmend daemon run --idle 60
    """
    from analyzer.daemon import loop

    if (lock := launch.take_lock()) is None:
        raise UserError("The daemon is already running. Stop it first with `skillmend daemon stop`.")
    loop.serve(lock, math.inf if idle is None else idle, echo=True)
