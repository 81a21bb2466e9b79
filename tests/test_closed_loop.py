"""Advice reaches the model, with the real client and the real hooks."""

import json

import pytest

from tests.hooking import SKILL, settle, until
from tests.real_client import bash, claude, client_binary, skill, tool  # noqa: F401
from tests.test_end_to_end import SHIPIT

ADVICE = "`./shipit push` has no `--target`; `--env` worked."
WRONG, RIGHT = bash("./shipit push --target staging"), bash("./shipit push --env staging")
BRIEF, RECALL = "lost time to these mistakes", "An earlier session met this failure"


@pytest.fixture(autouse=True)
def shipit(world):
    script = world.project / "shipit"
    script.write_text(SHIPIT)
    script.chmod(0o755)
    world.run("install")
    return script


def lessons_once(world, condition):
    """Wait until the daemon's lessons meet a condition, and their views are written."""
    until(lambda: condition(world.json("lessons")["lessons"]))
    settle()
    return world.json("lessons")["lessons"]


def test_the_brief_reaches_the_next_session_and_its_subagents(world, claude):
    assert not claude([WRONG, RIGHT, "Done."]).saw(BRIEF)
    [lesson] = lessons_once(world, lambda lessons: any(ADVICE in x["advice"] for x in lessons))

    delegate = tool("Agent", description="Ship", prompt="Ship it, helper.", subagent_type="general-purpose")
    run = claude([delegate, "Waiting."], subagents={"Ship it, helper.": ["Shipped."]})

    assert run.saw(f"{ADVICE} [{lesson['id']}]", request=0)
    [helper] = [n for n, request in enumerate(run.requests) if "Ship it, helper." in json.dumps(request["messages"][0])]
    assert run.saw(ADVICE, request=helper)


@pytest.mark.parametrize("command", ["./shipit push --target qa", "./shipit push --target qa 2>&1 | tail -1"])
def test_the_fix_is_recalled_once_at_the_failure(world, claude, command):
    claude([WRONG, RIGHT, "Done."])
    lessons_once(world, lambda lessons: any(ADVICE in x["advice"] for x in lessons))

    run = claude([bash(command), bash(command), RIGHT, "Done."])

    assert (run.saw(RECALL, request=0), run.saw(RECALL, request=1)) == (False, True)
    assert json.dumps(run.requests[-1]).count(RECALL) == 1
    [lesson] = lessons_once(world, lambda lessons: lessons[0]["sessions"] == 2)
    assert lesson["confidence"] == 0.9  # following advice is no new discovery


def test_an_error_that_fires_no_hook_of_its_own_is_recalled_too(world, claude):
    world.skill("team-ship", "Ship it.\n")
    claude([skill("teamship"), skill("team-ship"), "Done."])
    lessons_once(world, lambda lessons: any("team-ship" in x["advice"] for x in lessons))

    assert claude([skill("teamship"), "Done."]).saw(RECALL)


def test_a_plugin_skill_is_left_alone_and_its_note_comes_as_it_loads(world, claude):
    plugin = world.claude / "plugins/cache/market/ops/1.0.0"
    (plugin / ".claude-plugin").mkdir(parents=True)
    (plugin / ".claude-plugin/plugin.json").write_text('{"name": "ops"}')
    file = plugin / "skills/deploy/SKILL.md"
    file.parent.mkdir(parents=True)
    file.write_text(f"---\nname: deploy\ndescription: Deploys.\n---\n\n{SKILL}")
    before, with_plugin = file.read_bytes(), {"args": ["--plugin-dir", str(plugin)]}
    claude([skill("ops:deploy"), WRONG, RIGHT, "Done."], **with_plugin)
    lessons_once(world, lambda lessons: any(ADVICE in x["advice"] for x in lessons))

    note = f"Corrections to the skill ops:deploy, from earlier sessions:\n- {ADVICE}"
    assert claude([skill("ops:deploy"), "Ready."], **with_plugin).saw(note)
    assert claude(["Ready."], prompt="/ops:deploy", **with_plugin).saw(note)
    assert file.read_bytes() == before


def test_a_lesson_whose_fix_stops_working_is_withdrawn(world, claude, shipit):
    claude([WRONG, RIGHT, "Done."])
    [lesson] = lessons_once(world, lambda lessons: any(ADVICE in x["advice"] for x in lessons))
    shipit.write_text(SHIPIT.replace("--env", "--stage"))

    assert claude([RIGHT, "It broke."]).saw(ADVICE, request=0)
    lessons_once(world, lambda lessons: any((x["id"], x["status"]) == (lesson["id"], "withdrawn") for x in lessons))

    assert not claude([WRONG, "Done."]).saw(ADVICE)
