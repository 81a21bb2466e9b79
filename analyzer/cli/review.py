import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

import click

from analyzer.changes import drafts, owner
from analyzer.cli import written
from analyzer.cli.output import json_option, print_diff, print_json, print_table, wrapped
from analyzer.documents import disk
from analyzer.documents.errors import CannotEdit
from analyzer.errors import UserError
from analyzer.learn.evidence import fix_of
from analyzer.model import TRANSCRIPT, Lesson, ToolFinding
from analyzer.publish import wording
from analyzer.publish.wording import from_here
from analyzer.review import agenda, calls, deciding, queue
from analyzer.review.agenda import Question
from analyzer.review.queue import Item
from analyzer.store import changes, database, findings, listing

MOST_EVIDENCE = 10
CHANGED = "Changed meanwhile"
LABEL = 12  # columns for the name of a fact
WIDE = 160  # columns that the summary needs to give each fact a column


@click.command()
@click.option("-a", "--all", "everything", is_flag=True, help="Every project's questions, and not only this one's.")
@json_option
def review(everything: bool, as_json: bool) -> None:
    """Go through this project's proposed changes and waiting lessons, the most valuable first.

    Apply one, edit its wording, discuss it (see the evidence and keep a note), skip it for now or reject it.
    One answer covers the same edit to several files. With --json, print the questions and ask nothing.

    \b
    Example:
      skillmend review
    """
    with database.reading() as db:
        every, project = agenda.questions(db), "" if everything else listing.current_project(db)
    questions = [question for question in every if project in ("", question.item.lesson.project)]
    if as_json:
        print_json({"queue": list(map(_entry, questions))})
        return
    _go_through(questions)
    if elsewhere := len(every) - len(questions):
        click.echo(f"Other projects have {wording.count(elsewhere, 'question')}: `skillmend review --all`.")


def run_queue(lesson_ids: Collection[str]) -> None:
    with database.reading() as db:
        questions = agenda.questions(db, lesson_ids)
    _go_through(questions)


def _go_through(questions: list[Question]) -> None:
    """Ask each question, then print a summary. Each answer is stored at once, so leaving early loses none."""
    if not questions:
        click.echo("Nothing to review.")
        return
    actions = [question.item.settled or "Not reviewed" for question in questions]
    asked = [at for at, question in enumerate(questions) if not question.item.settled]
    with suppress(click.Abort):  # Ctrl-C, the end of the input, or "quit"
        for number, at in enumerate(asked, 1):
            click.secho(f"\n[{number}/{len(asked)}] {_heading(questions[at].item)}", bold=True)
            actions[at] = _ask(questions[at])
    click.echo("\n")
    _sum_up(questions, actions)


def _heading(item: Item) -> str:
    return f"Take back an edit to {_target(item)}?" if item.change.undoes else item.lesson.advice


def _sum_up(questions: list[Question], actions: list[str]) -> None:
    rows = []
    for question, action in zip(questions, actions, strict=True):
        item = question.item
        target = _target(item) + (f" and {len(question.others)} more" if question.others else "")
        finding = shorten(item.change.edit.line or item.lesson.advice, 70, placeholder="…")
        rows.append((action, item.kind, item.recurrence, target, finding))
    if not sys.stdout.isatty() or shutil.get_terminal_size().columns >= WIDE:
        print_table(("ACTION", "CLASS", "RECURRENCE", "TARGET", "FINDING"), rows)
        return
    narrow = []
    for action, kind, recurrence, target, finding in rows:
        narrow += [(action, finding), ("", f"{target}; {kind}; {recurrence}")]
    print_table(("ACTION", "FINDING"), narrow)


def _ask(question: Question) -> str:
    item, noted = question.item, False
    shown = [_with_own_words(one) for one in question.items]
    _describe(question)
    can_apply = _preview_all(shown)
    while True:
        can_edit = bool(item.change.path) and question.can_apply and not item.change.undoes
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
                can_apply = _preview_all(shown)
            elif answer == "reject":
                return _reject(question.items)
            else:
                return _apply_all(question.items, shown)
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


