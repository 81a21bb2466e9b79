from pathlib import Path

import click

from analyzer.cli import recorded
from analyzer.cli.output import print_json
from analyzer.errors import UserError
from analyzer.hook.places import project_of
from analyzer.publish import wording
from analyzer.store import database


@click.command()
@click.option("--base", metavar="REF", help="Compare with this. Default: the default branch.")
@click.option("--transcript", type=click.Path(path_type=Path), help="Default: the calling or the latest session.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings and their evidence, and ask nothing.")
def retro(base: str | None, transcript: Path | None, as_json: bool) -> None:
    """Learn from this branch's fix-up commits, fix rounds and review threads, then review what is proposed.

    Review threads need `gh` and a pull request. Every finding is recorded, and running it again counts nothing twice.

    \b
    Example:
      skillmend retro --base develop
    """
    from analyzer import pipeline
    from analyzer.people import evidence
    from analyzer.people.retro import gather, record

    gathered, found = gather(base, transcript), []
    if not gathered.sources:
        raise UserError(f"{' '.join(gathered.notes)} Run it on the branch that was reviewed.")
    if gathered.found:
        with pipeline.editing() as db:
            found = record(db, gathered.found)
    if as_json:
        with database.reading() as db:
            known = evidence.known_rules(db, project_of(gathered.cwd))
        print_json(
            {
                "notes": gathered.notes,
                "commits": len(gathered.commits),
                "fixup_commits": gathered.fixups,
                "history": gathered.commits,
                "threads": gathered.threads,
                "fix_rounds": gathered.rounds,
                **evidence.documents(gathered.cwd, gathered.conversation),
                "known_rules": known,
                "findings": recorded.entries(found),
            }
        )
        return
    for note in gathered.notes:
        click.echo(note, err=True)
    commits = f"{wording.count(gathered.fixups, 'fix-up')} in {wording.count(len(gathered.commits), 'commit')}"
    click.echo(f"{wording.count(len({f.lesson for f in found}), 'finding')}; {commits}.")
    if found:
        from analyzer.cli.review import run_queue

        run_queue({entry["lesson"] for entry in recorded.entries(found)})
    if any(entry["action"] == "needs triage" for entry in recorded.entries(found)):
        click.echo("\nSome findings need triage. Your agent can word them: /skillmend-retro.")
