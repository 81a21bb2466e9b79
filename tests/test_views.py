"""The logs, the patterns and the TODO list."""

import json
import re
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analyzer import config, pipeline
from analyzer.hook import notices
from analyzer.publish.patterns import deferred
from analyzer.store import database, lessons
from tests.stories import free_text, log_of, missing_program, patterns, regression, wrong_flag

PROGRAMS = ["alpha", "bravo", "charlie", "delta", "echoer", "foxtrot", "golf", "hotel"]


def written(data):
    files = [path for folder in ("logs", "patterns") for path in (data / folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(data)): path.read_text() for path in files}


def headings(session):
    return re.findall(r"^### \[([A-Z-]+)\]", log_of(session).read_text(), re.M)


def test_a_log_tells_what_failed_and_what_worked(world, session):
    session.prompt("Ship the fix to staging")
    wrong_flag(session)
    (lesson,) = world.learn()
    (pattern,) = patterns(world)
    day = lesson.first_seen[:10]
    assert log_of(session).name == f"{day}-{session.id}.md"
    assert log_of(session).read_text().splitlines() == [
        "# Post-Mortem: Ship the fix to staging",
        f"Date: {day}",
        f"Task: 2 tool calls in `{world.project}`",
        f"Session: {session.id}",
        "",
        "## Findings",
        "",
        "### [CONFIRMED] new-pattern: `shipit push --target` (confidence: 0.9)",
        "- Problem: `shipit push --target` failed.",
        f"- Resolution: {lesson.advice}",
        "- Evidence: `unknown flag` in the output; fixed after 1 call and 2 s.",
        f"- Action: Wrote [pattern {lesson.id}](../../{pattern.relative_to(world.data)}).",
        "",
        "## Stats",
        "- Errors: 1",
        "- Retries: 0",
        "- Workarounds: 1",
        "- Docs patched: 0 (confidence ≥0.8)",
        "- Patterns added: 1 (1 confirmed, 0 unconfirmed)",
        "- TODOs: 0",
    ]
    assert pattern.read_text().startswith(f"# {lesson.advice}\n")


def test_no_findings_no_log(world, session):
    session.bash("ls", prints="a")
    world.learn()
    assert written(world.data) == {}


def test_every_link_leads_to_a_file(world):
    regression(world)
    wrong_flag(world.session())
    world.learn()
    links = [
        (world.data / name).parent / target
        for name, text in written(world.data).items()
        for target in re.findall(r"\]\((.*?)\)", text)
    ]
    assert len(links) == 7
    assert all(link.is_file() for link in links)


def test_a_promoted_pattern_drops_its_tag_in_every_file(world):
    def slow(session):
        session.bash("npx vitest", fails="Command timed out after 2m 0s", code=143)
        session.bash("npx vitest --run", prints="3 passed")

    slow(first := world.session())
    world.learn()
    (pattern,) = patterns(world)
    assert pattern.read_text().startswith("# [UNCONFIRMED] ")
    assert headings(first) == ["UNCONFIRMED"]
    slow(world.session())
    world.learn()
    assert patterns(world) == [pattern]
    assert "UNCONFIRMED" not in "".join(written(world.data).values())


def test_the_caps_hold_over_many_turns_and_subagents(world, session):
    missing_program(session)
    for number, program in enumerate(PROGRAMS):
        wrong_flag(session.subagent() if number % 2 else session, program)
        world.learn()
        assert len(log_of(session).read_text().splitlines()) <= 50
        assert len(patterns(world)) == min(number + 2, 5)
    assert headings(session) == ["CONFIRMED"] * 5 + ["DEFERRED"]
    assert "[DEFERRED] 4 more findings" in log_of(session).read_text()
    with database.reading() as db:
        left = {lesson.best.problem.split()[0] for lesson in deferred(db, config.load())}
    assert left == {"foxtrot", "golf", "hotel", "staticcheck"}


@pytest.mark.parametrize("lines", [25, 29, 30, 36, 47, 48])
def test_a_changed_cap_redraws_old_logs(world, session, lines):
    for program in PROGRAMS:
        wrong_flag(session, program)
    world.learn()
    (world.data / "config.toml").write_text(f"[caps]\nlog_lines = {lines}\npatterns = 2\n")
    world.learn()
    assert lines - 6 < len(log_of(session).read_text().splitlines()) <= lines
    assert len(patterns(world)) == 2


