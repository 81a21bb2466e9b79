"""What the daemon deletes once it is old, and what it never deletes."""

from datetime import UTC, datetime, timedelta

import pytest

from analyzer.daemon import housekeeping
from analyzer.hook import notices
from analyzer.store import changes, database, findings, lessons, sessions
from tests.hooking import SKILL, fire, stumble


def tidy(days_later):
    housekeeping.tidy(datetime.now(UTC) + timedelta(days=days_later))


def logs(world):
    return sorted(world.data.glob("logs/post-mortem/*.md"))


def one_off(session):
    session.bash("./oddity run", fails="error: the flux capacitor is not supported here")
    return session


def stored():
    with database.reading() as db:
        known = lessons.select(db)
        return known, [findings.of_lesson(db, lesson.id) for lesson in known], changes.select(db), sessions.count(db)


def test_old_logs_and_candidates_go_while_lessons_and_changes_stay(world):
    stumble(world.session(), world.skill("deploy", SKILL))
    one_off(world.session())
    world.session().bash("./shipit push --env qa")
    advice, candidate = world.learn()
    edits = stored()[2]
    assert candidate.status in ("ignored", "logged")

    tidy(80)
    assert len(stored()[0]) == 2
    assert logs(world)
    tidy(100)
    with database.writing() as db:
        db.execute("INSERT INTO stale VALUES ('evidence', ?)", (advice.id,))

    assert world.learn() == [advice]
    assert stored()[2:] == (edits, 3)
    assert not logs(world)
    (pattern,) = world.data.glob("patterns/*/*.md")
    assert "[log]" not in pattern.read_text()


@pytest.mark.parametrize("read_anew", [False, True])
def test_what_was_pruned_does_not_come_back(world, read_anew):
    one_off(stumble(world.session()))
    assert len(world.learn()) == 2
    tidy(100)
    pruned = stored()
    if read_anew:  # as a new release does
        with database.writing() as db:
            db.execute("UPDATE transcripts SET bookmark = ?", (b"{}",))

    world.run("replay")

    assert stored() == pruned
    assert [lesson.sessions for lesson in pruned[0]] == [1]
    assert not logs(world)


def test_a_pruned_session_that_goes_on_is_learned_from(world, session):
    one_off(session)
    assert world.learn()
    tidy(100)

    stumble(session)

    assert [lesson.status for lesson in world.learn()] == ["confirmed"]
    assert len(logs(world)) == 1


def test_an_edited_log_and_a_candidate_with_a_decision_stay(world, session):
    one_off(stumble(session))
    _, candidate = world.learn()
    (log,) = logs(world)
    log.write_text("My own notes.\n")
    with database.writing() as db:
        lessons.decide(db, candidate.id, "published")

    tidy(100)

    assert log.read_text() == "My own notes.\n"
    assert candidate.id in [lesson.id for lesson in stored()[0]]


def test_a_withdrawn_lesson_stays_withdrawn(world):
    stumble(world.session())
    world.session().bash("./shipit push --target qa")
    (withdrawn,) = world.learn()
    assert withdrawn.status == "withdrawn"

    tidy(100)
    (world.data / "config.toml").write_text("auto_patch = false")  # new settings conclude every lesson again

    assert world.learn() == [withdrawn]


def test_the_files_of_hooks_go_and_a_queued_notice_stays(world, session):
    world.run("install")
    stumble(world.session())
    world.learn()
    call = {"tool_name": "Bash", "tool_input": {"command": "./shipit push --target qa"}}
    fire(world, "PostToolUseFailure", session, **call, error="Error: unknown flag: --target")
    session.prompt("Hello.")
    fire(world, "Stop", session)
    notices.post("shown", "Shown.")
    notices.take()
    notices.post("queued", "Queued.")
    folders = [world.data / name for name in ("advised", "tallies", "notices/told")]

    tidy(20)
    assert all(any(folder.iterdir()) for folder in folders)
    tidy(100)

    assert not any(any(folder.iterdir()) for folder in folders)
    assert notices.take() == ["Queued."]
