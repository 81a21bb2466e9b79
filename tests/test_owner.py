"""Which file a rule belongs in."""

import pytest

from analyzer.changes.owner import owner_of
from analyzer.documents.already_documented import already_says
from analyzer.model import PersonFinding


def owner(world, names, **details):
    for name in names.split():
        path = world.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("---\nalwaysApply: true\n---\n" if "always" in name else "Rules.\n")
    said = PersonFinding(call="c", cause="cause", project=str(world.project), session="s", at="", advice="A rule.")
    said.source, said.details = "add", details
    return owner_of(said)


@pytest.mark.parametrize(
    ("files", "details", "expected"),
    [
        ("CLAUDE.md api/AGENTS.md web/AGENTS.md", {"file": "api/v1/a.py"}, "api/AGENTS.md"),
        ("CLAUDE.md api/AGENTS.md", {"file": "web/a.js"}, "CLAUDE.md"),
        ("CLAUDE.md ../AGENTS.md", {"file": "../a.py"}, "CLAUDE.md"),
        ("CLAUDE.md hooks/AGENTS.md", {"file": "hooks/a.py"}, "CLAUDE.md"),
        ("CLAUDE.md AGENTS.md", {}, "CLAUDE.md"),
        ("AGENTS.md GEMINI.md", {}, "AGENTS.md"),
        ("GEMINI.md", {}, "GEMINI.md"),
        (".cursor/rules", {}, ".cursor/rules"),
        (".cursor/rules/a.mdc .cursor/rules/always.mdc", {}, ".cursor/rules/always.mdc"),
        ("", {}, "AGENTS.md"),
        ("CLAUDE.md", {"cwd": "/no/such/worktree"}, "CLAUDE.md"),
        ("CLAUDE.md tree/.git tree/CLAUDE.md", {"cwd": "tree"}, "tree/CLAUDE.md"),
        ("CLAUDE.md", {"scope": "user"}, "../home/.claude/CLAUDE.md"),
        ("CLAUDE.md .claude/skills/ship/SKILL.md", {"skill": "ship"}, ".claude/skills/ship/SKILL.md"),
        (".claude/skills/ship/skill.md", {"skill": "/ship"}, ".claude/skills/ship/skill.md"),
        (
            ".git/HEAD skills/ship/SKILL.md ../home/.claude/skills/ship/SKILL.md",
            {"skill": "ship"},
            "skills/ship/SKILL.md",
        ),
        ("CLAUDE.md", {"skill": "../../missing"}, "CLAUDE.md"),
    ],
)
def test_the_narrowest_file_owns_a_rule(world, files, details, expected):
    assert owner(world, files, **details).path == (world.project / expected).resolve()


def test_links_and_imports_lead_to_the_shared_file(world):
    (world.project / "GEMINI.md").symlink_to("AGENTS.md")
    (world.project / "CLAUDE.md").write_text("@AGENTS.md\n")
    found = owner(world, "AGENTS.md")
    assert (found.path.name, found.kind, [link.name for link in found.links]) == (
        "AGENTS.md",
        "instructions",
        ["GEMINI.md"],
    )


def test_a_plugins_skill_is_known_as_such(world):
    found = owner(world, "../home/.claude/plugins/cache/market/tools/1.0/skills/ship/SKILL.md", skill="tools:ship")
    assert found.kind == "skill" and found.in_plugin_cache


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("Use pnpm, not npm.", True),
        ("Run the tests before a commit", True),
        ("Don't edit generated files.", True),
        ("Use npm, not pnpm.", False),
        ("Edit generated files.", False),
        ("Run the linter before a commit.", False),
    ],
)
def test_what_a_file_already_says(world, rule, said):
    path = world.project / "AGENTS.md"
    path.write_bytes(
        b"- Always use `pnpm` (not npm)\r\n- **Run** tests before\r\n  each commit. Never edit generated files."
    )
    assert already_says(path, rule) == said
