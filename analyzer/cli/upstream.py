from pathlib import Path

import click

from analyzer.errors import UserError
from analyzer.store import database


@click.command()
@click.argument("key", metavar="CHANGE")
@click.option("--file", "to_file", is_flag=True, help="File it with gh, once you confirm.")
def upstream(key: str, to_file: bool) -> None:
    """Print an issue draft for a change to a skill that lives elsewhere, such as a plugin's.

    CHANGE is a change's id or its lesson's. `--file` files only in the repository that the plugin's own manifest
    names, and only if no issue there makes the same request.

    \b
    Example:
      skillmend upstream 3f2a --file
    """
    from analyzer.documents import disk
    from analyzer.people import upstream as issues
    from analyzer.people.programs import Failed
    from analyzer.review import deciding

    with database.reading() as db:
        target = deciding.find(db, key)
    lesson = target.lesson
    found = [change for change in target.changes if change.skill and not change.undoes]
    if not (lesson and found):
        raise UserError(f"{key!r} changes no skill. `skillmend changes` lists the ones that do.")
    draft = issues.draft(max(found, key=lambda change: disk.in_plugin_cache(Path(change.path))), lesson)
    click.echo(f"{click.style(draft.title, bold=True)}\n\n{draft.body}", nl=False)
    if not to_file:
        hint = f"Add --file to file it in {draft.repository}."
        click.echo(f"\n{f'File it yourself: {draft.obstacle}.' if draft.obstacle else hint}", err=True)
        return
    try:
        if url := issues.existing(draft):
            click.echo(f"\nAlready filed: {url}")
            return
    except Failed as cause:
        raise UserError(f"Not filed: {cause}. You can file the draft above yourself.") from None
    if not click.confirm(f"\nFile this issue in {draft.repository}, under your name?"):
        click.echo("Not filed.")
        return
    try:
        click.echo(f"Filed and read back: {issues.file(draft)}")
    except Failed as cause:
        raise UserError(f"Filing was not verified: {cause}. Trying again is safe: it searches first.") from None
