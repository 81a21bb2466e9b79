"""What the user is told of edits and proposals, and when."""

import json
import os

import pytest

from analyzer import pipeline
from analyzer.hook import dispatch, jobs, launch, notices, stop
from tests.hooking import SKILL, fire, payload, stumble
from tests.stories import regression

PROGRAMS = ["./alpha", "./bravo", "./charlie", "./delta", "./foxtrot", "./golf"]


def end_turn(session, event="Stop", **fields):
    """Run the hook in this process, and return what the user is shown."""
    return dispatch.respond(json.loads(payload(event, session, **fields)), "claude").get("systemMessage", "")


@pytest.mark.parametrize(("personal", "told"), [(False, "skillmend mended"), (True, "skillmend proposes")])
def test_the_notice_comes_at_the_end_of_the_same_turn(world, session, monkeypatch, personal, told):
    monkeypatch.setattr(stop, "PATIENCE", 60)  # so that a busy machine changes nothing
    world.run("daemon", "start")
    stumble(session, skill := world.skill("deploy", SKILL, personal=personal))
    shown = end_turn(session)
    assert shown.startswith(told) and str(skill) in shown


@pytest.fixture
def pauses(monkeypatch):
    """The hook's pauses, on a clock that only they move, beside a daemon that never finishes."""
    taken = []

    class Clock:
        sleep = taken.append

        @staticmethod
        def monotonic():
            return sum(taken)

    monkeypatch.setattr(stop, "time", Clock)
    lock = launch.take_lock()
    yield taken
    os.close(lock)


def test_only_a_turn_with_an_error_waits_and_for_half_a_second_at_most(session, pauses):
    stumble(session)
    assert end_turn(session) == ""
    assert 0.49 < sum(pauses) < 0.52

    pauses.clear()
    session.bash("make", prints="built")
    end_turn(session)
    assert jobs.owed() and not pauses


@pytest.mark.parametrize("fields", [{"event": "SessionEnd"}, {"stop_hook_active": True}])
def test_a_hook_that_shows_nothing_does_not_wait(session, pauses, fields):
    end_turn(stumble(session), **fields)
    assert jobs.owed() and not pauses


def test_a_failed_call_gets_the_daemon_ready(world, session):
    world.run("install")
    assert not launch.running()
    fire(world, "PostToolUseFailure", session, tool_name="Bash", tool_input={"command": "make"}, error="Exit code 2")
    assert launch.running()


def test_a_lesson_has_one_notice_however_many_files_it_touches(world, session):
    skill = world.skill("deploy", SKILL)
    for name in ("release", "hotfix", "preview"):
        world.skill(name, SKILL)
    stumble(session, skill)
    world.learn()
    (notice,) = notices.take()
    assert f"mended {skill}:" in notice and "and 2 other files" in notice and "skillmend review" in notice
    world.run(*notice.rpartition("skillmend ")[2].split())
    assert skill.read_text().endswith(SKILL)


def test_a_replay_of_many_sessions_is_summed_up(world):
    for program in PROGRAMS:
        skill = world.skill(program[2:], SKILL.replace("./shipit", program), personal=program > "./d")
        stumble(world.session(), skill, program)
        regression(world, f"{program[2:]}-ctl")
    world.run("replay")
    edits, regressions = notices.take(most=100)
    assert "skillmend mended" in edits and "skillmend proposes" in edits
    assert regressions.startswith("skillmend: 6 calls that used to work") and "logs/TODO.md" in regressions


def test_what_is_learned_from_history_is_not_announced(world, session):
    stumble(session, world.skill("deploy", SKILL))
    pipeline.analyze([session.path], propose_only="it came from an old session")
    stumble(world.session())
    world.learn()
    assert len(world.json("changes")["changes"]) == 1 and notices.take() == []


@pytest.mark.parametrize(("personal", "command"), [(True, "apply"), (True, "reject"), (False, "undo")])
def test_a_change_that_the_user_has_decided_is_no_news(world, session, personal, command):
    stumble(session, world.skill("deploy", SKILL, personal=personal))
    (lesson,) = world.learn()
    world.run(command, lesson.id)
    assert notices.take() == []
