import json

import pytest

from tests.people import SECRET, stored

FAULT = "No input validation on API endpoint"


def give(world, text, *more, feature="export", stage="implement", validator="security", iteration=1):
    where = ["--feature", feature, "--stage", stage, "--validator", validator, "--iteration", iteration]
    return world.run("feedback", *where, *more, text).stdout


def test_one_fault_is_stored_then_alerted_then_escalated(world):
    first = give(world, FAULT, "--severity", "blocking", "--expected", "A 400", "--actual", "A crash")
    assert "PENDING. Root cause: quality shortcut." in first and "ALERT" not in first
    assert f"- Fix before anything else: {FAULT}\n- Expected: A 400\n- Actual: A crash\n" in first
    assert "ALERT" not in give(world, FAULT)  # the same iteration again

    second = give(world, "The endpoint doesn't validate its parameters", feature="Export", iteration=2)
    assert "ALERT Root cause not addressed" in second and "ESCALATED" not in second

    third = give(world, "Input validation is still missing", iteration=3)
    assert (
        "ESCALATED" in third and f"Earlier attempts\n- Iteration 1 (quality shortcut): {FAULT}\n- Iteration 2" in third
    )
    assert [change["status"] for change in world.json("changes")["changes"]] == ["proposed"]


def test_the_same_fault_in_three_features_is_systemic(world):
    printed = [give(world, FAULT, feature=feature) for feature in ("auth form", "auth page", "search")]
    assert ["Systemic pattern" in text for text in printed] == [False, False, True]
    assert "not addressed" not in printed[2]


def test_three_different_faults_point_at_the_validator_and_do_not_escalate(world):
    faults = [FAULT, "The rename breaks two callers", "The banner is the wrong colour"]
    printed = [give(world, fault, iteration=number) for number, fault in enumerate(faults, 1)]
    assert [text.count("ALERT") for text in printed] == [0, 0, 1]
    assert "Validator focus area needs attention" in printed[2] and "ESCALATED" not in printed[2]
    assert "integration blind spot" in printed[1] and "Root cause: needs triage" in printed[2]


def test_one_root_cause_escalates_only_within_a_stage(world):
    def attempt(text, number, stage):
        return json.loads(give(world, text, "--cause", "Scope Creep", "--json", stage=stage, iteration=number))

    attempt("A new theme", 1, "design")
    attempt("A plugin system", 1, "implement")
    assert attempt("A second database", 2, "implement")["status"] == "PENDING"
    last = attempt("An admin page", 3, "implement")
    assert (last["status"], last["root_cause"], len(last["attempts"])) == ("ESCALATED", "scope-creep", 2)


def test_no_secret_or_bypass_is_kept_or_advised(world):
    more = ["--actual", f"key={SECRET}", "--prevention", "Commit with --no-verify"]
    printed = give(world, f"The hook printed {SECRET}", *more, feature=SECRET)
    assert "Prevention" not in printed and "skips git hooks" in printed
    assert SECRET.encode() not in stored(world) and world.json("changes")["changes"] == []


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
