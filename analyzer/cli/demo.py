import shlex
import tempfile
from pathlib import Path

import click

from analyzer.changes import diffs
from analyzer.cli.output import print_diff
from analyzer.errors import UserError
from analyzer.hook import advise, places
from analyzer.publish import names
from analyzer.setup import example
from analyzer.store import changes, database, lessons, sessions


@click.command()
@click.option("--keep", type=click.Path(path_type=Path), metavar="FOLDER", help="Run in this new folder, and keep it.")
def demo(keep: Path | None) -> None:
    """Mend an example skill in a scratch folder, and show the diff, the log and the pattern.

    The example's sessions are made up, and the analysis is real. None of your files is read or changed.

    \b
    Example:
      skillmend demo --keep example
      SKILLMEND_HOME=example/.claude/skillmend skillmend report --open
    """
    if keep and keep.exists() and not (keep.is_dir() and not any(keep.iterdir())):
        raise UserError(f"{keep} is already in use. Give --keep a new or empty folder.")
    with tempfile.TemporaryDirectory() as scratch, example.living_in(home := Path(keep or scratch).resolve()):
        _show(home / "shop", example.play(home / "shop"))
        data = places.home()
    if keep:
        click.echo(f"\nTo look around: SKILLMEND_HOME={shlex.quote(data)} skillmend report --open")
    else:
        click.echo("\nNothing was kept. `skillmend demo --keep FOLDER` keeps the files, with a report to open.")


def _show(project: Path, skill_before: str) -> None:
    with database.reading() as db:
        (change,) = changes.select(db, "applied")
        lesson, session = lessons.find(db, change.lesson), sessions.get(db, change.session)
    assert session
    _heading("A session followed the `deploy` skill, failed and found the fix. skillmend mended the skill:")
    skill = Path(change.path)
    print_diff(diffs.whole(str(skill.relative_to(project)), skill_before, skill.read_text(encoding="utf-8")))
    for heading, name in (("It wrote a post-mortem", names.log(session)), ("And a pattern", names.pattern(lesson))):
        _heading(f"\n{heading}, {name}:")
        _quote(Path(places.home(), name).read_text(encoding="utf-8"))
    _heading("\nThe next session in that project starts with:")
    _quote(advise.context({"hook_event_name": "SessionStart", "cwd": str(project)}))


def _heading(text: str) -> None:
    click.secho(f"{text}\n", bold=True)


def _quote(text: str) -> None:
    click.echo("\n".join(f"  {line}".rstrip() for line in text.splitlines()))
