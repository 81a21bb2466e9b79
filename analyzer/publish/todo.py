"""Regressions: a list of them to tick off, and one notice for each."""

from analyzer.hooks import notices
from analyzer.model import Lesson
from analyzer.publish import ledger, names, wording
from analyzer.publish.render import render
from analyzer.publish.standing import Standing, Standings
from analyzer.store import listing, memos


def is_open(lesson: Standing) -> bool:
    return lesson.category == "regression" and lesson.status not in ("dormant", "merged")


def refresh(standings: Standings) -> None:
    """Write the list. Once a person has edited or deleted it, only add what it has never held."""
    db = standings.db
    found = [standings.lesson(key) for key in listing.regressions(db) if (at := standings.of(key)) and is_open(at)]
    regressions = sorted(filter(None, found), key=lambda lesson: (lesson.first_seen, lesson.id))
    theirs = ledger.sync(db, {"todo": {names.TODO: _draw(standings, regressions)} if regressions else {}})
    new = [lesson for lesson in regressions if memos.remember(db, f"regression {lesson.id}", "listed")]
    if theirs:
        kept = ledger.read(names.TODO) or b""
        if missing := [lesson for lesson in new if lesson.id.encode() not in kept]:
            added = _draw(standings, missing, heading=not kept).encode(errors="replace")
            ledger.write(names.TODO, kept + b"\n" * (kept[-1:] not in b"\n") + added)
    for lesson in new:
        what, where = wording.attempt(lesson.best), wording.line(names.project(lesson.project))
        text = f"skillmend: {what} used to work in {where} and now fails. See `skillmend show {lesson.id}`."
        notices.post(f"regression-{lesson.id}", text)


def _draw(standings: Standings, regressions: list[Lesson], *, heading: bool = True) -> str:
    items = [(lesson, standings.of(lesson.id)) for lesson in regressions]
    return render("todo.md.j2", here=names.TODO, items=items, heading=heading)
