"""Printing that suits both a terminal and a pipe. click drops the colours in a pipe."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

import click
import orjson

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_json(value: object) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))


def print_diff(diff: str) -> None:
    for line in diff.rstrip("\n").split("\n"):
        click.secho(line.rstrip("\r"), fg=_DIFF_COLOURS.get(line[:1]))


def wrapped(text: str, indent: int) -> str:
    """Text that starts at a column, and goes on at that column if the terminal is too narrow for it."""
    room = shutil.get_terminal_size().columns - indent if sys.stdout.isatty() else 0
    lines = textwrap.wrap(text, room, break_on_hyphens=False, break_long_words=False) if room >= 30 else [text]
    return f"\n{' ' * indent}".join(lines)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligned columns. A terminal gets the last one wrapped; a pipe gets one line a row."""
    widths = [max(len(row[column]) for row in (header, *rows)) for column in range(len(header) - 1)]
    indent = sum(widths) + 2 * len(widths)

    def line(row: Sequence[str]) -> str:
        return "  ".join([*map(str.ljust, row, widths, strict=False), wrapped(row[-1], indent)]).rstrip()

    click.echo("\n".join([click.style(line(header), bold=True), *map(line, rows)]))
