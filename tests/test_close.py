import json
import re

import pytest
from ruamel.yaml import YAML

from analyzer.people import answers
from tests.people import SECRET, at_a_terminal, commit, repository, snapshot, stored
from tests.stories import wrong_flag

BEFORE = """\
---
# Who and when
slug: export   # short
created: 2020-01-05
time_invested:   # fill in at the end
bridge_gaps:
- doc: README
  why: stale   # from last week

# The rest
tags: [a,   b]
---

# Export

```
## Postmortem
```

## Postmortem

### What went well

- The plan

## Links
"""
ANSWERS = """\
about 12 hours over 3 days
3x
Small commits; pairing
Flaky CI
skill deploy: it doesn't say to seed the database, which cost an hour
Run the migrations before the tests; pin Node
"""
AFTER = """\
---
# Who and when
slug: export   # short
created: 2020-01-05
time_invested: "~12h"   # fill in at the end
bridge_gaps:
- doc: README
  why: stale   # from last week
- {skill: "deploy", why: "it doesn't say to seed the database, which cost an hour"}

# The rest
tags: [a,   b]
estimate_vs_actual: "3x"
lessons:
  - "Run the migrations before the tests"
  - "pin Node"
---

# Export

```
## Postmortem
```

## Postmortem

### What went well

- The plan
- Small commits
- pairing

### Time

- Time invested: about 12 hours over 3 days

### What did not go well

- Flaky CI

### Where the instructions fell short

- skill deploy: it doesn't say to seed the database, which cost an hour

### Concrete improvements proposed

- Run the migrations before the tests
- pin Node

## Links
"""


@pytest.fixture
def status(world):
    (path := world.project / "STATUS.md").write_text(BEFORE)
    return path


def fields(path):
    return YAML(typ="safe").load(path.read_text().split("---\n")[1])


def pages(world):
    return {path.name[11:]: path.read_text() for path in world.data.glob("proposals/*.md")}


def test_the_answers_go_into_the_file_and_become_pending_proposals(world, status):
    skill = world.skill("deploy", "Deploy it.\n")
    for _ in range(2):
        printed = world.run("close", status, stdin=ANSWERS).stdout
        assert status.read_text() == AFTER
        assert len(pages(world)) == 3

    assert "6 answers" in printed and "[P2] Pin Node. (proposed, lesson:" in printed
    assert "status: pending\nseverity: P1\nscope: project" in pages(world)["export-deploy.md"]
    assert "proposal_type: needs-triage" in pages(world)["export-deploy.md"]
    proposed = world.json("changes", "--status", "proposed")["changes"]
    assert [change["path"] for change in proposed] == [str(world.project / "AGENTS.md")] * 2
    assert skill.read_text().endswith("Deploy it.\n")


def test_a_bom_crlf_link_and_mode_are_kept(world, status):
    def saved(text):
        return f"\ufeff{text}".replace("\n", "\r\n").encode()

    status.write_bytes(saved(BEFORE))
    status.chmod(0o640)
    (link := world.project / "link.md").symlink_to(status)
    world.run("close", link, stdin=ANSWERS.replace("\n", "\r\n"))
    assert status.read_bytes() == saved(AFTER) and link.is_symlink() and status.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text",
    ["", "# Task", "---\n---\n", "---\nlessons: []  # none\n---", "---\nlessons:\ntime_invested: |\n  long\n---\n"],
)
def test_any_layout_takes_the_fields_and_odd_text_stays_text(world, status, text):
    status.write_text(text)
    odd = 'Use "x: y" # not {z} \\ --- é'
    world.run("close", status, stdin=f"PT4H\nskip\nok\n\n.\n{odd}\n")
    assert fields(status) == {"time_invested": "PT4H", "lessons": [odd]}
    assert "\n---\n" in status.read_text() and "\n\n## Postmortem\n\n### What went well\n" in status.read_text()


def test_three_skips_bring_the_short_form_and_the_transcript_suggests(world, session, status):
    session.load(world.skill("deploy", "Run `shipit push --target staging`.\n"))
    world.clock += world.clock.resolution * 90 * 60 * 10**6
    wrong_flag(session)
    turns = [("~1.5h", "y\n"), ("2/6", "\n"), ("3/6", "skip\n"), ("Recovering from", "next\n"), ("else", "Pin Node\n")]

    screen, code = at_a_terminal(["close", status], *turns)

    assert code == 0 and "5/6" not in screen
    assert (fields(status)["time_invested"], fields(status)["lessons"]) == ("~1.5h", ["Pin Node"])
    assert "estimate_vs_actual" not in fields(status)


@pytest.mark.parametrize(("typed", "code"), [("\n\n\n\n", 0), ("skip\n" * 6, 0), ("2h\nok\n", 1), ("2h\nHold on\n", 1)])
def test_skipping_everything_or_stopping_writes_nothing(world, status, typed, code):
    before = snapshot(world)
    done = world.run("close", status, stdin=typed, check=False)
    assert done.returncode == code and "STATUS.md unchanged" in done.stdout + done.stderr
    assert snapshot(world) == before


