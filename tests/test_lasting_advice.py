"""What agents are told once a patch is taken away or turned down, and how far a lesson travels."""

import os
import shutil
import subprocess

import pytest

from analyzer.hook import advise, notices
from tests.hooking import SKILL, stumble
from tests.test_advice import fail, start
from tests.test_patching import changes, proposal

REMOTE = "https://git.example.com/shop/app.git"  # only a name: nothing is fetched
PATH = ".claude/skills/deploy/SKILL.md"


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, args)], cwd=folder, check=True, capture_output=True)


def load(folder, name="deploy", session="s"):
    event = {"hook_event_name": "PostToolUse", "cwd": str(folder), "session_id": session, "client": "claude"}
    return advise.context(event | {"tool_name": "Skill", "tool_response": {"commandName": name}})


@pytest.fixture
def skill(world):
    path = world.skill("deploy", SKILL)
    git(world.project, "init", "-b", "main")
    git(world.project, "remote", "add", "origin", REMOTE)
    git(world.project, "add", ".")
    git(world.project, "commit", "-m", "Add the skill")
    return path


def clone(source, folder):
    git(source, "clone", source, folder)
    git(folder, "remote", "set-url", "origin", REMOTE)


def stash(world):
    git(world.project, "stash")


def switch_branch(world):
    git(world.project, "checkout", "-b", "mended")
    git(world.project, "commit", "-am", "Mend the skill")
    git(world.project, "checkout", "main")


def clone_anew(world):
    old = world.project.rename(world.root / "old")
    clone(old, world.project)
    os.chdir(world.project)
    shutil.rmtree(old)


@pytest.mark.parametrize("take_away", [stash, switch_branch, clone_anew])
def test_a_patch_that_git_takes_away_is_briefed_and_proposed_again(world, session, skill, take_away):
    stumble(session, skill)
    world.learn()
    assert "--env" in skill.read_text() and start(world.project) == load(world.project) == ""
    notices.take()

    take_away(world)

    assert "--env" in start(world.project) and "--env" in load(world.project)
    world.session().bash("make")
    world.learn()
    assert "--target" in skill.read_text() and "proposes" in "".join(notices.take())
    world.run("apply", proposal("stale text is back").id)
    assert "--env" in skill.read_text() and start(world.project) == ""


def test_a_patch_that_is_taken_away_twice_is_proposed_twice(world, session, skill):
    stumble(session, skill)
    world.learn()
    for _ in range(3):
        stash(world)
        world.session().bash("make")
        world.learn()
        assert "--env" in start(world.project)
        world.run("apply", proposal("stale text is back").id)
        assert "--env" in skill.read_text()


def test_the_proposal_lapses_when_the_patch_comes_back(world, session, skill):
    stumble(session, skill)
    for command in ([], ["stash"], ["stash", "pop"]):
        if command:
            git(world.project, *command)
        world.session().bash("make")
        world.learn()
    assert [change["status"] for change in changes(world)] == ["applied"] and start(world.project) == ""


def test_a_patch_that_goes_with_its_worktree_is_briefed_and_proposed_again(world, skill):
    git(world.project, "worktree", "add", tree := world.root / "tree")
    stumble(world.session(tree), tree / PATH)
    world.learn()
    assert "--env" in (tree / PATH).read_text() and start(tree) == ""
    assert "--env" in start(world.project)

    git(world.project, "worktree", "remove", "--force", tree)
    world.session().bash("make")
    world.learn()

    assert "--env" in start(world.project) and "--target" in skill.read_text()
    world.run("apply", proposal("").id)
    assert "--env" in skill.read_text() and start(world.project) == ""


def test_a_new_clone_is_briefed_and_offered_the_patch_once_the_old_one_is_gone(world, session, skill):
    stumble(session, skill)
    world.learn()
    clone(world.project, new := world.root / "new")
    assert "--env" in start(new) and start(world.project) == ""

    os.chdir(new)
    shutil.rmtree(world.project)
    world.session(new).bash("make")
    world.learn()

    assert "--env" in start(new) and "--target" in (new / PATH).read_text()
    world.run("apply", proposal("").id)
    assert "--env" in (new / PATH).read_text() and start(new) == ""


@pytest.mark.parametrize(("personal", "command"), [(False, "undo"), (True, "reject")])
def test_a_fix_that_is_turned_down_is_no_longer_told(world, session, personal, command):
    stumble(session, skill := world.skill("deploy", SKILL, personal=personal))
    world.learn()
    assert "--env" in fail(world.project, session="before")

    world.run(command, changes(world)[0]["id"])

    for _ in range(2):
        assert start(world.project) == fail(world.project) == load(world.project) == ""
        assert "--target" in skill.read_text() and not list(world.data.glob("patterns/*/*.md"))
        stumble(world.session(), skill)
        world.learn()
    world.run("apply", changes(world)[0]["id"])
    assert "--env" in fail(world.project)


