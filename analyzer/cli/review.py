from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

import click

from analyzer.changes import drafts, owner
from analyzer.cli import written
from analyzer.cli.output import json_option, print_diff, print_json, print_table
from analyzer.documents import disk
from analyzer.documents.errors import CannotEdit
from analyzer.errors import UserError
from analyzer.learn.evidence import fix_of
from analyzer.model import TRANSCRIPT, Lesson, ToolFinding
from analyzer.publish import wording
from analyzer.publish.wording import from_here
from analyzer.review import calls, deciding, queue
from analyzer.review.queue import Item
from analyzer.store import changes, database, findings

MOST_EVIDENCE = 10


@click.command()
@json_option
def review(as_json: bool) -> None:
    """Go through the proposed changes and waiting lessons, one at a time.

    Apply one, edit its wording, discuss it (see the evidence and keep a note), skip it for now or reject it for good.
    With --json, print the queue and ask nothing.

    \b
    Example:
      skillmend review
    """
    if not as_json:
        run_queue()
        return
    with database.reading() as db:
        print_json({"queue": [_entry(item) for item in queue.items(db)]})


def run_queue(lesson_ids: Collection[str] | None = None) -> None:
    """Ask about each item, then print a summary. Each answer is stored at once, so leaving early loses none."""
    with database.reading() as db:
        items = queue.items(db, lesson_ids)
    if not items:
        click.echo("Nothing to review.")
        return
    actions = [item.settled or "Not reviewed" for item in items]
    asked = [at for at, item in enumerate(items) if not item.settled]
    with suppress(click.Abort):  # Ctrl-C, the end of the input, or "quit"
        for number, at in enumerate(asked, 1):
            click.secho(f"\n[{number}/{len(asked)}] {items[at].lesson.advice}", bold=True)
            actions[at] = _ask(items[at])
    click.echo("\n")
    rows = [
        (
            action,
            item.kind,
            item.recurrence,
            _target(item),
            shorten(item.change.edit.line or item.lesson.advice, 70, placeholder="…"),
        )
        for item, action in zip(items, actions, strict=True)
    ]
    print_table(("ACTION", "CLASS", "RECURRENCE", "TARGET", "FINDING"), rows)


def _ask(item: Item) -> str:
    shown, noted = _with_own_words(item), False
    _describe(item)
    can_apply = _preview(shown)
    while True:
        can_edit = bool(item.change.path) and not item.change.undoes
        answer = _choose([*["apply"] * can_apply, *["edit"] * can_edit, "discuss", "skip", "reject", "quit"])
        try:
            if answer == "quit":
                raise click.Abort
            if answer == "skip":
                return "Discussed" if noted else "Skipped"
            if answer == "discuss":
                noted |= _discuss(item)
            elif answer == "edit":
                shown = _edit(shown)
                can_apply = _preview(shown)
            else:
                return _decide(item, shown, approve=answer == "apply")
        except UserError as error:
            click.secho(str(error), fg="red")


def _with_own_words(item: Item) -> Item:
    """A correction's words are not stored, so they are read from its transcript to be shown."""
    from analyzer.people import corrections

    if (
        item.lesson.best.source == TRANSCRIPT
        or item.change.edit.line
        or not (typed := corrections.words_of(item.lesson.said))
    ):
        return item
    return replace(item, change=deciding.reworded(item.change, typed))


def _choose(answers: list[str]) -> str:
    menu = " / ".join(f"[{answer[0]}]{answer[1:]}" for answer in answers)
    while True:
        typed = click.prompt(menu, default="skip").strip().lower()
        if chosen := next((answer for answer in answers if typed and answer.startswith(typed)), None):
            return chosen
        click.echo(f"Type one of: {', '.join(answers)}.")


def _describe(item: Item) -> None:
    lesson, best, change = item.lesson, item.lesson.best, item.change
    free_text = best.source != TRANSCRIPT
    details = lesson.said.details if free_text else {}
    links = (
        [*owner.owner_of(lesson.said).links] if change.path and free_text else [Path(change.document or change.path)]
    )
    links = [link for link in links if str(link) != change.path == str(link.resolve())]
    fields = {
        "Pattern": f"{best.problem} (from {best.source})" if free_text else "",
        **_calls(lesson),
        "Recurrence": item.recurrence,
        "Root cause": details.get("root_cause") or _root_cause(item),
        "Severity": details.get("severity", ""),
        "Target": _target(item) + (f" (linked from {', '.join(map(from_here, links))})" if links else ""),
        "Held back": change.reason if change.edit.line or not free_text or change.status != "moot" else "",
        "Notes": "; ".join(change.notes),
        "Lesson": f"{lesson.id} in {Path(lesson.project).name}",
    }
    for name, value in fields.items():
        if value:
            click.echo(f"{click.style(f'{name}:'.ljust(12), dim=True)}{value}")


