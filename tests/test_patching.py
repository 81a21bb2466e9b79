"""From a session's failure to the skill's file, and back."""

PUSH = "Deploy with `./shipit push --target <name>`.\n"


def stumble(session, skill, old="--target", new="--env", command="./shipit push"):
    session.load(skill)
    session.bash(f"{command} {old} staging", fails=f"Error: unknown flag: {old}")
    session.bash(f"{command} {new} staging", prints="done")


def changes(world):
    return world.json("changes")["changes"]


def test_a_flag_is_mended_and_an_undo_lasts(world, session):
    skill = world.skill("deploy", PUSH)
    original = skill.read_bytes()
    stumble(session, skill)
    world.run("replay")
    assert skill.read_bytes() == original.replace(b"--target", b"--env")
    (change,) = changes(world)
    assert (change["status"], change["path"]) == ("applied", str(skill))
    assert "+… `./shipit push --env <name>`" in change["diff"]

    world.run("undo", change["id"][:5])
    assert skill.read_bytes() == original
    stumble(world.session(), skill)
    world.run("replay")
    assert skill.read_bytes() == original
    assert [change["status"] for change in changes(world)] == ["undone"]
