"""Transcripts as they really come: damaged, growing, replaced."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analyzer import pipeline
from analyzer.clients import lines
from analyzer.detect import anomalies, reading
from analyzer.store import database, lessons, sessions
from tests.test_scoring import hang
from tests.test_wrong_lessons import NO_FLAG, recover

ADVICE = ["`./shipit push` has no `--target`; `--env` worked."]


def stored():
    with database.reading() as db:
        return lessons.select(db), list(sessions.of_project(db))


@pytest.mark.parametrize("odd", ["\ud83d", "\u2028", "\x85", "\0"])
def test_odd_characters_cost_no_episode(session, odd):
    session.prompt(f"ship {odd} it")
    session.bash(f"./shipit push --target prod # {odd}", fails=f"{odd}\n{NO_FLAG}")
    session.bash("./shipit push --env prod", prints=odd)
    session.path.write_bytes(session.path.read_bytes().replace(b"\\u2028", "\u2028".encode()))
    assert session.advice() == ADVICE


def test_bad_lines_are_skipped_and_counted(world, session):
    session.bash("./shipit push --target prod", fails=NO_FLAG)
    session.append(b'{"type":"user","mess\n\n[1]\n{"type":"user","message":"text"}\n{"type":"novel"}\n\0\0\0')
    session.bash("./shipit push --env prod", prints="pushed")
    assert "Skipped 3 unreadable lines" in world.run("replay").stderr
    assert session.advice() == ADVICE


def test_two_records_on_a_line_are_both_read(session):
    recover(session)
    session.path.write_bytes(session.path.read_bytes().replace(b"\n", b"", 1))
    assert session.advice() == ADVICE


def test_a_record_that_follows_a_last_prompt_record_on_its_line_is_read(session):
    session.append(b'{"type":"last-prompt","lastPrompt":"Ship it.","sessionId":"s"}')
    recover(session)
    assert session.advice() == ADVICE


@pytest.mark.parametrize(
    "save",
    [
        lambda raw: b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n\r\n"),
        lambda raw: raw.rstrip(),
        lambda raw: b"\n".join(json.dumps(json.loads(line), sort_keys=True).encode() for line in raw.splitlines()),
    ],
)
def test_a_resaved_transcript_reads_the_same(session, save):
    recover(session)
    session.path.write_bytes(save(session.path.read_bytes()))
    assert session.advice() == ADVICE
    assert stored()[1][0].bad_lines == 0


def test_a_call_is_read_whatever_key_comes_first(session):
    recover(session)
    raw = session.path.read_bytes()
    assert b'{"type":"tool_use",' in raw
    session.path.write_bytes(raw.replace(b'{"type":"tool_use",', b'{"caller":{"type":"direct"},"type":"tool_use",'))
    assert session.advice() == ADVICE


@pytest.mark.parametrize("odd", [{"timestamp": None, "cwd": None, "gitBranch": None}, {"version": 2, "isMeta": 0}])
def test_a_result_is_read_though_a_field_beside_it_is_odd(session, odd):
    session.bash("./shipit push --target prod", fails=NO_FLAG)
    session.result(session.use("Bash", {"command": "./shipit push --env prod"}), "pushed", **odd)
    assert session.advice() == ADVICE


def test_a_record_of_an_unknown_kind_may_have_any_shape(session):
    session.append(b'{"type":"novel","message":7,"cwd":null,"timestamp":1}\n')
    recover(session)
    assert session.advice() == ADVICE
    assert stored()[1][0].bad_lines == 0


def test_results_that_are_not_parsed_whole_still_count(session):
    session.bash("npm test", fails="sh: 1: jest: not found", code=127)
    session.result(session.use("Edit", {"file_path": "package.json"}), "Updated.", toolUseResult={"originalFile": "{}"})
    session.bash("npm ci && npm test", prints="ok")
    session.bash("./shipit push --target prod", fails=NO_FLAG)
    session.result(session.use("Bash", {"command": "./shipit push --env prod"}), "ok", toolUseResult={"stdout": "ok"})
    assert session.advice() == ADVICE  # the edit rules the install out as a lesson
    assert stored()[1][0].calls == 5


def test_a_line_past_the_limit_is_skipped_and_counted(session, monkeypatch):
    monkeypatch.setattr(lines, "MOST_BYTES", 5000)
    session.prompt("word " * 3000)
    recover(session)
    assert session.advice() == ADVICE
    assert stored()[1][0].bad_lines == 1


def test_huge_commands_and_results_are_read(session):
    session.bash("a" * 1_000_000 + " | tail", fails="unknown flag: " + "b" * 13_000_000)
    session.bash("echo " + "$(" * 5000, fails="unknown flag: --x")
    recover(session)
    assert session.advice() == ADVICE


def test_a_file_that_shrinks_or_is_replaced_is_not_recounted(world, session):
    recover(session)
    session.bash("ls")
    world.learn()
    session.path.write_bytes(b"".join(session.path.read_bytes().splitlines(keepends=True)[:4]))
    assert [(lesson.sessions, lesson.outcome.calls_lost) for lesson in world.learn()] == [(1, 1)]
    other = world.session()
    hang(other)
    other.bash("ls")
    other.path.replace(session.path)
    assert len(world.learn()) == 2


def test_nested_subagents_are_analyzed_with_their_session(world, session):
    session.prompt("go")
    agent = session.subagent()
    agent.path = agent.path.parent / "workflows" / "one" / agent.path.name
    recover(agent)
    [finding] = world.json("replay", session.path)["findings"]
    assert finding["session"] == session.id


def test_only_new_bytes_are_read(world, session):
    session.bash("ls")
    session.prompt("x" * 5000)
    session.prompt("middle")
    session.prompt("x" * 5000)
    session.bash("./shipit push --target prod", fails=NO_FLAG)
    world.learn()
    session.path.write_bytes(session.path.read_bytes().replace(b'"middle"', b"not json"))
    session.bash("./shipit push --env prod", prints="pushed")
    assert session.advice() == ADVICE
    assert stored()[1][0].bad_lines == 0


@pytest.fixture
def busy(world, session):
    """One session with a skill, a batch, many calls and several episodes."""
    session.prompt("Ship the release")
    session.load(world.skill("deploy", "Run `./shipit push --target <name>`.\n"), name="team:deploy")
    (world.project / ".claude").rename(world.root / "elsewhere")
    first, second = (session.use("Bash", {"command": command}, reply="batch") for command in ("ls", "pytest -q"))
    session.result(second, "Exit code 127\nbash: pytest: command not found", error=True)
    session.result(first, "a.py")
    session.bash("uv run pytest -q", prints="ok")
    for number in range(30):
        session.bash(f"make step{number % 3}", fails="broke" if number % 7 == 0 else None)
    recover(session)
    session.prompt("And the tests")
    hang(session)
    session.bash("gh pr diff --stat", fails="unknown flag: --stat")
    return session.path.read_bytes()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(cuts=st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_any_split_into_appends_gives_the_same_lessons(world, session, busy, cuts):
    results = []
    for sizes in ([], sorted(int(cut * len(busy)) for cut in cuts)):
        shutil.rmtree(world.data, ignore_errors=True)
        for size in (*sizes, len(busy)):
            session.path.write_bytes(busy[:size])
            world.learn()
        results.append(stored())
    assert len(results[0][0]) == 4
    assert results[0] == results[1]


def test_a_wide_batch_may_be_read_before_its_results_arrive(world, session):
    calls = [session.use("Bash", {"command": "./shipit push --target prod" if n == 0 else "ls"}, "b") for n in range(8)]
    calls += [session.use("Read", {"file_path": "a.py"}, "b") for _ in range(40)]
    world.learn()
    session.result(calls[0], f"Exit code 1\n{NO_FLAG}", error=True)
    assert [lesson.points for lesson in world.learn()] == [5]


def test_small_batches_and_budgets_give_the_same_lessons(world, session, busy, monkeypatch):
    world.learn()
    whole = stored()
    shutil.rmtree(world.data)
    monkeypatch.setattr(reading, "BATCH", 26)
    while pipeline.analyze([session.path], budget=15_000).unfinished:
        pass
    assert stored() == whole


def test_a_transcript_that_trips_a_rule_costs_no_other(world, monkeypatch):
    odd, sound = world.session(), world.session()
    odd.bash("ls", fails="boom")
    recover(sound)
    explain = anomalies.explain
    monkeypatch.setattr(
        anomalies, "explain", lambda episode: 1 / ("boom" not in episode.call.output) and explain(episode)
    )
    assert list(pipeline.analyze([odd.path, sound.path]).unreadable) == [odd.path]
    assert [lesson.advice for lesson in stored()[0]] == ADVICE


def test_a_folder_that_no_system_could_have_is_read_like_any_other(world):
    session = world.session("/work/a\0b")
    session.bash("./shipit push --target qa", fails="Error: unknown flag: --target")
    session.bash("./shipit push --env qa")

    assert [lesson.status for lesson in world.learn()] == ["confirmed"]


def test_a_dry_run_writes_nothing(world, session):
    recover(session)
    assert len(world.json("replay", "--dry-run")["findings"]) == 1
    assert not world.data.exists()
    world.run("replay")
    hang(session)
    before = {path: path.read_bytes() for path in world.data.rglob("*") if path.is_file()}
    assert len(world.json("replay", "--dry-run")["findings"]) == 2
    assert {path: path.read_bytes() for path in world.data.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "is no file"), (b"# Notes\n", "not a Claude Code"), (b'{"a":1}\n', "not a Claude Code")],
)
def test_a_wrong_path_gets_one_line(world, content, cause):
    if content:
        Path("input.jsonl").write_bytes(content)
    done = world.run("replay", "input.jsonl", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
