"""Short episodes that the tests of the views share."""

from analyzer import pipeline
from analyzer.model import PersonFinding
from analyzer.store import findings


def wrong_flag(session, program="shipit"):
    """A definite refusal and its fix: 0.9."""
    session.bash(f"{program} push --target staging", fails="Error: unknown flag: --target")
    session.bash(f"{program} push --env staging", prints="pushed")


def missing_program(session, program="staticcheck"):
    """A lasting failure with no fix: 0.5."""
    session.bash(f"{program} ./...", fails=f"bash: {program}: command not found", code=127)


def regression(world, program="shipit"):
    """A call works in one session and is refused in the next, which is returned."""
    world.session().bash(f"{program} push --target staging", prints="pushed")
    wrong_flag(later := world.session(), program)
    return later


def free_text(session, text):
    """A person's words, tied to a session. Returns the lesson's id."""
    finding = PersonFinding(
        call=f"said {text}",
        cause=text,
        project=str(session.cwd),
        session=session.id,
        at="2026-01-01T00:00:00Z",
        advice=text,
        source="close",
        base=7,
    )
    with pipeline.editing() as db:
        findings.add(db, [finding])
    return finding.lesson


def log_of(session):
    (path,) = session.world.data.glob(f"logs/post-mortem/*-{session.id}.md")
    return path


def patterns(world):
    return sorted(world.data.glob("patterns/*/*.md"))
