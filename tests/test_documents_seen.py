"""Each way in which a document reaches an agent in the real Claude Code, as the reader reports it."""

import pytest

from analyzer.clients import transcripts
from tests.hooking import SKILL
from tests.reading import read
from tests.real_client import bash, claude, client_binary, skill, tool  # noqa: F401


@pytest.fixture
def write(world):
    def write(name, text):
        path = world.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def loaded(reader):
    return [(load.name, load.folder, load.body.strip()) for load in reader.skills]


def subagent_of(run):
    _, transcript = transcripts.with_subagents(run.transcript)
    return read(transcript)


@pytest.mark.parametrize(
    ("script", "prompt"), [([skill("deploy"), "Done."], "Go."), (["Done."], "/deploy")], ids=["tool", "slash"]
)
def test_a_skill_that_is_loaded(world, claude, script, prompt):
    deploy = world.skill("deploy", SKILL)

    assert loaded(read(claude(script, prompt=prompt).transcript)) == [("deploy", str(deploy.parent), SKILL.strip())]


def test_a_command_file_instructions_rules_and_a_file_that_is_read(claude, write):
    names = (".claude/commands/ops/ship.md", "CLAUDE.md", ".claude/rules/style.md", "docs/CLAUDE.md", "docs/notes.md")
    documents = [write(name, f"The text of {name}") for name in names]
    write("docs/unread.md", "Nobody opens this.")

    run = claude([tool("Read", file_path=str(documents[-1])), "Done."], prompt="/ops:ship")

    assert read(run.transcript).opened.keys() == set(map(str, documents))


def test_a_subagent_s_own_file_and_the_skill_that_it_preloads(world, claude, write):
    deploy = world.skill("deploy", SKILL)
    agent = write(".claude/agents/ship.md", "---\nname: shipper\ndescription: Ships.\nskills: [deploy]\n---\nShip.")
    delegate = tool("Agent", description="Ship", prompt="Ship it now.", subagent_type="shipper")

    reader = subagent_of(claude([delegate, "Waiting."], subagents={"Ship it now.": [bash("true"), "Done."]}))

    assert loaded(reader) == [("deploy", str(deploy.parent), SKILL.strip())]
    assert list(reader.opened) == [str(agent)]


def test_a_skill_that_is_handed_to_a_subagent(world, claude, write):
    deploy = write(".claude/skills/deploy/SKILL.md", f"---\ndescription: Deploys.\ncontext: fork\n---\n{SKILL}")

    run = claude([skill("deploy"), "Waiting."], subagents={"Deploy with:": [bash("true"), "Done."]})

    assert loaded(subagent_of(run)) == [("deploy", str(deploy.parent), SKILL.strip())]


@pytest.mark.parametrize(
    ("script", "prompt", "code"), [([skill("deploy"), "Done."], "Go.", 0), ([], "/deploy", 1)], ids=["tool", "slash"]
)
def test_a_skill_s_own_command_that_fails_at_load_is_a_failed_call(world, claude, script, prompt, code):
    deploy = world.skill("deploy", "Releases: !`ls releases`\n")

    reader = read(claude(script, prompt=prompt, code=code).transcript)

    (call,) = (call for call in reader.finished if call.state == "error")
    assert (call.command, call.skill) == ("ls releases", "deploy")
    assert "No such file" in call.output
    assert loaded(reader) == [("deploy", str(deploy.parent), "Releases: !`ls releases`")]
