"""The command line. A command's module is imported only when it runs."""

import io
import os
import sqlite3
import sys
from importlib import import_module

import click

from analyzer import __version__
from analyzer.errors import UserError
from analyzer.hook import clones, places

# heading -> command -> (module, summary). The command is the module's attribute of the same name.
COMMANDS = {
    "Look": {
        "lessons": ("lessons", "List what has been learned."),
        "show": ("lessons", "Show a lesson's evidence and how its score adds up."),
        "search": ("lessons", "Find lessons by words."),
        "log": ("log", "Show this project's latest post-mortem."),
        "report": ("report", "Write one HTML page of repeats, lessons and changes."),
    },
    "Decide": {
        "changes": ("changes", "List edits to skills and instruction files."),
        "review": ("review", "Go through the proposed changes, one at a time."),
        "apply": ("changes", "Apply a proposed change, or release a waiting lesson."),
        "reject": ("changes", "Turn a proposed change down."),
        "undo": ("changes", "Take an applied change back."),
        "confirm": ("lessons", "Make a lesson confirmed, whatever its score."),
        "reword": ("lessons", "Give a lesson your own words."),
        "forget": ("lessons", "Erase a lesson, for good."),
        "export": ("export", "Put confirmed lessons in the project's instruction file."),
    },
    "Learn": {
        "replay": ("replay", "Analyze transcripts, oldest first."),
        "consolidate": ("consolidate", "Merge duplicates and publish deferred findings."),
        "reflect": ("reflect", "Report what one session should teach your instruction files."),
        "retro": ("retro", "Learn from a branch's review comments and fix-up commits."),
        "close": ("close", "Ask six questions at the end of a task."),
        "feedback": ("feedback", "Record a validator's feedback and get retry guidance."),
        "add": ("add", "Take findings as JSON on standard input."),
        "upstream": ("upstream", "Draft an issue for a skill that lives elsewhere."),
    },
    "Set up": {
        "install": ("install", "Register the hooks and the bundled skills."),
        "uninstall": ("install", "Remove the hooks and the bundled skills."),
        "doctor": ("doctor", "Check each link of the chain, and print the fix."),
        "daemon": ("daemon", "Start, stop or inspect the background analyzer."),
        "demo": ("demo", "Mend an example skill in a scratch folder."),
        "completion": ("completion", "Print the completion script for your shell."),
    },
}
_NEVER_UPGRADE = ("completion", "daemon", "demo", "uninstall")
_MODULES = {name: module for group in COMMANDS.values() for name, (module, _) in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"analyzer.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(11), summary) for name, (_, summary) in group.items()])


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="skillmend")
@click.option("--json", "as_json", is_flag=True, help="Print the status as JSON.")
@click.pass_context
def cli(ctx: click.Context, as_json: bool) -> None:
    """Learn from a coding agent's failed calls, mend the skill that taught them, and tell the next session.

    With no command, analyze whatever is pending and show the status.

    \b
    Example:
      skillmend replay && skillmend lessons
    """
    if ctx.invoked_subcommand not in _NEVER_UPGRADE and {"--dry-run", "--help", "-h"}.isdisjoint(sys.argv):
        _upgrade()
        _enter()
    if ctx.invoked_subcommand is None:
        from analyzer.cli.status import status

        status(as_json)


def _upgrade() -> None:
    """The first command after an upgrade converts the data folder, so that none shows what must be wiped from it."""
    from analyzer.store import database

    try:
        if not database.needs_upgrade():
            return
    except UserError, OSError, sqlite3.Error:  # the command meets that too, and has its own way to say so
        return
    from analyzer import config, pipeline

    click.echo("Upgrading the data of an earlier release. This may read your past sessions again.", err=True)
    pipeline.upgrade(config.load())


def _enter() -> None:
    """In a clone that is new or has moved, a command acts on the files that are here."""
    known = clones.load(places.home())
    try:
        if known and clones.is_news(clone := places.clone_of(os.getcwd()), known):
            from analyzer import pipeline

            pipeline.enter(clone)
    except UserError, OSError, sqlite3.Error:
        return


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a character that we print
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="skillmend")
    except UserError as error:
        sys.exit(f"skillmend: {error}")
    except (OSError, sqlite3.OperationalError) as error:
        sys.exit(f"skillmend: {error}. Mend that and try again; `skillmend doctor` checks the rest.")
    except Exception as error:
        sys.exit(f"skillmend: crashed with {type(error).__name__}. Please report it with {_log_crash(error)}")


def _log_crash(error: Exception) -> str:
    """Keep where it happened, but not the message, which may quote a transcript."""
    import traceback

    path = os.path.join(places.data_folder("logs"), "crash.log")
    with open(path, "w", encoding="utf-8") as log:
        log.writelines([f"skillmend {__version__}\n", *traceback.format_tb(error.__traceback__), type(error).__name__])
    return path
