"""Telling the user of edits and proposals: one notice for each lesson, or one for all when there are many."""

from collections import defaultdict
from dataclasses import replace

from analyzer.changes import diffs
from analyzer.hook import notices
from analyzer.model import short_id
from analyzer.store import changes
from analyzer.store.changes import Change
from analyzer.store.database import Db, transaction


def announce(db: Db) -> None:
    """Call this once the owed writes are done. A run that is repeated after a crash posts the same notices."""
    if not (untold := changes.untold(db)):
        return
    by_lesson: dict[str, list[Change]] = defaultdict(list)
    for change in untold:
        if change.status == "applied" or change.is_open:
            by_lesson[change.lesson].append(change)
    if len(by_lesson) > notices.MOST_OF_A_KIND:
        news = [change for group in by_lesson.values() for change in group]
        notices.post(_key("many", news), _summary(news))
    else:
        for lesson, group in by_lesson.items():
            notices.post(_key(lesson, group), _of_one_lesson(group))
    with transaction(db):
        for change in untold:
            changes.put(db, replace(change, untold=False))


def withdraw(lesson: str) -> None:
    """A person who decides on a lesson's change knows of it, so a notice that is still queued is no news."""
    notices.withdraw([f"changes-{lesson}-"])


def _key(about: str, news: list[Change]) -> str:
    return f"changes-{about}-{short_id(*(change.id for change in news))}"


def _of_one_lesson(group: list[Change]) -> str:
    applied, proposed = _by_status(group)
    if not applied:
        what = diffs.in_words(proposed[0].edit)
        return f"skillmend proposes an edit to {_files(proposed)}: {what} See `skillmend review`."
    text = f"skillmend mended {_files(applied)}: {diffs.in_words(applied[0].edit)}"
    if proposed:
        text += f" It proposes the same for {_files(proposed)}: see `skillmend review`."
    key = applied[0].id if len(applied) == 1 else applied[0].lesson
    return f"{text} To take it back: skillmend undo {key}"


def _summary(news: list[Change]) -> str:
    applied, proposed = _by_status(news)
    sentences = []
    if applied:
        sentences.append(
            f"skillmend mended {_files(applied)}. `skillmend changes` shows each edit, and how to undo it."
        )
    if proposed:
        sentences.append(f"skillmend proposes edits to {_files(proposed)}. See `skillmend review`.")
    return " ".join(sentences)


def _by_status(news: list[Change]) -> tuple[list[Change], list[Change]]:
    return [one for one in news if one.status == "applied"], [one for one in news if one.status == "proposed"]


def _files(news: list[Change]) -> str:
    first, *others = dict.fromkeys(change.path for change in news)
    if len(others) < 2:
        return " and ".join([first, *others])
    return f"{first} and {len(others)} other files"
