"""Errors captured from real tools, each with the command that then worked."""

import json
from pathlib import Path

import pytest

from analyzer.hook import advise

CASES = json.loads((Path(__file__).parent / "fixtures" / "real_errors.json").read_text(encoding="utf-8"))
UNDETECTED = {"jq-wrong-shape", "zsh-no-word-splitting"}
WORDED_OTHERWISE = {
    "busybox-grep-no-perl": ["-P", "-E"],
    "gnu-ls-invalid-choice": ["--sort time"],
    "missing-dot-slash": ["./scripts/build.sh"],
    "zsh-bad-substitution": ["${x,,}", "tr"],
}
LASTING = [case for case in CASES if case["lesson"] and case["name"] not in UNDETECTED]


def play(session, case):
    for step in (case["failed"], *case.get("between", []), case["fixed"]):
        if step["exit"]:
            session.bash(step["command"], fails=step["output"], code=step["exit"])
        else:
            session.bash(step["command"], prints=step["output"] or "(Bash completed with no output)")


@pytest.mark.parametrize("case", LASTING, ids=lambda case: case["name"])
def test_a_lasting_failure_is_learned_with_its_fix(world, case):
    """Agents are told the fix only if it is harmless, but the lesson holds it either way."""
    for _ in range(2):
        play(world.session("/home/dev/app"), case)
    [lesson] = world.learn()
    assert lesson.recalled and lesson.fix
    known = f"{lesson.advice} {lesson.fix}"
    assert [word for word in WORDED_OTHERWISE.get(case["name"], case["words"]) if word not in known] == []


@pytest.mark.parametrize("case", LASTING, ids=lambda case: case["name"])
def test_the_fix_is_recalled_when_the_failure_returns(world, case):
    for _ in range(2):
        play(world.session("/home/dev/app"), case)
    [lesson] = world.learn()
    failed = case["failed"]
    outcome = {"error": f"Exit code {failed['exit']}\n{failed['output']}"}
    outcome = outcome if failed["exit"] else {"tool_response": {"stdout": failed["output"], "stderr": ""}}
    event = {"cwd": "/home/dev/app", "tool_name": "Bash", "tool_input": {"command": failed["command"]}, **outcome}
    assert advise.context({**event, "client": "claude"}).endswith(f"[{lesson.id}]")


@pytest.mark.parametrize("case", [case for case in CASES if not case["lesson"]], ids=lambda case: case["name"])
def test_ordinary_work_teaches_nothing(world, case):
    play(world.session("/home/dev/app"), case)
    assert world.advice() == []
