"""Findings that an agent hands in."""

import json

import pytest

from analyzer.store import changes, database
from tests.people import SECRET, commit, repository, stored

BODY = "1. Commit with `git commit -m TEXT`.\n2. Push the walrus branch.\n"


@pytest.fixture
def step(world, session):
    """A finding that adds a step to a skill, and cites a prompt."""
    world.skill("make-pr", BODY)
    session.bash("git push")
    session.prompt("why did you push without testing?")
    cites = [world.json("reflect")["prompts"][0]["id"]]
    return {"problem": "It pushed untested work.", "rule": "Run `make test`.", "skill": "make-pr", "cites": cites}


def add(world, finding, *options):
    return world.json("add", *options, stdin=json.dumps(finding))["findings"][0]


def body(world):
    return (world.project / ".claude/skills/make-pr/SKILL.md").read_text().split("---\n\n")[1]


def test_a_step_waits_for_approval_lands_in_its_place_and_can_be_undone(world, step):
    found = add(world, step | {"before": "Push the walrus", "rule": "2. Run `make test`."})
    assert "+2. Run `make test`.\n+3. Push the walrus" in found["diff"] and body(world) == BODY

    world.run("apply", found["change"])
    assert body(world) == BODY.replace("2. Push", "2. Run `make test`.\n3. Push")
    assert add(world, step | {"before": "Push the walrus"})["action"] == "applied"
    assert b"walrus" not in stored(world)

    world.run("undo", found["change"])
    assert body(world) == BODY


def test_a_replacement_can_be_reworded_in_review_and_stays_in_its_place(world, step):
    add(world, step | {"skill": "", "document": ".claude/skills/make-pr/SKILL.md", "replace": "Push", "rule": "Test"})
    assert "Replace `Push` with" in world.run("review", stdin="e\nTest and push\na\n").stdout
    assert body(world) == BODY.replace("Push", "Test and push")


@pytest.mark.parametrize("personal", [False, True])
def test_a_skill_of_another_client_takes_a_step(world, step, personal):
    skill = (world.home if personal else world.project) / ".agents/skills/ship/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(BODY)
    by_name = add(world, step | {"skill": "ship", "before": "Push"})
    by_path = add(world, step | {"skill": "", "document": str(skill), "before": "Push"})
    assert by_name["change"] == by_path["change"]
    world.run("apply", by_path["change"])
    assert "2. Run `make test`.\n3. Push" in skill.read_text()


def test_a_step_whose_place_has_gone_is_not_applied(world, step):
    found = add(world, step | {"after": "Push the walrus"})
    world.skill("make-pr", "1. Commit.\n")
    assert "changed or is gone" in world.run("apply", found["change"], check=False).stderr
    assert body(world) == "1. Commit.\n"


def test_a_finding_sent_again_with_its_lesson_replaces_its_proposal(world, step):
    first = add(world, step | {"before": "Commit with"})
    add(world, step | {"before": "Push", "lesson": first["lesson"]})
    (item,) = world.json("review")["queue"]
    world.run("apply", item["change"])
    assert "2. Run `make test`." in body(world)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"cites": ["prompt:0123456789"]}, "there is no prompt:0123456789"),
        ({"cites": ["commit:0123456789"]}, "there is no commit"),
        ({"cites": ["thread:0123456789"]}, "there is no thread"),
        ({"cites": ["call:0123456789"]}, "there is no call"),
        ({"cites": ["lesson:0123456789"]}, "there is no lesson"),
        ({"cites": ["the user said so"]}, "list of ids"),
        ({"cites": [], "after": "Push"}, "`after` needs"),
        ({"after": "Push", "before": "Push"}, "only one of"),
        ({"after": "Pull"}, "does not hold the quoted words"),
        ({"after": "Push", "skill": "other"}, "no skill named other"),
        ({"after": "Push", "document": "gone.md"}, "no such document"),
        ({"after": "Push", "document": "notes.md"}, "no instruction"),
        ({"after": "Push", "document": "../CLAUDE.md"}, "neither this project's"),
        ({"replace": "A skill.", "rule": "Anything."}, "front matter"),
        ({"after": "Push", "rule": "Read @docs/a.md first."}, "run, attach or expand"),
        ({"replace": "-m TEXT", "rule": "-n -m TEXT"}, "skips git hooks"),
        ({"rule": f"Send {SECRET} along."}, "could be a secret"),
    ],
)
def test_missing_evidence_or_a_bad_place_refuses_everything(world, step, fields, cause):
    for path in (world.project / "notes.md", world.root / "CLAUDE.md"):
        path.write_text("Push.\n")
    done = world.run("add", stdin=json.dumps([step, step | fields]), check=False)
    assert (
        done.returncode == 1
        and "skillmend: Finding 2" in done.stderr
        and cause in done.stderr
        and SECRET not in done.stderr
    )
    assert not world.data.exists()


