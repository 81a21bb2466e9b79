import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import analyzer
from analyzer import pipeline
from analyzer.clients.claude import settings
from analyzer.daemon import control, journal, loop, watch, worker
from analyzer.hook import jobs, launch, places
from analyzer.store import database, lessons, sessions
from tests.hooking import SKILL, command, enqueue, fire, payload, settle, stumble, until


@pytest.fixture(autouse=True)
def installed(world):
    settings.hook_file().register()


def confirmed():
    with database.reading() as db:
        return lessons.select(db, statuses=["confirmed"])


def logged(event):
    entries = map(json.loads, control.log_path().read_text().splitlines() if control.log_path().exists() else [])
    return [entry for entry in entries if entry["event"] == event]


def test_a_failure_and_its_fix_in_different_turns_are_learned_once(world, session):
    session.bash("./shipit push --target staging", fails="Error: unknown flag: --target")
    fire(world, "Stop", session)
    settle()
    session.bash("./shipit push --env staging", prints="Pushed.")

    fire(world, "Stop", session)
    fire(world, "SessionEnd", session)
    settle()

    assert [(lesson.sessions, lesson.points) for lesson in confirmed()] == [(1, 9)]


def test_what_is_flushed_after_the_last_stop_is_learned(world, session):
    session.bash("./shipit push --target staging", fails="Error: unknown flag: --target")
    fix = session.use("Bash", {"command": "./shipit push --env staging"})
    fire(world, "Stop", session)
    settle()
    assert not confirmed()

    session.result(fix, "Pushed.")

    until(confirmed)


