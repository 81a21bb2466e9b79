"""Setting up Codex and Gemini CLI beside Claude Code, and their hooks as whole processes."""

import json
import re
import subprocess
import sys

import pytest

from analyzer.clients import hook_command
from analyzer.clients.table import CLIENTS
from analyzer.hook import jobs, launch
from tests.codex_builder import Rollout
from tests.gemini_builder import Chat, shell_output
from tests.hooking import fire, payload, settle, stumble, until

WRONG = {"command": "./shipit push --target prod"}
ERROR = "Error: unknown flag: --target"
THEIRS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "say hello"}]}]}}

others = pytest.mark.parametrize("client", ["codex", "gemini"])


def set_up():
    return [name for name, client in CLIENTS.items() if client.hook_file().registered()]


def verdicts(world):
    return {one["check"]: one for one in world.json("doctor", check=False)["checks"]}


def write_settings(client, text):
    path = CLIENTS[client].hook_file().path
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_install_sets_up_each_client_whose_folder_exists_unless_one_is_named(world):
    (world.home / ".gemini").mkdir()
    (world.claude / "projects").mkdir()
    world.run("install", "--client", "gemini")
    assert set_up() == ["gemini"]

    world.run("install")
    assert set_up() == ["claude", "gemini"]
    assert not (world.home / ".codex").exists()

    world.run("uninstall", "--client", "claude")
    assert set_up() == ["gemini"]


@others
def test_hooks_are_merged_once_and_uninstall_restores_the_folder(world, client):
    path = write_settings(client, saved := json.dumps(THEIRS))

    world.run("install")
    once = path.read_text()
    world.run("install")

    assert path.read_text() == once
    assert json.loads(once)["hooks"]["SessionStart"][:-1] == THEIRS["hooks"]["SessionStart"]
    world.run("uninstall")
    assert {file: file.read_text() for file in path.parent.iterdir()} == {path: saved}


def test_gemini_s_comments_are_kept_or_the_file_is_left_to_the_user(world):
    path = write_settings("gemini", '{\n  // Mine.\n  "ui": {"theme": "http://a"} /* too */\n}\n')
    world.run("install")
    assert '// Mine.\n  "ui": {"theme": "http://a"} /* too */' in path.read_text()
    assert "gemini" in set_up()

    write_settings("gemini", saved := '{"hooks": {/* none yet */}}')
    assert "comments" in world.run("install", check=False).stderr
    assert path.read_text() == saved


def test_one_client_s_broken_file_does_not_hold_up_the_others(world):
    path = write_settings("codex", "{\n,")
    (world.home / ".gemini").mkdir()

    done = world.run("install", check=False)

    assert done.returncode == 1 and f"{path}, line 2" in done.stderr
    assert path.read_text() == "{\n,"
    assert CLIENTS["claude"].hook_file().registered() and CLIENTS["gemini"].hook_file().registered()


def test_codex_s_hooks_stay_the_same_when_the_program_moves_and_its_trust_is_never_written(world, monkeypatch):
    world.run("install", "--client", "codex")
    file = CLIENTS["codex"].hook_file()
    approved = file.path.read_bytes()
    monkeypatch.setattr(sys, "executable", "/elsewhere/python")

    file.register()

    assert file.path.read_bytes() == approved
    assert not (world.home / ".codex/config.toml").exists()
    assert "/elsewhere/python, which is gone" in verdicts(world)["codex"]["detail"]


