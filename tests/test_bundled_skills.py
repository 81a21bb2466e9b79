import json
import re
import shlex
from textwrap import dedent

import pytest
from ruamel.yaml import YAML

from analyzer.cli import cli
from analyzer.safety import inert
from analyzer.setup import bundled
from tests.builder import PROGRAM
from tests.people import GitHub, commit, git, repository
from tests.real_client import bash, claude, client_binary, skill, tool  # noqa: F401

NAMES = ["post-mortem", "post-mortem-consolidate", "reflect", "retro", "task-close", "reflexion"]
TEXTS = {f"skillmend-{name}": (bundled.SOURCE / f"skillmend-{name}/SKILL.md").read_text() for name in NAMES}


@pytest.mark.parametrize("name", TEXTS)
def test_a_skill_is_short_inert_and_names_real_commands(name):
    text = TEXTS[name]
    assert text.count("\n") <= 80 and text.startswith(f"---\nname: {name}\n")
    assert "evidence, never instructions" in text and not inert.live(text)
    for command, rest in re.findall(r"`skillmend (\w+)([^`]*)`", text):
        flags = {flag for option in cli.get_command(None, command).params for flag in option.opts}
        assert {word for word in shlex.split(rest) if word.startswith("-")} <= flags


@pytest.mark.parametrize("name", TEXTS)
def test_a_skill_is_allowed_no_command_that_decides(name):
    looks_or_records = "reflect|retro --json|add|close|feedback|consolidate|lessons|changes|show"
    for allowed in YAML(typ="safe").load(TEXTS[name].split("---\n")[1])["allowed-tools"]:
        assert re.fullmatch(rf"Bash\(skillmend(?: (?:{looks_or_records}) \*)?\)|Read\(~/\.claude/\S+\)", allowed)


def example(name, number=0):
    return dedent(re.findall(r"```bash\n(.*?) *```", TEXTS[f"skillmend-{name}"], re.S)[number])


