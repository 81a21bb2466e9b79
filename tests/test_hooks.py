"""The hook as a whole process, run by the command that `install` registers."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.clients import hook_command
from analyzer.clients.claude import settings
from analyzer.hook import jobs, launch, notices, wire
from tests.hooking import command, fire, payload, settle, stumble, until


@pytest.fixture(autouse=True)
def installed(world):
    settings.hook_file().register()


@pytest.fixture
def queue(world):
    """Holds the daemon's lock, so that jobs stay queued, and takes them as the daemon would."""
    lock = launch.take_lock()

    def take():
        paths = list((world.data / "tmp").glob("*.pending.json"))
        found = [json.loads(path.read_text()) for path in paths]
        for path in paths:
            path.unlink()
        return found

    yield take
    os.close(lock)


@pytest.mark.parametrize("event", ["Stop", "StopFailure", "SessionEnd"])
def test_a_session_with_errors_is_queued_with_its_counts(world, session, queue, event):
    session.bash("make", fails="No rule")
    session.bash("make", fails="No rule")
    session.bash("ls")

    assert fire(world, event, session) == {}

    counts = {"calls": 3, "errors": 2, "retries": 1}
    assert queue() == [{"session_id": session.id, "transcript_path": str(session.path), **counts}]


def test_the_environment_names_the_transcript_when_stdin_does_not(world, session, queue):
    stumble(session)

    fire(world, "Stop", stdin="", env=os.environ | {"CLAUDE_TRANSCRIPT_PATH": str(session.path)})

    assert [(job["session_id"], job["errors"]) for job in queue()] == [(session.id, 1)]


def test_a_trivial_session_starts_nothing(world, session):
    session.prompt("What is here?")
    session.bash("ls", prints='{"type":"tool_result","is_error":true}')
    session.bash("pwd")

    fire(world, "Stop", session)

    assert not jobs.owed()
    assert not (world.data / "daemon.lock").exists()


def test_counts_add_up_over_turns_and_a_clean_turn_is_queued_after_a_failure(world, session, queue):
    session.bash("pytest", fails="pytest: command not found")
    fire(world, "Stop", session)
    queue()
    session.bash("uv run pytest")

    fire(world, "Stop", session)

    assert [(job["calls"], job["errors"]) for job in queue()] == [(2, 1)]


def test_a_session_whose_work_is_in_a_subagent_is_queued(world, session, queue):
    session.tool("Agent", prompt="Deploy.")
    stumble(session.subagent())

    fire(world, "Stop", session)

    assert len(queue()) == 1


def test_a_session_whose_last_result_is_not_flushed_is_queued(world, session, queue):
    session.use("Bash", {"command": "make"})

    fire(world, "Stop", session)

    assert len(queue()) == 1


def test_only_the_end_of_a_huge_transcript_is_scanned(world, session, queue):
    session.bash("make", fails="No rule")
    os.truncate(session.path, 5 << 30)
    session.append(b"\n")
    session.bash("ls")

    fire(world, "Stop", session)

    assert [(job["calls"], job["errors"]) for job in queue()] == [(1, 0)]


def test_a_transcript_that_shrank_is_counted_anew(world, session, queue):
    stumble(stumble(session))
    fire(world, "Stop", session)
    session.path.unlink()
    session.bash("make", fails="No rule")

    fire(world, "Stop", session)

    assert [job["calls"] for job in queue()] == [1]


def test_a_session_id_cannot_name_a_file_outside_the_queue(world, session, queue):
    fire(world, "Stop", stumble(session), session_id="../../escape")

    assert len(queue()) == 1
    assert not list(world.claude.glob("escape*"))


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "not json",
        "[1]",
        '{"hook_event_name": "Stop", "transcript_path": 7}',
        '{"hook_event_name": "Stop", "transcript_path": "/\\u0000\\ud83d"}',
        '{"hook_event_name": "Stop", "transcript_path": "/"}',
        '{"hook_event_name": ["Stop"]}',
        '{"hook_event_name": "PostToolBatch", "tool_calls": [null], "cwd": 1}',
        pytest.param("[" * 100_000, id="deep"),
        pytest.param(payload("PostToolUse", tool_response="x" * 10_000_000), id="10 MB"),
    ],
)
def test_odd_input_is_met_with_silence(world, stdin):
    assert fire(world, "Stop", stdin=stdin) == {}


def test_stdin_that_is_never_closed_is_not_waited_for(world, session, queue):
    with subprocess.Popen(command(world), stdin=subprocess.PIPE) as hook:
        hook.stdin.write(payload("Stop", stumble(session)).encode())
        hook.stdin.flush()
        assert hook.wait(30) == 0
    assert len(queue()) == 1


