"""`lessons`, `show`, `search`, `forget` and `log`."""

import os
import subprocess
import sys

import pytest

from tests.stories import free_text, log_of, missing_program, patterns, wrong_flag


def test_an_empty_store_is_said_so_and_not_created(world):
    assert "skillmend replay" in world.run("lessons").stdout
    assert world.json("lessons") == world.json("search", "x") == {"lessons": []}
    assert not world.data.exists()


def test_lessons_are_this_projects_useful_ones_unless_asked(world, session):
    wrong_flag(session)
    wrong_flag(session, "alpha")
    world.session().bash("alpha push --target staging", prints="pushed")
    wrong_flag(world.session(world.root / "other"), "bravo")
    world.learn()

    def programs(*options, **where):
        listed = world.run("lessons", *options, **where).stdout
        return [program for program in ("shipit", "alpha", "bravo") if f"`{program}" in listed]

    assert programs() == ["shipit"]
    assert "2 more" in world.run("lessons").stderr
    assert programs("--status", "withdrawn") == ["alpha"]
    assert programs("--all") == ["shipit", "alpha", "bravo"]
    assert programs(cwd=world.home) == ["shipit", "bravo"]
    assert len(world.json("lessons")["lessons"]) == 3


def test_the_json_shape(world, session):
    wrong_flag(session)
    (lesson,) = world.learn()
    (entry,) = world.json("lessons")["lessons"]
    fixed = {"id": lesson.id, "advice": lesson.advice, "confidence": 0.9, "sessions": 1, "status": "confirmed"}
    assert entry.items() >= fixed.items()


def test_show_gives_the_score_the_evidence_the_outcome_and_the_changes(world, session):
    session.load(world.skill("deploy", "Run `shipit push --target <name>`.\n"))
    wrong_flag(session)
    wrong_flag(second := world.session())
    (lesson,) = world.learn()
    shown = world.run("show", lesson.id[:5].upper()).stdout
    for expected in ("+0.9", "+0.1", second.id[:8], "repeated in 1 of 1", "`shipit push --env <name>`"):
        assert expected in shown
    data = world.json("show", lesson.id)
    assert [part["confidence"] for part in data["score"]] == [0.9, 0.1]
    assert (len(data["findings"]), len(data["changes"]), data["pattern"]) == (2, 1, str(patterns(world)[0]))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (["--no-verify"], 1),
        (["a.py"], 1),
        (["-path"], 1),
        (["ÉTÉ", "never"], 1),
        (["shipit --target"], 1),
        (["unknown flag"], 1),
        (["shipit", "never"], 0),
        (["a_py"], 0),
        (["%"], 0),
        (["' OR 1 --"], 0),
        (["trigger"], 0),
    ],
)
def test_search_takes_words_as_text(world, session, text, found):
    wrong_flag(session)
    world.learn()
    free_text(session, "Never use --no-verify or -path on a.py in été")
    assert len(world.json("search", *text)["lessons"]) == found


def test_a_forgotten_lesson_is_gone_for_good(world, session):
    wrong_flag(session)
    missing_program(session)
    lesson, _ = world.learn()
    assert lesson.advice in world.run("forget", lesson.id).stdout
    wrong_flag(world.session())
    assert world.advice() == []
    assert not any("shipit" in path.read_text() for path in world.data.rglob("*.md"))
    assert "shipit" not in world.run("lessons", "--all").stdout + world.run("search", "push").stdout
    assert lesson.id in world.run("lessons", "--status", "forgotten").stdout


def test_log_shows_this_projects_latest_or_the_one_named(world):
    older, newer, elsewhere = world.session(), world.session(), world.session(world.root / "other")
    for session in (older, newer, elsewhere):
        wrong_flag(session)
    world.session().bash("ls", prints="a")
    world.learn()
    assert world.run("log").stdout == log_of(newer).read_text()
    assert world.json("log", elsewhere.id[:8])["path"] == str(log_of(elsewhere))
    assert "3 sessions have an id" in world.run("log", "0", check=False).stderr
    log_of(newer).unlink()
    assert world.json("log")["session"] == older.id
    assert "was deleted" in world.run("log", newer.id, check=False).stderr


def test_log_opens_the_editor(world, session, monkeypatch):
    monkeypatch.setenv("SKILLMEND_HOME", str(world.root / "it's $data"))
    monkeypatch.delenv("VISUAL", raising=False)
    wrong_flag(session)
    world.learn()
    world.run("log", "--edit", env=os.environ | {"EDITOR": "echo 'My note.' >>"})
    assert world.run("log").stdout.endswith("- TODOs: 0\nMy note.\n")
    assert "Set $EDITOR" in world.run("log", "--edit", env=os.environ | {"EDITOR": "false"}, check=False).stderr


@pytest.mark.parametrize(
    "args", [("show", "nope"), ("forget", "nope"), ("log",), ("log", "nope"), ("search", " "), ("report", "-o", "a/b")]
)
def test_bad_input_gets_one_line(world, args):
    done = world.run(*args, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "crashed" not in done.stderr


def test_looking_imports_nothing_heavy():
    code = "import sys, analyzer.cli.lessons, analyzer.cli.log; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"jinja2", "pydantic", "tree_sitter", "analyzer.pipeline"}.intersection(loaded)
