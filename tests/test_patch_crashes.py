"""A run that is killed, or finds the disk full, ends as an undisturbed one once it is run again."""

import errno
import itertools
import os
import shutil
import signal

import pytest

from analyzer import pipeline
from analyzer.changes import applying
from analyzer.hook import notices
from analyzer.review import deciding
from analyzer.store import changes, database
from tests.test_patching import PUSH, old_route, proposal, stumble

STEPS = [(os, "fsync"), (os, "replace"), (os, "utime"), (changes, "put")]


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def disturbed(job, fault, step):
    """Run a job in a child that meets the fault at the given step of its writing. Returns whether it got that far."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] != 0
    counter, carry_out = itertools.count(), applying.carry_out

    def watched(real):
        def call(*args, **options):
            if next(counter) == step:
                fault()
            result = real(*args, **options)
            if next(counter) == step:
                fault()
            return result

        return call

    def writing(db):
        for module, name in STEPS:
            setattr(module, name, watched(getattr(module, name)))
        carry_out(db)
        os._exit(0)

    try:
        applying.carry_out = writing
        job()
    finally:
        os._exit(1)


@pytest.mark.parametrize("fault", [kill, fill_disk])
@pytest.mark.parametrize("undoing", [False, True], ids=["patch", "undo"])
def test_the_next_run_finishes_the_job(world, session, fault, undoing):
    skill = world.skill("deploy", f"{PUSH}Then `curl https://api.example.com/v1/items`.\n")
    original = skill.read_bytes()
    stumble(session, skill)
    old_route(session)

    def undo():
        with pipeline.editing() as db:
            for change in changes.select(db):
                deciding.undo(db, change)

    def outcome():
        world.learn()
        with database.reading() as db:
            state = changes.select(db), {path: path.read_bytes() for path in skill.parent.iterdir()}, notices.take()
        shutil.rmtree(world.data)
        skill.write_bytes(original)
        return state

    if undoing:
        world.learn()
        undo()
    expected = outcome()
    assert [change.status for change in expected[0]] == ["undone" if undoing else "applied"] * 2
    for step in itertools.count():
        if undoing:
            world.learn()
        if not disturbed(undo if undoing else world.learn, fault, step):
            break
        assert outcome() == expected, f"after step {step}"
    assert step > 20


def test_an_edit_made_after_a_crash_wins(world, session):
    stumble(session, skill := world.skill("deploy", PUSH))
    assert disturbed(world.learn, kill, 4)
    skill.write_text(f"{PUSH}Mine.\n")
    world.learn()
    proposal("saved while")
    assert skill.read_text() == f"{PUSH}Mine.\n" and list(skill.parent.iterdir()) == [skill]
