"""What the hooks tell the agent."""

import pytest

from analyzer.hook import advise, brief, index
from tests.test_scoring import hang
from tests.test_wrong_lessons import NO_FLAG, recover


def start(folder, client="claude"):
    return advise.context({"hook_event_name": "SessionStart", "cwd": str(folder), "session_id": "s", "client": client})


def fail(folder, command="./shipit push --target qa", error=NO_FLAG, session="s"):
    event = {"hook_event_name": "PostToolUseFailure", "cwd": str(folder), "session_id": session, "tool_name": "Bash"}
    return advise.context(event | {"tool_input": {"command": command}, "error": f"Exit code 1\n{error}"})


def test_the_brief_holds_confirmed_lessons_only(world):
    assert start(world.project) == ""
    hang(world.session())
    world.learn()
    assert start(world.project) == ""
    recover(world.session())
    lesson = world.learn()[0]
    assert start(world.project).splitlines()[1:] == [f"- {lesson.advice} [{lesson.id}]"]


def test_the_brief_is_short_and_leads_with_the_commonest_mistake(world):
    for letter in "abcdefghijkk":
        recover(world.session(), f"--{letter}_name", f"--{letter}-name")
    world.learn()
    text = start(world.project)
    assert len(text.splitlines()) == brief.MOST_LINES
    assert len(text) <= brief.MOST_CHARACTERS
    assert "--k_name" in text.splitlines()[1]


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", ".claude/rules/ship.md"])
def test_the_brief_leaves_out_what_the_instructions_say(world, name):
    recover(world.session())
    world.learn()
    file = world.project / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("Ship with `./shipit push --target prod`.\n")
    assert start(world.project)
    file.write_text("Give `./shipit push` its `--env`, never `--target`.\n")
    assert start(world.project) == ""


@pytest.mark.parametrize(
    ("name", "readers"),
    [
        ("app/CLAUDE.md", ["claude"]),
        ("home/.claude/CLAUDE.md", ["claude"]),
        ("app/AGENTS.md", ["claude", "codex"]),
        ("app/AGENTS.override.md", ["codex"]),
        ("home/.codex/AGENTS.md", ["codex"]),
        ("app/GEMINI.md", ["gemini"]),
        ("home/.gemini/GEMINI.md", ["gemini"]),
    ],
)
def test_only_a_client_that_reads_the_instructions_goes_without_the_lesson(world, name, readers):
    recover(world.session())
    world.learn()
    (file := world.root / name).parent.mkdir(exist_ok=True)
    file.write_text("Give `./shipit push` its `--env`, never `--target`.\n")
    assert [client for client in ("claude", "codex", "gemini") if not start(world.project, client)] == readers


def test_instructions_above_the_project_count_unless_they_lie_beyond_a_ceiling(world, monkeypatch):
    recover(world.session())
    world.learn()
    (world.root / "CLAUDE.md").write_text("Give `./shipit push` its `--env`, never `--target`.\n")
    assert start(world.project) == ""
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(world.root))
    assert "--env" in start(world.project)


def test_a_project_that_is_ignored_later_falls_silent(world):
    recover(world.session())
    world.learn()
    (world.data / "config.toml").write_text(f'ignored_projects = ["{world.project}"]\n')
    world.learn()
    assert start(world.project) == ""


def test_a_fix_is_recalled_once_a_session(world):
    recover(world.session())
    [lesson] = world.learn()
    assert fail(world.project).endswith(f"{lesson.advice} [{lesson.id}]")
    assert fail(world.project) == ""
    assert fail(world.project, session="next")


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("./shipit push --target qa", "no such environment"),
        ("./shipit push --targets qa", f"{NO_FLAG}s"),
        ("./other --target", NO_FLAG),
    ],
)
def test_another_failure_recalls_nothing(world, command, error):
    recover(world.session())
    world.learn()
    assert fail(world.project, command, error) == ""


def test_an_unconfirmed_fix_is_marked(world):
    hang(world.session())
    world.learn()
    assert "- (unconfirmed) `vitest` timed out" in fail(world.project, "npx vitest", "Command timed out after 2m")


def test_an_error_that_fires_no_hook_of_its_own_is_recalled_with_its_batch(world, session):
    refusal = "<tool_use_error>Unknown skill: ship</tool_use_error>"
    session.tool("Skill", skill="ship", fails=refusal)
    session.tool("Skill", skill="team:ship")
    world.learn()
    calls = [{"tool_name": "Skill", "tool_input": {"skill": "ship"}, "tool_response": refusal}]
    assert "team:ship" in advise.context(
        {"hook_event_name": "PostToolBatch", "cwd": str(world.project), "tool_calls": calls, "client": "claude"}
    )


def test_a_waiting_fix_is_told_as_its_fact_alone_until_it_is_approved(world, session):
    session.bash("ruff check", fails="bash: ruff: command not found", code=127)
    session.bash("uvx ruff check", prints="ok")
    [lesson] = world.learn()
    for told in (start(world.project), fail(world.project, "ruff check", "bash: ruff: command not found")):
        assert "`ruff` is not on PATH." in told and "uvx" not in told
    world.run("apply", lesson.id)
    assert "uvx ruff" in start(world.project)


def test_other_projects_hear_of_the_shell_at_once_and_of_a_well_known_tool_after_two(world):
    def learn_in(name):
        session = world.session(world.root / name)
        recover(session)
        session.bash("echo ===", fails="(eval):1: == not found")
        session.bash("echo '==='", prints="===")
        session.bash("gh pr diff 41 --stat", fails="unknown flag: --stat")
        session.bash("gh pr diff 41 --name-only", prints="a.go")
        world.learn()
        return start(world.root / "unrelated")

    text = learn_in("one")
    assert ("In zsh" in text, "gh pr diff" in text) == (True, False)
    text = learn_in("two")
    assert (text.count("In zsh"), text.count("gh pr diff"), "shipit" in text) == (1, 1, False)


@pytest.mark.parametrize("damage", [lambda raw: b"", lambda raw: raw[:-9], lambda raw: raw.replace(b"--env", b"--all")])
def test_a_damaged_index_means_silence_and_is_rebuilt(world, damage):
    recover(world.session())
    world.learn()
    file = world.data / index.path()
    file.write_bytes(damage(file.read_bytes()))
    assert start(world.project) == ""
    world.learn()
    assert "--env" in start(world.project)
