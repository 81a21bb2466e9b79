import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from analyzer.cli.output import json_option, print_json
from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.publish import wording as say
from analyzer.store import database, listing


@click.command()
@click.argument("session", default="")
@click.option("--edit", is_flag=True, help="Open it in $VISUAL or $EDITOR. A log that you edit is never rewritten.")
@json_option
def log(session: str, edit: bool, as_json: bool) -> None:
    """Show this project's latest post-mortem, or that of SESSION (an id, or the start of one).

    \b
    Example:
      skillmend log
      skillmend log 4f1c --edit
    """
    session, path = _find(session.strip())
    if edit:
        _edit(path)
        return
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if as_json:
        print_json({"session": session, "path": str(path), "text": text})
        return
    for line in text.removesuffix("\n").split("\n"):
        click.secho(line, bold=line.startswith("#") or None)
    if sys.stdout.isatty():
        click.secho(f"\n{say.place(str(path))}", dim=True)


def _find(typed: str) -> tuple[str, Path]:
    project = places.project_of(os.getcwd())
    with database.reading() as db:
        known = listing.logs(db, session=typed, project=None if typed else project)
    logs = [(session, path) for session, name in known if (path := Path(places.home(), name)).exists()]
    logs = [log for log in logs if log[0] == typed] or logs
    if not logs and not typed:
        raise UserError(
            f"No session in {say.place(project)} has a post-mortem. Run this in a project's folder, or name a session;"
            " `skillmend replay` analyzes past ones."
        )
    if not logs:
        cause = "its log was deleted" if known else "only a session with findings has one"
        raise UserError(f"No post-mortem for {typed!r}: {cause}. `skillmend show ID` names a lesson's sessions.")
    if typed and (count := len(dict(logs))) > 1:
        raise UserError(f"{count} sessions have an id that starts with {typed!r}. Give more of it.")
    return logs[0]


def _edit(path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(f"{editor} {shlex.quote(str(path))}", shell=True).returncode:  # a command line, as git reads it
        raise UserError(f"The editor `{editor}` failed. Set $EDITOR to another, or open {path} yourself.")
