import sys

import click

from analyzer.cli import recorded
from analyzer.cli.output import json_option, print_json, print_table
from analyzer.errors import UserError


@click.command()
@json_option
def add(as_json: bool) -> None:
    """Take findings as JSON on standard input: one object, or a list. Each waits for your approval.

    \b
    problem     What went wrong. Required.
    rule        One imperative line that would prevent it.
    class       preventable_by_instruction, preventable_by_skill,
                preventable_by_new_skill, not_preventable or needs_triage.
    skill       The skill that should hold the rule.
    file        The file concerned, relative to the repository.
    scope       project (the default), or user for your global file.
    lesson      The id of an earlier finding that this one judges.
    occasion    Any key. Repeats count once for each. Default: the session.
    evidence, root_cause, severity (P0 to P3)

    \b
    Example:
      echo '{"problem": "npm broke the lockfile", "rule": "Use pnpm."}' | skillmend add
    """
    from analyzer import pipeline
    from analyzer.people import submitted

    if sys.stdin.isatty():
        raise UserError("`add` reads JSON from a pipe or a file. `skillmend add -h` has an example.")
    given = submitted.findings_of(submitted.parse(sys.stdin.buffer.read(submitted.MOST_BYTES + 1)))
    with pipeline.editing() as db:
        found = [submitted.record(db, finding, judges) for finding, judges in given]
    entries = recorded.entries(found)
    if as_json:
        print_json({"findings": entries})
        return
    print_table(
        ("LESSON", "ACTION", "FINDING"), [(e["lesson"], e["action"], e["rule"] or e["problem"]) for e in entries]
    )
    if any(entry["action"] == "proposed" for entry in entries):
        click.echo("\nNothing is applied until you approve it: `skillmend review`.")