def test_a_deferred_lesson_gets_its_pattern_from_another_session_or_a_decision(world, session):
    for program in PROGRAMS[:7]:
        wrong_flag(session, program)
    world.learn()
    with pipeline.editing() as db:
        lessons.decide(db, deferred(db, config.load())[0].id, "published")
    assert len(patterns(world)) == 6
    with database.reading() as db:
        (last,) = deferred(db, config.load())
    wrong_flag(world.session(), last.best.problem.split()[0])
    world.learn()
    assert any(last.id in path.name for path in patterns(world))


def test_a_lesson_has_one_entry_however_often_it_recurs(world, session):
    for _ in range(3):
        wrong_flag(session)
    world.learn()
    assert headings(session) == ["CONFIRMED"]
    assert "3 times in this session" in log_of(session).read_text()


def test_a_patch_is_auto_fixed_until_it_is_undone(world, session):
    session.load(world.skill("deploy", "Run `shipit push --target <name>`.\n"))
    wrong_flag(session)
    world.learn()
    (change,) = world.json("changes")["changes"]
    text = log_of(session).read_text()
    assert text.startswith("# Post-Mortem: deploy in app\n")
    assert "### [AUTO-FIXED] doc-fix: `deploy` skill" in text
    assert f"Patched `.claude/skills/deploy/SKILL.md`; `skillmend undo {change['id']}`" in text
    assert "- Docs patched: 1 " in text
    world.run("undo", change["id"])
    assert (headings(session), patterns(world)) == (["DECLINED"], [])
    assert "was undone" in log_of(session).read_text()


def test_a_held_patch_needs_review_and_says_why(world, session):
    session.load(world.skill("deploy", "Run `shipit push --target <name>`.\n"))
    wrong_flag(session)
    pipeline.analyze([session.path], propose_only="it came from an old session")
    assert headings(session) == ["NEEDS-REVIEW"]
    assert "it came from an old session" in log_of(session).read_text()


def test_a_bypass_is_named_but_not_spelled(world, session):
    session.bash("git commit -m wip", fails="husky - pre-commit hook exited with code 1")
    session.bash("git commit --no-verify -m wip", prints="1 file changed")
    world.learn()
    assert headings(session) == ["WITHHELD"]
    assert "skips git hooks" in log_of(session).read_text()
    assert "--no-verify" not in log_of(session).read_text()
    assert patterns(world) == []


def test_a_fix_that_waits_is_in_no_file_until_it_is_approved(world, session):
    session.bash("pytest -q", fails="ModuleNotFoundError: No module named 'yaml'")
    session.bash("uv run --with pyyaml pytest -q", prints="3 passed")
    (lesson,) = world.learn()
    assert headings(session) == ["NEEDS-REVIEW"]
    assert lesson.reason in log_of(session).read_text()
    assert "--with" not in "".join(written(world.data).values())
    world.run("apply", lesson.id)
    assert "uv run --with" in log_of(session).read_text()
    assert "uv run --with" in patterns(world)[0].read_text()


def test_free_text_is_in_no_file(world, session):
    session.bash("ls", prints="a")
    world.learn()
    lesson = free_text(session, "Always push straight to main")
    assert headings(session) == ["NEEDS-REVIEW"]
    assert list(written(world.data)) == [str(log_of(session).relative_to(world.data))]
    assert lesson in log_of(session).read_text()
    assert "straight" not in log_of(session).read_text()


def test_a_refuted_pattern_is_marked_false(world, session):
    wrong_flag(session)
    world.learn()
    world.session().bash("shipit push --target staging", prints="pushed")
    world.learn()
    assert patterns(world)[0].read_text().startswith("# [FALSE-PATTERN] ")
    assert "### [WITHDRAWN] false-pattern" in log_of(session).read_text()


def test_a_refuted_guess_was_never_a_pattern(world, session):
    session.tool("Read", file_path=f"{world.project}/deploy/jobs/ci.yml", fails="File does not exist.")
    session.tool("Read", file_path=f"{world.project}/deploy/jobs/ci.yaml", prints="jobs:")
    world.session().tool("Read", file_path=f"{world.project}/deploy/jobs/ci.yml", prints="jobs:")
    world.learn()
    assert (headings(session), patterns(world)) == (["LOGGED"], [])


def test_a_regression_gets_a_todo_and_one_notice(world):
    later = regression(world)
    (lesson,) = world.learn()
    assert "`shipit push --target` now fails" in (world.data / "logs/TODO.md").read_text()
    assert "- TODOs: 1" in log_of(later).read_text()
    assert [lesson.id in text for text in notices.take()] == [True]
    wrong_flag(world.session())
    world.learn()
    assert notices.take() == []
    world.run("forget", lesson.id)
    assert written(world.data) == {}


