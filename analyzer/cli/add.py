import sys
from pathlib import Path

import click

from analyzer.cli import recorded
from analyzer.cli.output import json_option, print_diff, print_json, print_table
from analyzer.errors import UserError
from analyzer.store import database


@click.command()
@click.option("--transcript", type=click.Path(path_type=Path), help="The session that `cites` refers to, if not this.")
@json_option
def add(transcript: Path | None, as_json: bool) -> None:
    """Take findings as JSON on standard input: one object, or a list. Each waits for your approval.

    \b
    problem     What went wrong. Required.
    rule        One imperative line that would prevent it.
    cites       A list of ids from `reflect --json` or `retro --json`, or
                lesson:ID. Evidence that does not exist is refused.
    class       preventable_by_instruction, preventable_by_skill,
                preventable_by_new_skill, not_preventable or needs_triage.
    document    The path of the skill or instruction file to change.
    skill       Or the name of that skill.
    before, after
                Words of the document. The rule becomes a step beside them.
    replace     Words on one line of the document. The rule takes their place.
    file        The file concerned, relative to the repository.
    scope       project (the default), or user for your global file.
    lesson      The id of an earlier finding that this one judges or rewords.
    repeats     The id of an earlier finding that has now happened again.
    occasion    Any key. Repeats count once for each. Default: that of the
                evidence, or the session.
    evidence, root_cause, severity (P0 to P3)

    \b
    Example:
      echo '{"problem": "npm broke the lockfile", "rule": "Use pnpm."}' | skillmend add
    """
    from analyzer import pipeline
    from analyzer.people import submitted, transcripts

    if sys.stdin.isatty():
        raise UserError("`add` reads JSON from a pipe or a file. `skillmend add -h` has an example.")
    items = submitted.parse(sys.stdin.buffer.read(submitted.MOST_BYTES + 1))
    with database.reading() as db:
        checked = submitted.check(db, items, transcripts.choose(transcript))
    with pipeline.editing() as db:
        found = [submitted.record(db, each) for each in checked]
    entries = recorded.entries(found, diffs=True)
    if as_json:
        print_json({"findings": entries})
        return
    print_table(
        ("LESSON", "ACTION", "FINDING"), [(e["lesson"], e["action"], e["rule"] or e["problem"]) for e in entries]
    )
    for change, diff in {entry["change"]: entry["diff"] for entry in entries if entry["diff"]}.items():
        click.secho(f"\nChange {change}", bold=True)
        print_diff(diff)
    if any(entry["action"] == "proposed" for entry in entries):
        click.echo("\nNothing is applied until you approve it: `skillmend review`.")
