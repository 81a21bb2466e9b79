"""Each kind of error: what is learned from it, in what words, and what must be left alone."""

import pytest

NO_FLAG = "Error: unknown flag: --target"


def test_a_wrapper_is_learned(session):
    session.bash("pytest -q", fails="bash: pytest: command not found", code=127)
    session.bash("uv run pytest -q", prints="3 passed")
    assert session.advice() == ["Run `pytest` as `uv run pytest`: it is not on PATH."]


def test_a_fix_counts_although_the_command_then_fails_for_an_ordinary_reason(session):
    session.bash("pytest -q", fails="bash: pytest: command not found", code=127)
    session.bash("uv run pytest -q", fails="1 failed, 2 passed")
    assert len(session.advice()) == 1


def test_one_cause_makes_one_lesson_across_arguments(world):
    for number in (41, 42):
        session = world.session()
        session.bash(f"gh pr diff {number} --stat | head", prints="unknown flag: --stat")
        session.bash(f"gh pr diff {number} --name-only", prints="a.py")
    assert world.advice() == ["`gh pr diff` has no `--stat`; `--name-only` worked."]


def test_the_failing_part_of_a_compound_command_is_blamed(session):
    session.bash("make build && ./shipit push --target prod && echo done", fails=NO_FLAG)
    session.bash("./shipit push --env prod", prints="pushed")
    assert session.advice() == ["`./shipit push` has no `--target`; `--env` worked."]


def test_a_usage_line_tells_an_argument_from_a_subcommand(session):
    session.bash("shipit push web --target prod", fails=f"{NO_FLAG}\nUsage: shipit push <app> [flags]")
    session.bash("shipit push web --env prod", prints="pushed")
    assert session.advice() == ["`shipit push` has no `--target`; `--env` worked."]


def test_each_link_of_a_chain_is_a_lesson(session):
    session.bash("python tool.py --out x", fails="bash: python: command not found", code=127)
    session.bash("python3 tool.py --out x", fails="tool.py: error: unrecognized arguments: --out x", code=2)
    session.bash("python3 tool.py --output x", prints="written")
    assert sorted(session.advice()) == [
        "Use `python3`: `python` is not on PATH.",
        "`python3 tool.py` has no `--out`; `--output` worked.",
    ]


def test_a_second_wrong_guess_is_not_the_fix(session):
    session.bash("./shipit push --target prod", fails=NO_FLAG)
    session.bash("./shipit push --stage prod", fails="Error: unknown flag: --stage")
    session.bash("./shipit push --env prod", prints="pushed")
    assert {advice.partition("; ")[2] for advice in session.advice()} == {"`--env` worked."}


def test_an_unrelated_flag_is_not_named_as_the_replacement(session):
    session.bash("lint run --out-format json", fails="unknown flag: --out-format")
    session.bash("lint run --timeout 5m", prints="0 issues")
    [lesson] = session.world.learn()
    assert (lesson.advice, lesson.fix.remedy) == ("`lint run` has no `--out-format`.", "")


def test_another_use_of_the_program_names_no_replacement(session):
    session.bash("grep -oT id= server.log | sort", prints="grep: invalid option -- T")
    session.bash("grep -n id server.log | sort", prints="1:id=4")
    assert session.advice() == ["`grep` has no `-T` here."]


def test_another_tool_can_be_the_workaround(session):
    session.bash("cat -T src/parser.py | head", prints="cat: illegal option -- T\nusage: cat [-belnstuv] [file ...]")
    session.tool("Read", file_path=f"{session.cwd}/src/parser.py")
    assert session.advice() == ["`cat` has no `-T` here."]


@pytest.mark.parametrize("other", ["npm run build", "npm run test", "npm run lint:fix -- --all", "npm run"])
def test_another_script_is_not_the_missing_one(session, other):
    session.bash("npm run typecheck", fails='npm error Missing script: "typecheck"')
    session.bash(other, prints="done")
    assert session.advice() == []


def test_a_missing_script_can_be_replaced_by_its_tool(session):
    session.bash("npm run typecheck", fails='npm error Missing script: "typecheck"')
    session.bash("npx tsc --noEmit")
    assert session.advice() == ["There is no `typecheck` script; `npx tsc --noEmit` worked."]


