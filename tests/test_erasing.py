"""What the user wants gone is in no file, and what the user decided outlasts the database."""

import pytest

from analyzer.hook import advise
from tests.hooking import SKILL, stumble
from tests.stories import log_of


def holding(world, *words):
    files = [path for path in world.data.rglob("*") if path.is_file()]
    return {(word, path.name) for path in files for word in words if word.encode() in path.read_bytes()}


def brief(folder):
    return advise.context({"hook_event_name": "SessionStart", "cwd": str(folder), "client": "claude"})


def bare_glob(session):
    session.bash("grep -r x --include=*.go .", fails="(eval):1: no matches found: --include=*.go")
    session.bash("grep -r x --include='*.go' .", prints="a.go:x")


def ignore(world, *folders):
    (world.data / "config.toml").write_text(f"ignored_projects = {[str(folder) for folder in folders]}\n")


def test_a_forgotten_lesson_is_in_no_file_and_is_not_stored_again(world):
    stumble(first := world.session(), program="./zeppelin")
    (lesson,) = world.learn()
    world.run("report")
    log_of(first).write_text(f"{log_of(first).read_text()}\nMy remark.\n")
    assert {"skillmend.db", "advice.index", "report.html"} <= {name for _, name in holding(world, "zeppelin")}
    world.run("forget", lesson.id)
    assert holding(world, "zeppelin", "--target") == set()
    assert "My remark." in log_of(first).read_text()
    stumble(world.session(), program="./zeppelin")
    world.run("replay")
    assert holding(world, "zeppelin", "--target") == set()
    assert world.run("forget", lesson.id).stdout == f"Already forgot {lesson.id}.\n"
    assert "you asked to forget it" in world.run("show", lesson.id).stdout
    world.run("report")


def test_the_edit_of_a_forgotten_lesson_can_be_undone(world):
    skill = world.skill("deploy", SKILL)
    original = skill.read_text()
    stumble(world.session(), skill)
    (lesson,) = world.learn()
    world.run("forget", lesson.id)
    assert "--env" in skill.read_text()
    assert holding(world, "shipit") == set()
    world.run("undo", lesson.id)
    assert skill.read_text() == original
    assert holding(world, "--target", "--env") == set()


def test_a_forgotten_lesson_does_not_return_from_another_project(world):
    (other := world.root / "other").mkdir()
    bare_glob(world.session())
    bare_glob(world.session(other))
    world.run("forget", next(lesson.id for lesson in world.learn() if lesson.project == str(world.project)))
    assert "zsh" in brief(other)
    assert brief(world.project) == ""


def test_an_ignored_project_hears_nothing_and_nothing_of_it_is_kept(world):
    (secret := world.root / "zeppelin").mkdir()
    (skill := secret / ".claude/skills/deploy/SKILL.md").parent.mkdir(parents=True)
    skill.write_text(f"---\nname: deploy\n---\n{SKILL}")
    (session := world.session(secret)).prompt("Migrate the staging database")
    stumble(session, skill)
    bare_glob(world.session())
    lesson = next(lesson for lesson in world.learn() if lesson.project == str(secret))
    world.run("undo", lesson.id)
    assert "zsh" in brief(secret)
    ignore(world, secret)
    world.run()
    stumble(world.session(secret))
    world.run("replay")
    assert (brief(secret), "zsh" in brief(world.project)) == ("", True)
    kept = holding(world, "zeppelin", "shipit", "staging database")
    assert kept == {("zeppelin", "config.toml"), ("zeppelin", "advice.index")}  # the setting itself
    ignore(world)
    world.run("replay")
    assert "--target" in skill.read_text()


def damage_pages(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xa5" * (len(content) - 4096))


def damage_header(path):
    path.write_bytes(b"\xa5" * 100 + path.read_bytes()[100:])


def damage_records(path):
    path.write_bytes(path.read_bytes().replace(b'{"id":"', b"\0" * 7))


EVERY_COMMAND = "|lessons|show a|search a|log|report|changes|review|apply a|undo a|forget a|replay|consolidate"


@pytest.mark.parametrize(
    ("damage", "commands"),
    [(damage_pages, EVERY_COMMAND), (damage_header, "|lessons|replay"), (damage_records, "changes|report")],
)
def test_a_damaged_database_gives_one_message(world, damage, commands):
    stumble(world.session(), world.skill("deploy", SKILL))
    world.learn()
    damage(path := world.data / "skillmend.db")
    (message,) = {world.run(*command.split(), check=False).stderr for command in commands.split("|")}
    assert message.startswith(f"skillmend: {path} is damaged. Move it aside, then run `skillmend replay`")
    assert f"{path} is damaged" in world.run("doctor", check=False).stdout


def test_a_rebuild_keeps_decisions_and_only_proposes(world):
    skills = {name: world.skill(name, SKILL.replace("shipit", name)) for name in ("undone", "applied", "unread", "new")}
    for name in ("undone", "applied"):
        stumble(world.session(), skills[name], f"./{name}")
    stumble(world.session(), program="./zeppelin")
    ids = {lesson.advice.split()[0].strip("`./"): lesson.id for lesson in world.learn()}
    world.run("undo", ids["undone"])
    world.run("forget", ids["zeppelin"])
    stumble(world.session(), skills["unread"], "./unread")
    (world.data / "skillmend.db").rename(world.root / "aside.db")
    world.run("replay")
    assert [name for name, path in skills.items() if "--env" in path.read_text()] == ["applied"]
    assert sorted(change["status"] for change in world.json("changes")["changes"]) == ["applied", "proposed", "undone"]
    assert holding(world, "zeppelin") == set()
    world.run("undo", ids["applied"])
    assert "--target" in skills["applied"].read_text()
    world.clock = world.clock.replace(year=world.clock.year + 1, day=1)
    stumble(world.session(), skills["new"], "./new")
    world.run("replay")
    assert "--env" in skills["new"].read_text()
