"""Confidence, its thresholds, and a lesson's life."""

from analyzer.learn.lesson import DORMANT_AFTER
from tests.test_wrong_lessons import NO_FLAG, recover

SKILL = "Run `./shipit push --target <name>`, then `npx vitest`.\n"


def hang(session):
    session.bash("npx vitest", fails="Command timed out after 2m 0s", code=143)
    session.bash("npx vitest --run", prints="3 passed")


def state(world):
    return [(lesson.points, lesson.status, lesson.category) for lesson in world.learn()]


def test_a_definite_refusal_with_a_fix_patches_at_once(world, session):
    skill = world.skill("deploy", SKILL)
    session.load(skill)
    recover(session)
    assert state(world) == [(9, "confirmed", "doc-fix")]
    assert "--env <name>" in skill.read_text()


def test_loading_a_skill_again_does_not_clear_it(world, session):
    skill = world.skill("deploy", SKILL)
    session.load(skill)
    recover(session)
    session.load(skill)
    assert state(world) == [(9, "confirmed", "doc-fix")]


def test_loading_the_mended_skill_counts_as_being_told(world, session):
    skill = world.skill("deploy", SKILL)
    session.load(skill)
    recover(session)
    world.learn()
    later = world.session()
    later.load(skill)
    later.bash("./shipit push --env prod")
    [lesson] = world.learn()
    assert (lesson.outcome.chances_before, lesson.outcome.chances_after, lesson.outcome.repeats_after) == (0, 1, 0)


def test_a_fuzzy_fix_needs_a_second_session_and_a_fork_is_none(world, session):
    skill = world.skill("deploy", SKILL)
    before = skill.read_bytes()
    session.load(skill)
    hang(session)
    assert state(world) == [(7, "unconfirmed", "doc-fix")]
    hang(session.fork())
    hang(session.subagent())
    assert state(world) == [(7, "unconfirmed", "doc-fix")]
    assert skill.read_bytes() == before
    hang(world.session())
    assert state(world) == [(8, "confirmed", "doc-fix")]
    assert skill.read_bytes() == before  # however sure the lesson is, nothing proves that the job is the same
    (change,) = world.json("changes")["changes"]
    assert change["status"] == "proposed" and "then `npx vitest --run`." in change["diff"]


def test_a_failure_with_no_fix_never_patches(world):
    skill = world.skill("deploy", SKILL)
    before = skill.read_bytes()
    for expected in (5, 6, 7, 8, 8):
        session = world.session()
        session.load(skill)
        session.bash("./shipit push --target prod", fails=NO_FLAG)
        assert state(world) == [(expected, "unconfirmed", "doc-fix")]
    assert skill.read_bytes() == before


def test_a_skill_that_does_not_hold_the_command_is_not_blamed(world, session):
    session.load(world.skill("deploy", "Run `./shipit status --target <name>`.\n"))
    recover(session)
    assert state(world) == [(9, "confirmed", "new-pattern")]


def test_a_skill_that_trips_over_the_shell_is_offered_quotes(world, session):
    skill = world.skill("find", "Run `grep -r TODO --include=*.go`.\n")
    session.load(skill)
    session.bash("grep -r TODO --include=*.go", fails="(eval):1: no matches found: --include=*.go")
    session.bash("grep -r TODO --include='*.go'", prints="a.go")
    assert state(world) == [(9, "confirmed", "doc-fix")]
    assert "'" not in skill.read_text()
    world.run("apply", world.learn()[0].id)
    assert "`grep -r TODO --include='*.go'`" in skill.read_text()


def test_the_thresholds_are_configurable(world, session):
    world.data.mkdir()
    (world.data / "config.toml").write_text("[thresholds]\npatch = 0.7\n")
    hang(session)
    assert state(world) == [(7, "confirmed", "new-pattern")]


def test_new_settings_reach_the_lessons_that_are_stored(world, session):
    recover(session)
    world.learn()
    (world.data / "config.toml").write_text("[thresholds]\npatch = 1.0\n")
    assert state(world) == [(9, "unconfirmed", "new-pattern")]


def test_an_ignored_project_leaves_no_trace(world, session):
    world.data.mkdir()
    (world.data / "config.toml").write_text(f'ignored_projects = ["{world.project}"]\n')
    recover(session)
    assert world.learn() == []


def test_a_call_that_used_to_work_is_a_regression(world):
    world.session().bash("./shipit push --target prod", prints="pushed")
    world.session().bash("./shipit push --target prod", fails=NO_FLAG)
    assert state(world) == [(5, "unconfirmed", "regression")]


def test_a_lesson_is_withdrawn_when_the_failing_form_works_again(world):
    recover(world.session())
    world.session().bash("./shipit push --target prod 2>&1 | tail -1", prints="See --help")
    assert state(world) == [(9, "confirmed", "new-pattern")]
    world.session().bash("./shipit push --target prod", prints="pushed")
    assert state(world) == [(3, "withdrawn", "false-pattern")]


def test_a_lesson_is_withdrawn_when_its_advice_fails(world):
    recover(world.session())
    [lesson] = world.learn()
    world.session().bash("./shipit push --env prod", fails="Error: unknown flag: --env")
    assert [other.status for other in world.learn() if other.id == lesson.id] == ["withdrawn"]


def test_a_prerequisite_is_not_refuted_by_the_command_working(world):
    for _ in range(2):
        session = world.session()
        session.bash("npm test", fails="sh: 1: jest: not found", code=127)
        session.bash("npm ci && npm test", prints="ok")
    world.session().bash("npm test", prints="ok")
    assert state(world) == [(8, "confirmed", "new-pattern")]


def test_a_lesson_sleeps_when_its_program_falls_out_of_use_and_wakes_with_it(world):
    recover(world.session())
    for _ in range(DORMANT_AFTER):
        world.session().bash("make")
    assert state(world) == [(9, "dormant", "new-pattern")]
    world.session().bash("./shipit status")
    assert state(world) == [(9, "confirmed", "new-pattern")]


def test_outcomes_count_chances_and_repeats_before_and_after_delivery(world):
    recover(world.session())
    recover(world.session())
    world.session().bash("./shipit push --env prod")
    world.session().bash("make")
    [lesson] = world.learn()
    for _ in range(3):
        session = world.session()
        session.told(f"- {lesson.advice} [{lesson.id}]")
        session.bash("./shipit push --env prod")
    [after] = world.learn()
    outcome = after.outcome
    assert (outcome.repeats_before, outcome.chances_before, outcome.repeats_after, outcome.chances_after) == (
        1,
        2,
        0,
        3,
    )
    assert (outcome.calls_lost, outcome.seconds_lost) == (2, 4)
    assert (after.status, after.points, after.rank) == ("confirmed", lesson.points, lesson.rank)