def test_a_subcommand_with_another_meaning_is_not_the_fix(session):
    session.bash("./shipit deploy --env prod", fails='unknown command "deploy" for "shipit"')
    session.bash("./shipit status --env prod", prints="up")
    assert session.advice() == []


def test_a_route_that_moved_is_learned(session):
    session.bash("curl -f https://api.example.com/v1/builds/41", fails="The requested URL returned error: 404", code=22)
    session.bash("curl -f https://api.example.com/v2/builds/41", prints="{}")
    assert session.advice() == ["`curl` gets 404 for `/v1/builds`; `/v2/builds` worked."]


def test_a_route_that_fails_with_5xx_may_only_be_down(session):
    session.bash("curl -si https://api.example.com/v1/status", prints="HTTP/1.1 500 Internal Server Error")
    session.bash("curl -si https://api.example.com/v2/status", prints="HTTP/1.1 200 OK")
    assert session.world.learn() == []


def test_a_fetch_tool_is_understood(session):
    session.tool("WebFetch", url="https://example.com/docs/v1/setup", fails="Request failed with status code 404")
    session.tool("WebFetch", url="https://example.com/docs/v2/setup", prints="Setup")
    assert session.advice() == ["`WebFetch` gets 404 for `/v1/setup`; `/v2/setup` worked."]


def test_a_tool_error_behind_a_success_is_understood(session):
    session.tool("mcp__db__query", sql="select name from users", prints="Error: no such column: name")
    session.tool("mcp__db__query", sql="select login from users", prints="[]")
    assert session.advice() == ["There is no column `name` in `users`; `login` worked."]


def test_a_timeout_that_a_changed_command_cured(session):
    session.bash("npx vitest", fails="Command timed out after 2m 0s", code=143)
    session.bash("npx vitest --run", prints="3 passed")
    assert session.advice() == ["`vitest` timed out; it worked with `--run`."]


def test_a_timeout_that_the_client_moved_to_the_background(session):
    moved = "Command did not complete within its 120s timeout and was moved to the background (ID: b1)."
    session.bash("npm test", prints=moved)
    session.bash("CI=1 npm test", prints="3 passed")
    assert session.advice() == ["`npm test` timed out; it worked with `CI` set."]


def test_a_prerequisite_is_learned(session):
    session.bash("pnpm build", fails="sh: tsc: command not found\nLocal package.json exists, but node_modules missing")
    session.bash("pnpm install", prints="Done")
    session.bash("pnpm build", prints="built")
    assert session.advice() == [
        "Run `pnpm install` before `pnpm build`: a fresh checkout or worktree has no dependencies."
    ]


def test_a_formatter_is_a_prerequisite_but_an_edit_is_not(world):
    edited = world.session()
    edited.bash("make check", fails="would reformat app.py")
    edited.tool("Edit", file_path="app.py")
    edited.bash("make check")
    assert world.advice() == []
    formatted = world.session()
    formatted.bash("make check", fails="would reformat app.py")
    formatted.bash("make fmt && make check")
    assert world.advice() == ["Run `make fmt` after editing: the checks fail on unformatted files."]


def test_a_variable_is_named_without_its_value(session):
    session.bash("./migrate up", fails="error: DATABASE_URL is not set")
    session.bash("DATABASE_URL=postgres://localhost/app ./migrate up", prints="done")
    assert session.advice() == ["`./migrate up` needs `DATABASE_URL` set in its environment."]


def test_a_wrong_parameter(session):
    refusal = "<tool_use_error>InputValidationError: An unexpected parameter `file` was provided</tool_use_error>"
    session.tool("Grep", pattern="main", file="a.py", fails=refusal)
    session.tool("Grep", pattern="main", path="a.py")
    assert session.advice() == ["`Grep` has no parameter `file`; `path` worked."]


def test_an_unknown_agent_type(session):
    session.tool("Agent", subagent_type="reviewer", description="Review", fails="Agent type 'reviewer' not found.")
    session.tool("Agent", subagent_type="team:reviewer", description="Review")
    assert session.advice() == ["There is no `reviewer` agent type; `team:reviewer` worked."]