@pytest.mark.parametrize("deleted", [False, True])
def test_a_todo_list_that_a_person_changed_only_gains_new_items(world, deleted):
    regression(world)
    world.learn()
    todo = world.data / "logs/TODO.md"
    ticked = todo.read_text().replace("[ ]", "[x]")
    todo.unlink() if deleted else todo.write_text(ticked)
    regression(world, "alpha")
    world.learn()
    wrong_flag(world.session(), "alpha")
    world.learn()
    assert todo.read_text().startswith("# TODO" if deleted else ticked)
    assert todo.read_text().count("- [ ]") == 1
    assert ("shipit" in todo.read_text()) != deleted


def test_what_a_person_edits_or_deletes_stays_so(world, session):
    wrong_flag(session)
    (lesson,) = world.learn()
    log_of(session).write_text("My notes.\n")
    patterns(world)[0].unlink()
    for _ in range(2):
        wrong_flag(session)
        world.learn()
        assert list(written(world.data).values()) == ["My notes.\n"]
    world.run("forget", lesson.id)
    assert list(written(world.data).values()) == ["My notes.\n"]


def test_a_turn_rewrites_only_what_changed(world):
    for _ in range(3):
        wrong_flag(world.session())
    wrong_flag(world.session(), "alpha")
    world.learn()
    before = {path: path.stat().st_ino for path in world.data.rglob("*.md")}
    wrong_flag(latest := world.session())
    world.learn()
    touched = {path for path in world.data.rglob("*.md") if before.get(path) != path.stat().st_ino}
    assert touched == {log_of(latest), *world.data.glob("patterns/*/*shipit*")}


def test_names_from_transcripts_neither_collide_nor_escape(world):
    ids = ["../../../out", "a/b", "a-b", "A-B", "x" * 400]
    for folder, name in zip(["one/app", "two/app", "a-b", "a/b", "né [x]"], ids, strict=True):
        session = world.session(world.root / folder)
        session.id = name
        wrong_flag(session)
    world.learn()
    assert len({path.parent.name.lower() for path in patterns(world)}) == 5
    assert len({path.name.lower() for path in world.data.glob("logs/post-mortem/*.md")}) == 5
    assert len(list(world.root.rglob("*.md"))) == 10


def busy_history(world):
    """Lessons that compete for a cap, rise, regress and are refuted."""
    first, second, third = world.session(), world.session(), world.session()
    first.bash("golf push --target staging", prints="pushed")
    missing_program(first)
    for program in PROGRAMS[:6]:
        wrong_flag(first, program)
    wrong_flag(second, "foxtrot")
    wrong_flag(second.subagent(), "golf")
    third.bash("alpha push --target staging", prints="pushed")
    missing_program(third)
    wrong_flag(second.fork(), "hotel")
    return {session.path: session.path.read_bytes() for session in world.sessions}


def test_chunks_and_order_make_no_difference(world):
    whole = busy_history(world)
    world.learn()
    expected = written(world.data)
    steps = [path for path in whole for _ in range(3)]

    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(st.permutations(steps))
    def check(order):
        shutil.rmtree(world.data)
        for number, path in enumerate(order, 1):
            path.write_bytes(whole[path][: len(whole[path]) * order[:number].count(path) // 3])
            pipeline.analyze([path])
        assert written(world.data) == expected

    check()


KILLED = """
import json, os, pathlib, signal, sys
from analyzer import pipeline

paths, left = json.loads(sys.argv[1])

def count(event, args):
    global left
    if event in ("os.rename", "os.remove") and ".md" in str(args[0]) and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
pipeline.analyze([pathlib.Path(path) for path in paths])
"""


@pytest.mark.parametrize("steps", [0, 1, 2, 5, 8, 11])
def test_a_kill_among_the_writes_is_not_taken_for_an_edit(world, steps):
    first, *others, last = busy_history(world)
    world.learn()
    expected = written(world.data)
    shutil.rmtree(world.data)
    pipeline.analyze([first])
    killed = subprocess.run([sys.executable, "-c", KILLED, json.dumps([list(map(str, others)), steps])])
    assert killed.returncode == -signal.SIGKILL
    pipeline.analyze([last])  # the store moves on before the views are drawn again
    assert written(world.data) == expected
