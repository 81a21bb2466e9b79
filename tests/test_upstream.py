import json

import pytest

from tests.people import GitHub, at_a_terminal
from tests.stories import wrong_flag

MANIFEST = {"name": "ship", "version": "1.2.0", "repository": "https://github.com/acme/ship.git"}
FIELDS = ("Observed behavior", "Impact", "Expected behavior", "Known skill source/version", "Proposed correction")


@pytest.fixture
def github(world, monkeypatch):
    return GitHub(world, monkeypatch)


def plugin_change(world, manifest=MANIFEST):
    plugin = world.claude / "plugins/cache/market/ship/1.2.0"
    (skill := plugin / "skills/deploy/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("Report bugs at https://github.com/other/place.\n\nRun `shipit push --target staging`.\n")
    if manifest:
        (plugin / ".claude-plugin").mkdir()
        (plugin / ".claude-plugin/plugin.json").write_text(json.dumps(manifest))
    session = world.session()
    session.load(skill, "ship:deploy")
    wrong_flag(session)
    world.learn()
    return world.json("changes")["changes"][0]["id"]


def test_the_draft_has_five_fields_and_nothing_of_this_machine(world, github):
    draft = world.run("upstream", plugin_change(world)).stdout
    assert [line[4:] for line in draft.splitlines() if line.startswith("### ")] == list(FIELDS)
    assert "skills/deploy/SKILL.md of the plugin ship, version 1.2.0" in draft
    assert "`shipit push --target` becomes `shipit push --env`." in draft
    assert str(world.root) not in draft and world.sessions[0].id not in draft and github.issues == []


def test_reflect_offers_the_draft_for_a_plugins_skill(world, github):
    plugin_change(world)
    (entry,) = world.json("reflect")["skills"]
    assert f"skillmend upstream {entry['lesson']}" in entry["action"]
    assert "Proposed correction" in world.run("upstream", entry["lesson"]).stdout


def test_it_is_filed_after_confirmation_and_only_once(world, github):
    change = plugin_change(world, MANIFEST | {"repository": {"type": "git", "url": "git@github.com:acme/ship.git"}})
    for answer in ("n\n", "\n", ""):
        world.run("upstream", change, "--file", stdin=answer, check=False)
    assert github.issues == []

    screen, code = at_a_terminal(["upstream", change, "--file"], ("in github.com/acme/ship, under your name?", "y\n"))

    assert code == 0 and "Filed and read back: https://github.com/acme/ship/issues/1" in screen
    assert "Already filed" in world.run("upstream", change, "--file", stdin="y\n").stdout
    (issue,) = github.issues
    assert issue["body"] in screen


def test_a_request_in_a_comment_on_an_old_closed_issue_counts(world, github):
    change = plugin_change(world)
    identity = world.run("upstream", change).stdout.split()[-1]
    issues = [{"url": f"https://github.com/acme/ship/issues/{n}", "body": "", "comments": []} for n in range(1, 40)]
    issues[0] |= {"closed": True, "comments": [{"body": f"Same as {identity}"}]}
    github.set(issues=issues)
    assert world.run("upstream", change, "--file", stdin="y\n").stdout.endswith("/issues/1\n")


@pytest.mark.parametrize(
    ("manifest", "state", "reason"),
    [
        (None, {}, "no plugin manifest"),
        ({"name": "ship", "homepage": "https://github.com/acme/ship"}, {}, "names no GitHub repository"),
        (MANIFEST | {"repository": "https://github.com.example.com/acme/ship"}, {}, "names no GitHub repository"),
        (["ship"], {}, "not valid"),
        (MANIFEST, {"signed_out": True}, "not signed in"),
    ],
)
def test_what_cannot_be_verified_is_not_filed(world, github, manifest, state, reason):
    github.set(**state)
    done = world.run("upstream", plugin_change(world, manifest), "--file", stdin="y\n", check=False)
    assert done.returncode == 1 and reason in done.stderr and "Observed behavior" in done.stdout
    assert github.issues == []


@pytest.mark.parametrize(
    "state", [{"loses_replies": True}, {"tampered": {"body": "x"}}, {"moved_to": "github.com/a/b"}]
)
def test_an_unverified_filing_says_so_and_a_retry_makes_no_duplicate(world, github, state):
    github.set(**state)
    change = plugin_change(world)
    assert "not verified" in world.run("upstream", change, "--file", stdin="y\n", check=False).stderr
    world.run("upstream", change, "--file", stdin="y\n")
    assert len(github.issues) == 1