def test_an_unknown_skill(session):
    session.tool("Skill", skill="rebase", fails="<tool_use_error>Unknown skill: rebase</tool_use_error>")
    session.bash("git rebase main")
    assert session.advice() == ["There is no `rebase` skill; `git rebase` worked."]


def test_a_file_too_large_to_read(session):
    path = f"{session.cwd}/schema.sql"
    session.tool("Read", file_path=path, fails="File content (31000 tokens) exceeds maximum allowed tokens (25000).")
    session.tool("Read", file_path=path, offset=1, limit=200)
    assert session.advice() == ["`schema.sql` is too large to Read whole: use `offset` and `limit`, or Grep."]


def test_a_guessed_path_is_advice_only_once_it_recurs(world):
    def guess():
        session = world.session()
        session.tool("Read", file_path=f"{world.project}/src/parse.py", fails="File does not exist.")
        session.tool("Read", file_path=f"{world.project}/src/parser.py")

    guess()
    assert [(lesson.points, lesson.status) for lesson in world.learn()] == [(3, "logged")]
    guess()
    assert [(x.points, x.advice) for x in world.learn()] == [
        (8, "There is no `src/parse.py`; it is `parser.py` in that folder.")
    ]


def test_settings_under_their_usual_name_are_advice_at_once(session):
    session.tool("Read", file_path=f"{session.cwd}/lint.yml", fails="File does not exist.")
    session.tool("Read", file_path=f"{session.cwd}/lint.yaml")
    assert session.advice() == ["There is no `lint.yml`; it is `lint.yaml`."]


def test_a_refusal_in_an_unknown_grammar_is_never_definite(session):
    session.bash("./report", fails="There is more than one region here.")
    session.bash("./report --region north", prints="42")
    [lesson] = session.world.learn()
    assert (lesson.points, lesson.status) == (7, "waiting")
    assert lesson.fix.advice == "`./report` failed; it worked with `--region <region>`."


@pytest.mark.parametrize("rerun", ["./report --verbose", "./report --only a", "./report other.csv", "DEBUG=1 ./report"])
def test_asking_for_something_else_cures_nothing(session, rerun):
    session.bash("./report", fails="There is more than one of them here.")
    session.bash(rerun, prints="42")
    assert session.advice() == []


def test_an_install_is_known_by_the_sequence_whatever_the_error(session):
    session.bash("bun run check", fails="Toolchain shim gave up on that one")
    session.bash("bun install", prints="Done")
    session.bash("bun run check", prints="ok")
    assert session.advice()[0].startswith("Run `bun install` before `bun run check`")


def test_another_route_is_a_lesson_once_a_second_session_needs_it(world):
    for expected in (3, 8):
        session = world.session()
        session.bash("gh api repos/a/b/pulls/7/notes/90210", fails="gh: Not Found (HTTP 404)")
        session.bash("gh api repos/a/b/pulls/notes/90210", prints='{"id": 90210}')
        [lesson] = world.learn()
        assert lesson.points == expected, lesson
    assert lesson.fix.advice == "`gh api` gets 404 for `/pulls/<id>/notes`; `/pulls/notes` worked."


def test_an_error_that_no_rule_knows_is_a_lesson_once_a_second_session_meets_it(world):
    for advice in ([], ["`./check` failed; `uv run ./check` worked."]):
        session = world.session()
        session.bash("./check", fails=f"The toolchain at /tmp/{session.id} is of the wrong vintage")
        session.bash("uv run ./check", prints="fine")
        assert world.advice() == advice


def test_a_private_repository_needs_gh(session):
    session.tool("WebFetch", url="https://github.com/a/b/pull/77", fails="Request failed with status code 404")
    session.bash("gh pr view 77", prints="open")
    assert session.advice() == ["`WebFetch` cannot see private GitHub repositories: use `gh`."]


def test_a_value_of_the_wrong_shape(session):
    session.tool("mcp__tracker__link", title="Docs", parent="APP-5", fails="The parent is not a valid identifier")
    session.tool("mcp__tracker__link", title="Docs", parent="0b8f1c2e-7d3a-4e5f-9a6b-1c2d3e4f5a6b")
    assert session.advice() == ["`mcp__tracker__link` failed; `parent` worked with a UUID."]


