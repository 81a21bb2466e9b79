"""docs/commands.md is the commands' own help."""

import click

from analyzer.cli import cli
from tests.generated import assert_current

PREFACE = """# Commands

This page is generated from `--help` by `REGENERATE=1 .ci/test -k is_current`. `python -m analyzer` is the same program.
"""


def helps(command=cli, name="skillmend", parent=None):
    context = command.context_class(command, parent, name, terminal_width=100, **command.context_settings)
    yield context.command_path, command.get_help(context)
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from helps(command.get_command(context, child), child, context)


def test_every_command_s_help_has_an_example():
    assert [name for name, text in helps() if "Example" not in text] == []


def test_the_command_reference_is_current():
    sections = (f"\n## {name}\n\n```text\n{text}\n```\n" for name, text in helps())

    assert_current({"docs/commands.md": PREFACE + "".join(sections)}, "docs/commands.md")
