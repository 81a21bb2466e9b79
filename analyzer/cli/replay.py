import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from analyzer import pipeline
from analyzer.cli import status
from analyzer.cli.output import json_option, print_json, print_table
from analyzer.clients.events import recorded_id
from analyzer.clients.transcripts import expand, usual_places
from analyzer.model import TRANSCRIPT, Lesson, ToolFinding
from analyzer.publish.wording import HIDDEN, count
from analyzer.review import counts
from analyzer.store import database, listing
from analyzer.store.listing import Row

LONG_RUN = 50 << 20  # bytes
MOST_ROWS = 10


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would be learned, and write nothing.")
@json_option
def replay(paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Analyze transcript files or folders, oldest first. With none, all of yours, from every client.

    Running it again reads only what is new, and counts nothing twice.

    \b
    Example:
      skillmend replay --dry-run ~/.claude/projects
    """
    gc.disable()  # what a replay builds lives until it ends
    transcripts = expand(paths)
    found = run(transcripts, dry_run=dry_run)
    if as_json:
        print_json({"findings": [_entry(finding, lesson) for finding, lesson in found]})
    else:
        summarize(found, len(transcripts), dry_run=dry_run, whole=not paths)


def run(transcripts: list[Path], *, dry_run: bool = False, propose_only: str = "") -> list[tuple[ToolFinding, Lesson]]:
    """Analyze transcripts, with a progress bar and warnings on standard error."""
    with _progress(transcripts) as progress:
        result = pipeline.analyze(
            transcripts, dry_run=dry_run, propose_only=propose_only, collect=True, progress=progress
        )
    for path, cause in result.unreadable.items():
        click.echo(f"Skipped {path}: {cause}.", err=True)
    if result.bad_lines:
        click.echo(f"Skipped {count(result.bad_lines, 'unreadable line')}.", err=True)
    return result.findings


def summarize(
    found: list[tuple[ToolFinding, Lesson]], transcripts: int, *, dry_run: bool = False, whole: bool = False
) -> None:
    """Say what was learned, the most repeated mistakes first. After the `whole` history, every lesson counts."""
    if not transcripts:
        click.echo(f"No transcripts under {usual_places()}. Name a folder, or try `skillmend demo`.")
        return
    with database.reading() as db:
        rows = list({lesson.id: listing.row_of(lesson) for _, lesson in found}.values())
        rows = listing.rows(db) if whole and not dry_run else rows
        ranked = counts.counted(db, rows)
        asked = "" if dry_run else status.to_review(db)
    ranked.sort(key=lambda row: (-row.sessions, -row.points, row.id))
    tally = f" ({counts.by_status(row.status for row in ranked)})" if ranked else ""
    click.echo(f"Read {count(transcripts, 'transcript')}: {count(len(ranked), 'lesson')}{tally}.")
    mistakes = (row for row in rows if row.source == TRANSCRIPT and row.status not in (*HIDDEN, "merged"))
    if repeats := sum(row.sessions - 1 for row in mistakes):
        click.echo(f"{count(repeats, 'time')}, a session repeated a mistake that another had made before.")
    if ranked:
        _print_most_repeated(ranked)
    if dry_run:
        click.echo("This was a dry run: nothing was written.")
    elif ranked:
        click.echo("`skillmend lessons` lists them all, and `skillmend show ID` gives one's evidence.")
    if asked:
        click.echo(asked)


def _print_most_repeated(ranked: list[Row]) -> None:
    """Advice that several projects have learned is shown once."""
    first: dict[str, Row] = {}
    for row in ranked:
        first.setdefault(row.advice, row)
    cells = [(row.id, str(row.sessions), f"{row.points / 10:.1f}", row.status, row.advice) for row in first.values()]
    click.echo()
    print_table(("ID", "SESSIONS", "SCORE", "STATUS", "ADVICE"), cells[:MOST_ROWS])
    click.echo()


def _entry(finding: ToolFinding, lesson: Lesson) -> dict[str, object]:
    return {
        "failed": recorded_id(finding.call),
        "fixes": [recorded_id(fix) for fix in finding.fixes],
        "lesson": lesson.id,
        "category": lesson.category,
        "confidence": lesson.confidence,
        "advice": lesson.advice,
        "status": lesson.status,
        "briefed": lesson.briefed,
        "rule": finding.rule,
        "session": finding.session,
    }


@contextmanager
def _progress(transcripts: list[Path]) -> Iterator[Callable[[int], object] | None]:
    total = sum(path.stat().st_size for path in transcripts if path.exists()) if sys.stderr.isatty() else 0
    if total < LONG_RUN:
        yield None
        return
    with click.progressbar(length=total, label="Reading transcripts", file=sys.stderr) as bar:
        yield bar.update
