"""Old sessions whose transcripts are gone: what they cost, and what happens when they come back."""

import random
import shutil
import signal
import sqlite3
import string
import subprocess
import sys
import uuid
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from analyzer import pipeline
from analyzer.daemon import housekeeping
from analyzer.publish import report
from analyzer.store import database, migrations, sessions
from analyzer.store.packed import blobs
from tests.hooking import stumble
from tests.stories import patterns, wrong_flag
from tests.test_pruning import logs, one_off, stored, tidy


def pack(world):
    """Let the client delete every transcript, and prune. Returns a backup of the transcripts."""
    world.learn()
    backup = (world.claude / "projects").rename(world.root / f"backup{next(world.numbers)}")
    with database.writing() as db:
        db.execute("DELETE FROM memos WHERE key = 'pruned on'")  # or it would wait for the next day
    tidy(100)
    assert rows("transcripts") == 0
    return backup


def restore(world, backup):
    shutil.copytree(backup, world.claude / "projects", dirs_exist_ok=True)


def rows(table):
    with database.reading() as db:
        return db.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0]


def tell(session, lessons):
    session.prompt("Ship it.")
    session.told("\n".join(["skillmend: earlier sessions", *(f"- {one.advice} [{one.id}]" for one in lessons)]))


def test_a_backup_that_is_replayed_counts_nothing_twice_and_brings_nothing_back(world, session):
    one_off(stumble(session))
    one_off(session.subagent())
    stumble(world.session())
    world.session().bash("./shipit push --env qa")
    backup = pack(world)
    packed = stored()
    assert [(lesson.sessions, lesson.outcome.chances_before) for lesson in packed[0]] == [(2, 2)]

    world.run("replay", backup)

    assert stored() == packed
    assert world.json()["sessions"] == 3
    assert not logs(world)


def test_the_report_is_the_same_when_only_a_subagent_comes_back(world):
    for session in (world.session(), world.session()):
        session.tool("Edit", file_path="a.py", fails="String to replace not found in file.")
    stumble(session.subagent())
    backup = pack(world)

    world.run("replay", *backup.rglob("agent-*.jsonl"))

    assert rows("transcripts") == 1
    with database.reading() as db:
        assert "2 times in 2 sessions" in report.draw(db)


def test_a_session_that_comes_back_and_goes_on_is_learned_from_and_counted_once(world, session):
    stumble(session)
    restore(world, pack(world))

    stumble(stumble(session), program="./launchit")

    assert [lesson.sessions for lesson in world.learn()] == [1, 1]
    resumed = stored()
    pack(world)
    assert stored() == resumed
    assert rows("returned") == 0


def test_a_failure_at_the_end_of_a_packed_session_gets_its_fix_when_the_session_goes_on(world, session):
    session.bash("./shipit push --target qa", fails="Error: unknown flag: --target")
    restore(world, pack(world))

    session.bash("./shipit push --env qa")

    assert world.remedies() == ["`./shipit push` has no `--target`; `--env` worked."]
    pack(world)
    assert [bool(finding.fix) for finding in stored()[1][0]] == [True]


def test_old_transcripts_that_were_never_read_are_learned_from(world, session):
    stumble(unread := world.session())
    stumble(subagent := session.subagent(), program="./launchit")
    stumble(session)
    world.sessions = [session]
    restore(world, pack(world))
    world.sessions += [unread, subagent]

    assert {"shipit" in lesson.advice: lesson.sessions for lesson in world.learn()} == {True: 2, False: 1}
    assert world.json()["sessions"] == 2


def test_a_session_with_no_call_is_packed_too(world, session):
    session.prompt("What does this project do?")
    restore(world, pack(world))

    stumble(session)

    assert [lesson.sessions for lesson in world.learn()] == [1]
    assert world.json()["sessions"] == 1


def test_a_lesson_that_gets_its_fix_late_counts_the_chances_in_between(world):
    world.session().bash("./shipit push --target qa", fails="Error: unknown flag: --target")
    world.session().bash("./shipit push --env qa")
    pack(world)

    stumble(world.session())

    (lesson,) = world.learn()
    assert (lesson.outcome.chances_before, lesson.outcome.repeats_before) == (2, 1)


@pytest.mark.parametrize("way", ["forget", "ignore"])
def test_erasing_reaches_what_is_packed(world, session, way):
    stumble(session)
    (lesson,) = world.learn()
    tell(world.session(), [lesson])
    backup = pack(world)
    assert rows("packed_findings") == 1

    if way == "forget":
        pipeline.forget(lesson.id)
    else:
        (world.data / "config.toml").write_text(f"ignored_projects = ['{world.project}']")
    world.run("replay", backup)

    assert rows("packed_findings") == rows("findings") == 0
    if way == "ignore":
        assert rows("packed_projects") == rows("packed_uses") == rows("packed_deliveries") == 0
        with database.reading() as db:
            assert not any(blobs.unpack(db.execute("SELECT data FROM packed_sessions").fetchone()[0]))


