import pytest

from analyzer.clients.events import Prompt
from analyzer.model import Session
from analyzer.people import corrections, finding, recurrence
from analyzer.store import database
from tests.people import SECRET, repository, snapshot, stored
from tests.stories import wrong_flag

REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def rule_in(text, **kind):
    found = corrections.find(Prompt("id", text, "2026-01-01T00:00:00Z", "/app", **kind), Session("s", project="/app"))
    return found and found.advice


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("no, we use pnpm here", "Use pnpm."),
        ("No, use uv instead of pip", "Use uv instead of pip."),
        ("We use pnpm in this repo, not npm.", "Use pnpm, not npm."),
        ("nope. this repo uses bun", "Use bun."),
        ("no, don't use npm, use pnpm", "Do not use npm, use pnpm."),
        ("Looks fine. From now on, write commit subjects in English please", "Write commit subjects in English."),
        ("NEVER EDIT THE LOCKFILE BY HAND!", "Never edit the lockfile by hand."),
        ("also never edit @docs/api.md, it is generated", "Never edit `docs/api.md`, it is generated."),
        ("Don\u2019t push straight to main", "Do not push straight to main."),
        ("remember to run `make lint` before committing", "Run `make lint` before committing."),
        ("we don't use lodash", "Do not use lodash."),
        ("Why did you add jest? We use vitest for unit tests.", "Use vitest for unit tests."),
        ("why did you call npm? use pnpm", "Use pnpm."),
        ("Tidy it up, but make sure you don't push to main", "Do not push to main."),
        ("ship the fix (never amend published commits)", "Never amend published commits."),
        ("we shouldn't commit build output", "Do not commit build output."),
        ("PR titles must start with a ticket id", "PR titles must start with a ticket id."),
        ("do it on a new branch, not on main", "Work on a new branch, not on main."),
        ("don't run the browser tests unless I ask", "Do not run the browser tests unless I ask."),
        ("don't forget to bump the schema when you add a column", "Bump the schema when you add a column."),
        ("you need to run the formatter after every edit", "Run the formatter after every edit."),
        ("I think we need to run `make ci` before opening a PR", "Run `make ci` before opening a PR."),
        ("we should use enums instead of strings everywhere", "Use enums instead of strings everywhere."),
    ],
)
def test_a_standing_rule_is_found_and_worded(typed, rule):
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


def match(db, call, text, source="add"):
    found = finding.make(source, str(call), "s", "/app", kind="preventable_by_instruction", problem=text, rule=text)
    return recurrence.match(db, found).cause


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use pnpm.", "Always use pnpm instead of npm."),
        ("Use pnpm, not npm.", "Do not use npm."),
        ("Never commit to master.", "Don't commit directly to the main branch."),
        ("Run the linter before committing.", "Always run lint before you commit."),
        ("Missing unit tests for new helper functions", "No test coverage for new utility"),
        ("No input validation on API endpoint", "The endpoint doesn't validate its parameters"),
        ("No input validation on API endpoint", "Input validation is still missing"),
        ("No input validation on API endpoint", "The endpoint accepts unvalidated input"),
        ("Race condition in the cache refresh", "The cache refresh still has a race condition"),
    ],
)
def test_a_rewording_matches(one, other):
    with database.reading() as db:
        assert match(db, 1, one) == match(db, 2, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Use pnpm, not npm.", "Use yarn, not npm."),
        ("Always squash commits.", "Never squash commits."),
        ("Add comments to public types.", "Remove comments from public types."),
        ("Run the tests before merging.", "Run the tests after merging."),
        ("Run cargo fmt before committing.", "Run cargo clippy before committing."),
        ("Never edit the changelog by hand.", "Never edit the lockfile by hand."),
        ("Use pnpm.", "Run pnpm lint before pushing."),
        ("No tests for the user export endpoint", "No docs for the user export endpoint"),
        ("Missing error handling in the upload job", "Missing error messages in the upload job"),
        ("Typo on the user profile settings page", "Crash on the user profile settings page"),
        ("Export button is broken", "Import button is broken"),
        ("Known gap in the deploy skill: stale ports.", "Known gap in the deploy skill: slow start."),
        ("Address review comments", "Address review comments"),
        ("Password rules are too lax", "Password field is misaligned"),
    ],
)
def test_another_or_the_opposite_rule_does_not(one, other):
    with database.reading() as db:
        assert match(db, 1, one) != match(db, 2, other)


