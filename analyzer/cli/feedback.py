import re
from dataclasses import replace
from pathlib import Path

import click

from analyzer.cli.output import json_option, print_json
from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT, Finding
from analyzer.people.feedback import CAUSES, ESCALATE_AT, Round, outlook, reflection


class _Cause(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return re.sub(r"[ _]", "-", str(choice).strip().lower())


@click.command()
@click.argument("text")
@click.option("--feature", required=True, metavar="NAME", help="What is being built.")
@click.option("--stage", required=True, metavar="NAME", help="Such as design or implement.")
@click.option("--validator", required=True, metavar="NAME", help="Who or what sent the work back.")
@click.option("--iteration", required=True, metavar="N", type=click.IntRange(1, 9999), help="Which attempt this was.")
@click.option("--cause", type=_Cause(CAUSES), metavar="CAUSE", help=f"One of {', '.join(CAUSES)}.")
@click.option("--repeats", default="", metavar="ID", help="An earlier reflection on the same fault, in other words.")
@click.option("--severity", default="", metavar="WORD", help="Such as blocking or minor.")
@click.option("--expected", default="", help="What should have happened.")
@click.option("--actual", default="", help="What did.")
@click.option("--prevention", default="", help="A rule that would have prevented it.")
@json_option
def feedback(
    text: str,
    feature: str,
    stage: str,
    validator: str,
    iteration: int,
    cause: str | None,
    repeats: str,
    as_json: bool,
    **more: str,
) -> None:
    """Record why a validator sent work back, and get guidance for the retry.

    Alerts and ESCALATED are printed when feedback repeats. They are advice, so the exit code stays 0.

    \b
    Example:
      skillmend feedback --feature export --stage implement --validator security \\
        --iteration 1 "No input validation on the endpoint"
    """
    from analyzer import pipeline
    from analyzer.people import recurrence
    from analyzer.store import findings, lessons

    for name, value in {"TEXT": text, "--feature": feature, "--stage": stage, "--validator": validator}.items():
        if not value.strip():
            raise UserError(f"{name} is empty. `skillmend feedback -h` has an example.")
    found = reflection(str(Path.cwd()), Round(feature, stage, validator, iteration), text, cause or "", **more)
    with pipeline.editing() as db:
        found = recurrence.match(db, found)
        if repeats:
            earlier = lessons.find(db, repeats).best
            if earlier.source == TRANSCRIPT or earlier.project != found.project:
                raise UserError(f"{repeats} is no reflection of this project. Leave --repeats out.")
            found = replace(found, cause=earlier.cause)
        findings.add(db, [found])
        ahead = outlook(found, findings.of_source(db, "feedback", found.project))
        found.details["status"] = "ESCALATED" if ahead.escalated else "PENDING"
        findings.add(db, [found])
    if as_json:
        attempts = [_entry(attempt) for attempt in ahead.attempts]
        print_json(_entry(found) | {"alerts": ahead.alerts, "guidance": ahead.guidance, "attempts": attempts})
        return
    click.echo(f"Reflection {found.lesson} stored as {found.details['status']}. Root cause: {_cause(found)}.")
    for alert in ahead.alerts:
        click.secho(f"ALERT {alert}", fg="yellow")
    if ahead.escalated:
        fault = "failed, and nothing shows that their root causes differ"
        advice = "Stop retrying, and ask a person how to go on."
        click.secho(f"ESCALATED: {ESCALATE_AT} or more iterations of this stage {fault}. {advice}", fg="red")
    click.echo("\n".join(["", "Retry guidance", *(f"- {step}" for step in ahead.guidance)]))
    if ahead.attempts:
        click.echo("\nEarlier attempts")
    for attempt in ahead.attempts:
        number = attempt.details["iteration"]
        click.echo(f"- Iteration {number} ({_cause(attempt)}): {attempt.problem} [{attempt.lesson}]")
    if found.bypass:
        click.echo(f"\nThe prevention {found.bypass}, so it is not proposed as a rule.")


def _cause(found: Finding) -> str:
    return found.details.get("root_cause", "not classified").replace("-", " ")


def _entry(found: Finding) -> dict[str, object]:
    names = ("status", "feature", "stage", "validator", "root_cause", "severity", "expected", "actual", "prevention")
    entry = {"lesson": found.lesson, "feedback": found.problem, "iteration": int(found.details["iteration"])}
    return entry | {name: found.details.get(name) for name in names}
