from pathlib import Path
from typing import TYPE_CHECKING

import click

from analyzer.cli.output import json_option, print_json
from analyzer.errors import UserError
from analyzer.hook.places import project_of
from analyzer.publish import wording
from analyzer.store import database

if TYPE_CHECKING:
    from analyzer.people.reflect import Suggestion

_SECTIONS = {"instructions": "AGENTS.md suggestions", "skill": "Skill suggestions"}
_FIELDS = {
    "problem": "Problem",
    "evidence": "Session evidence",
    "target": "Target scope/source",
    "change": "Proposed change",
    "action": "Offered action",
}


@click.command()
@click.argument("transcript", required=False, type=click.Path(path_type=Path))
@json_option
def reflect(transcript: Path | None, as_json: bool) -> None:
    """Report what one session should teach your instruction files and skills. It changes no file.

    The findings are the session's lessons and the standing rules that you typed. With no TRANSCRIPT, it takes the
    session that runs it, or else this project's latest. --json adds the evidence for an agent to judge: the prompts,
    the failed calls, and the project's recurring failures that have no known fix.

    \b
    Example:
      skillmend reflect
    """
    from analyzer.cli import replay
    from analyzer.clients.transcripts import usual_places, with_subagents
    from analyzer.people import evidence, transcripts
    from analyzer.people.reflect import suggestions

    if not (transcript := transcripts.choose(transcript)):
        raise UserError(f"There is no session to reflect on under {usual_places()}. Name a transcript's *.jsonl file.")
    conversation, cwd = transcripts.read(transcript), str(Path.cwd())
    learned, project = replay.run(with_subagents(transcript), dry_run=True), project_of(cwd)
    with database.reading() as db:
        found = suggestions(db, conversation, learned)
        sections = {kind: [_entry(s) for s in found if s.owner.kind == kind] for kind in _SECTIONS}
        if as_json:
            print_json(
                {
                    "session": conversation.session.id,
                    "instructions": sections["instructions"],
                    "skills": sections["skill"],
                    **evidence.documents(cwd, conversation),
                    "known_rules": evidence.known_rules(db, project),
                    "prompts": evidence.prompts(conversation),
                    "failed_calls": evidence.failed_calls(conversation),
                    "unexplained": evidence.unexplained(db, project),
                }
            )
            return
    for kind, entries in sections.items():
        click.secho(_SECTIONS[kind], bold=True)
        for entry in entries:
            click.echo("- " + "\n  ".join(f"{label}: {entry[name]}" for name, label in _FIELDS.items()))
        click.echo()
    if not found:
        click.echo("No durable improvement identified.")


def _entry(suggestion: Suggestion) -> dict[str, str]:
    owner = suggestion.owner
    target = wording.line(wording.from_here(owner.path))
    action = "fix this skill" if owner.kind == "skill" else f"add the rule to {target}"
    if owner.in_plugin_cache:
        target += " (an installed plugin)"
        action = f"draft an upstream issue with `skillmend upstream {suggestion.lesson}`"
    return {
        "lesson": suggestion.lesson,
        "problem": suggestion.problem,
        "evidence": suggestion.evidence,
        "target": target,
        "change": suggestion.change,
        "action": f"Report only. If you accept it, {action}.",
    }
