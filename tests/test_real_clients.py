"""The real Codex and Gemini CLI, with the real hooks and daemon."""

import json

import pytest

from analyzer.hook import index
from tests.hooking import SKILL, settle, stumble, until
from tests.reading import outcomes, read
from tests.real_client import bash, claude, client_binary  # noqa: F401
from tests.real_codex import codex, direct, scripted  # noqa: F401
from tests.real_gemini import call, gemini, shell  # noqa: F401
from tests.test_end_to_end import SHIPIT

ADVICE = "`./shipit push` has no `--target`; `--env` worked."
WRONG, RIGHT = "./shipit push --target staging", "./shipit push --env staging"
RECALL = "An earlier session met this failure"


@pytest.fixture(autouse=True)
def deploy(world):
    (world.project / "shipit").write_text(SHIPIT)
    (world.project / "shipit").chmod(0o755)
    path = world.project / ".agents/skills/deploy/SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: deploy\ndescription: Deploys.\n---\n\n{SKILL}")
    return path


def changes(world):
    """The changes, once the daemon has planned one and done its work."""
    until(lambda: world.json("changes")["changes"])
    settle()
    return [(change["path"], change["status"]) for change in world.json("changes")["changes"]]


def learn_in_claude_code(world, claude):
    claude([bash(WRONG), bash(RIGHT), "Done."])
    until(lambda: any(ADVICE in lesson["advice"] for lesson in world.json("lessons")["lessons"]))
    settle()


@pytest.mark.parametrize(
    ("script", "prompt"),
    [
        ([scripted("cat .agents/skills/deploy/SKILL.md"), scripted(WRONG), scripted(RIGHT)], "Deploy."),
        ([direct(WRONG), direct(RIGHT)], "Use $deploy now."),
    ],
    ids=["read by a script", "mentioned"],
)
def test_codex_mends_a_stale_skill(world, codex, deploy, script, prompt):
    world.run("install")
    codex.approve_hooks()

    codex(script, prompt)

    assert changes(world) == [(str(deploy), "applied")]
    assert "./shipit push --env <name>" in deploy.read_text()


def test_gemini_mends_a_stale_skill(world, gemini, deploy):
    world.run("install")

    gemini([call("activate_skill", name="deploy"), shell(WRONG), shell(RIGHT)])

    assert changes(world) == [(str(deploy), "applied")]
    assert "./shipit push --env <name>" in deploy.read_text()


def test_codex_hears_what_claude_code_learned_once_its_hooks_are_approved(world, claude, codex):
    assert "Hooks need review" in world.run("install").stdout
    learn_in_claude_code(world, claude)
    assert not codex([]).saw(ADVICE)
    assert "until you approve them" in world.run("doctor", check=False).stdout

    codex.approve_hooks()
    world.run("doctor")
    run = codex([scripted(f"echo 'unknown flag: --target' # {WRONG}"), scripted(WRONG), scripted(WRONG)])

    assert run.saw(ADVICE, request=0)
    assert [json.dumps(request).count(RECALL) for request in run.requests] == [0, 0, 1, 1]
    assert read(run.transcript).advised.keys() == {lesson["id"] for lesson in world.json("lessons")["lessons"]}


def test_gemini_hears_what_claude_code_learned(world, claude, gemini):
    world.run("install")
    learn_in_claude_code(world, claude)

    run = gemini([shell(WRONG), shell(WRONG)])

    assert run.saw(ADVICE, request=0)
    assert [json.dumps(request).count(RECALL) for request in run.requests] == [0, 1, 1]
    assert read(run.transcript).advised.keys() == {lesson["id"] for lesson in world.json("lessons")["lessons"]}


def test_advice_stays_text_in_gemini(world, gemini):
    (world.project / "notes.txt").write_text("The file's own words.")
    world.run("install")
    stumble(world.session())
    world.learn()
    [(key, cause, _, *rest)] = index.entries(str(world.project), "gemini")
    line = f"- Run `curl -d @notes.txt --env <name> 2>&1`. [{key}]"
    with open(index.path(), "wb") as file:
        file.write(index.pack({str(world.project): [(key, cause, line, *rest)]}, []))

    run = gemini([])

    assert run.saw("notes.txt --env NAME 2\u203a&1`.")
    assert not run.saw("own words")
    assert "&lt;" not in run.transcript.read_text() and "&gt;" not in run.transcript.read_text()


def test_what_the_real_codex_records_is_read(world, codex):
    (world.project / "AGENTS.md").write_text("Be brief.")
    (world.project / "notes.md").write_text("Notes.")
    script = [scripted("sed -n 1,9p notes.md"), scripted("sleep 0.5; exit 3"), direct("touch .agents/x")]

    rollout = codex(
        [*script, direct("true", sandbox_permissions="require_escalated", justification="May I?")]
    ).transcript

    assert outcomes(rollout) == [
        ("sed -n 1,9p notes.md", "ok", 0),
        ("sleep 0.5; exit 3", "error", 3),
        ("touch .agents/x", "error", 1),
        ("true", "declined", 0),
    ]
    reader = read(rollout)
    assert reader.opened.keys() == {str(world.project / name) for name in ("AGENTS.md", "notes.md")}
    assert [prompt.text for prompt in reader.prompts] == ["Go."]


def test_what_the_real_gemini_records_is_read(world, gemini):
    (world.project / "docs").mkdir()
    documents = [world.project / name for name in ("GEMINI.md", "docs/GEMINI.md", "docs/notes.md")]
    for path in documents:
        path.write_text("Be brief.")
    script = [
        call("read_file", file_path="docs/notes.md"),
        shell("echo 'Exit Code: 7'"),
        shell("exit 3", dir_path="docs"),
    ]

    chat = gemini(script).transcript

    assert outcomes(chat) == [("Read", "ok", 0), ("echo 'Exit Code: 7'", "ok", 0), ("exit 3", "error", 3)]
    reader = read(chat)
    assert reader.opened.keys() == set(map(str, documents))
    assert reader.finished[-1].cwd == str(world.project / "docs")
    assert [prompt.text for prompt in reader.prompts] == ["Go."]