def test_a_packed_lesson_keeps_its_pattern_and_the_cap_on_its_session_ends(world, session):
    for letter in "abcdefg":
        wrong_flag(session, f"ship{letter}")
    world.learn()
    capped = patterns(world)

    pack(world)

    assert (len(capped), len(patterns(world))) == (5, 7)
    assert set(capped) < set(patterns(world))


def test_a_garbled_list_is_reported_as_damage(world, session):
    stumble(session)
    (lesson,) = world.learn()
    pack(world)
    with database.writing() as db:
        db.execute("UPDATE packed_findings SET data = substr(data, 1, 40)")

    assert "is damaged" in world.run("show", lesson.id, check=False).stderr


def test_a_store_of_version_2_opens_whole(world, session):
    stumble(session)
    world.learn()
    before = stored()
    with database.reading() as db:
        bookmark = sessions.bookmark(db, session.path)
    current = database.path().rename(world.root / "current.db")
    with closing(sqlite3.connect(database.path(), isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 2;" + "".join(migrations.STEPS[:2]))
        db.execute("ATTACH ? AS current", (str(current),))
        for (table,) in db.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f"INSERT INTO main.{table} SELECT * FROM current.{table}")
        db.execute("UPDATE main.transcripts SET bookmark = ?", (bookmark,))

    assert world.json()["sessions"] == 1
    assert stored() == before
    with database.reading() as db:
        assert sessions.bookmark(db, session.path) == bookmark
    pack(world)
    assert stored() == before


def test_an_old_session_costs_little(world):
    """Each session has ids as random as real ones, is briefed, uses a lesson's command, and may repeat a mistake."""
    chance, programs, sizes = random.Random(1), [f"./ship{letter}" for letter in "abcdef"], []
    world.numbers = iter(lambda: chance.getrandbits(32), None)
    world.clock -= timedelta(days=2000)
    for _ in range(4):
        told = world.learn()
        for number in range(150):
            session = world.session()
            session.id = str(uuid.UUID(int=chance.getrandbits(128)))
            world.clock += timedelta(milliseconds=chance.randrange(6_000_000))
            tell(session, told)
            session.bash(f"{chance.choice(programs)} push --env qa && git log {chance.choice(string.ascii_letters)}")
            if number % 3 == 0:
                stumble(session, program=chance.choice(programs))
        world.learn()
        shutil.rmtree(world.claude / "projects")
        world.clock += timedelta(days=100)
        housekeeping.tidy(world.clock)
        sizes.append(database.path().stat().st_size)

    assert (sizes[3] - sizes[1]) / 300 < 150
    assert sum(lesson.sessions for lesson in world.learn()) == 200


def test_pruning_that_is_killed_at_any_point_loses_nothing(world, session):
    world.clock -= timedelta(days=100)
    one_off(stumble(session))
    tell(later := world.session(), world.learn())
    stumble(later).fork().bash("./shipit push --env qa")
    world.learn()
    shutil.rmtree(world.claude / "projects")
    unpruned = shutil.copytree(world.data, world.root / "unpruned")

    def run(step):
        shutil.rmtree(world.data)
        shutil.copytree(unpruned, world.data)
        doomed = subprocess.run([sys.executable, Path(__file__).with_name("doomed.py"), str(step)], capture_output=True)
        housekeeping.tidy()
        pipeline.analyze([])
        return doomed, (stored(), rows("transcripts"), {path: path.read_text() for path in world.data.rglob("*.md")})

    doomed, undisturbed = run(-1)
    assert undisturbed[1] == 0
    steps = int(doomed.stdout)
    for step in range(steps // 12, steps, steps // 12):
        doomed, outcome = run(step)
        assert doomed.returncode == -signal.SIGKILL
        assert outcome == undisturbed, f"killed at step {step} of {steps}"


@pytest.mark.parametrize("is_read_in_between", [False, True])
def test_a_packed_session_that_goes_on_corrects_its_last_guess(world, session, is_read_in_between):
    session.bash("npm run typecheck", fails='npm error Missing script: "typecheck"')
    session.bash("npm run check", prints="ok")
    restore(world, pack(world))
    if is_read_in_between:
        world.learn()

    session.bash("cat package.json", prints='{"scripts": {"check": "biome", "type-check": "tsc"}}')
    session.bash("npm run type-check", prints="ok")

    [lesson] = world.learn()
    assert (lesson.status, lesson.sessions) == ("confirmed", 1)
    assert "`npm run type-check` worked" in lesson.advice


def test_a_packed_failure_is_taken_back_if_the_same_call_then_works(world, session):
    session.bash("npm run lint", fails='npm error Missing script: "lint"')
    restore(world, pack(world))
    session.bash("npm run lint", prints="ok")
    assert world.learn() == []
