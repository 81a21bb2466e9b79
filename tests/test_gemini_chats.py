"""Reading Gemini CLI's chats."""

import json
import shutil
import subprocess

import pytest

from analyzer.store import database, sessions
from tests.gemini_builder import Chat
from tests.hooking import stumble
from tests.reading import outcomes, read

ADVICE = ["`./shipit push` has no `--target`; `--env` worked."]


def test_a_failure_and_its_fix_are_learned_for_the_chat_s_project(world):
    chat = stumble(Chat(world))

    assert world.advice() == ADVICE
    with database.reading() as db:
        stored = [(one.client, one.id, one.project, one.calls) for one in sessions.of_project(db)]
    assert stored == [("gemini", chat.id, str(world.project), 2)]


@pytest.mark.parametrize(
    ("status", "text", "outcome"),
    [
        ("success", "Output: (empty)\nSignal: 15\nProcess Group PGID: 7", ("error", 143)),
        ("success", "Output: a\nExit Code: 7\nb\nProcess Group PGID: 7", ("ok", 0)),
        ("success", "Command was automatically cancelled because it exceeded the timeout.", ("timeout", 0)),
        ("success", "Command moved to background (PID: 7).", ("background", 0)),
        ("cancelled", "[Operation Cancelled] Reason: User denied execution.", ("declined", 0)),
        ("error", "Tool execution denied by policy.", ("declined", 0)),
    ],
)
def test_how_a_command_ended_is_read_from_its_text(world, status, text, outcome):
    chat = Chat(world)
    chat.tool("run_shell_command", {"command": "make"}, text, status)

    assert outcomes(chat.path) == [("make", *outcome)]


def test_a_compression_repeats_no_call_and_no_prompt(world):
    chat = Chat(world)
    chat.prompt("Ship it.")
    stumble(chat)
    kept = [json.loads(line) for line in chat.path.read_text().splitlines()[1:]]
    chat.prompt("A summary of the work so far.")
    chat.message("gemini", "Got it. Thanks for the additional context!")
    for message in kept:
        chat.write(message | {"id": f"again-{message['id']}", "timestamp": chat.now()})
    chat.write({"$patch": {"removeIds": [message["id"] for message in kept]}})
    chat.prompt("And the tests.")

    reader = read(chat.path)

    assert len(reader.calls) == 2
    assert [prompt.text for prompt in reader.prompts] == ["Ship it.", "And the tests."]


def test_a_hook_s_context_is_not_the_user_s_words(world):
    chat = Chat(world)
    chat.prompt("<hook_context>Use `--env`. [0123456789]</hook_context>\n\nShip it.")

    reader = read(chat.path)

    assert ([prompt.text for prompt in reader.prompts], list(reader.advised)) == (["Ship it."], ["0123456789"])


def test_a_subagent_is_analyzed_with_its_session(world):
    parent = Chat(world)
    stumble(Chat(world, parent=parent))

    (finding,) = world.json("replay", parent.path)["findings"]

    assert (finding["session"], [finding["advice"]]) == (parent.id, ADVICE)


def test_an_old_chat_that_is_one_object_is_read(world):
    chat = stumble(Chat(world))
    header, *copies = map(json.loads, chat.path.read_text().splitlines())
    messages = list({message["id"]: message for message in copies}.values())
    chat.path.unlink()
    chat.path.with_suffix(".json").write_text(json.dumps(header | {"messages": messages}, indent=2))

    assert [finding["advice"] for finding in world.json("replay")["findings"]] == ADVICE


def test_the_branch_is_the_one_that_was_checked_out_at_the_time(world):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-b", "then"], ["commit", "--allow-empty", "-m", "First"], ["checkout", "-b", "now"]):
        subprocess.run([*git, *step], check=True, capture_output=True)

    chat = stumble(Chat(world))  # the builder's clock is a day behind

    assert {call.branch for call in read(chat.path).calls.values()} == {"then"}


def test_reading_line_by_line_gives_the_same_lessons(world):
    chat = stumble(Chat(world))
    whole, lines = world.learn(), chat.path.read_bytes().splitlines(keepends=True)
    shutil.rmtree(world.data)

    for count in range(len(lines)):
        chat.path.write_bytes(b"".join(lines[: count + 1]))
        stepwise = world.learn()

    assert stepwise == whole
    assert [lesson.advice for lesson in whole] == ADVICE
