from typing import NamedTuple

import click

from analyzer import config, pipeline
from analyzer.cli.output import json_option, print_json, print_table
from analyzer.learn import tidying
from analyzer.model import Lesson
from analyzer.publish import patterns
from analyzer.store import database, findings, lessons
from analyzer.store.database import Db


class Step(NamedTuple):
    action: str
    lesson: Lesson
    decision: lessons.Decision | None = None
    value: str = ""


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
        steps = _steps(db)
        for step in () if dry_run else steps:
            if step.decision:
                lessons.decide(db, step.lesson.id, step.decision, step.value)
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


def _steps(db: Db) -> list[Step]:
    active = [lesson for lesson in lessons.select(db, statuses=("confirmed", "unconfirmed")) if lesson.best.fixes]
    steps = [Step("merge", lesson, "merged", kept.id) for lesson, kept in tidying.duplicates(active)]
    merged = {step.lesson.id for step in steps}
    steps += [
        Step("withheld", lesson) for lesson in lessons.select(db, statuses=["withheld"]) if not lesson.best.bypass
    ]
    steps += [Step("publish", x, "published") for x in patterns.deferred(db, config.load()) if x.id not in merged]
    for lesson in active:
        unnoted = (
            lesson.category != "doc-fix" and lesson.id not in merged and "noted" not in lessons.decisions(db, lesson.id)
        )
        if (
            unnoted
            and lesson.status == "confirmed"
            and (skill := tidying.haunted_skill(findings.of_lesson(db, lesson.id)))
        ):
            steps.append(Step("note", lesson, "noted", skill))
    return steps


def _describe(step: Step) -> str:
    lead = {"merge": f"into {step.value}: ", "withheld": f"{step.lesson.reason}: ", "note": f"for {step.value}: "}
    return lead.get(step.action, "") + step.lesson.advice
