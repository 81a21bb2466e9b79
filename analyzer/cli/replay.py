import gc
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from analyzer import pipeline
from analyzer.cli.output import json_option, print_json, print_table
from analyzer.clients.events import recorded_id
from analyzer.clients.transcripts import expand, usual_places
from analyzer.model import ADVISED, Lesson, ToolFinding
from analyzer.publish.wording import count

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
        summarize(found, len(transcripts), dry_run=dry_run)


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


def summarize(found: list[tuple[ToolFinding, Lesson]], transcripts: int, *, dry_run: bool = False) -> None:
    """Say what was learned, the most repeated mistakes first."""
    if not transcripts:
        click.echo(f"No transcripts under {usual_places()}. Name a folder, or try `skillmend demo`.")
        return
    shown = (*ADVISED, "waiting")
    lessons = {lesson.id: lesson for _, lesson in found if lesson.status in shown and (lesson.fix or lesson.briefed)}
    ranked = sorted(lessons.values(), key=lambda lesson: (-lesson.sessions, -lesson.points, lesson.id))
    repeats = sum(lesson.sessions - 1 for lesson in ranked)
    tally = ", ".join(f"{n} {status}" for status, n in Counter(lesson.status for lesson in ranked).most_common())
    click.echo(f"Read {count(transcripts, 'transcript')}: {count(len(ranked), 'lesson')}{f' ({tally})' * bool(tally)}.")
    if repeats:
        click.echo(f"{count(repeats, 'time')}, a session repeated a mistake that another had made before.")
    if ranked:
        click.echo()
        rows = [(x.id, str(x.sessions), f"{x.confidence:.1f}", x.status, x.advice) for x in ranked[:MOST_ROWS]]
        print_table(("ID", "SESSIONS", "SCORE", "STATUS", "ADVICE"), rows)
        click.echo()
    if dry_run:
        click.echo("This was a dry run: nothing was written.")
    elif ranked:
        click.echo("`skillmend show ID` gives a lesson's evidence, and `skillmend changes` the edits to skills.")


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
