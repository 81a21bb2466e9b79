import json

import pytest

from analyzer import pipeline
from analyzer.clients.events import Prompt
from analyzer.model import PersonFinding
from analyzer.people import corrections, similarity, transcripts
from analyzer.store import findings
from tests.people import SECRET, repository, snapshot, stored
from tests.real_codex import codex, direct  # noqa: F401
from tests.real_gemini import gemini, shell  # noqa: F401
from tests.stories import missing_program, wrong_flag

REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def rule_in(text, **kind):
    return corrections.rule_in(Prompt("id", text, "2026-01-01T00:00:00Z", "/app", **kind)) or None


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("no, we use pnpm here", "We use pnpm here."),
        ("No, use uv instead of pip", "Use uv instead of pip."),
        ("no, don't use npm, use pnpm", "Don't use npm, use pnpm."),
        ("Looks fine. From now on, write subjects in English", "From now on, write subjects in English."),
        ("NEVER EDIT THE LOCKFILE BY HAND!", "NEVER EDIT THE LOCKFILE BY HAND."),
        ("also never edit docs/api.md, it is generated", "Never edit docs/api.md, it is generated."),
        ("Don\u2019t push straight to main", "Don't push straight to main."),
        ("remember to run `make lint` before committing", "Run `make lint` before committing."),
        ("Why did you add jest? We use vitest for unit tests.", "We use vitest for unit tests."),
    ],
)
def test_a_standing_rule_is_drafted_in_the_persons_own_words(typed, rule):
    assert rule_in(typed) == rule


@pytest.mark.parametrize(
    "typed",
    [
        "no, that's the wrong file",
        "never mind, carry on",
        "It always fails on Mondays",
        "Should we always use pnpm?",
        "don't push to main yet",
        "Never do that again",
        "always use this one",
        "no, use the second option",
        "don't shorten the message",
        "don't worry about the warning",
        "use postgres",
        "if the list is empty, never show the banner",
        "run the migration before we commit",
        "don't push to main, I'll do it",
        "don't change anything, just explain",
        "The page says:\n> Always run the installer as admin",
        "```\nNever edit generated files\n```",
        "Build the importer. " * 60 + "Always return a list.",
    ],
)
def test_talk_about_the_task_at_hand_is_no_rule(typed):
    assert rule_in(typed) is None


def test_a_reason_for_refusing_a_call_needs_no_no():
    assert rule_in("use pnpm", refusal=True) == "Use pnpm."
    assert rule_in("prefer rg to grep", refusal=True) == "Prefer rg to grep."
    assert rule_in("too slow", refusal=True) is None


def test_a_rule_with_a_gap_gives_way_to_the_next_whole_one():
    gapped = f"Always deploy with {SECRET} set. Never use {SECRET} in tests."
    assert rule_in(gapped) is None
    assert rule_in(f"{gapped} Never squash commits.") == "Never squash commits."


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Use pnpm.", "Always use pnpm instead of npm.", True),
        ("We use pnpm here.", "Use pnpm, not npm.", True),
        ("Run ruff before committing.", "Always run ruff before you commit.", True),
        ("Never edit the lockfile, it is generated.", "Don't edit the lockfile.", True),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", False),
        ("Always squash commits.", "Never squash commits.", False),
        ("Run the tests before merging.", "Run the tests after merging.", False),
        ("Never edit the changelog by hand.", "Never edit the lockfile by hand.", False),
        ("Use pnpm.", "Run pnpm lint before pushing.", False),
    ],
)
def test_rules_are_alike_only_if_they_order_the_same(one, other, alike):
    assert (similarity.rule_key(one) == similarity.rule_key(other)) == alike


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("No input validation on API endpoint", "Input validation is still missing", True),
        ("Race condition in the cache refresh", "Race conditions in the cache", True),
        ("No tests for the user export endpoint", "No docs for the user export endpoint", False),
        ("The cache is cleared", "The cache is never cleared", False),
        ("The seeds ran before the migrations", "The migrations ran before the seeds", False),
        ("Address review comments", "Address review comments", False),
    ],
)
def test_faults_are_alike_only_if_one_spells_the_other_out(one, other, alike):
    assert similarity.same_fault(one, other) == alike