def _describe(question: Question) -> None:
    item = question.item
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
        "Root cause": "" if change.undoes else details.get("root_cause") or _root_cause(item),
        "Severity": details.get("severity", ""),
        "Target": _target(item) + (f" (linked from {', '.join(map(from_here, links))})" if links else ""),
        "Also in": ", ".join(map(_target, question.others)),
        "Held back": change.reason if change.edit.line or not free_text or change.status != "moot" else "",
        "Notes": "; ".join(change.notes),
        "Lesson": f"{lesson.id} in {Path(lesson.project).name}",
    }
    for name, value in fields.items():
        if value:
            click.echo(click.style(f"{name}:".ljust(LABEL), dim=True) + wrapped(value, LABEL))


def _calls(lesson: Lesson) -> dict[str, str]:
    """What failed and what worked: the calls themselves while their transcript lasts, else what is stored of them."""
    best, fix = lesson.best, lesson.fix
    if not isinstance(best, ToolFinding) or not best.call:  # a forgotten lesson has no calls left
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


def _preview_all(items: list[Item]) -> bool:
    appliable = [item for item in items if _preview(item)]
    return bool(appliable)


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


def _edit(items: list[Item]) -> list[Item]:
    edit = items[0].change.edit
    question = f"Replace `{edit.correction.old}` with" if edit.correction else "The line to add"
    if edit.placement and edit.placement.old:
        question = f"Replace `{edit.placement.old}` with"
    text = click.prompt(f"{question} (empty keeps it)", default="", show_default=False)
    return [replace(item, change=deciding.reworded(item.change, text)) for item in items] if text.strip() else items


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


def _reject(items: list[Item]) -> str:
    from analyzer import pipeline

    with pipeline.editing() as db:
        current = [now.change for item in items if (now := _as_it_stands(db, item))]
        if not current:
            return CHANGED
        with_files = [change for change in current if change.path]  # with none, the item is the lesson itself
        deciding.reject(db, deciding.Target(items[0].lesson, with_files, is_lesson=not with_files))
    return "Rejected"


def _apply_all(items: list[Item], shown: list[Item]) -> str:
    """One file's refusal does not hold up the others."""
    actions = []
    for item, worded in zip(items, shown, strict=True):
        try:
            actions.append(_apply(item, worded))
        except UserError as error:
            if len(items) == 1:
                raise
            click.secho(f"{_target(item)}: {error}", fg="red")
            actions.append("Not applied")
    return "Partly applied" if "Applied" in actions and len(set(actions)) > 1 else actions[0]


def _as_it_stands(db: database.Db, item: Item) -> Item | None:
    """None, with a message, if it is no longer what the person was shown."""
    current = next((one for one in queue.items(db, [item.lesson.id]) if one.change.id == item.change.id), None)
    if current and not current.settled and current.change.edit == item.change.edit:
        return current
    click.echo("This changed while you were reading it. Run `skillmend review` again.")
    return None


def _apply(item: Item, shown: Item) -> str:
    """`item` is as the queue had it, and `shown` has the person's wording."""
    from analyzer import pipeline

    with pipeline.editing() as db:
        if not (current := _as_it_stands(db, item)):
            return CHANGED
        change = replace(shown.change, notes=current.change.notes)
        if obstacles := deciding.approve(db, item.lesson, [change] if change.path else []).obstacles:
            raise UserError(f"Not applied: {obstacles[change.id]}.")
    if not change.path:
        return "Approved"
    if fault := written.fault(change):
        click.secho(f"Not applied: {fault}.", fg="red")
        return "Not applied"
    click.secho(written.done(change), fg="green")
    item.change = change
    return "Undone" if change.undoes else "Applied"


def _entry(question: Question) -> dict[str, object]:
    item, change = question.item, question.item.change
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
        "also": [{"change": other.change.id, "path": other.change.path} for other in question.others],
    }