@pytest.mark.parametrize(
    ("client", "name", "text", "cause"),
    [
        ("codex", "config.toml", "[features]\nhooks = false", "switched off"),
        ("codex", "config.toml", "model = ", "not valid"),
        ("codex", "hooks.json", '{"version": 1}', 'does not know the key "version"'),
        ("gemini", "settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("gemini", "settings.json", '{"hooksConfig": {"disabled": ["skillmend"]}}', "/hooks enable"),
    ],
)
def test_doctor_names_what_stops_a_client_s_hooks(world, client, name, text, cause):
    CLIENTS[client].folder().mkdir()
    (CLIENTS[client].folder() / name).write_text(text)
    CLIENTS[client].hook_file().register()

    verdict = verdicts(world)[client]

    assert verdict["status"] == "fail" and cause in verdict["detail"]


def test_replay_reads_every_client_into_one_lesson(world):
    for session in (world.session(), Rollout(world), Chat(world)):
        stumble(session)

    world.run("replay")

    assert [lesson["sessions"] for lesson in world.json("lessons")["lessons"]] == [3]


def test_transcripts_in_an_unknown_format_are_counted_and_shown_by_doctor(world):
    rollout, chat = Rollout(world).path, Chat(world).path
    for path in (rollout, chat):
        path.write_text('{"kind":"turn","steps":[]}\n' * 3)
    rollout.with_name("rollout-old.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd\x04\x58\x11")

    assert "unreadable lines" in world.run("replay").stderr

    verdict = verdicts(world)["formats"]
    assert verdict["status"] == "warn"
    assert "2 Codex transcripts" in verdict["detail"] and "1 Gemini CLI transcript " in verdict["detail"]


@pytest.mark.parametrize(
    ("client", "start", "event"),
    [("codex", Rollout, "Stop"), ("codex", Rollout, "Interrupt"), ("gemini", Chat, "AfterAgent")],
)
def test_the_end_of_a_turn_is_learned_from_unless_it_was_trivial(world, client, start, event):
    world.run("install", "--client", client)
    session = start(world)
    session.prompt("Ship it.")
    session.bash("ls")
    fire(world, event, session, client=client)
    assert not (jobs.owed() or launch.running())

    fire(world, event, stumble(session), client=client)

    until(lambda: world.json("lessons")["lessons"])
    settle()


@pytest.mark.parametrize("code", [0, 2])
def test_codex_is_advised_only_if_its_rollout_says_that_the_command_failed(world, code):
    world.run("install", "--client", "codex")
    stumble(world.session())
    world.learn()
    rollout = Rollout(world)
    call = {"tool_name": "Bash", "tool_input": WRONG, "tool_use_id": rollout.ended(WRONG["command"], code, ERROR)}

    answer = fire(world, "PostToolUse", rollout, client="codex", tool_response=ERROR, **call)

    if code:  # Codex drops an answer with any other key, or with another event's name
        context = answer["hookSpecificOutput"].pop("additionalContext")
        assert answer == {"hookSpecificOutput": {"hookEventName": "PostToolUse"}}
        assert "--env" in context
    else:
        assert answer == {}


@pytest.mark.parametrize("code", [0, 2])
def test_gemini_is_advised_only_if_the_output_ends_in_an_exit_code(world, code):
    world.run("install", "--client", "gemini")
    stumble(world.session())
    world.learn()
    call = {"tool_name": "run_shell_command", "tool_input": WRONG}

    answer = fire(
        world,
        "AfterTool",
        Chat(world),
        client="gemini",
        tool_response={"llmContent": shell_output(ERROR, code)},
        **call,
    )

    assert ("--env" in str(answer)) == bool(code)


@pytest.mark.parametrize(
    ("client", "tool", "events"),
    [
        ("claude", "Bash", ("PreToolUse", "PostToolUse", "PostToolBatch")),
        ("codex", "Bash", ("PreToolUse", "PostToolUse")),
        ("gemini", "run_shell_command", ("BeforeTool", "AfterTool")),
    ],
)
def test_a_successful_shell_call_starts_one_hook_that_imports_nothing_slow(world, client, tool, events):
    groups = CLIENTS[client].hook_file().groups
    (event,) = (one for one in events if one in groups and re.search(groups[one].get("matcher", ""), tool))
    call = {"tool_name": tool, "tool_input": {"command": "ls"}, "tool_response": {"llmContent": "a.py"}}
    fields = {"tool_calls": [call]} if event == "PostToolBatch" else call

    traced = [sys.executable, "-I", "-S", "-X", "importtime", hook_command.ENTRY, client]
    trace = subprocess.run(traced, input=payload(event, **fields), capture_output=True, text=True).stderr

    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert f"hook.{client}" in imported and "Traceback" not in trace
    assert not imported & {"json", "re", "typing", "subprocess", "collections", "enum", "pathlib", "contextlib"}