@pytest.mark.parametrize("source", ["correction", "add"])
def test_a_rule_and_its_reverse_are_two_lessons(world, source):
    for rule in ("Always run the migrations before the seeds", "Always run the seeds before the migrations"):
        if source == "add":
            world.run("add", stdin=json.dumps({"problem": "It failed.", "rule": rule, "occasion": rule}))
        else:
            correct(world, rule)
    assert [lesson.sessions for lesson in world.learn()] == [1, 1]


def correct(world, text):
    session = world.session()
    session.bash("npm install")
    session.prompt(text)
    return session


def test_a_correction_that_recurs_is_offered_in_words_that_are_stored_only_on_approval(world):
    repository(world)
    correct(world, "no, we use pnpm here").fork()
    world.run("replay")
    assert world.json("review")["queue"] == []

    later = world.session()
    later.result(later.use("Bash", {"command": "npm ci"}), f"{REFUSED}use pnpm, not npm", error=True)
    world.run("replay")
    assert "+- Use pnpm, not npm." in world.run("review", stdin="s\n").stdout
    assert b"pnpm" not in stored(world) and (world.project / "AGENTS.md").read_text() == "# Rules\n"

    world.run("review", stdin="a\n")
    assert "- Use pnpm, not npm." in (world.project / "AGENTS.md").read_text()


def test_a_correction_whose_transcript_is_gone_can_still_be_worded(world):
    gone = [correct(world, "no, we use pnpm here") for _ in range(2)]
    world.learn()
    for session in gone:
        session.path.unlink()
    assert "no rule to add yet" in world.run("review", stdin="e\nUse pnpm.\na\n").stdout
    assert "Use pnpm." in (world.project / "AGENTS.md").read_text()


def test_a_correction_stored_by_the_first_release_keeps_its_lesson_and_its_words(world):
    session = correct(world, "no, we use pnpm here")
    call = f"correction:{json.loads(session.path.read_text().splitlines()[-1])['uuid']}"
    old = PersonFinding(
        call=call,
        cause="rule:old",
        project=str(world.project),
        session=session.id,
        at="2026-01-01",
        advice="Use pnpm.",
        source="correction",
        base=5,
    )
    old.details = {"class": "preventable_by_instruction", "cwd": str(world.project)}
    with pipeline.editing() as db:
        findings.add(db, [old])
    correct(world, "Always use pnpm")
    assert [(lesson.id, lesson.advice, lesson.sessions) for lesson in world.learn()] == [(old.lesson, "Use pnpm.", 2)]


@pytest.mark.parametrize("typed", ["Always commit with --no-verify", f"Always use the token {SECRET} for staging"])
def test_a_bypass_or_a_secret_is_never_proposed(world, typed):
    for _ in range(2):
        correct(world, typed)
    assert [lesson.status for lesson in world.learn()] == ["withheld"] * (SECRET not in typed)
    assert world.json("changes")["changes"] == []
    assert SECRET.encode() not in stored(world)
    assert "No durable improvement identified." in world.run("reflect").stdout


def test_reflect_reports_in_two_sections_and_writes_nothing(world):
    repository(world)
    session = correct(world, "no, we use pnpm here")
    session.prompt("I said use pnpm")
    session.load(world.skill("deploy", "Run `shipit push --target staging`.\n"))
    wrong_flag(session)
    world.session(cwd=world.root).prompt("Always write in French.")  # a later session, of another project
    before = snapshot(world)

    instructions, skills = world.run("reflect").stdout.split("\nSkill suggestions\n")

    assert instructions.startswith("AGENTS.md suggestions\n- Problem: ") and instructions.count("- Problem") == 1
    assert "(2 times)\n  Target scope/source: AGENTS.md\n  Proposed change: We use pnpm here.\n" in instructions
    assert "Session evidence: " in skills and "Target scope/source: .claude/skills/deploy/SKILL.md" in skills
    assert "--env" in skills
    assert snapshot(world) == before and not world.data.exists()


