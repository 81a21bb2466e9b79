"""Kills, full disks and load. TEST_FULL_SIZE=1 runs them at full size, which takes some minutes."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from analyzer.clients.claude import settings
from analyzer.daemon import control
from analyzer.hook import jobs
from analyzer.store import changes, database, findings, lessons, sessions
from tests.hooking import SKILL, enqueue, fire, settle, stumble

FULL_SIZE = bool(os.environ.get("TEST_FULL_SIZE"))
KILLS, SESSIONS, TURNS = (200, 50, 20) if FULL_SIZE else (8, 10, 4)
SIZE_LIMITS = range(0, 400_000, 16_384 if FULL_SIZE else 120_000)


@pytest.fixture
def trial(world):
    """Queues sessions that make two edits and a proposal. The function runs a disturbance, restarts and compares."""
    deploy = world.skill("deploy", SKILL)
    release = world.skill("release", SKILL.replace("./shipit", "launchit"))
    world.skill("unloaded", SKILL)
    stumble(stumble(world.session(), deploy), release, "launchit")
    stumble(world.session(), deploy)
    world.session().bash("pytest -q", fails="pytest: command not found", code=127)
    world.sessions[-1].bash("uv run pytest -q", prints="3 passed")
    for session in world.sessions:
        enqueue(session)
    originals = {skill: skill.read_bytes() for skill in (deploy, release)}
    queued = shutil.copytree(world.data, world.root / "queued")

    def run(disturb):
        shutil.rmtree(world.data)
        shutil.copytree(queued, world.data)
        for skill, text in originals.items():
            skill.write_bytes(text)
        disturb()
        for skill, text in originals.items():
            assert skill.read_bytes() in (text, text.replace(b"--target", b"--env"))
        world.run("daemon", "run", "--idle", "0")
        assert not any(b"--target" in skill.read_bytes() for skill in originals)
        return outcome(world)

    return run


def outcome(world):
    """The store, the views, the notices, the queue and the skills."""
    with database.reading() as db:
        learned = lessons.select(db)
        evidence = [findings.with_copies(db, lesson.id) for lesson in learned]
        stored = learned, evidence, changes.select(db), list(sessions.of_project(db))
    folders = [world.data / name for name in ("patterns", "logs/post-mortem", "notices", "tmp")]
    paths = [path for folder in (*folders, world.project, world.claude / "skills") for path in folder.rglob("*")]
    texts = {str(path.relative_to(world.root)): path.read_text() for path in paths if path.is_file()}
    return stored, texts, (world.data / "advice.index").read_bytes()


def run_doomed(step):
    return subprocess.run([sys.executable, Path(__file__).with_name("doomed.py"), str(step)], capture_output=True)


def test_a_daemon_killed_at_any_point_ends_as_an_undisturbed_one(trial):
    counted = []
    undisturbed = trial(lambda: counted.append(int(run_doomed(-1).stdout)))

    for step in [0, *random.Random(1).sample(range(1, counted[0]), KILLS - 1)]:

        def kill(step=step):
            assert run_doomed(step).returncode == -signal.SIGKILL

        assert trial(kill) == undisturbed, f"killed at step {step} of {counted[0]}"


def test_a_daemon_that_ran_out_of_room_ends_as_an_undisturbed_one(world, trial):
    undisturbed, faults = trial(lambda: None), []

    for limit in SIZE_LIMITS:

        def starve(limit=limit):
            cap = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))  # noqa: E731
            world.run("daemon", "run", "--idle", "0", preexec_fn=cap)
            faults.append(bool(jobs.owed()))
            for notice in world.data.glob("notices/*stalled-*"):
                notice.unlink()

        assert trial(starve) == undisturbed, f"no file could grow past {limit} bytes"
    assert sum(faults) > 1


def test_many_sessions_stop_at_once_beside_a_replay_and_a_review(world):
    settings.hook_file().register()
    skill = world.skill("deploy", SKILL)
    busy = [world.session() for _ in range(SESSIONS)]
    stumble(world.session(), world.skill("old", SKILL.replace("./shipit", "./older")), "./older")
    world.run("install", "--learn")  # leaves a proposal to review

    with ThreadPoolExecutor(SESSIONS + 2) as pool:
        for turn in range(TURNS):
            for session in busy:
                stumble(session, skill if not turn else None, f"./shipit{turn or ''}")
            beside = [pool.submit(world.run, "replay"), pool.submit(world.run, "review", stdin="s\n")]
            list(pool.map(lambda session: fire(world, "Stop", session), busy))
            assert not any("locked" in done.result().stderr for done in beside)
    settle()

    with database.reading() as db:
        learned = [lesson for lesson in lessons.select(db) if "shipit" in lesson.advice]
        assert [lesson.sessions for lesson in learned] == [SESSIONS] * TURNS
        assert {len(findings.with_copies(db, lesson.id)) for lesson in learned} == {SESSIONS}
        assert {sessions.get(db, session.id).calls for session in busy} == {2 * TURNS + 1}
        assert len(changes.select(db, "applied")) == 1
    log = control.log_path().read_text()
    assert log.count('"started"') == 1
    assert '"level": "error"' not in log