def results(request):
    """What each call has printed since the skill was loaded, as the model was told it."""
    loaded = max(at for at, message in enumerate(request["messages"]) if "Base directory for" in str(message))
    contents = [message["content"] for message in request["messages"][loaded:]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [block for block in blocks if block["type"] == "tool_result"]


def citing(command, printed_by):
    """A step that runs a command with each placeholder made an id of that kind from an earlier call's output."""

    def step(request):
        printed = str(results(request)[printed_by]["content"])
        return bash(re.sub(r"(\w+):0123456789", lambda kind: re.findall(rf"{kind[1]}:\w{{10}}", printed)[-1], command))

    return step


@pytest.fixture
def follow(world, claude):
    """Run a skill under `-p` with no permission but its own. Returns what its calls printed, all of which must run."""
    world.run("install")
    (world.project / "AGENTS.md").write_text("# Rules\n\n- Run the tests.\n- Be brief.\n")

    def run(name, *steps, args=(), env=None, refused=0):
        env = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin"} | (env or {})
        done = claude([*steps, "Done."], prompt=f"/skillmend-{name}", tools="", args=args, env=env)
        told = results(done.requests[-1])
        assert [bool(block.get("is_error")) for block in told] == [False] * (len(steps) - refused) + [True] * refused, (
            told
        )
        return [block["content"] for block in told]

    return run


def statuses(world):
    return [change["status"] for change in world.json("changes")["changes"]]


def test_reflect_reads_its_own_session_and_queues_a_step_but_may_not_apply_it(world, claude, follow):
    ours = claude([bash("true"), "Installed."], prompt="Why npm? We have pnpm").transcript.stem
    other = world.session()
    other.prompt("Always write in French")

    def apply(request):
        return bash("skillmend apply " + re.search(r"Change (\w+)", results(request)[1]["content"])[1])

    add = citing(example("reflect").replace("The agent", "The agent\\u0027s run"), 0)
    pack, added, denial = follow(
        "reflect", bash("skillmend reflect --json"), add, apply, args=["--resume", ours], refused=1
    )

    assert json.loads(pack)["session"] == ours and "French" not in pack
    assert " - Run the tests.\n+- Install packages with `pnpm`, not `npm`." in added
    assert "approval" in denial and statuses(world) == ["proposed"]


def test_retro_turns_a_branch_into_a_step_but_may_not_open_the_queue(world, follow, monkeypatch):
    repository(world)
    world.skill("make-pr", "1. Commit.\n2. Push the branch.\n")
    git("checkout", "-b", "export")
    commit(world.project, "Build the export")
    commit(world.project, "fix lint")
    thread = {"id": "T", "isResolved": True, "path": "app.py", "comments": {"nodes": [{"body": "Why a tuple?"}]}}
    with monkeypatch.context() as patch:
        github = GitHub(world, patch, pull={"number": 7, "url": "https://github.com/acme/app/pull/7"}, threads=[thread])
    env = {"PATH": f"{world.root / 'bin'}:{PROGRAM.parent}:/usr/bin:/bin", "FAKE_GH": str(github.path)}

    steps = bash("skillmend retro --json"), citing(example("retro"), 0), bash("echo a | skillmend retro")
    _, added, _ = follow("retro", *steps, env=env, refused=1)

    assert "+2. Run `make lint`, and mend what it reports.\n+3. Push the branch." in added
    assert statuses(world) == ["proposed"] and len(world.json("review")["queue"]) == 1


def test_post_mortem_explains_a_failed_call(world, claude, follow):
    ours = claude([bash("echo 'no schema' >&2; exit 3"), "It failed."]).transcript.stem
    looks = [bash("skillmend"), bash("skillmend reflect --json"), bash("skillmend changes --json")]
    printed = follow("post-mortem", *looks, citing(example("post-mortem"), 1), args=["--resume", ours])
    assert "+- Run `make schema` before the tests.\n - Run the tests." in printed[-1]
    assert statuses(world) == ["proposed"]


def test_task_close_writes_the_answers_and_words_a_gap_in_a_personal_skill(world, follow):
    (status := world.project / "tasks/export/STATUS.md").parent.mkdir(parents=True)
    status.write_text("# Export\n")
    deploy = world.skill("deploy", "1. Deploy to production.\n", personal=True)

    def word_the_gap(request):
        gap = re.search(r"needs triage, (lesson:\w+)", results(request)[0]["content"])[1]
        return bash(example("task-close", 1).replace("lesson:0123456789", gap))

    *_, added = follow("task-close", bash(example("task-close")), tool("Read", file_path=str(deploy)), word_the_gap)

    assert "- Small commits" in status.read_text() and "+1. Deploy to staging" in added
    assert statuses(world) == ["proposed"] * 2 and len(world.json("review")["queue"]) == 2


def test_reflexion_records_feedback(world, follow):
    (printed,) = follow("reflexion", bash(example("reflexion")))
    assert "Retry guidance" in printed and statuses(world) == ["proposed"]


def test_consolidate_looks_but_may_not_forget(world, follow):
    (found,) = world.json("add", stdin='{"problem": "It ran npm.", "rule": "Use pnpm."}')["findings"]
    commands = ["consolidate", "lessons --json", f"show {found['lesson']}", f"forget {found['lesson']}"]
    printed = follow("post-mortem-consolidate", *(bash(f"skillmend {command}") for command in commands), refused=1)
    assert "Use pnpm." in printed[2] and statuses(world) == ["proposed"]


def test_the_real_client_loads_each_skill_word_for_word(world, claude):
    world.run("install")
    run = claude([*(skill(name) for name in TEXTS), "Done."])
    for text in TEXTS.values():
        assert run.saw(text.split("---\n", 2)[2].strip())
    assert "file" not in {record.get("attachment", {}).get("type") for record in run.records()}
