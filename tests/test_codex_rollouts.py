"""Reading Codex's rollouts: current, old and in code mode."""

import json
import shutil

import pytest

from analyzer.store import database, sessions
from tests.codex_builder import Rollout
from tests.hooking import stumble
from tests.reading import outcomes, read

ADVICE = ["`./shipit push` has no `--target`; `--env` worked."]


def printed(code, output=""):
    return json.dumps({"chunk_id": "1a2b3c", "exit_code": code, "output": output})


@pytest.mark.parametrize("items", [True, False], ids=["current", "old"])
def test_a_failure_and_its_fix_are_learned(world, items):
    rollout = Rollout(world, items=items)
    rollout.prompt("Ship it.")
    stumble(rollout)

    assert world.advice() == ADVICE
    assert [prompt.text for prompt in read(rollout.path).prompts] == ["Ship it."]
    with database.reading() as db:
        assert [(one.client, one.id, one.calls) for one in sessions.of_project(db)] == [("codex", rollout.id, 2)]


def test_a_script_s_commands_end_as_their_items_say(world):
    rollout = Rollout(world)
    source = 'await Promise.all([tools.exec_command({cmd: "make a"}), tools.exec_command({cmd: \'make "b"\'})]);'
    key = rollout.script(source, ran=[('make "b"', 0), ("make a", 2, "No rule")])

    assert outcomes(rollout.path) == [("make a", "error", 2), ('make "b"', "ok", 0)]
    assert {(call.id.partition("#")[0], call.reply) for call in read(rollout.path).calls.values()} == {(key, key)}


def test_a_command_that_a_script_computes_is_known_from_its_item(world):
    rollout = Rollout(world)
    key = rollout.script("text(await tools.exec_command({cmd: pick()}));", ran=[("make a", 2, "No rule")])

    assert outcomes(rollout.path) == [("make a", "error", 2)]
    assert list(read(rollout.path).calls) == [key]


@pytest.mark.parametrize(
    "source",
    [
        'const all = ["a", "b"];\nfor (const one of all) text(await tools.exec_command({cmd: `make ${one}`}));',
        'const all = ["make a", "make b"];\nawait Promise.all(all.map(async (cmd) => tools.exec_command({cmd})));',
        'const first = "make a";\ntools.exec_command({cmd: first}); tools.exec_command({"cmd": "make\\u0020b"});',
    ],
    ids=["loop", "map", "constant"],
)
def test_without_items_a_script_s_commands_are_paired_with_what_it_printed(world, source):
    rollout = Rollout(world, items=False)
    rollout.script(source, printed(2, "No rule"), printed(0))

    assert outcomes(rollout.path) == [("make a", "error", 2), ("make b", "ok", 0)]


def test_a_computed_command_s_result_is_not_given_to_its_neighbour(world):
    rollout = Rollout(world, items=False)
    rollout.script('tools.exec_command({cmd: pick()}); tools.exec_command({cmd: "ls"});', printed(2), printed(0))

    assert outcomes(rollout.path) == [("ls", "ok", 0)]


def test_a_script_that_prints_only_the_output_leaves_the_exit_code_unknown(world):
    rollout = Rollout(world, items=False)
    rollout.script('text((await tools.exec_command({cmd: "make a"})).output);', "No rule")

    (call,) = read(rollout.path).calls.values()
    assert (call.state, call.exit_unknown, call.output) == ("ok", True, "No rule")


def test_a_quote_in_a_script_s_regular_expression_hides_no_command(world):
    rollout = Rollout(world, items=False)
    rollout.script('const quote = /\\"/; text(await tools.exec_command({cmd: "ls"}));', printed(0))

    assert outcomes(rollout.path) == [("ls", "ok", 0)]


def test_a_polled_command_is_one_call_with_all_its_output(world):
    rollout = Rollout(world, items=False)
    rollout.answer(key := rollout.ask("exec_command", cmd="make slow"), "running with session ID 7", "one\n")
    rollout.bash("ls")
    rollout.answer(rollout.ask("write_stdin", session_id=7, chars=""), "exited with code 3", "two\n")

    assert outcomes(rollout.path) == [("make slow", "error", 3), ("ls", "ok", 0)]
    assert read(rollout.path).calls[key].output == "one\ntwo\n"


def test_a_command_that_outlives_its_turn_or_that_the_user_typed_is_no_failure(world):
    rollout = Rollout(world)
    rollout.answer(key := rollout.ask("exec_command", cmd="make serve"), "running with session ID 7")
    rollout.record("event_msg", type="task_complete")
    rollout.ended("make serve", -1, key=key)
    rollout.ended("make typo", 2, source="user_shell")

    assert outcomes(rollout.path) == [("make serve", "background", 0)]


@pytest.mark.parametrize(("permissions", "advice"), [("use_default", ADVICE), ("require_escalated", [])])
def test_a_rerun_outside_the_sandbox_is_never_advice(world, permissions, advice):
    rollout = Rollout(world)
    rollout.bash("./shipit push --target staging", fails="Error: unknown flag: --target", code=2)
    rollout.bash("./shipit push --env staging", prints="Pushed.", sandbox_permissions=permissions)

    assert world.advice() == advice


def test_a_subagent_is_analyzed_with_its_session(world):
    parent = Rollout(world)
    stumble(Rollout(world, parent=parent))
    stumble(Rollout(world), program="./unrelated")

    (finding,) = world.json("replay", parent.path)["findings"]

    assert (finding["session"], [finding["advice"]]) == (parent.id, ADVICE)


def test_an_archived_rollout_counts_once(world):
    rollout = stumble(Rollout(world))
    world.run("replay")
    (archive := world.home / ".codex/archived_sessions").mkdir()
    rollout.path.rename(archive / rollout.path.name)

    world.run("replay")

    assert [lesson["sessions"] for lesson in world.json("lessons")["lessons"]] == [1]


@pytest.mark.parametrize("items", [True, False], ids=["current", "old"])
def test_reading_line_by_line_gives_the_same_lessons(world, items):
    rollout = Rollout(world, items=items)
    rollout.prompt("Ship it.")
    wrong = "./shipit push --target staging"
    rollout.answer(key := rollout.ask("exec_command", cmd=wrong), "running with session ID 7")
    poll = rollout.ask("write_stdin", session_id=7)
    if items:
        rollout.ended(wrong, 2, "Error: unknown flag: --target", key=key)
    rollout.answer(poll, "exited with code 2", "Error: unknown flag: --target")
    right = "./shipit push --env staging"
    rollout.script(f'text(await tools.exec_command({{cmd: "{right}"}}));', printed(0), ran=[(right, 0)] * items)
    whole, lines = world.learn(), rollout.path.read_bytes().splitlines(keepends=True)
    shutil.rmtree(world.data)

    for count in range(len(lines)):
        rollout.path.write_bytes(b"".join(lines[: count + 1]))
        stepwise = world.learn()

    assert stepwise == whole
    assert [lesson.advice for lesson in whole] == ADVICE
