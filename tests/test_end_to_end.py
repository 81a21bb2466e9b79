"""The main job, with the real client driving the real hooks and daemon."""

import pytest

from tests.hooking import SKILL, settle, until
from tests.real_client import bash, claude, client_binary, skill, tool  # noqa: F401

SHIPIT = """#!/bin/sh
[ "$2" = --env ] || { echo "Error: unknown flag: $2" >&2; exit 2; }
echo "Pushed to $3."
"""
STUMBLE = [skill("deploy"), bash("./shipit push --target staging"), bash("./shipit push --env staging"), "Deployed."]


@pytest.fixture
def deploy(world):
    (world.project / "shipit").write_text(SHIPIT)
    (world.project / "shipit").chmod(0o755)
    world.run("install")
    return world.skill("deploy", SKILL)


def test_a_session_fails_recovers_and_its_skill_is_mended(world, claude, deploy):
    original = deploy.read_bytes()

    first = claude(STUMBLE, prompt="Deploy to staging.")

    assert first.saw("unknown flag: --target")
    until(lambda: deploy.read_bytes() != original)
    settle()
    assert deploy.read_bytes() == original.replace(b"--target", b"--env")
    (log,) = (world.data / "logs/post-mortem").glob("*.md")
    assert "AUTO-FIXED" in log.read_text()
    assert any("--env" in pattern.read_text() for pattern in (world.data / "patterns").rglob("*.md"))

    second = claude([skill("deploy"), "Ready."])

    assert second.saw("./shipit push --env <name>")
    assert not second.saw("./shipit push --target <name>")
    (change,) = world.json("changes")["changes"]
    shown = [r["attachment"] for r in first.records() + second.records() if r["type"] == "attachment"]
    notices = [str(attachment) for attachment in shown if attachment["type"] == "hook_system_message"]
    assert sum(f"undo {change['id']}" in notice for notice in notices) == 1
    assert not [attachment for attachment in shown if attachment["type"].endswith("_error")]

    world.run("undo", change["id"])
    assert deploy.read_bytes() == original
    world.run("replay")
    assert deploy.read_bytes() == original


def test_a_subagent_s_recovery_mends_the_skill(claude, deploy):
    delegate = tool("Agent", description="Deploy", prompt="Ship it, helper.", subagent_type="general-purpose")

    claude([delegate, "Waiting."], subagents={"Ship it, helper.": STUMBLE})

    until(lambda: "--env <name>" in deploy.read_text())


def test_a_session_goes_on_when_the_install_is_gone(world, claude, deploy):
    settings = world.claude / "settings.json"
    settings.write_text(settings.read_text().replace("entry.py", "gone.py"))

    run = claude(STUMBLE)

    assert run.saw("Pushed to staging.")
    assert len(run.requests) == len(STUMBLE)
    assert not [r for r in run.records() if r.get("attachment", {}).get("type", "").startswith("hook_")]
