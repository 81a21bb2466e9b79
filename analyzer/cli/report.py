from pathlib import Path

import click

from analyzer import files
from analyzer.errors import UserError
from analyzer.hook import places
from analyzer.store import database


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Where to write it, or - for standard output.  [default: report.html in the data folder]",
)
@click.option("--project", type=click.Path(path_type=Path), help="Only the project that this folder belongs to.")
@click.option("--open", "launch", is_flag=True, help="Open it in your browser.")
def report(output: Path | None, project: Path | None, launch: bool) -> None:
    """Write one HTML page: repeats over time, the costliest causes, lessons, friction and changes.

    The page needs no network and holds only measured counts. The command prints its path.

    \b
    Example:
      skillmend report --open
      skillmend report --project . -o report.html
    """
    from analyzer.publish.report import draw

    if output and not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent}. Make it, or give another --output.")
    with database.reading() as db:
        page = draw(db, places.project_of(str(project.resolve())) if project else None).encode(errors="replace")
    if str(output) == "-":
        click.echo(page, nl=False)
        return
    if output:
        output.write_bytes(page)
    else:
        files.replace(output := Path(places.data_folder(), "report.html"), page)
    click.echo(output)
    if launch:
        import webbrowser

        if not webbrowser.open(output.resolve().as_uri()):
            raise UserError("No browser could be started. Open that file yourself.")
