import click

from analyzer import config, consolidation, pipeline
from analyzer.cli.output import json_option, print_json, print_table
from analyzer.store import database


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would be done, and write nothing.")
@json_option
def consolidate(dry_run: bool, as_json: bool) -> None:
    """Tidy the lessons of all projects.

    Merges duplicates, lists the contradictions that are withheld, publishes the patterns that a session's cap
    deferred, and proposes a note for a skill during which one mistake keeps recurring.

    \b
    Example:
      skillmend consolidate --dry-run
    """
    with database.reading() if dry_run else pipeline.editing() as db:
        steps = consolidation.plan(db, config.load())
        if not dry_run:
            consolidation.carry_out(db, steps)
    if as_json:
        rows = [
            {"action": s.action, "lesson": s.lesson.id, "target": s.value, "advice": s.lesson.advice} for s in steps
        ]
        print_json({"dry_run": dry_run, "actions": rows})
    elif not steps:
        click.echo("Nothing to consolidate.")
    else:
        print_table(("ACTION", "LESSON", "WHAT"), [(step.action, step.lesson.id, _describe(step)) for step in steps])
        if dry_run:
            click.echo("\nThis was a dry run: nothing was written.")
        elif any(step.action == "note" for step in steps):
            click.echo("\nThe notes are only proposed: `skillmend review` goes through them.")


def _describe(step: consolidation.Step) -> str:
    lead = {"merge": f"into {step.value}: ", "withheld": f"{step.lesson.reason}: ", "note": f"for {step.value}: "}
    return lead.get(step.action, "") + step.lesson.advice