def test_corrections_make_the_same_lessons_in_any_order():
    alike = [
        ("Use pnpm.", "Always use pnpm instead of npm."),
        ("Use yarn, not npm.",),
        ("Do not use npm.",),
        ("Never commit to master.", "Do not commit directly to the main branch."),
        ("Always commit to master.",),
        ("Never edit the lockfile, it is generated.", "Do not modify the lockfile."),
        ("Never edit the client, it is generated.",),
        ("Run the tests before merging.",),
        ("Run the tests after merging.",),
    ]
    rules = [rule for group in alike for rule in group]
    outcomes = []
    for order in (rules, rules[::-1]):
        with database.reading() as db:
            outcomes.append({rule: match(db, rule, rule, "correction") for rule in order})
    causes = outcomes[0]
    assert causes == outcomes[1]
    assert len(set(causes.values())) == len(alike)
    assert all(causes[rule] == causes[group[0]] for group in alike for rule in group)


@pytest.mark.parametrize("sources", [("add", "correction"), ("correction", "add")])
def test_a_correction_shares_a_lesson_with_the_same_rule_from_another_source(sources):
    with database.reading() as db:
        assert match(db, 1, "Use pnpm.", sources[0]) == match(db, 2, "Always use pnpm, not npm.", sources[1])


def test_a_finding_keeps_its_cause_when_a_closer_wording_has_come_since():
    with database.reading() as db:
        first = match(db, 1, "Use pnpm, not npm.")
        match(db, 2, "Use yarn, not npm.")
        broad = match(db, 3, "Do not use npm.")
        assert (match(db, 1, "Use pnpm, not npm."), match(db, 3, "Do not use npm.")) == (first, broad)


def test_matching_does_no_more_work_as_findings_pile_up():
    with database.reading() as db:
        steps = []
        db.set_progress_handler(lambda: steps.append(1), 100)
        costs = []
        for batch in range(4):
            for number in range(batch * 150, batch * 150 + 150):
                match(db, number, f"Always check the invoice {number} before release.")
            costs.append(len(steps))
        assert costs[3] - costs[2] < 1.2 * (costs[1] - costs[0])


def correct(world, text):
    session = world.session()
    session.bash("npm install")
    session.prompt(text)
    return session


def test_a_correction_is_proposed_once_it_recurs_and_never_applied(world):
    repository(world)
    correct(world, "no, we use pnpm here").fork()
    world.run("replay")
    assert world.json("changes")["changes"] == []

    later = world.session()
    later.result(later.use("Bash", {"command": "npm ci"}), f"{REFUSED}use pnpm, not npm", error=True)
    world.run("replay")
    (change,) = world.json("changes")["changes"]
    assert change["status"] == "proposed" and "Use pnpm, not npm." in change["diff"]
    assert (world.project / "AGENTS.md").read_text() == "# Rules\n"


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
    assert "(2 times)\n  Target scope/source: AGENTS.md\n  Proposed change: Use pnpm.\n  Offered action" in instructions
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
    (world.project / "CLAUDE.md").write_text("- Always use pnpm.\n")
    correct(world, "no, we use pnpm here")
    clean = "AGENTS.md suggestions\n\nSkill suggestions\n\nNo durable improvement identified.\n"
    assert world.run("reflect").stdout == clean


@pytest.mark.parametrize(("arguments", "cause"), [([], "no session"), (["gone.jsonl"], "no file"), (["."], "folder")])
def test_reflect_names_what_is_missing(world, arguments, cause):
    done = world.run("reflect", *arguments, check=False)
    assert done.returncode == 1 and cause in done.stderr
