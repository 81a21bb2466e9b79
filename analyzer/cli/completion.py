import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(SHELLS), case_sensitive=False))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the completion script for your shell. Load it from your shell's start-up file.

    bash needs version 4.4 or later, and zsh needs `compinit` to have run.

    \b
    Example:
      eval "$(skillmend completion zsh)"
      skillmend completion fish > ~/.config/fish/completions/skillmend.fish
    """
    click.echo(SHELLS[shell](ctx.find_root().command, {}, "skillmend", "_SKILLMEND_COMPLETE").source())
