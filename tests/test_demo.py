import os
import re
from datetime import date

from analyzer.model import short_id
from analyzer.store import changes, database, lessons
from tests.generated import assert_current

HOME, FIRST_DAY = "/home/you", date(2026, 11, 2)


def test_the_demo_shows_the_main_job_and_touches_nothing(world):
    (scratch := world.root / "scratch").mkdir()
    before = set(world.root.rglob("*"))

    shown = world.run("demo", env=os.environ | {"SKILLMEND_HOME": str(world.data), "TMPDIR": str(scratch)}).stdout

    assert "\n-   ./shipit push --target <name>\n+   ./shipit push --env <name>\n" in shown
    assert "[AUTO-FIXED]" in shown
    assert "uv run pytest" in shown
    assert set(world.root.rglob("*")) == before


def test_the_demo_s_lessons_were_repeated_until_they_were_delivered(world, monkeypatch):
    world.run("demo", "--keep", "example")
    monkeypatch.setenv("SKILLMEND_HOME", "example/.claude/skillmend")

    with database.reading() as db:
        (outcome,) = (lesson.outcome for lesson in lessons.select(db) if "uv run pytest" in lesson.advice)

    assert (outcome.repeats_before, outcome.chances_after, outcome.repeats_after) == (3, 4, 0)
    assert "new or empty folder" in world.run("demo", "--keep", "example", check=False).stderr


def test_the_demo_s_output_in_the_repository_is_current(world, monkeypatch):
    """The output as it would be in a fixed home on fixed days. Ids are hashes of paths, so they move with the home."""
    world.run("demo", "--keep", home := world.root / "demo")
    monkeypatch.setenv("SKILLMEND_HOME", str(data := home / ".claude/skillmend"))
    with database.reading() as db:
        ids = {lesson.id: short_id(f"{HOME}/shop", lesson.best.cause) for lesson in lessons.select(db)}
        ids |= {change.id: short_id(ids[change.lesson], HOME) for change in changes.select(db)}
        ids[short_id(str(home / "shop"))] = short_id(f"{HOME}/shop")
        shift = FIRST_DAY - date.fromisoformat(min(lesson.first_seen for lesson in lessons.select(db))[:10])

    def fixed(text):
        text = re.sub("|".join(ids), lambda found: ids[found[0]], text)
        return re.sub(r"\d{4}-\d\d-\d\d", lambda found: str(date.fromisoformat(found[0]) + shift), text)

    views = {fixed(str(path.relative_to(data))): fixed(path.read_text()) for path in data.rglob("*.md")}
    assert_current(views, "patterns/**/*.md", "logs/**/*.md")
