"""Rules from people, and the queue in which they are decided."""

import os
import pty
import re
import select
import subprocess

import pytest

from analyzer import pipeline
from analyzer.model import PersonFinding, now
from analyzer.store import findings
from tests.builder import PROGRAM
from tests.test_patching import PUSH, changes, stumble

RULE = "Use pnpm for packages."


def say(world, rule=RULE, *, occasion="first", source="retro", cause=None, **details):
    finding = PersonFinding(
        call=f"{occasion} {rule}",
        cause=cause or rule,
        project=str(world.project),
        session=occasion,
        at=now(),
        advice=rule,
        source=source,
        base=5,
    )
    finding.problem, finding.evidence, finding.details = "it went wrong", "a review comment", details
    with pipeline.editing() as db:
        findings.add(db, [finding])
    return finding.lesson


def on_terminal(*dialogue):
    """Run `review` on a real terminal, type each answer once its cue shows, and return the screen."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"COLUMNS": "200"}
    with subprocess.Popen([PROGRAM, "review"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        screen = ""
        try:
            for cue, answer in [*dialogue, ("FINDING", "")]:
                seen = len(screen)
                while cue not in screen[seen:]:
                    assert select.select([ours], [], [], 60)[0], screen
                    screen += os.read(ours, 1 << 16).decode()
                if answer:
                    os.write(ours, answer.encode())
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
    return screen


@pytest.fixture
def agents(world):
    path = world.project / "AGENTS.md"
    path.write_text("# Rules\n")
    return path


def test_apply_edit_discuss_and_skip_on_a_terminal(world, agents):
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    say(world, root_cause="nobody wrote it down")
    say(world, "Keep commits small.")
    say(world, "Name the ticket.")
    menu = "[skip]: "
    screen = on_terminal(
        (menu, "what\n"),
        (menu, "a\n"),
        (menu, "e\n"),
        ("keeps it): ", "Keep each commit to one topic.\n"),
        (menu, "apply\n"),
        (menu, "d\n"),
        ("for none): ", "ask the team\n"),
        (menu, "\n"),
    )
    assert "\x1b[32m+- Use pnpm for packages." in screen
    assert all(text in screen for text in ("nobody wrote it down", "linked from CLAUDE.md", "a review comment"))
    text = agents.read_text()
    assert text.count(RULE) == 1 and "one topic" in text and "small" not in text and "ticket" not in text
    assert (world.project / "CLAUDE.md").is_symlink()
    assert [(item["advice"], item["notes"]) for item in world.json("review")["queue"]] == [
        ("Name the ticket.", ["ask the team"])
    ]


def test_leaving_early_keeps_the_answers_so_far(world, agents):
    say(world)
    say(world, "Keep commits small.")
    on_terminal(("[skip]: ", "r\n"), ("[skip]: ", "\x04"))
    assert [change["status"] for change in changes(world)] == ["rejected", "proposed"]
    say(world, occasion="second")
    assert len(world.json("review")["queue"]) == 1


def test_a_rule_waits_however_often_it_is_said_and_never_hides_agents_md(world, agents):
    for occasion in "abcde":
        lesson = say(world, occasion=occasion)
    assert agents.read_text() == "# Rules\n"
    world.run("apply", lesson)
    assert RULE in agents.read_text() and list(world.project.iterdir()) == [agents]
    world.run("undo", lesson)
    assert agents.read_text() == "# Rules\n"


def test_a_file_that_a_rule_made_goes_with_it(world):
    world.run("apply", lesson := say(world))
    assert RULE in (world.project / "AGENTS.md").read_text()
    world.run("undo", lesson)
    assert list(world.project.iterdir()) == []


def test_one_correction_is_not_yet_a_proposal(world, agents):
    say(world, source="correction")
    assert changes(world) == [] and world.run("review").stdout == "Nothing to review.\n"
    say(world, source="correction", occasion="second")
    assert [change["status"] for change in changes(world)] == ["proposed"]


def test_what_is_already_said_or_not_preventable_is_not_asked(world, agents):
    (world.claude / "CLAUDE.md").write_text("Always use `pnpm` for packages\n")
    say(world)
    say(world, "The design was too clever.", **{"class": "not_preventable"})
    assert changes(world) == [] and world.json("review")["queue"] == []


def test_a_finding_that_needs_triage_can_be_worded_but_not_as_a_secret_or_a_bypass(world, agents):
    say(world, "The build was odd.", **{"class": "needs_triage"})
    assert changes(world) == []
    wordings = ["The password is walrus.", "Use `git commit --no-verify`.", "Build before a release."]
    shown = world.run("review", stdin="".join(f"e\n{wording}\n" for wording in wordings) + "a\n").stdout
    assert "could be a secret" in shown and "no bypass" in shown
    assert "Build before a release." in agents.read_text()
    assert shown.splitlines()[-1].split()[:5] == ["Applied", "needs_triage", "first", "time", "AGENTS.md"]


def test_a_fix_that_did_not_hold_is_offered_again(world, agents):
    world.run("apply", say(world))
    say(world)
    assert world.json("review")["queue"] == []
    say(world, occasion="second")
    shown = world.run("review", stdin="e\nNever run npm or yarn.\na\n").stdout
    assert "fix didn't hold" in shown and "Never run npm or yarn." in agents.read_text()
    assert world.json("review")["queue"] == []


def test_a_held_patch_shows_the_files_own_lines(world, session):
    stumble(session, skill := world.skill("deploy", PUSH, personal=True))
    world.learn()
    shown = world.run("review", stdin="a\n").stdout
    assert f"-{PUSH}+{PUSH.replace('--target', '--env')}" in shown
    assert "--env" in skill.read_text()


def test_the_failed_and_the_working_call_stand_beside_the_diff(world, session):
    session.load(world.skill("deploy", PUSH, personal=True))
    session.bash("./shipit push --target web --token hunter2", fails="Error: unknown flag: --target")
    session.bash("./shipit push --env web --token hunter2", prints="done")
    world.learn()
    shown = world.run("review").stdout
    assert re.search(r"Failed: +\./shipit push --target web .*\nError: .*\nWorked: +\./shipit push --env web ", shown)
    assert f"-{PUSH}" in shown and "hunter2" not in shown

    session.path.unlink()
    assert re.search(r"Failed: +`\./shipit push --target`\nError: .*\nWorked: .*`--env`", world.run("review").stdout)
