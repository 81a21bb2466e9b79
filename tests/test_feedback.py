import json

import pytest

from tests.people import SECRET, stored

FAULT = "No input validation on API endpoint"


def give(world, text, *more, feature="export", stage="implement", validator="security", iteration=1):
    where = ["--feature", feature, "--stage", stage, "--validator", validator, "--iteration", iteration]
    return world.run("feedback", *where, *more, text).stdout


def test_one_fault_is_stored_then_alerted_then_escalated(world):
    more = ["--severity", "blocking", "--expected", "A 400", "--actual", "A crash", "--cause", "quality-shortcut"]
    first = give(world, FAULT, *more, "--prevention", "validate every query with `schema.check`")
    assert "PENDING. Root cause: quality shortcut." in first and "ALERT" not in first
    assert first.endswith(
        f"- Fix before anything else: {FAULT}\n- Expected: A 400\n- Actual: A crash\n"
        "- Prevention: Validate every query with `schema.check`.\n"
    )

    reworded = "The endpoint doesn't check its parameters"
    second = give(world, reworded, "--repeats", first.split()[1], feature="Export", iteration=2)
    assert "ALERT Root cause not addressed" in second and "ESCALATED" not in second

    third = give(world, "Input validation is still missing", iteration=3)
    assert "ESCALATED" in third and f"Earlier attempts\n- Iteration 1 (quality shortcut): {FAULT} [" in third
    assert [change["status"] for change in world.json("changes")["changes"]] == ["proposed"]


def test_the_same_iteration_again_counts_once(world):
    assert ["ALERT" in text or "ESCALATED" in text for text in (give(world, FAULT) for _ in range(3))] == [False] * 3


@pytest.mark.parametrize("cause", [["--cause", "quality-shortcut"], []])
def test_an_unclassified_rejection_does_not_prevent_escalation(world, cause):
    give(world, FAULT, *cause)
    assert "ESCALATED" not in give(world, "A negative page size gets through", iteration=2)
    assert "ESCALATED" in give(world, "Bad dates still reach the query", *cause, iteration=3)


def test_the_same_fault_in_three_features_is_systemic(world):
    printed = [give(world, FAULT, feature=feature) for feature in ("auth form", "auth page", "search")]
    assert ["Systemic pattern" in text for text in printed] == [False, False, True]
    assert "not addressed" not in printed[2]


def test_three_different_faults_point_at_the_validator_and_do_not_escalate(world):
    faults = {
        FAULT: "quality-shortcut",
        "It breaks two callers": "integration-blind-spot",
        "A new theme": "scope-creep",
    }
    printed = [give(world, fault, "--cause", faults[fault], iteration=n) for n, fault in enumerate(faults, 1)]
    assert [text.count("ALERT") for text in printed] == [0, 0, 1]
    assert "Validator focus area needs attention" in printed[2] and "ESCALATED" not in printed[2]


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