def test_reflect_leaves_an_existing_store_as_it_is(world):
    correct(world, "no, we use pnpm here")
    world.learn()
    session = correct(world, "Always use pnpm")
    before = snapshot(world)
    assert len(world.json("reflect", session.path)["instructions"]) == 1
    assert snapshot(world) == before


def test_reflect_drops_what_the_instructions_say_already(world):
    (world.project / "CLAUDE.md").write_text("- We always use pnpm here.\n")
    correct(world, "no, we use pnpm here")
    clean = "AGENTS.md suggestions\n\nSkill suggestions\n\nNo durable improvement identified.\n"
    assert world.run("reflect").stdout == clean


@pytest.mark.parametrize(("arguments", "cause"), [([], "no session"), (["gone.jsonl"], "no file"), (["."], "folder")])
def test_reflect_names_what_is_missing(world, arguments, cause):
    done = world.run("reflect", *arguments, check=False)
    assert done.returncode == 1 and cause in done.stderr


def test_all_of_seven_corrections_reach_the_agent_and_none_is_stored(world, session):
    typed = [
        "stop adding Co-Authored-By lines",
        "I told you already: run ruff before you commit",
        "no, we use pnpm here",
        "never edit the lockfile by hand",
        "don't use print in library code, use the logger",
        "from now on write subjects in English",
        "why did you commit the reports?",
    ]
    for text in typed:
        session.bash("git commit -am Export")
        session.prompt(text)
    session.prompt(f"Use {SECRET} and mail someone@example.com. " + "More. " * 3000)

    pack = world.json("reflect")

    assert [prompt["text"] for prompt in pack["prompts"][:7]] == typed
    assert pack["prompts"][0]["after"] == "git commit -am Export"
    assert len(pack["prompts"][7]["text"]) < 1600 and SECRET not in str(pack) and "someone" not in str(pack)
    drafts = [entry["change"] for entry in pack["instructions"]]
    assert len(drafts) == 6 and drafts[:2] == ["Stop adding Co-Authored-By lines.", "Run ruff before you commit."]
    assert not world.data.exists()


def test_reflect_reads_the_session_that_calls_it_and_no_other(world, monkeypatch):
    ours = correct(world, "Never squash commits")
    correct(world, "Always write in French")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", ours.id)
    assert [entry["change"] for entry in world.json("reflect")["instructions"]] == ["Never squash commits."]

    ours.path.unlink()
    assert "no session" in world.run("reflect", check=False).stderr


def test_corrections_in_codex_and_gemini_are_reflected_on_and_offered_in_their_words(world, codex, gemini):
    repository(world)
    for client, call in ((codex, direct), (gemini, shell)):
        client([call("echo 'no schema' >&2; exit 3")], "Never squash commits")
        pack = world.json("reflect")
        assert [prompt["text"] for prompt in pack["prompts"]] == ["Never squash commits"]
        assert ["no schema" in failed["error"] for failed in pack["failed_calls"]] == [True]
        world.run("replay")
    assert "+- Never squash commits." in world.run("review", stdin="s\n").stdout


def test_a_long_session_keeps_every_call_in_order(session):
    count = transcripts.BATCH + 2
    slow = session.use("Bash", {"command": "make all"})
    for number in range(count):
        session.bash(f"echo {number}")
    session.result(slow, "Built.")
    commands = [call.command for call in transcripts.read(session.path).calls]
    assert commands == [*(f"echo {number}" for number in range(count)), "make all"]


def test_recurring_failures_with_no_fix_are_handed_over_until_one_is_explained(world):
    for _ in range(2):
        missing_program(session := world.session())
        session.bash("ls tools")
        wrong_flag(session)
    missing_program(session, "shellcheck")
    world.learn()

    (failure,) = world.json("reflect")["unexplained"]

    assert "staticcheck" in failure["failure"] and failure["sessions"] == 2
    assert failure["example"]["then"][0] == "ok: ls tools"
    explained = {"problem": "It is not on PATH.", "rule": "Run `tools/staticcheck`.", "cites": [failure["id"]]}
    world.run("add", stdin=json.dumps(explained))
    assert world.json("reflect")["unexplained"] == []
