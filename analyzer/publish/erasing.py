"""Taking words out of the files in the data folder that no later run draws again."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from analyzer import files
from analyzer.hook import notices, places
from analyzer.learn.evidence import fix_of
from analyzer.model import Lesson
from analyzer.publish import names, view_files, wording
from analyzer.safety.prose import GAP
from analyzer.store import changes, findings
from analyzer.store.database import Db

REPORT = "report.html"


def rewrite(db: Db, clean: Callable[[str], str]) -> None:
    """Clean the notices and the views that a person has edited. The report is deleted: it is drawn on request."""
    Path(places.home(), REPORT).unlink(missing_ok=True)
    for path in _kept_files(db):
        text = path.read_bytes().decode(errors="surrogateescape")
        if (cleaned := clean(text)) != text:
            files.replace(path, cleaned.encode(errors="surrogateescape"))


def erase_lesson(db: Db, lesson: Lesson) -> None:
    texts = {lesson.advice, Path(names.pattern(lesson)).name.removesuffix(f"{lesson.id}.md")}
    for finding in findings.of_lesson(db, lesson.id):
        texts |= {finding.advice, wording.attempt(finding)}
        if fix := fix_of(finding):
            texts.add(fix.advice)
    rewrite(db, lambda text: replaced(text, dict.fromkeys(filter(None, texts), GAP)) if lesson.id in text else text)
    notices.withdraw([lesson.id, *(change.id for change in changes.of_lesson(db, lesson.id, moot=True))])


def replaced(text: str, replacements: Mapping[str, str]) -> str:
    for old in sorted(replacements, key=len, reverse=True):
        text = text.replace(old, replacements[old])
    return text


def as_in_a_title(title: str) -> str:
    return wording.plain(title.rstrip(":."))


def _kept_files(db: Db) -> Iterator[Path]:
    home, ours = Path(places.home()), view_files.untouched(db)
    for path in (*home.glob(f"{places.NOTICES}/**/*"), *home.glob("logs/**/*.md"), *home.glob("patterns/*/*.md")):
        if path.is_file() and str(path.relative_to(home)) not in ours:
            yield path
