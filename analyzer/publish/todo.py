"""Regressions: a list of them to tick off, and one notice for each."""

import os

from analyzer.hook import notices, places
from analyzer.model import Lesson
from analyzer.publish import names, view_files, wording
from analyzer.publish.lesson_view import LessonView, LessonViews
from analyzer.publish.render import render
from analyzer.store import bookkeeping, listing


def is_open(lesson: LessonView) -> bool:
    return lesson.category == "regression" and lesson.status not in ("dormant", "merged")


def refresh(lesson_views: LessonViews) -> None:
    """Write the list. Once a person has edited or deleted it, only add what it has never held."""
    db = lesson_views.db
    found = [
        lesson_views.lesson(key) for key in listing.regressions(db) if (at := lesson_views.of(key)) and is_open(at)
    ]
    regressions = sorted(filter(None, found), key=lambda lesson: (lesson.first_seen, lesson.id))
    theirs = view_files.sync(db, {"todo": {names.TODO: _draw(lesson_views, regressions)} if regressions else {}})
    new = [lesson for lesson in regressions if bookkeeping.remember(db, f"regression {lesson.id}", "listed")]
    if theirs:
        kept = view_files.read(names.TODO) or b""
        if missing := [lesson for lesson in new if lesson.id.encode() not in kept]:
            added = _draw(lesson_views, missing, heading=not kept).encode(errors="replace")
            if kept and not kept.endswith(b"\n"):
                kept += b"\n"
            view_files.write(names.TODO, kept + added)
    _announce(new)


def _announce(new: list[Lesson]) -> None:
    if len(new) > notices.MOST_OF_A_KIND:
        listed = wording.place(os.path.join(places.home(), names.TODO))
        text = f"skillmend: {len(new)} calls that used to work now fail. They are listed in {listed}."
        notices.post(f"regression-{new[0].id}", text)
        return
    for lesson in new:
        what, where = wording.attempt(lesson.best), wording.line(names.project(lesson.project))
        text = f"skillmend: {what} used to work in {where} and now fails. See `skillmend show {lesson.id}`."
        notices.post(f"regression-{lesson.id}", text)


def _draw(lesson_views: LessonViews, regressions: list[Lesson], *, heading: bool = True) -> str:
    items = [(lesson, lesson_views.of(lesson.id)) for lesson in regressions]
    return render("todo.md.j2", here=names.TODO, items=items, heading=heading)
