import os
import sys
from pathlib import Path

import click

from analyzer.cli import recorded
from analyzer.errors import UserError
from analyzer.model import Session
from analyzer.publish import wording

LONGEST_ANSWER = 4000  # bytes, about what a terminal takes on one line


@click.command()
@click.argument("path", metavar="[STATUS.md]", required=False, type=click.Path(path_type=Path))
def close(path: Path | None) -> None:
    """Ask six skippable questions at the end of a task, and read a line for each from standard input.

    The answers go into STATUS.md, and each gap or improvement becomes a proposal. With no file, it writes only
    the proposals. If you skip everything or stop, nothing is written.

    \b
    Example:
      skillmend close tasks/export/STATUS.md
    """
    from analyzer import config, pipeline
    from analyzer.people import answers, recurrence, status_file
    from analyzer.people import close as closing
    from analyzer.people.finding import has_rule

    if path:
        if not path.is_file() or not os.access(path, os.W_OK):
            raise UserError(f"{path} is not a file that can be written. Name the task's STATUS.md, or no file.")
        if not closing.is_notes(path):
            raise UserError(f"{path} is no task's notes. Name the task's STATUS.md, or no file.")
        closing.rehearse(status_file.read(path))
    config.load()  # whatever can refuse the answers should do so before they are typed
    session, offers = _session()
    click.echo("Enter skips a question, `; ` separates points, and `stop` leaves without writing.")
    unchanged = f"{path.name} unchanged" if path else "nothing written"
    try:
        said = answers.interview(_ask, offers)
    except answers.Interrupted, KeyboardInterrupt:
        raise UserError(f"Postmortem interrupted: {unchanged}. To finish, answer or skip every question.") from None
    if not said:
        click.echo(f"Postmortem skipped: {unchanged}.")
        return
    status = status_file.read(path) if path else None  # anew, in case it was edited meanwhile
    task = closing.task(status, session)
    changed, found, pages = closing.changed_instructions(task), closing.proposals(task, said), []
    if status:
        closing.write_up(status, said, changed)
        status.save()
    if found:
        with pipeline.editing() as db:
            found = recurrence.record(db, found)
            pages = [closing.write_proposal(task, finding) for finding in found]
    kept = f"{wording.count(len(said), 'answer')} written to {path}, and " if path else ""
    click.echo(f"Postmortem complete: {kept}{wording.count(len(found), 'proposal')}.")
    for finding, entry, page in zip(found, recorded.entries(found), pages, strict=True):
        click.echo(f"  [{finding.details['severity']}] {finding.advice} ({entry['action']}, lesson:{entry['lesson']})")
        click.echo(f"       {wording.place(str(page))}")
    if changed:
        click.echo(f"Instruction files changed during the task; check that each was meant: {', '.join(changed)}")
    if any(not has_rule(finding) for finding in found):
        click.echo("What needs triage has no rule yet. Word it in `skillmend review`, or use /skillmend-task-close.")
    if found:
        click.echo("Nothing is applied until you approve it: `skillmend review`.")


def _ask(question: str) -> str | None:
    click.echo(f"{question}\n> ", nl=False)
    line = sys.stdin.buffer.readline(LONGEST_ANSWER + 1)
    if not (line and sys.stdin.isatty()):
        click.echo()
    if len(line) > LONGEST_ANSWER:
        raise UserError(f"That answer is over {LONGEST_ANSWER} bytes. Close the task again with a shorter one.")
    return line.decode("utf-8-sig", "replace") if line else None


def _session() -> tuple[Session | None, dict[str, str]]:
    """The calling session or this project's latest, and the answers that it suggests."""
    from analyzer import pipeline
    from analyzer.detect.reading import read
    from analyzer.people import transcripts
    from analyzer.people.close import suggestions

    if not (transcript := transcripts.choose()):
        return None, {}
    session = read(transcript, b"", None, lambda *_: None).session
    learned = pipeline.analyze([transcript], dry_run=True, collect=True).findings
    return session, suggestions(session, [finding for finding, _ in learned])
