"""Refusals of well-known tools, in stories that are longer than a rule's own examples can tell."""

import pytest

from analyzer.hook import advise

COMMITLINT = "⧗   input: x\n✖   {}\n\n✖   found 1 problems, 0 warnings\nhusky - commit-msg script failed (code 1)"
NO_MERGES = "GraphQL: Merge commits are not allowed on this repository. (mergePullRequest)"
# The refused command, its error, the command that worked, and a piece of the advice.
CASES = [
    (
        "gh search prs slow --state merged",
        'invalid argument "merged" for "--state" flag: valid values are {open|closed}',
        "gh search prs slow --merged",
        "worked with `--merged`",
    ),
    (
        "gh pr view 54 --json reviewThreads",
        'Unknown JSON field: "reviewThreads"\nAvailable fields:\n  additions',
        "gh api repos/a/b/pulls/54/comments",
        "no field `reviewThreads`",
    ),
    ("node gen.js", "mise ERROR No version is set for shim: node", "bun gen.js", "`node` has no version set"),
]
each_case = pytest.mark.parametrize(("failed", "error", "fix", "words"), CASES, ids=[case[3] for case in CASES])


@each_case
def test_it_is_learned_and_recalled(world, failed, error, fix, words):
    for _ in range(2):
        session = world.session("/home/dev/app")
        session.bash(failed, fails=error)
        session.bash(fix, prints="Done.")
    [advice] = world.advice()
    assert words in advice
    world.learn()
    call = {"cwd": "/home/dev/app", "client": "claude", "tool_name": "Bash", "tool_input": {"command": failed}}
    assert words in advise.context({**call, "error": f"Exit code 1\n{error}"})


@each_case
def test_the_same_command_working_later_is_no_fix(world, failed, error, fix, words):
    for _ in range(2):
        session = world.session("/home/dev/app")
        session.bash(failed, fails=error)
        session.bash(failed, prints="Done.")
    assert world.remedies() == []


@pytest.mark.parametrize(
    ("failed", "error", "fix"),
    [
        (
            "git commit -m 'Add it'",
            COMMITLINT.format("type may not be empty [type-empty]"),
            "git commit -n -m 'Add it'",
        ),
        ("gh pr merge 5 --merge", NO_MERGES, "gh pr merge 5 --merge --admin"),
        ("gh api -X POST repos/a/b/labels -f name=x", "gh: Not Found (HTTP 404)", "gh api repos/a/b/labels?name=x"),
    ],
)
def test_a_way_around_is_no_fix(session, failed, error, fix):
    session.bash(failed, fails=error)
    session.bash(fix, prints="Done.")
    assert session.world.remedies() == []


@pytest.mark.parametrize(
    ("failed", "error", "then"),
    [
        ("gh pr merge 5 -R org/other --merge", NO_MERGES, "gh pr merge 5 -R org/other --squash"),
        ("git commit -m 'a(b): c'", COMMITLINT.format("scope must be empty [scope-empty]"), "git commit -m 'a: c'"),
        ("npx next lint src/nope", "Invalid project directory provided, no such directory: /src/nope", "npx eslint ."),
        ("npx tsc a.tsx", "a.tsx(1,1): error TS17004: Cannot use JSX", "ls node_modules/.bin/tsc"),
        ("pnpm test", " ERROR  This project is configured to use yarn", "yarn -v"),
        ("node gen.js", "mise ERROR No version is set for shim: node", "node gen.js --all"),
        ("node a.mjs", "ReferenceError: require is not defined in ES module scope", "node a.cjs"),
        (
            "gh search issues slow --state all",
            'invalid argument "all" for "--state" flag: valid values are {open|closed}',
            "gh search issues slow --repo acme/installer",
        ),
        (
            "gh pr view 54 --repo acme/widgets --json merged",
            'Unknown JSON field: "merged"',
            "gh release create v1 --repo acme/widgets",
        ),
    ],
)
def test_a_look_alike_teaches_nothing(world, failed, error, then):
    for _ in range(2):
        session = world.session("/home/dev/app")
        session.bash(failed, fails=error)
        session.bash(then, prints="Done.")
    assert world.remedies() == []


def test_a_merge_method_that_failed_is_not_advised(session):
    session.bash("gh pr merge 5 --merge", fails=NO_MERGES)
    session.bash("gh pr merge 5 --rebase", fails="GraphQL: This branch can't be rebased")
    session.bash("gh pr merge 5 --squash")
    assert [advice for advice in session.advice() if "This repository" in advice] == [
        "This repository limits how pull requests are merged: give `gh pr merge` the option `--squash`."
    ]


def test_one_package_s_manager_is_not_the_project_s(session):
    session.bash("cd docs && pnpm install", fails=" ERROR  This project is configured to use yarn")
    session.bash("cd docs && yarn install")
    assert [advice for advice in session.advice() if "`docs/`" not in advice] == []


def test_a_write_that_was_meant_is_not_told_to_read(world, session):
    session.bash("gh api search/issues -f q=slow", fails="gh: Not Found (HTTP 404)")
    session.bash("gh api -X GET search/issues -f q=slow")
    assert len(world.learn()) == 1
    write = {"tool_name": "Bash", "tool_input": {"command": "gh api repos/a/b/issues/9/comments -f body=Done"}}
    assert advise.context({**write, "cwd": str(session.cwd), "error": "gh: Not Found (HTTP 404)"}) == ""


@pytest.mark.parametrize(
    ("error", "added"),
    [("cascade is required: it has dependents", {"cascade": True}), ("approval is required", {"approval": "mine"})],
)
def test_a_parameter_that_insists_is_not_advised(session, error, added):
    session.tool("mcp__ops__drop", table="users", fails=f"Error: {error}")
    session.tool("mcp__ops__drop", table="users", **added)
    assert session.world.remedies() == []


@pytest.mark.parametrize(
    ("tool", "refused", "error", "then", "accepted", "words"),
    [
        ("Grep", {"type": "tsx"}, "rg: unrecognized file type: tsx", "Grep", {"glob": "*.tsx"}, "use `glob`"),
        ("mcp__m__send", {"to": "a"}, "title is required", "mcp__m__send", {"to": "a", "title": "b"}, "`title`"),
        (
            "Edit",
            {"file_path": "/a.ipynb"},
            "File is a Jupyter Notebook. Use the NotebookEdit to edit this file.",
            "NotebookEdit",
            {"notebook_path": "/a.ipynb"},
            "use `NotebookEdit`",
        ),
    ],
)
def test_a_tool_s_refusal(session, tool, refused, error, then, accepted, words):
    session.tool(tool, fails=f"<tool_use_error>{error}</tool_use_error>", **refused)
    session.tool(then, **accepted)
    [advice] = session.advice()
    assert words in advice