def _calls(lesson: Lesson) -> dict[str, str]:
    """What failed and what worked: the calls themselves while their transcript lasts, else what is stored of them."""
    best, fix = lesson.best, lesson.fix
    if not isinstance(best, ToolFinding):
        return {}
    with database.reading() as db:
        made = calls.as_made(db, best)
    if made:
        return {"Failed": made[0], "Error": wording.error(best), "Worked": "; then ".join(made[1:])}
    return {"Failed": wording.attempt(best), "Error": wording.error(best), "Worked": fix.advice if fix else ""}


def _root_cause(item: Item) -> str:
    return {
        "doc-fix": "the document teaches the failing call",
        "new-pattern": "nothing documents it",
        "regression": "a call that used to work is now refused",
        "false-pattern": "the lesson no longer holds",
        "preventable_by_skill": "the skill lacks this step",
        "preventable_by_new_skill": "no skill covers this workflow",
        "needs_triage": "not known yet",
    }.get(item.kind, "no instruction covers it")


def _target(item: Item) -> str:
    return from_here(item.change.path) if item.change.path and item.settled != "Logged" else "no file"


def _preview(item: Item) -> bool:
    """Show what applying would do, and return whether it can be done."""
    change = item.change
    click.echo()
    if not change.path:
        told = item.lesson.fix.advice if item.lesson.fix else item.lesson.advice
        click.echo(f"Applying lets sessions hear this: {told}")
        return True
    if not (change.undoes or change.edit.correction or change.edit.line):
        click.echo("There is no rule to add yet. Choose edit to word one.")
        return False
    try:
        if change.undoes:
            with database.reading() as db:
                draft = drafts.to_undo(changes.get(db, change.undoes))
        else:
            draft = drafts.to_apply(change)
        print_diff(draft.whole_diff(change) or "The file no longer has the edit, and will stay as it is.")
        disk.check_writable(Path(change.path), item.lesson.project, change.id)
    except CannotEdit as refusal:
        click.secho(f"It cannot be applied: {refusal}.", fg="yellow")
        return False
    return True


def _edit(item: Item) -> Item:
    correction = item.change.edit.correction
    question = f"Replace `{correction.old}` with" if correction else "The line to add"
    if (place := item.change.edit.placement) and place.old:
        question = f"Replace `{place.old}` with"
    text = click.prompt(f"{question} (empty keeps it)", default="", show_default=False)
    return replace(item, change=deciding.reworded(item.change, text)) if text.strip() else item


def _discuss(item: Item) -> bool:
    from analyzer import pipeline

    with database.reading() as db:
        evidence = findings.of_lesson(db, item.lesson.id)
    for finding in evidence[-MOST_EVIDENCE:]:
        fix = f"; then {found.remedy}" if (found := fix_of(finding)) and found.remedy else ""
        quoted = f" ({finding.evidence})" if finding.evidence else ""
        click.echo(f"  {finding.at[:10]}  {finding.source}  {finding.problem}{quoted}{fix}")
    if len(evidence) > MOST_EVIDENCE:
        click.echo(f"  `skillmend show {item.lesson.id}` has all {len(evidence)}.")
    note = click.prompt("A note to keep (empty for none)", default="", show_default=False).strip()
    if note:
        with pipeline.editing() as db:
            deciding.keep_note(db, item.change, note)
    return bool(note)


def _decide(item: Item, shown: Item, *, approve: bool) -> str:
    """`item` is as the queue had it, and `shown` has the person's wording."""
    from analyzer import pipeline

    lesson = item.lesson
    with pipeline.editing() as db:
        current = next((i for i in queue.items(db, [lesson.id]) if i.change.id == item.change.id), None)
        if not current or current.settled or current.change.edit != item.change.edit:
            click.echo("This changed while you were reading it. Run `skillmend review` again.")
            return "Changed meanwhile"
        change = replace(shown.change, notes=current.change.notes)
        has_file = bool(change.path)  # else the item is the lesson itself
        if not approve:
            deciding.reject(db, deciding.Target(lesson, [current.change] * has_file, is_lesson=not has_file))
        elif obstacles := deciding.approve(db, lesson, [change] * has_file).obstacles:
            raise UserError(f"Not applied: {obstacles[change.id]}.")
    if not approve or not has_file:
        return "Approved" if approve else "Rejected"
    if fault := written.fault(change):
        click.secho(f"Not applied: {fault}.", fg="red")
        return "Not applied"
    click.secho(written.done(change), fg="green")
    item.change = change
    return "Undone" if change.undoes else "Applied"


def _entry(item: Item) -> dict[str, object]:
    change = item.change
    return {
        "lesson": item.lesson.id,
        "change": change.id if change.status == "proposed" else None,
        "advice": item.lesson.advice,
        "class": item.kind,
        "recurrence": item.recurrence,
        "path": change.path,
        "reason": change.reason,
        "diff": drafts.shown_diff(change),
        "notes": change.notes,
    }