def test_a_flag_that_only_its_place_speaks_for_is_never_swapped_in_unasked(session):
    session.bash("./shipit push --gently", fails="unknown flag: --gently")
    session.bash("./shipit push --rolling", prints="pushed")
    [lesson] = session.world.learn()
    assert (lesson.status, lesson.fix.proof, lesson.advice) == ("waiting", "", "`./shipit push` has no `--gently`.")


def test_a_value_is_not_told(session):
    session.bash("cargo build -p engine", fails="error: package ID specification `engine` did not match any packages")
    session.bash("cargo build -p app-engine 2>&1 | tail", prints="Finished")
    [lesson] = session.world.learn()
    assert "engine" not in lesson.advice + lesson.fix.advice


def test_a_step_that_the_error_asks_for(session):
    session.bash("terraform validate 2>&1 | tail", prints='Error: Module not installed. Run "terraform init" first.')
    session.bash("terraform init && terraform validate", prints="Success!")
    assert session.advice()[0].startswith("Run `terraform init` before `terraform validate`")


def test_a_step_that_a_script_only_echoes_is_not_asked_for(session):
    session.bash("npm test", fails="> npm run db:setup && jest\nSomething else went wrong")
    session.bash("npm run db:setup && npm test", prints="ok")
    assert session.advice() == []


def test_a_launcher_that_we_do_not_know(session):
    session.bash("cabal build all", fails="bash: cabal: command not found", code=127)
    session.bash("nix develop -c cabal build all", prints="Up to date")
    assert session.advice() == ["Run `cabal` as `nix develop -c cabal`: it is not on PATH."]


def test_a_standing_refusal(session):
    session.bash("gh pr review 7 --approve", fails="failed to create review: Can not approve your own pull request")
    session.bash("gh pr review 7 --comment -b fine")
    assert session.advice() == ["GitHub refuses a verdict on your own pull request: review it with `--comment`."]


def test_a_glob_that_merely_matched_nothing_is_no_lesson(session):
    session.bash("ls docs/NOTES*", fails="(eval):1: no matches found: docs/NOTES*")
    session.bash("ls docs", prints="index.md")
    assert session.world.learn() == []


def anomalies(world):
    return [
        (lesson.best.cause.split()[0], lesson.points, lesson.status) for lesson in world.learn() if lesson.points > 1
    ]


def test_over_three_retries_are_logged(session):
    for _ in range(4):
        session.bash("./sync", fails="it broke")
    assert anomalies(session.world) == []
    session.bash("./sync", fails="it broke")
    assert anomalies(session.world) == [("retries", 3, "logged")]


def test_a_pivot_is_logged(session):
    for option in ("-a", "-b", "-c"):
        session.bash(f"unpack {option} data.bin", fails="it broke")
    session.bash("binwalk data.bin", prints="found")
    assert anomalies(session.world) == [("pivot", 3, "logged")]


def test_drift_is_logged(session):
    for program in ("one", "two", "three", "four", "five"):
        session.bash(f"./{program}", fails="it broke")
    assert anomalies(session.world) == [("drift", 3, "logged")]


@pytest.mark.parametrize(("before", "lessons"), [(199, 1), (2000, 0)])
def test_only_so_many_commands_of_a_line_are_looked_at(session, before, lessons):
    session.bash("./shipit push --target qa", fails="Error: unknown flag: --target")
    session.bash("true; " * before + "./shipit push --env qa", prints="Pushed.")
    assert len(session.advice()) == lessons


@pytest.mark.parametrize("usage", ["", "usage:  "])
def test_a_program_s_name_typed_twice_costs_no_other_lesson(session, usage):
    session.bash("cargo cargo build", fails=f"error: no such command: `cargo`\n{usage}")
    session.bash("./shipit push --target qa", fails=f"Error: unknown flag: --target\n{usage}")
    session.bash("./shipit push --env qa", prints="Pushed.")
    assert session.advice() == ["`./shipit push` has no `--target`; `--env` worked."]
