import compileall
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import click

from analyzer import config
from analyzer.clients import claude, hook_command, table, transcripts
from analyzer.clients.claude import settings as claude_settings
from analyzer.clients.client import Client
from analyzer.clients.hook_file import LeftToTheUser
from analyzer.daemon import control
from analyzer.errors import UserError
from analyzer.hook import launch, places
from analyzer.setup import bundled, removal
from analyzer.store import database

FROM_HISTORY = "it was learned from sessions older than the install"

client_option = click.option(
    "--client", "names", multiple=True, type=click.Choice(list(table.CLIENTS)), help="Only this client. Repeatable."
)


@click.command()
@client_option
@click.option("--learn", is_flag=True, help="Then learn from your transcripts, only proposing skill edits.")
@click.pass_context
def install(ctx: click.Context, names: tuple[str, ...], learn: bool) -> None:
    """Register the hooks with each client whose folder exists, and copy the bundled skills for Claude Code.

    Your other settings stay, and running it again is safe. With --learn and no transcripts, it shows the demo.

    \b
    Example:
      skillmend install --learn
    """
    config.load()
    clients = _named(names) or table.present() or [table.DEFAULT]
    places.data_folder()
    compileall.compile_dir(hook_command.PACKAGE, quiet=2)
    faults = _for_each(clients, _set_up)
    control.stop()  # it may be an older version
    control.retry_failed()
    launch.resume()
    if faults:
        raise UserError(" ".join(faults))
    click.echo(f"New sessions are analyzed as they stop. The data is kept in {places.home()}.")
    if learn:
        _learn(ctx)
    else:
        click.echo("`skillmend replay` learns from your past sessions, and `skillmend review` shows what it proposes.")


@click.command()
@client_option
@click.option("--purge", is_flag=True, help="Also delete all that was learned, and what install.sh put in place.")
def uninstall(names: tuple[str, ...], purge: bool) -> None:
    """Remove our hooks and bundled skills, and stop the daemon.

    Skills that were mended stay mended: `skillmend changes` lists the edits, and `undo` takes one back.

    \b
    Example:
      skillmend uninstall --purge
    """
    if names and purge:
        raise UserError("All clients share the data that --purge deletes. Leave out either --client or --purge.")
    faults = _for_each(_named(names) or table.present() or [table.DEFAULT], _take_down)
    control.stop()
    if faults:
        raise UserError(" ".join(faults))
    if not purge:
        click.echo(f"What was learned stays in {places.home()}. `skillmend uninstall --purge` deletes it.")
        return
    if left := removal.remove_data():
        others = ", ".join(path.name for path in left)
        click.echo(f"Deleted the database. {places.home()} holds other files too, so these are left to you: {others}.")
    else:
        click.echo(f"Deleted the data in {places.home()}.")
    if removal.is_private_environment():
        for link in removal.links():
            link.unlink()
        shutil.rmtree(sys.prefix)
        click.echo(f"Deleted the program in {sys.prefix}.")
    elif not claude_settings.runs_from_plugin():
        click.echo("Remove the program with the tool that installed it, such as `pipx uninstall skillmend`.")


def _named(names: tuple[str, ...]) -> list[Client]:
    return [table.CLIENTS[name] for name in dict.fromkeys(names)]


def _for_each(clients: list[Client], action: Callable[[Client], None]) -> list[str]:
    """Return the faults, so that one client's broken file does not hold up the others."""
    faults = []
    for client in clients:
        try:
            action(client)
        except UserError as error:
            faults.append(str(error))
    return faults


def _set_up(client: Client) -> None:
    file = client.hook_file()
    file.load()
    if client is claude:
        _set_up_skills()
        if claude_settings.runs_from_plugin():
            click.echo(f"{client.TITLE} has the hooks from the plugin.")
            return
    try:
        changed = file.register()
    except LeftToTheUser as reason:
        click.echo(file.to_add())
        raise UserError(f'{reason} Add the hooks above yourself, in place of any that end in "# skillmend".') from None
    click.echo(f"{'Registered the hooks' if changed else 'The hooks are already registered'} in {file.path}.")
    if obstacle := client.obstacle():
        click.secho(f"! {obstacle}", fg="yellow")


def _set_up_skills() -> None:
    if claude_settings.plugin_is_enabled():  # it brings the same skills
        _say_kept(bundled.uninstall())
        return
    kept = bundled.install()
    click.echo(f"Copied {len(bundled.names()) - len(kept)} skills to {bundled.folder()}.")
    _say_kept(kept)


def _take_down(client: Client) -> None:
    file = client.hook_file()
    try:
        changed = file.unregister()
    except LeftToTheUser as reason:
        raise UserError(f'{reason} Remove the hooks that end in "# skillmend" yourself.') from None
    click.echo(f"{'Removed the hooks from' if changed else 'No hooks of ours were in'} {file.path}.")
    if client is claude:
        _say_kept(bundled.uninstall())
        if claude_settings.plugin_is_enabled():
            click.echo("The plugin has hooks of its own. `claude plugin uninstall skillmend` removes them.")


def _say_kept(skills: list[Path]) -> None:
    for skill in skills:
        click.echo(f"Left {skill} as you have it.")


def _learn(ctx: click.Context) -> None:
    from analyzer.cli import replay, status
    from analyzer.cli.demo import demo

    click.echo()
    if found := transcripts.expand([]):
        replay.summarize(replay.run(found, propose_only=FROM_HISTORY), len(found), whole=True)
        with database.reading() as db:
            if not status.to_review(db):
                click.echo("Nothing needs your decision yet. When something does, `skillmend review` asks you.")
    else:
        click.echo("You have no transcripts yet, so here is the demo.\n")
        ctx.invoke(demo)