def test_ctrl_c_writes_nothing(world, status):
    before = snapshot(world)
    screen, code = at_a_terminal(["close", status], ("1/6", "2h\n"), ("2/6", "\x03"))
    assert code == 1 and "interrupted" in screen and snapshot(world) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"---\nslug: a\n", "no closing"),
        (b"---\nslug: a\nb: [\n---\n", "line 4"),
        (b"---\na: 1\na: 2\n---\n", "line 3"),
        (b"---\n- a\n---\n", "name: value"),
        (b"---\nlessons: many\n---\n", "must be a list"),
        (b"---\n{a: 1}\n---\n", "layout"),
        (b"text\n<<<<<<< HEAD\n", "merge conflict"),
        ("é".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_malformed_file_is_refused_before_any_question(world, status, content, cause):
    status.write_bytes(content)
    before = snapshot(world)
    done = world.run("close", status, stdin=ANSWERS, check=False)
    assert done.returncode == 1 and cause in done.stderr and not done.stdout
    assert snapshot(world) == before


def test_without_a_file_only_proposals_are_written_and_hold_no_secret(world, status):
    world.run("close", stdin=f"1h\nok\nx\nx\nskill deploy: its token {SECRET} is stale\nUse rg in all projects\n")
    assert status.read_text() == BEFORE and SECRET.encode() not in stored(world)
    (change,) = world.json("changes")["changes"]
    assert change["path"] == str(world.claude / "CLAUDE.md") and len(pages(world)) == 2


def test_instruction_files_that_changed_during_the_task_are_flagged(world, status):
    repository(world)
    commit(world.project, "Add a rule", "web/CLAUDE.md")
    world.skill("deploy", "Not committed.\n")
    printed = world.run("close", status, stdin="1h\n\n\n\n\n").stdout
    assert ".claude/skills/deploy/SKILL.md, AGENTS.md, web/CLAUDE.md\n" in printed
    assert "- `web/CLAUDE.md`" in status.read_text()

    status.write_text("---\ncreated: 2090-01-01\n---\n")
    assert "web/CLAUDE.md" not in world.run("close", status, stdin="1h\n\n\n\n\n").stdout


@pytest.mark.parametrize(
    ("read", "typed", "value"),
    [
        (answers.time_invested, "2h30m", "~2.5h"),
        (answers.time_invested, "half an hour", "~30m"),
        (answers.time_invested, "1,5 days", "~1.5d"),
        (answers.time_invested, "p3d", "P3D"),
        (answers.time_invested, "ages", "unknown"),
        (answers.estimate, "estimate was 4h, so 3x", "3x"),
        (answers.estimate, "estimated 4h, took 9h", "2x"),
        (answers.estimate, ">3x", ">3x"),
        (answers.estimate, "5 times", ">3x"),
        (answers.estimate, "Rescoped", "re-scoped"),
        (answers.estimate, "no idea", ""),
        (answers.points, "Run `a; b`; then c", ["Run `a; b`", "then c"]),
        (answers.gaps, "the deploy skill is stale", [answers.Gap("skill", "deploy", "is stale")]),
        (answers.gaps, "standing order sync: vague", [answers.Gap("standing_order", "sync", "vague")]),
        (answers.gaps, "the skill was vague", [answers.Gap("", "", "the skill was vague")]),
    ],
)
def test_loose_answers_are_understood(read, typed, value):
    assert read(typed) == value


@pytest.mark.parametrize("improvement", ["Add a staging step to the deploy skill", "Add to CLAUDE.md: use pnpm"])
def test_an_order_to_edit_the_instructions_is_not_written_into_them(world, improvement):
    world.skill("deploy", "Deploy it.\n")
    assert "needs triage" in world.run("close", stdin=f"1h\nok\nx\nx\nskip\n{improvement}\n").stdout
    assert world.json("changes")["changes"] == []


def test_a_gap_is_not_written_into_its_skill_until_it_is_worded_as_a_step(world):
    skill = world.skill("make-pr", "1. Commit.\n2. Push the branch.\n")
    printed = world.run("close", stdin="1h\nok\nx\nx\nthe make-pr skill does not run the tests\nskip\n").stdout
    assert world.json("changes")["changes"] == [] and b"Known gap" not in stored(world)

    step = {"problem": "No tests ran.", "rule": "Run `make test`.", "skill": "make-pr", "before": "Push"}
    world.run("add", stdin=json.dumps(step | {"cites": re.findall(r"lesson:\w+", printed)}))
    (item,) = world.json("review")["queue"]
    world.run("apply", item["change"])
    assert skill.read_text().endswith("1. Commit.\n2. Run `make test`.\n3. Push the branch.\n")


@pytest.mark.parametrize(
    "name",
    [
        "CLAUDE.md",
        "AGENTS.override.md",
        ".claude/skills/ship/SKILL.md",
        ".claude/rules/a.md",
        ".codex/prompts/a.md",
        ".gemini/agents/a.md",
        "constitution.md",
        "hooks/a.md",
        "run.sh",
    ],
)
def test_answers_go_into_no_file_that_is_obeyed_or_run(world, name):
    (path := world.project / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("Text.\n")
    (link := world.project / "STATUS.md").symlink_to(path)
    for named in (path, link):
        assert "no task's notes" in world.run("close", named, stdin=ANSWERS, check=False).stderr
    assert path.read_text() == "Text.\n"
