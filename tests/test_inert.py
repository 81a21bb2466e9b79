"""What skillmend writes into a skill stays text when Claude Code loads it."""

import pytest

from analyzer.documents.edits import Edit
from tests.real_client import claude, client_binary, skill  # noqa: F401
from tests.skill_texts import corrects, patch

LIVE = [
    "Run !`echo ran-$((6*7))` first.",
    "Use `find . !` and `echo ran-$((6*7))`.",
    "Try ```!echo ran-$((6*7))``` first.",
    "Use `awk '{print $1}'`.",
    r"Use `echo \$1`.",
    "Pass $ARGUMENTS on.",
    "Use `${CLAUDE_SKILL_DIR}/run`.",
    'Read @"private.txt" first.',
]
TAMED = {
    "Use `curl -d @private.txt`.": "Use `curl -d '@private.txt'`.",
    "@private.txt comes first.": "`@private.txt` comes first.",
    "Read @private.txt.": "Read `@private.txt`.",
    "Use `npx @biomejs/biome`, and `$HOME` or `${1}`!": "Use `npx '@biomejs/biome'`, and `$HOME` or `${1}`!",
    "Use `echo hi!` or `echo ran-$((6*7))`.": "Use `echo hi!` or `echo ran-$((6*7))`.",
}


@pytest.mark.parametrize("line", LIVE)
def test_a_note_that_would_act_is_refused(line):
    assert patch("Deploy.\n", Edit(line=line)) is None


def test_what_the_file_already_holds_can_make_a_note_act():
    note = Edit(line="Use `echo $stage`.")
    assert patch("Deploy.\n", note)
    assert patch("Wow !`\n", note) is None
    assert patch("---\narguments: [stage]\n---\nDeploy.\n", note) is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("`pnpm --filter web build`", "`pnpm --filter '@acme/web' build`"),
        ("```sh\npnpm --filter web\n```\n", "```sh\npnpm --filter '@acme/web'\n```\n"),
        ('`pnpm --filter "web"`', '`pnpm --filter "@acme/web"`'),
        ("`pnpm --filter=web`", "`pnpm --filter=@acme/web`"),
    ],
)
def test_a_correction_quotes_a_word_that_would_attach(before, after):
    assert patch(before, corrects("value", "pnpm", "web", "@acme/web")).text == after


def test_a_correction_that_would_attach_outside_code_is_refused():
    assert patch("Run pnpm --filter web.", corrects("value", "pnpm", "web", "shop"))
    assert patch("Run pnpm --filter web.", corrects("value", "pnpm", "web", "@acme/web")) is None


def test_the_real_client_finds_nothing_to_run_attach_or_expand(world, claude):
    (world.project / "private.txt").write_text("attached-content")
    path = world.skill("mended", "Deploy.\n")
    for line in [*LIVE, *TAMED]:
        if patched := patch(path.read_text(), Edit(line=line)):
            path.write_text(patched.text)
    run = claude([skill("mended", args="zero one"), "Done."])
    assert all(run.saw(line) for line in TAMED.values())
    assert not run.saw("attached-content") and not run.saw("ran-42")

    world.skill("raw", "Run !`echo ran-42`. Use `curl -d @private.txt now` with $1.\n")
    run = claude([skill("raw", args="zero one"), "Done."])
    assert run.saw("Run ran-42.") and run.saw("attached-content") and run.saw("with one.")
