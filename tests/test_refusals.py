"""Standing refusals of well-known tools: each is learned from its fix, recalled, and not learned from a mere retry."""

import pytest

from analyzer.hook import advise

COMMITLINT = "⧗   input: x\n✖   {}\n\n✖   found 1 problems, 0 warnings\nhusky - commit-msg script failed (code 1)"
NO_MERGES = "GraphQL: Merge commits are not allowed on this repository. (mergePullRequest)"
# The refused command, its error, the command that worked, and a piece of the advice.
CASES = [
    ("pnpm test", " ERROR  This project is configured to use yarn", "yarn test", "manager is `yarn`"),
    ("yarn build", "Usage Error: This project is configured to use pnpm", "pnpm run build", "manager is `pnpm`"),
    (
        "gh pr merge 5 --merge",
        NO_MERGES,
        "gh pr merge 5 --rebase",
        "the option `--rebase`",
    ),
    (
        "gh issue create --title Slow --label debt",
        "could not add label: 'debt' not found",
        "gh issue create --title Slow --label chore",
        "`gh label list`",
    ),
    (
        "gh pr view 5 --jq .title",
        "cannot use `--jq` without specifying `--json`",
        "gh pr view 5 --json title --jq .title",
        "only together with `--json`",
    ),
    (
        "gh api repos/a/b/issues --paginate --slurp --jq length",
        "the `--slurp` option is not supported with `--jq` or `--template`",
        "gh api repos/a/b/issues --paginate --slurp | jq length",
        "pipe its output to `jq`",
    ),
    (
        "gh api search/issues -f q=slow",
        "gh: Not Found (HTTP 404)",
        "gh api -X GET search/issues -f q=slow",
        "add `-X GET`",
    ),
    (
        "gh search prs slow --state merged",
        'invalid argument "merged" for "--state" flag: valid values are {open|closed}',
        "gh search prs slow --merged",
        "does not take `merged`; `--merged` worked",
    ),
    (
        "gh pr view 54 --json reviewThreads",
        'Unknown JSON field: "reviewThreads"\nAvailable fields:\n  additions',
        "gh api repos/a/b/pulls/54/comments",
        "no field `reviewThreads`; `gh api` worked",
    ),
    (
        "jq '{a: .b // .c}' x.json",
        "jq: error: syntax error, unexpected //, expecting '}' (Unix shell quoting issues?) at <top-level>, line 1:",
        "jq '{a: (.b // .c)}' x.json",
        "parentheses around `//`",
    ),
    (r"rg 'a\nb' src", r'rg: the literal "\n" is not allowed in a regex', r"rg -U 'a\nb' src", "only with `-U`"),
    ("ls -t logs", "error: invalid value 'logs' for '--time <FIELD>'", "command ls -t logs", "`ls` is `eza`"),
    (
        "awk 'match($0, /a(b)/, m) {print m[1]}' f.txt",
        "awk: syntax error at source line 1",
        "awk 'match($0, /ab/) {print substr($0, RSTART)}' f.txt",
        "BSD `awk`",
    ),
    ("gofmt -l ./...", "stat ./...: no such file or directory", "gofmt -l .", "take folders"),
    (
        "go build -o app ./...",
        "go: cannot write multiple packages to non-directory app",
        "go build -o app ./cmd/app",
        "builds one package",
    ),
    ("python -m pip list", "/app/.venv/bin/python: No module named pip", "uv pip list", "has no `pip`"),
    (
        "node -e 'require(1)'",
        "ReferenceError: require is not defined in ES module scope, you can use import instead",
        "node -e 'import(1)'",
        "as ES modules",
    ),
    (
        "npx tsc --noEmit src/a.tsx",
        "error TS5112: tsconfig.json is present but will not be loaded if files are specified on commandline.",
        "npx tsc --noEmit",
        "ignores `tsconfig.json`",
    ),
    (
        "git commit -m 'Add it'",
        COMMITLINT.format("type may not be empty [type-empty]"),
        "git commit -m 'feat: add it'",
        "with a type",
    ),
    (
        "git commit -m 'feat: Add it'",
        COMMITLINT.format("subject must not be sentence-case, start-case, pascal-case, upper-case [subject-case]"),
        "git commit -m 'feat: add it'",
        "in lower case",
    ),
    (
        "python app/sync.py",
        "ImportError: attempted relative import with no known parent package",
        "python -m app.sync",
        "only as a module",
    ),
    (
        "python report.py",
        "UnicodeEncodeError: 'charmap' codec can't encode character '\\u2713' in position 0",
        "PYTHONIOENCODING=utf-8 python report.py",
        "not UTF-8",
    ),
    ("taskkill /F /PID 12", "ERROR: Invalid argument/option - 'F:/'.", "taskkill //F //PID 12", "double the slash"),
    (
        "npx next lint",
        "Invalid project directory provided, no such directory: /app/lint",
        "npx eslint .",
        "no `next lint`",
    ),
    (
        "dotnet build",
        "MSBUILD : error MSB1011: Specify which project or solution file to use",
        "dotnet build App.sln",
        "name one to `dotnet`",
    ),
    (
        "xcodebuild -destination 'platform=iOS Simulator,name=iPhone 15' build",
        "xcodebuild: error: Unable to find a device matching the provided destination specifier:",
        "xcodebuild -destination 'platform=iOS Simulator,name=iPhone 17' build",
        "`xcrun simctl list devices available`",
    ),
    (
        "cat app/(auth)/layout.tsx",
        "/bin/bash: eval: line 1: syntax error near unexpected token `('",
        "cat 'app/(auth)/layout.tsx'",
        "holds parentheses",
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
    call = {"cwd": "/home/dev/app", "tool_name": "Bash", "tool_input": {"command": failed}}
    assert words in advise.context({**call, "error": f"Exit code 1\n{error}"})


@each_case
def test_the_same_command_working_later_is_no_fix(world, failed, error, fix, words):
    for _ in range(2):
        session = world.session("/home/dev/app")
        session.bash(failed, fails=error)
        session.bash(failed, prints="Done.")
    assert world.advice() == []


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
    assert session.advice() == []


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
    assert world.advice() == []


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
    assert session.advice() == ["`pnpm install` failed until it was run as `yarn install`, in `docs/`."]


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
    assert session.advice() == []


@pytest.mark.parametrize(
    ("tool", "refused", "error", "then", "accepted", "words"),
    [
        ("Grep", {"type": "tsx"}, "rg: unrecognized file type: tsx", "Grep", {"glob": "*.tsx"}, "use `glob`"),
        ("Send", {"to": "a"}, "summary is required", "Send", {"to": "a", "summary": "b"}, "the parameter `summary`"),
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
