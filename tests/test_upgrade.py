"""A data folder of release 0.1.0 meets this one."""

import json
import shutil
import subprocess
import sys

import pytest

from analyzer.store import database
from tests import hooking
from tests.release_0_1_0 import unpack
from tests.release_0_1_0.make import MISTAKES, RULE, STORIES, play
from tests.test_team import brief, start_repository

PRIVATE = (b"hunter2", b"acme", b"opensesame", b"Kowalska", b"4111 ")


class Old:
    def __init__(self, world, transcripts):
        self.world = world
        self.lessons, self.changes = unpack(world, transcripts=transcripts)

    def show(self, name):
        return self.world.json("show", self.lessons[name])

    def skill(self, name):
        return (self.world.project / ".claude/skills" / name / "SKILL.md").read_text()

    def documents(self):
        return {path: path.read_text() for path in self.world.project.rglob("*.md")}

    def statuses(self):
        listed = {change["id"]: change["status"] for change in self.world.json("changes")["changes"]}
        return {name: listed.get(key) for name, key in self.changes.items()}

    def undos(self):
        names = {key: name for name, key in self.changes.items()}
        proposed = self.world.json("changes", "--status", "proposed")["changes"]
        return {names[change["undoes"]]: change["id"] for change in proposed if change["undoes"]}


@pytest.fixture(params=["transcripts gone", "transcripts kept"])
def old(world, request):
    return Old(world, transcripts=request.param == "transcripts kept")


def leaks(world):
    files = [path for path in world.data.rglob("*") if path.is_file()]
    return {(word, path.name) for path in files for word in PRIVATE if word in path.read_bytes()}


def test_lessons_ids_and_decisions_outlast_the_upgrade_and_nothing_counts_twice(world, old):
    documents = old.documents()
    assert "Upgrading" in world.run("lessons").stderr
    assert "Upgrading" not in world.run("replay").stderr
    shown = {name: old.show(name) for name in old.lessons}
    assert {name: one["sessions"] for name, one in shown.items()} == dict.fromkeys(shown, 1) | {"unproven": 2}
    assert {one["id"] for one in world.json("lessons")["lessons"]} <= {one["id"] for one in shown.values()}
    expected = {"renamed": "confirmed", "harmless": "confirmed", "approved": "confirmed", "rule": "approved"}
    expected |= {"undone": "declined", "rejected": "declined", "forgotten": "forgotten"}
    assert {name: shown[name]["status"] for name in expected} == expected
    assert "uv run ruff" in shown["harmless"]["advice"]
    assert "npx" in shown["approved"]["advice"]
    decided = {"undone": "undone", "rejected": "rejected", "proposed": "proposed"}
    assert old.statuses() == dict.fromkeys(old.changes, "applied") | decided
    assert old.documents() == documents


def test_an_unproven_fix_waits_for_approval(world, old):
    lesson = old.show("unproven")
    assert lesson["status"] == "waiting"
    assert "bounce" not in lesson["advice"]
    world.run("apply", old.lessons["unproven"])
    assert "bounce" in old.show("unproven")["advice"]


def test_values_and_titles_are_wiped_from_every_file(world, old):
    assert {word for word, _ in leaks(world)} == set(PRIVATE)
    world.run("changes")
    assert leaks(world) == set()
    assert any("A remark of my own." in log.read_text() for log in world.data.glob("logs/post-mortem/*"))
    assert not [path for path in world.data.rglob("*") if path.is_file() and b"--stat" in path.read_bytes()]


def test_each_edit_that_would_not_apply_itself_today_is_offered_for_undoing(world, old):
    undos = old.undos()
    assert set(undos) == {"lesser", "password", "private", "note"}
    for name, key in undos.items():
        world.run("apply", key)
        assert old.skill(name).endswith(f"```sh\n{STORIES[name][0]}\n```\n")
    world.run("undo", old.changes["renamed"])
    assert "--target staging" in old.skill("renamed")
    assert RULE in (world.project / "AGENTS.md").read_text()
    world.run("undo", old.lessons["rule"])
    assert not (world.project / "AGENTS.md").exists()
    assert not world.json("changes", "--status", "applied")["changes"]