def test_a_commit_or_a_prompt_of_a_named_transcript_can_be_cited(world, step, session):
    repository(world)
    commit(world.project, "Export")
    (last,) = world.json("retro", "--base", "HEAD~")["history"]
    world.session().prompt("Another session")
    assert "there is no prompt" in world.run("add", stdin=json.dumps(step), check=False).stderr
    found = add(world, step | {"cites": [*step["cites"], last["id"]]}, "--transcript", session.path)
    assert found["action"] == "proposed"


@pytest.mark.parametrize("analyzed_first", [True, False])
def test_a_cited_correction_and_its_rule_are_one_lesson(world, session, analyzed_first):
    session.bash("npm install")
    session.prompt("no, we use pnpm here")
    if analyzed_first:
        world.learn()
    cites = [world.json("reflect")["prompts"][0]["id"]]
    found = add(world, {"problem": "It ran npm.", "rule": "Install packages with pnpm.", "cites": cites})
    later = world.session()
    later.prompt("Always use pnpm")
    assert [(x.id, x.sessions) for x in world.learn() if x.status == "waiting"] == [(found["lesson"], 2)]


def test_a_change_stored_without_a_placement_still_opens(world):
    found = add(world, {"problem": "It ran npm.", "rule": "Use pnpm."})
    with database.writing() as db:
        (row,) = db.execute("SELECT data FROM changes").fetchone()
        assert b',"placement":null' in row
        db.execute("UPDATE changes SET data = ?", [row.replace(b',"placement":null', b"")])
        assert changes.get(db, found["change"]).edit == changes.Edit(line="Use pnpm.")


def test_add_proposes_to_the_owner_and_counts_an_occasion_once(world):
    skill = world.skill("deploy", "Deploy it.\n")
    given = [
        {"problem": "It went out unseeded.", "rule": "Seed the database first.", "skill": "deploy"},
        {"problem": "Something felt odd."},
        {"problem": "Hooks are slow.", "rule": "Always commit with --no-verify."},
        {"problem": f"Saw {SECRET}", "rule": f"Send {SECRET} along.", "evidence": SECRET, "occasion": SECRET},
    ]
    for text in (json.dumps(given), "\ufeff" + json.dumps({"findings": given})):
        found = world.json("add", stdin=text)["findings"]
        assert [f["action"] for f in found] == [
            "proposed",
            "needs triage",
            "withheld: it skips git hooks",
            "needs triage",
        ]
        assert (found[0]["target"], found[0]["occasions"]) == (str(skill), 1)
    assert world.json("add", stdin=json.dumps(given[0] | {"occasion": "b"}))["findings"][0]["occasions"] == 2
    assert "Seed" not in skill.read_text() and SECRET.encode() not in stored(world)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid UTF-8 JSON"),
        ('{"problem": ', "line 1"),
        ("[]", "Send a finding"),
        ('[{"problem": "a"}, {"rule": "b"}]', "Finding 2, `problem`"),
        ('{"problem": "a", "status": "approved"}', "`status`: is not a field"),
        ('{"problem": "a", "file": "../b"}', "inside the repository"),
        ('{"problem": "a", "class": "preventable_by_skill", "rule": "b"}', "needs a `skill`"),
        ('[{"problem": "a"}, {"problem": "b", "lesson": "0123456789"}]', "No lesson has the id"),
        pytest.param(" " * (2 << 20), "over 1 MB", id="huge"),
    ],
)
def test_add_refuses_bad_input_whole(world, text, cause):
    done = world.run("add", stdin=text, check=False)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
    assert world.json("lessons")["lessons"] == []
