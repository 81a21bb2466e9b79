"""A turn concludes only the lessons that it bears on. That must come to the same as concluding them all."""

import random
from dataclasses import replace

import pytest

from analyzer import pipeline
from analyzer.hook import index
from analyzer.learn import lesson as rules
from analyzer.learn import outcomes
from analyzer.store import changes, database, lessons, relearn, stale, watches
from tests.hooking import SKILL, stumble

PROGRAMS = ("./shipit", "./launchit", "./packit", "./sendit")


def stored(world):
    with database.reading() as db:
        known = lessons.select(db), changes.select(db)
    return *known, index.load(), {path: path.read_text() for path in world.data.rglob("*.md")}


def conclude_everything():
    with pipeline.editing() as db:
        for kind in ("evidence", "lesson"):
            stale.mark(db, kind, [lesson.id for lesson in lessons.select(db)])


def take_a_turn(world, chance, skills):
    """One of the things that can bear on a lesson, in a new session or in one that is still open."""
    if chance.random() < 0.4 or not world.sessions:
        world.session().bash("git status")
    session, program = chance.choice(world.sessions[-3:]), chance.choice(PROGRAMS)
    told = [f"- {lesson.advice} [{lesson.id}]" for lesson in stored(world)[0] if lesson.recalled]
    skill, original = chance.choice(skills)
    acts = [
        (4, lambda: stumble(session, program=program)),
        (1, lambda: stumble(session, skill, program)),
        (3, lambda: session.bash(f"{program} push --env qa")),
        (2, lambda: session.bash(f"{program} status")),
        (0.5, lambda: session.bash(f"{program} push --target qa")),
        (0.5, lambda: session.bash(f"{program} push --env qa", fails="Error: unknown flag: --env")),
        (2, lambda: session.told("\n".join(["skillmend: earlier sessions", *chance.sample(told, len(told) // 2)]))),
        (2, lambda: session.load(skill)),
        (1, lambda: skill.write_text(original)),
        (1, lambda: session.fork().bash(f"{program} push --env qa")),
        (1, lambda: stumble(session.subagent(), program=program)),
        (6, lambda: world.session().bash("git log")),
    ]
    chance.choices([act for _, act in acts], [weight for weight, _ in acts])[0]()
    session.prompt("Go on.")
    world.learn()
    session.prompt("Go on.")  # an edit that has just been applied counts from the next turn on
    world.learn()


@pytest.mark.parametrize("seed", range(2))
def test_turns_come_to_the_same_as_concluding_everything(world, monkeypatch, seed):
    monkeypatch.setattr(rules, "DORMANT_AFTER", 5)
    monkeypatch.setattr(watches, "DORMANT_AFTER", 5)
    monkeypatch.setattr(outcomes, "HALF_LIFE", 2)
    paths = [world.skill(program[2:], SKILL.replace("./shipit", program)) for program in PROGRAMS[:2]]
    skills, chance, statuses = [(path, path.read_text()) for path in paths], random.Random(seed), set()

    for _ in range(60):
        take_a_turn(world, chance, skills)
        after_the_turn = stored(world)
        conclude_everything()

        assert after_the_turn == stored(world)
        statuses |= {lesson.status for lesson in after_the_turn[0]}
    assert {"confirmed", "dormant"} <= statuses


def test_a_refusal_of_the_advised_form_withdraws_a_lesson(world, session):
    stumble(session)
    world.learn()

    session.bash("./shipit push --env qa", fails="Error: unknown flag: --env")

    assert "withdrawn" in [lesson.status for lesson in world.learn()]


def test_a_patch_that_was_taken_away_is_proposed_at_a_turn_about_something_else(world, session):
    skill = world.skill("deploy", SKILL)
    original = skill.read_text()
    stumble(session, skill)
    for _ in range(3):
        session.bash("git status")
        world.learn()
    skill.write_text(original)

    session.prompt("Go on.")
    world.learn()

    assert sorted(change.status for change in stored(world)[1]) == ["applied", "proposed"]


def test_a_change_that_moves_on_reaches_its_lesson_though_the_file_is_untouched(world, session):
    (world.project / "CLAUDE.md").write_text(SKILL)
    stumble(session)
    for _ in range(3):
        session.bash("git status")
        world.learn()
    with database.writing() as db:
        (proposal,) = changes.select(db)
        changes.put(db, replace(proposal, status="rejected"))

    session.prompt("Go on.")

    assert [lesson.status for lesson in world.learn()] == ["declined"]


def test_a_turn_concludes_only_the_lessons_that_it_bears_on(world, session, monkeypatch):
    for program in PROGRAMS:
        stumble(world.session(), program=program)
    session.bash("git status")
    world.learn()
    concluded = []

    def conclude(evidence, *rest):
        concluded.append(evidence.best.forms.subject)
        return rules.conclude(evidence, *rest)

    monkeypatch.setattr(relearn, "conclude", conclude)
    for line in ("git log", "./packit push --env qa", "./packit push --env live"):
        session.bash(line)
        world.learn()

    assert concluded == ["packit push"]


def test_a_brief_alone_concludes_a_lesson_only_the_first_time(world, monkeypatch):
    stumble(world.session())
    [lesson] = world.learn()
    concluded = []

    def conclude(evidence, *rest):
        concluded.append(evidence.best.lesson)
        return rules.conclude(evidence, *rest)

    monkeypatch.setattr(relearn, "conclude", conclude)
    for _ in range(3):
        world.session().told(f"skillmend: earlier sessions\n- {lesson.advice} [{lesson.id}]")
        world.learn()

    assert concluded == [lesson.id]
