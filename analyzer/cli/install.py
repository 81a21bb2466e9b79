import compileall
import shutil
import sys
from pathlib import Path

import click

from analyzer import config
from analyzer.daemon import control
from analyzer.hook import launch, places
from analyzer.setup import bundled, removal, settings

FROM_HISTORY = "it was learned from sessions older than the install"


@click.command()
@click.option("--learn", is_flag=True, help="Then learn from your transcripts, only proposing skill edits.")
@click.pass_context
def install(ctx: click.Context, learn: bool) -> None:
    """Register the hooks in Claude Code's settings.json, and copy the bundled skills.

    Your other settings stay, and running it again is safe. With --learn and no transcripts, it shows the demo.

    \b
    Example:
      skillmend install --learn
    """
    config.load()
    settings.load()
    places.data_folder()
    compileall.compile_dir(settings.ENTRY.parent, quiet=2)
    changed = settings.register()
    click.echo(f"{'Registered the hooks' if changed else 'The hooks are already registered'} in {settings.path()}.")
    kept = bundled.install()
    click.echo(f"Copied {len(bundled.names()) - len(kept)} skills to {bundled.folder()}.")
    _say_kept(kept)
    control.stop()  # it may be an older version
    control.retry_failed()
    launch.resume()
    click.echo(f"New Claude Code sessions are analyzed as they stop. The data is kept in {places.home()}.")
    if learn:
        _learn(ctx)


@click.command()
@click.option("--purge", is_flag=True, help="Also delete all that was learned, and what install.sh put in place.")
def uninstall(purge: bool) -> None:
    """Remove our hooks and bundled skills, and stop the daemon.

    Skills that were mended stay mended: `skillmend changes` lists the edits, and `undo` takes one back.

    \b
    Example:
      skillmend uninstall --purge
    """
    changed = settings.unregister()
    click.echo(f"{'Removed the hooks from' if changed else 'No hooks of ours were in'} {settings.path()}.")
    _say_kept(bundled.uninstall())
    control.stop()
    if not purge:
        click.echo(f"What was learned stays in {places.home()}. `skillmend uninstall --purge` deletes it.")
        return
    if left := removal.remove_data():
        names = ", ".join(path.name for path in left)
        click.echo(f"Deleted the database. {places.home()} holds other files too, so these are left to you: {names}.")
    else:
        click.echo(f"Deleted the data in {places.home()}.")
    if removal.is_private_environment():
        for link in removal.links():
            link.unlink()
        shutil.rmtree(sys.prefix)
        click.echo(f"Deleted the program in {sys.prefix}.")
    else:
        click.echo("Remove the program with the tool that installed it, such as `pipx uninstall skillmend`.")


def _say_kept(skills: list[Path]) -> None:
    for skill in skills:
        click.echo(f"Left {skill} as you have it.")


def _learn(ctx: click.Context) -> None:
    from analyzer.cli import replay
    from analyzer.cli.demo import demo
    from analyzer.clients.claude import locate

    click.echo()
    if transcripts := locate.expand([]):
        replay.summarize(replay.run(transcripts, propose_only=FROM_HISTORY), len(transcripts))
    else:
        click.echo("You have no transcripts yet, so here is the demo.\n")
        ctx.invoke(demo)