def test_the_same_mistakes_in_new_sessions_meet_the_old_decisions(world, old):
    world.run()
    documents = old.documents()
    for name in ("undone", "rejected", "proposed", "forgotten", "harmless"):
        play(world, name, *(STORIES | MISTAKES)[name])
    world.run("replay")
    assert old.documents() == documents
    assert [old.show(name)["status"] for name in ("undone", "rejected")] == ["declined", "declined"]
    assert old.show("harmless")["sessions"] == 2
    assert "--stat" not in world.run("lessons", "--json").stdout
    assert [change["id"] for change in old.show("proposed")["changes"]] == [old.changes["proposed"]]


def test_a_hook_tells_nothing_old_and_has_the_folder_upgraded(world):
    old, session = Old(world, transcripts=False), world.session()
    entry = [sys.executable, "-c", "from analyzer.hook.dispatch import main; main()"]

    def fire(event):
        stdin = hooking.payload(event, session)
        return subprocess.run(entry, input=stdin, capture_output=True, text=True, check=True).stdout

    assert "additionalContext" not in fire("SessionStart")
    hooking.until(lambda: (world.data / "decisions.json").exists())
    world.stop_daemon()
    told = [json.loads(fire(event) or "{}") for event in ("SessionStart", "Stop", "Stop")]
    assert "uv run ruff" in told[0]["hookSpecificOutput"]["additionalContext"]
    notices = "\n".join(answer.get("systemMessage", "") for answer in told)
    assert f"change that secret now. `skillmend undo {old.changes['password']}`" in notices
    assert "4 edits that would now need your approval" in notices
    assert leaks(world) == set()


def test_a_dry_run_leaves_the_old_folder_alone(world):
    Old(world, transcripts=True)
    before = (world.data / "skillmend.db").read_bytes()
    done = world.run("replay", "--dry-run", check=False)
    assert "Run `skillmend` once to upgrade it" in done.stderr
    assert (world.data / "skillmend.db").read_bytes() == before


def test_a_crash_at_any_stage_loses_nothing(world):
    old = Old(world, transcripts=True)
    shutil.copytree(world.data, untouched := world.root / "untouched")

    def run_until(step):
        shutil.rmtree(world.data)
        shutil.copytree(untouched, world.data)
        command = [sys.executable, "-m", "tests.doomed", str(step)]
        return subprocess.run(command, cwd=__file__.rpartition("/tests/")[0], capture_output=True, text=True)

    def outcome():
        lessons = world.json("lessons")
        with database.reading() as db:
            changes = db.execute("SELECT id, status FROM changes ORDER BY id").fetchall()
        return lessons, changes, leaks(world), sorted(path.name for path in world.data.glob("notices/leak-*"))

    steps = int(run_until(-1).stdout)
    expected = outcome()
    assert f"leak-{old.changes['password']}" in expected[-1]
    for step in (*range(steps // 9, steps - 40, steps // 9), *range(steps - 40, steps - 10, 10)):
        assert run_until(step).returncode == -9
        assert outcome() == expected, step


def test_a_project_becomes_one_with_its_other_clones_and_old_ids_follow_it(world, old):
    for folder in (world.project, clone := world.root / "clone"):
        start_repository(folder, "git@example.com:acme/app")
    assert "uv run ruff" in world.run("lessons", cwd=clone).stdout
    assert "skillmend:" in brief(clone)
    world.project.rename(moved := world.root / "moved")
    world.run("undo", old.lessons["password"], cwd=moved)
    assert "hunter2" not in (moved / ".claude/skills/password/SKILL.md").read_text()
    shown = {name: world.json("show", key, cwd=moved) for name, key in old.lessons.items()}
    assert {lesson["project"] for lesson in shown.values()} == {str(moved)}
    assert [shown[name]["status"] for name in ("undone", "rule", "forgotten")] == ["declined", "approved", "forgotten"]
