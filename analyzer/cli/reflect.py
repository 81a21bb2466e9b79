from pathlib import Path
from typing import TYPE_CHECKING

import click

from analyzer.cli.output import json_option, print_json
from analyzer.errors import UserError
from analyzer.model import TRANSCRIPT
from analyzer.publish import wording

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

    The findings are the session's lessons and the standing rules that you typed. With no TRANSCRIPT, it takes this
    project's latest session.

    \b
    Example:
      skillmend reflect
    """
    from analyzer.cli import replay
    from analyzer.clients.claude import locate
    from analyzer.people import latest
    from analyzer.people.reflect import suggestions

    if not (transcript := latest.transcript(transcript)):
        raise UserError(f"{locate.user_folder()} has no session of this project. Name a transcript's *.jsonl file.")
    found = suggestions(transcript, replay.run(locate.with_subagents(transcript), dry_run=True))
    sections = {kind: [_entry(s) for s in found if s.owner.kind == kind] for kind in _SECTIONS}
    if as_json:
        print_json({"instructions": sections["instructions"], "skills": sections["skill"]})
        return
    for kind, entries in sections.items():
        click.secho("\n" * (kind == "skill") + _SECTIONS[kind], bold=True)
        for entry in entries:
            click.echo("- " + "\n  ".join(f"{label}: {entry[name]}" for name, label in _FIELDS.items()))
    if not found:
        click.echo("\nNo durable improvement identified.")


def _entry(suggestion: "Suggestion") -> dict[str, str]:
    finding, owner = suggestion.finding, suggestion.owner
    problem, evidence = finding.problem, finding.evidence
    if finding.source == TRANSCRIPT:
        problem = f"{wording.sentence(wording.attempt(finding))} failed."
        evidence = "; ".join(filter(None, (wording.error(finding), wording.recovery(finding))))
    target = wording.line(wording.place(str(owner.path), finding.project))
    action = "fix this skill" if owner.kind == "skill" else f"add the rule to {target}"
    if owner.in_plugin_cache:
        action = f"draft an upstream issue with `skillmend upstream {finding.lesson}`"
    return {
        "lesson": finding.lesson,
        "problem": problem,
        "evidence": evidence + f" ({suggestion.times} times)" * (suggestion.times > 1),
        "target": target + " (an installed plugin)" * owner.in_plugin_cache,
        "change": finding.advice,
        "action": f"Report only. If you accept it, {action}.",
    }