def test_rejecting_the_edit_of_one_file_keeps_the_fix_that_stands_in_another(world, session, skill):
    world.skill("release", SKILL)
    stumble(session, skill)
    world.learn()
    world.run("reject", proposal("").id)
    assert "--env" in fail(world.project)


@pytest.mark.parametrize(
    "prompt", ["No, that pushed to the wrong place.", "Please never use --env here.", "Nein, falsch."]
)
@pytest.mark.parametrize("same_run", [False, True])
def test_an_edit_is_taken_back_when_the_user_objects(world, session, skill, prompt, same_run):
    original = skill.read_bytes()
    session.prompt("Deploy it.")
    stumble(session, skill)
    if not same_run:
        world.learn()
        assert skill.read_bytes() != original and notices.take()

    session.prompt(prompt)
    world.learn()

    assert skill.read_bytes() == original
    assert ["since you objected" in notice for notice in notices.take()] == ([] if same_run else [True])
    stumble(world.session(), skill)
    world.learn()
    assert skill.read_bytes() == original
    assert "--env" not in start(world.project) + fail(world.project) + load(world.project)


@pytest.mark.parametrize("prompts", [["Thanks. Now run the tests."], ["Now run the tests.", "No, all of them."]])
def test_other_prompts_leave_the_edit(world, session, skill, prompts):
    stumble(session, skill)
    for prompt in prompts:
        world.learn()
        session.prompt(prompt)
        session.bash("make test", prints="ok")
    world.learn()
    assert "--env" in skill.read_text()


PRIVATE_FIXES = [
    ("pytest -q", "bash: pytest: command not found", "~/clients/acme/.venv/bin/pytest -q"),
    ("pytest -q", "bash: pytest: command not found", "acme-env/bin/pytest -q"),
    ("psql -l", "bash: psql: command not found", "docker exec acme-db psql -l"),
    ("npm run lint", 'npm error Missing script: "lint"', "npm run lint:acme"),
    ("make check", "make: *** No rule to make target 'check'.  Stop.", "cd acme && make check"),
    ("gh pr list --project x", "unknown flag: --project", "gh pr list --search acme"),
]


@pytest.mark.parametrize(("failing", "error", "working"), PRIVATE_FIXES)
def test_a_projects_names_reach_no_other_project_personal_skill_or_upstream_draft(world, failing, error, working):
    personal = world.skill("mine", f"Run `{failing}`.\n", personal=True)
    (shipped := world.claude / "plugins/cache/market/kit/1.0/skills/theirs/SKILL.md").parent.mkdir(parents=True)
    shipped.write_text(f"Run `{failing}`.\n")
    for name in ("one", "two"):
        (folder := world.root / name).mkdir()
        session = world.session(folder)
        session.load(personal)
        session.load(shipped, "kit:theirs")
        session.bash(failing, fails=error, code=127 if "not found" in error else 1)
        session.bash(working, prints="ok")
    assert any(lesson.fix for lesson in world.learn())

    told = [start(world.project), fail(world.project, failing, error), load(world.project, "mine")]
    drafts = [world.run("upstream", c["id"], check=False).stdout for c in changes(world) if c["path"] == str(shipped)]
    assert "acme" not in "".join([*told, *drafts, personal.read_text()])


def test_a_lesson_about_one_clients_own_tools_stays_with_that_client(world, session):
    session.tool("Skill", skill="ship", fails="<tool_use_error>Unknown skill: ship</tool_use_error>")
    session.tool("Skill", skill="team:ship")
    session.tool("Grep", pattern="a", file_path="b", fails="An unexpected parameter `file_path` was provided")
    session.tool("Grep", pattern="a", path="b", prints="b:1")
    stumble(session)
    stumble(session.fork())
    (again := world.session()).tool("Skill", skill="ship", fails="<tool_use_error>Unknown skill: ship</tool_use_error>")
    again.tool("Skill", skill="team:ship")
    world.learn()

    assert all(word in start(world.project) for word in ("team:ship", "Grep", "--env"))
    for client in ("codex", "gemini"):
        (line,) = start(world.project, client).splitlines()[1:]
        assert "--env" in line


def test_a_proposed_correction_reaches_the_agent_that_loads_the_skill_or_command(world, session):
    (command := world.project / ".claude/commands/ops/ship.md").parent.mkdir(parents=True)
    command.write_text(SKILL)
    (command.parents[1] / "release.md").write_text(SKILL)
    world.skill("deploy", "See reference.md.\n").with_name("reference.md").write_text(SKILL)
    world.skill("review", "Read the diff.\n")
    stumble(session)
    world.learn()

    for name in ("deploy", "release", "ops:ship"):
        assert "--env" in load(world.project, name, session=name)
    assert load(world.project, "review") == ""
