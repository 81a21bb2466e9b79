from tests.test_wrong_lessons import recover


def actions(world, *options):
    return [step["action"] for step in world.json("consolidate", *options)["actions"]]


def test_duplicates_are_merged_and_their_evidence_added_up(world):
    for error in ("bash: pytest: command not found", "ModuleNotFoundError: No module named 'httpx'"):
        session = world.session()
        session.bash("pytest -q", fails=error)
        session.bash("uv run pytest -q", prints="ok")
    before = world.learn()
    assert actions(world, "--dry-run") == ["merge"]
    assert world.learn() == before
    assert actions(world) == ["merge"]
    assert [(lesson.status, lesson.sessions) for lesson in world.learn()] == [("confirmed", 2), ("merged", 1)]
    assert actions(world) == []


def test_contradictions_are_listed(world):
    recover(world.session(), "--target", "--env")
    recover(world.session(), "--env", "--target")
    world.learn()
    assert actions(world) == ["withheld", "withheld"]


def test_deferred_patterns_are_published(world, session):
    for letter in "abcdefg":
        recover(session, f"--{letter}_name", f"--{letter}-name")
    world.learn()
    assert len(list(world.data.glob("patterns/*/*.md"))) == 5
    assert actions(world) == ["publish", "publish"]
    assert len(list(world.data.glob("patterns/*/*.md"))) == 7


def test_a_skill_during_which_a_mistake_recurs_is_offered_a_note(world):
    skill = world.skill("release", "Push the build to production.\n")
    before = skill.read_bytes()
    for _ in range(2):
        session = world.session()
        session.load(skill)
        session.extra = {"attributionSkill": "release"}
        recover(session)
    world.learn()
    assert actions(world) == ["note"]
    [change] = world.json("changes")["changes"]
    assert (change["status"], change["path"], "--env" in change["diff"]) == ("proposed", str(skill), True)
    assert skill.read_bytes() == before