def test_thirty_hooks_from_cold_start_one_daemon_and_lose_no_job(world):
    stopping = [stumble(world.session()) for _ in range(30)]
    hooks = [subprocess.Popen(command(world), stdin=subprocess.PIPE) for _ in stopping]
    for hook, session in zip(hooks, stopping, strict=True):
        hook.stdin.write(payload("Stop", session).encode())
        hook.stdin.close()

    assert [hook.wait() for hook in hooks] == [0] * 30
    settle()

    assert [lesson.sessions for lesson in confirmed()] == [30]
    assert len(logged("started")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_daemon_keeps_nothing_of_the_session(world, session):
    secrets = {"ANTHROPIC_API_KEY": "made-up", "CLAUDE_PROJECT_DIR": str(world.project), "PATH": str(world.project)}

    fire(world, "Stop", stumble(session), env=os.environ | secrets)  # returns only once the hook's pipes are closed

    process = Path("/proc", str(until(control.pid)))
    environment = (process / "environ").read_text()
    assert "made-up" not in environment
    assert str(world.project) not in environment
    assert os.readlink(process / "cwd") == "/"
    assert {os.readlink(process / "fd" / fd) for fd in "012"} == {os.devnull}
    assert os.getsid(control.pid()) == control.pid()


def test_a_stranger_named_in_the_lock_file_is_not_signalled(world):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        world.data.mkdir()
        (world.data / "daemon.lock").write_text(f"{stranger.pid}\n")
        assert "not running" in world.run("daemon", "stop").stdout
        assert "Started" in world.run("daemon", "start").stdout
        assert world.json("daemon", "status")["pid"] not in (None, stranger.pid)
        assert "already running" in world.run("daemon", "run", check=False).stderr

        (world.data / "daemon.lock").write_text(f"{stranger.pid}\n")
        assert "Stopped" in world.run("daemon", "stop").stdout

        assert not world.json("daemon", "status")["running"]
        assert stranger.poll() is None


def test_it_exits_when_idle_and_clears_old_leftovers(world, session):
    enqueue(stumble(session))
    (old := world.data / "tmp/old.failed.json").touch()
    os.utime(old, (0, 0))

    world.run("daemon", "run", "--idle", "0", timeout=60)

    assert confirmed()
    assert not list((world.data / "tmp").iterdir())


def test_a_hook_that_fires_as_the_daemon_exits_loses_no_job(world, session, monkeypatch):
    monkeypatch.setattr(loop.signal, "signal", lambda *_: None)
    monkeypatch.setattr(loop.housekeeping, "tidy", lambda: fire(world, "Stop", stumble(session)))  # its last act

    loop.serve(launch.take_lock(), idle=0)

    until(confirmed)


def test_the_queue_is_swept_without_file_events(world, session, monkeypatch):
    def no_watches(*_, **__):
        enqueue(stumble(session))
        raise OSError(24, "inotify instance limit reached")

    monkeypatch.setattr(loop.signal, "signal", lambda *_: None)
    monkeypatch.setattr(watch.Observer, "schedule", no_watches)

    loop.serve(launch.take_lock(), idle=0)

    assert confirmed()


def test_events_come_from_a_recreated_folder_and_not_from_reading(world, session):
    enqueue(stumble(session))
    watcher = watch.Watch()
    watcher.renew()
    (world.data / "tmp" / jobs.owed()[0]).read_bytes()
    assert not watcher.woken.wait(0.3)

    shutil.rmtree(world.data / "tmp")
    (world.data / "tmp").mkdir()

    until(lambda: (watcher.renew(), enqueue(session), watcher.woken.wait(0.1))[-1])
    watcher.close()


def test_a_daemon_whose_data_folder_was_deleted_makes_way(world, session):
    fire(world, "Stop", stumble(session))
    settle()
    first = control.pid()
    world.data.rename(world.root / "trash")

    fire(world, "Stop", session)

    until(confirmed)
    assert control.pid() != first
    until(lambda: "its lock is gone" in (world.root / "trash/logs/daemon.log").read_text())


def test_unchanged_files_are_not_analyzed_again(session):
    one = worker.Worker(journal.open_log())
    enqueue(stumble(session))
    assert one.work()

    enqueue(session)

    assert not one.work()
    assert not jobs.owed()


def test_a_small_session_does_not_wait_for_a_huge_one(world, monkeypatch):
    monkeypatch.setattr(worker, "SLICE", 10_000)
    huge, small = world.session(), stumble(world.session())
    for _ in range(100):
        huge.bash("ls", prints="x" * 1000)
    enqueue(huge)
    one = worker.Worker(journal.open_log())
    one.work()
    enqueue(small)

    one.work()

    assert confirmed()
    assert jobs.owed() == [f"{huge.id}.working.json"]
    worker.drain()
    with database.reading() as db:
        assert sessions.get(db, huge.id).calls == 100


def test_a_job_that_raises_is_set_aside_and_shown(world, monkeypatch):
    poison, sound = stumble(world.session()), stumble(world.session())
    analyze = pipeline.analyze

    def choke(paths, **options):
        if poison.path in paths:
            raise ValueError("words from the transcript")
        return analyze(paths, **options)

    monkeypatch.setattr(pipeline, "analyze", choke)
    enqueue(poison)
    enqueue(sound)
    (world.data / "tmp/junk.pending.json").write_text("{")

    worker.drain()

    assert [lesson.sessions for lesson in confirmed()] == [1]
    assert "2 jobs were set aside" in world.run().stdout
    assert "could not analyze" in fire(world, "SessionStart")["systemMessage"]
    assert sorted(entry["error"] for entry in logged("set aside")) == ["ValidationError", "ValueError"]
    assert "words from" not in control.log_path().read_text()
    assert "shipit" not in control.log_path().read_text()

    world.run("daemon", "start")
    until(lambda: confirmed()[0].sessions == 2)


def test_jobs_keep_their_order_after_a_crash_unless_daemons_keep_dying(world):
    def order_after(deaths):
        for age, name in ((2, "left.working.json"), (1, "new.pending.json")):
            (job := Path(places.data_folder("tmp"), name)).write_text('{"transcript_path": "/gone.jsonl"}')
            os.utime(job, (10 - age, 10 - age))
        (world.data / launch.STARTS).write_text("." * deaths)
        (one := worker.Worker(journal.open_log())).work()
        return list(one.followed)

    assert order_after(1) == ["left", "new"]
    assert order_after(3) == ["new", "left"]


def test_the_log_rotates(monkeypatch):
    monkeypatch.setattr(journal, "MOST_BYTES", 1000)
    log = journal.open_log()

    for _ in range(200):
        log.info("analyzed")

    sizes = [path.stat().st_size for path in control.log_path().parent.iterdir()]
    assert len(sizes) == 3
    assert max(sizes) <= 1000


def test_a_broken_config_patches_nothing_until_it_is_mended(world, session):
    skill = world.skill("deploy", SKILL)
    world.data.mkdir()
    (config := world.data / "config.toml").write_text("# mine\nauto_patch = flase\n")

    at_once = fire(world, "Stop", stumble(session, skill))

    until(control.fault)
    message = (at_once or until(lambda: fire(world, "SessionStart")))["systemMessage"]
    assert str(config) in message
    assert "line 2" in message
    assert fire(world, "SessionStart") == {}
    status = world.run(check=False)
    assert (status.returncode, status.stderr.count("\n")) == (1, 1)
    assert "line 2" in status.stderr
    assert "--target" in skill.read_text()
    assert config.read_text() == "# mine\nauto_patch = flase\n"

    config.unlink()

    until(lambda: "--env" in skill.read_text() and not control.fault())


def test_a_newer_database_is_refused_untouched_and_the_job_kept(world, session):
    with database.writing() as db:
        db.execute("PRAGMA user_version = 999")
    before = database.path().read_bytes()

    fire(world, "Stop", stumble(session))

    assert "newer skillmend" in until(control.fault)
    assert database.path().read_bytes() == before
    assert jobs.owed()


def test_after_an_upgrade_a_new_daemon_takes_over_the_queue(world, session):
    package = shutil.copytree(Path(analyzer.__file__).parent, world.root / "site/analyzer")
    with subprocess.Popen([sys.executable, "-m", "analyzer", "daemon", "run"], cwd=package.parent) as old:
        until(control.pid)
        (package / "__init__.py").write_text('__version__ = "99"\n')
        enqueue(stumble(session))
        launch.resume()
        assert old.wait(60) == 0

    until(confirmed)
    assert logged("stopped")[0]["reason"] == "upgraded"


def test_the_bare_command_analyzes_what_is_pending(world, session):
    enqueue(stumble(session))

    status = world.json()

    assert (status["sessions"], status["lessons"], status["problems"]) == (1, {"confirmed": 1}, [])
    assert not jobs.owed()
    as_module = subprocess.run([sys.executable, "-m", "analyzer"], capture_output=True, text=True)
    assert "Lessons   1: 1 confirmed" in as_module.stdout


@pytest.mark.parametrize(
    "renamed",
    [
        {b'"tool_use"': b'"tool_call"', b'"tool_result"': b'"tool_output"'},
        {b'"message"': b'"payload"'},
        {b'"user"': b'"human"', b'"assistant"': b'"model"', b"toolu_": b"call_", b'"tool_use': b'"call'},
    ],
    ids=["blocks", "message", "everything"],
)
def test_a_new_transcript_format_is_reported(world, renamed):
    for _ in range(12):
        stumble(world.session())
    world.learn()
    for _ in range(3):
        text = stumble(session := world.session()).path.read_bytes()
        for old, new in renamed.items():
            text = text.replace(old, new)
        session.path.write_bytes(text)
        fire(world, "Stop", session)
    settle()

    assert "No tool calls were found" in world.run().stdout
    assert "No tool calls were found" in world.run("doctor", check=False).stdout


def test_sessions_of_talk_alone_are_no_new_format(world):
    for _ in range(5):
        session = world.session()
        session.prompt("Hello.")
        session.record("assistant", message={"role": "assistant", "content": [{"type": "text", "text": "Hello."}]})
    world.learn()

    assert world.json()["problems"] == []