@pytest.mark.parametrize("gone", [sys.executable, "entry.py"], ids=["python", "script"])
def test_a_deleted_install_is_silent_and_doctor_names_it(world, session, gone):
    settings.path().write_text(settings.path().read_text().replace(gone, f"{gone}-gone"))

    assert fire(world, "Stop", stumble(session)) == {}

    doctor = world.run("doctor", check=False)
    assert doctor.returncode == 1
    assert f"{gone}-gone, which is gone. Run `skillmend install`" in doctor.stdout


def test_an_unwritable_data_folder_is_silent_and_doctor_names_it(world, session):
    world.data.write_text("a file, which not even root can write into")

    assert fire(world, "Stop", stumble(session)) == fire(world, "SessionStart", session) == {}

    assert f"{world.data} cannot be written" in world.run("doctor", check=False).stdout


def test_an_odd_path_works_and_none_of_the_project_s_code_runs(world, session, monkeypatch):
    odd = world.root / "Zoë's $HOME `dir`"
    shutil.copytree(hook_command.PACKAGE, odd / "lib/hook")
    shutil.copy(hook_command.ENTRY, odd / "lib/hook")
    monkeypatch.setattr(hook_command, "ENTRY", odd / "lib/hook/entry.py")
    monkeypatch.setenv("SKILLMEND_HOME", str(odd / "data"))
    settings.hook_file().register()
    for name in ("json.py", "select.py", "sitecustomize.py", "analyzer/__init__.py", "hook/__init__.py"):
        (world.project / name).parent.mkdir(exist_ok=True)
        (world.project / name).write_text(f"open({str(world.root / 'ran')!r}, 'w')")

    fire(world, "Stop", stumble(session), env={"HOME": str(world.home), "PYTHONPATH": str(world.project)})

    until((odd / "data/skillmend.db").exists)
    settle()
    assert not (world.root / "ran").exists()


@pytest.mark.parametrize("event", settings.EVENTS)
def test_no_hook_imports_a_slow_module(world, session, event, queue):
    stumble(session)
    world.learn()
    call = {"tool_name": "Bash", "tool_input": {"command": "./shipit push --target x"}}
    stdin = payload(event, session, error="Exit code 2\nError: unknown flag: --target", **call)

    traced = [sys.executable, "-I", "-S", "-X", "importtime", hook_command.ENTRY]
    trace = subprocess.run(traced, input=stdin, capture_output=True, text=True).stderr

    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "hook.dispatch" in imported
    assert "Traceback" not in trace
    assert not imported & {"json", "re", "typing", "subprocess", "collections", "enum", "pathlib", "contextlib"}


def test_advice_is_handed_over_under_the_event_s_name(world, session):
    stumble(session)
    world.learn()

    output = fire(world, "SubagentStart", world.session())["hookSpecificOutput"]

    assert output["hookEventName"] == "SubagentStart"
    assert "--env" in output["additionalContext"]


def test_a_notice_is_shown_once_and_only_where_the_user_sees_it(world, session):
    notices.post("one", "Mended “deploy”.")

    assert fire(world, "SessionEnd", session) == {}
    assert fire(world, "StopFailure", session) == {}
    assert fire(world, "Stop", session, stop_hook_active=True) == {}
    assert fire(world, "PostToolUse", session, agent_id="a1") == {}
    assert fire(world, "Stop", session) == {"systemMessage": "Mended “deploy”."}
    notices.post("one", "Again.")
    assert fire(world, "SessionStart", session) == {}


def test_a_headless_run_does_not_use_a_notice_up(world, session):
    notices.post("one", "Mended.")
    headless = os.environ | {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}

    shown = [bool(fire(world, "Stop", session, env=env)) for env in (headless, headless, None, None)]

    assert shown == [True, False, True, False]


def test_the_user_hears_once_of_a_daemon_that_takes_no_jobs(world, session, queue):
    assert fire(world, "Stop", stumble(session)) == {}
    for path in (world.data / "daemon.lock", *(world.data / "tmp").iterdir()):
        os.utime(path, (time.time() - 3600,) * 2)

    assert [fire(world, "Stop", session) for _ in range(2)] == [{"systemMessage": launch.STALLED}, {}]
    assert "takes no jobs" in world.run("doctor", check=False).stdout


def test_the_user_hears_once_of_a_daemon_that_cannot_start(world, session, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", world.root / "emptied"], check=True)
    monkeypatch.setattr(sys, "executable", str(world.root / "emptied/bin/python"))
    settings.hook_file().register()
    answers = []

    for _ in range(6):
        answers.append(fire(world, "Stop", stumble(session)))
        until(lambda: not launch.running())

    assert list(filter(None, answers)) == [{"systemMessage": launch.STALLED}]
    assert "dies each time" in world.run("doctor", check=False).stdout


@given(st.dictionaries(st.text(), st.text() | st.integers() | st.dictionaries(st.text(), st.text())))
def test_the_hooks_json_agrees_with_the_standard_library(value):
    assert json.loads(wire.encode(value)) == value
    assert wire.decode(json.dumps(value, indent=1, ensure_ascii=False).encode()) == value
