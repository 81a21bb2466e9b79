"""From a session's failure to the skill's file, and back."""

import os
import re
import shutil
from datetime import timedelta

import pytest

from analyzer import pipeline
from analyzer.documents.section import END, HEADING, START
from analyzer.hook import notices
from analyzer.store import changes as store
from analyzer.store import database, lessons

PUSH = "Deploy with `./shipit push --target <name>`.\n"


def stumble(session, skill, command="./shipit push", name=None):
    if skill:
        session.load(skill, name)
    session.bash(f"{command} --target staging", fails="Error: unknown flag: --target")
    session.bash(f"{command} --env staging", prints="done")


def no_python(session, skill):
    if skill:
        session.load(skill)
    session.bash("python build.py", fails="bash: python: command not found", code=127)
    session.bash("python3 build.py", prints="built")


def on_windows(session, skill):
    """The program is missing on this machine alone, so the skill's own line must stay."""
    if skill:
        session.load(skill)
    session.bash("python build.py", fails="bash: python: command not found", code=127)
    session.bash("py build.py", prints="built")


def old_route(session):
    session.bash("curl -f https://api.example.com/v1/items", fails="curl: (22) The requested URL returned error: 404")
    session.bash("curl -f https://api.example.com/v2/items", prints="[]")


def proposal(reason):
    with database.reading() as db:
        (change,) = store.select(db, "proposed")
    assert reason in change.reason
    return change


def changes(world):
    return world.json("changes")["changes"]


def test_a_flag_is_mended_and_an_undo_lasts(world, session):
    skill = world.skill("deploy", PUSH)
    original = skill.read_bytes()
    stumble(session, skill)
    world.run("replay")
    assert skill.read_bytes() == original.replace(b"--target", b"--env")
    (change,) = changes(world)
    assert (change["status"], change["path"]) == ("applied", str(skill))
    assert "+… `./shipit push --env <name>`" in change["diff"]

    world.run("undo", change["id"][:5])
    assert skill.read_bytes() == original
    stumble(world.session(), skill)
    world.run("replay")
    assert skill.read_bytes() == original
    assert [change["status"] for change in changes(world)] == ["undone"]


def test_the_user_is_told_once(world, session):
    stumble(session, world.skill("deploy", PUSH))
    world.learn()
    (notice,) = [text for text in notices.take() if "undo" in text]
    assert f"skillmend undo {changes(world)[0]['id']}" in notice
    stumble(world.session(), world.project / ".claude/skills/deploy/SKILL.md")
    world.learn()
    assert notices.take() == []


def test_a_cause_on_this_machine_becomes_a_note_that_a_person_may_reword_or_delete(world, session):
    skill = world.skill("build", "Run `python build.py`.\n", personal=True)
    original = skill.read_text()
    on_windows(session, skill)
    (lesson,) = world.learn()
    assert skill.read_text() == original
    world.run("apply", proposal("adds a note").id)
    assert "`py`" in lesson.advice
    assert skill.read_text() == f"{original}\n{START}\n{HEADING}\n- {lesson.advice} [{lesson.id}]\n{END}\n"

    for theirs in (original, skill.read_text().replace("`py`", "`py -3`")):
        skill.write_text(theirs)
        on_windows(world.session(), skill)
        world.learn()
        assert skill.read_text() == theirs and len(changes(world)) == 1
    assert "stays as you left it" in world.run("undo", lesson.id).stdout
    assert skill.read_text() == theirs


def test_another_program_is_only_proposed(world, session):
    no_python(session, skill := world.skill("build", "Run `python build.py`.\n"))
    world.learn()
    assert "python3" not in skill.read_text()
    world.run("apply", proposal("nothing proves").id)
    assert skill.read_text().endswith("Run `python3 build.py`.\n")


def test_a_route_is_mended_only_on_the_server_that_refused_it(world, session):
    skill = world.skill("api", "`curl https://a.example.com/v1/items`\n\n`curl https://b.example.com/v1/items`\n")
    original = skill.read_text()
    session.load(skill)
    session.bash("curl -f https://a.example.com/v1/items", fails="curl: (22) The requested URL returned error: 404")
    session.bash("curl -f https://a.example.com/v2/items", prints="[]")
    world.learn()
    assert skill.read_text() == original.replace("v1", "v2", 1)


def test_odd_bytes_mode_and_links_stay(world, session):
    real = world.project / "shared" / "SKILL.md"
    real.parent.mkdir()
    skill = world.skill("deploy", PUSH)
    stumble(session, skill)
    original = b"\xef\xbb\xbf---\r\n# mine\r\nname:   deploy\r\n---\r\ncaf\xe9\n\r\n`./shipit push --target <name>`"
    real.write_bytes(original)
    real.chmod(0o640)
    skill.unlink()
    skill.symlink_to(real)
    world.learn()
    assert real.read_bytes() == original.replace(b"--target", b"--env")
    assert skill.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert list(real.parent.iterdir()) == [real]
    written = real.stat().st_mtime_ns
    world.run("replay")
    assert real.stat().st_mtime_ns == written


def test_a_skill_that_links_out_of_the_project_needs_approval(world, session):
    stumble(session, skill := world.skill("deploy", PUSH))
    link_to("../dotfiles/SKILL.md")(world, skill)
    world.learn()
    world.run("apply", proposal("another project").id)
    assert "--env" in skill.read_text() and skill.is_symlink()


def test_only_the_loaded_skill_of_that_name_changes(world, session):
    others = [world.skill("deploy", PUSH, personal=True), world.skill("unloaded", PUSH)]
    stumble(session, loaded := world.skill("deploy", PUSH))
    world.learn()
    assert "--env" in loaded.read_text()
    assert all(PUSH in other.read_text() for other in others)


def test_each_skill_that_taught_the_mistake_is_mended(world):
    skills = [world.skill(name, PUSH) for name in ("deploy", "release")]
    for skill in skills:
        stumble(world.session(), skill)
    (lesson,) = world.learn()
    assert all("--env" in skill.read_text() for skill in skills)
    world.run("undo", lesson.id)
    assert all(PUSH in skill.read_text() for skill in skills)


def link_to(target):
    def link(world, skill):
        real = world.project / target
        real.parent.mkdir(parents=True, exist_ok=True)
        skill.rename(real)
        skill.symlink_to(real)

    return link


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda world, skill: skill.chmod(0o444), "read-only"),
        (lambda world, skill: os.link(skill, world.root / "twin"), "hard links"),
        (lambda world, skill: skill.write_text(f"{PUSH}\n{START}\n"), "markers"),
        (lambda world, skill: skill.write_text(f"<<<<<<< a\n{PUSH}=======\n>>>>>>> b\n"), "conflict"),
        (lambda world, skill: skill.write_text(PUSH + "a" * 2**20), "over 1 MiB"),
        (lambda world, skill: skill.write_text(PUSH, encoding="utf-16"), "not UTF-8"),
        (link_to("constitution.md"), "never changes"),
        (link_to(".claude/agents/deploy.md"), "never changes"),
        (link_to(".codex/agents/deploy.md"), "never changes"),
        (link_to(".gemini/hooks/deploy.md"), "never changes"),
        (link_to("../home/.gemini/agents/deploy.md"), "never changes"),
        (link_to("../home/.gemini/extensions/ship/agents/deploy.md"), "belongs to a plugin"),
        (link_to("hooks/deploy.md"), "never changes"),
        (link_to(".claude/settings.json"), "never changes"),
    ],
)
def test_a_file_that_may_not_be_written_is_not_even_on_request(world, session, spoil, reason):
    stumble(session, skill := world.skill("deploy", PUSH))
    spoil(world, skill)
    original = skill.read_bytes()
    world.learn()
    change = proposal(reason)
    refused = world.run("apply", change.id, check=False)
    assert refused.returncode == 1 and reason in refused.stderr
    assert skill.read_bytes() == original


def test_no_folder_is_made_for_a_skill_that_is_gone(world, session):
    stumble(session, world.skill("deploy", PUSH))
    shutil.rmtree(world.project / ".claude")
    world.learn()
    assert world.run("apply", proposal("gone").id, check=False).returncode == 1
    assert list(world.project.iterdir()) == []


def cached_skill(world):
    path = world.claude / "plugins/cache/market/ship/1.0/skills/deploy/SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_text(PUSH)
    return path


def test_a_plugins_skill_is_never_written(world, session):
    namesake = world.skill("deploy", PUSH)
    stumble(session, skill := cached_skill(world), name="ship:deploy")
    world.learn()
    with database.reading() as db:
        (change,) = store.of_file(db, str(skill))
    assert change.status == "proposed" and "skillmend upstream" in change.reason
    assert f"skillmend upstream {change.id}" in world.run("apply", change.id, check=False).stderr
    assert skill.read_text() == PUSH and PUSH in namesake.read_text()


def test_a_plugins_source_in_this_repository_is_proposed_instead(world, session):
    source = world.project / "ship/skills/deploy/SKILL.md"
    for folder in (source.parent, world.project / ".git", world.project / "ship/.claude-plugin"):
        folder.mkdir(parents=True)
    (world.project / ".git/HEAD").touch()
    (world.project / "ship/.claude-plugin/plugin.json").write_text('{"name": "ship"}')
    source.write_text(PUSH)
    stumble(session, skill := cached_skill(world), name="ship:deploy")
    world.learn()
    world.run("apply", proposal("plugin").id)
    assert "--env" in source.read_text() and skill.read_text() == PUSH


def test_a_personal_skill_gets_only_fixes_that_hold_everywhere(world, session):
    skill = world.skill("deploy", f"{PUSH}\nThen `curl https://api.example.com/v1/items`.\n", personal=True)
    stumble(session, skill)
    old_route(session)
    world.learn()
    assert PUSH in skill.read_text() and "/v2/items" in skill.read_text()
    world.run("apply", proposal("personal skill").id)
    assert "--target" not in skill.read_text()


def test_an_undo_holds_against_another_projects_lesson(world, session):
    session.load(skill := world.skill("api", "`curl https://api.example.com/v1/items`\n", personal=True))
    old_route(session)
    world.run("undo", world.learn()[0].id)
    (other := world.root / "other").mkdir()
    (later := world.session(other)).load(skill)
    old_route(later)
    assert len(world.learn()) == 2
    assert "/v1/items" in skill.read_text()


def test_a_skill_that_links_to_an_instruction_file_needs_approval(world, session):
    stumble(session, skill := world.skill("deploy", PUSH))
    link_to("CLAUDE.md")(world, skill)
    world.learn()
    proposal("only a SKILL.md")


def test_a_skill_loaded_long_ago_is_only_proposed(world):
    world.clock -= timedelta(days=30)
    stumble(world.session(), world.skill("deploy", PUSH))
    world.learn()
    proposal("30 days")


def test_dropping_a_flag_is_only_proposed(world, session):
    session.load(skill := world.skill("deploy", "`./shipit push --quick -v`\n"))
    session.bash("./shipit push --quick -v", fails="Error: unknown flag: --quick")
    session.bash("./shipit push -v", prints="done")
    world.learn()
    world.run("apply", proposal("nothing proves").id)
    assert "`./shipit push -v`" in skill.read_text()


def test_a_command_that_the_client_runs_is_altered_only_on_request(world, session):
    stumble(session, skill := world.skill("deploy", "Now: !`./shipit push --target x`\n"))
    world.learn()
    assert "--target" in skill.read_text()
    world.run("apply", proposal("the client itself runs").id)
    assert skill.read_text().endswith("Now: !`./shipit push --env x`\n")


def test_a_skill_that_its_owner_mended_first_is_left_alone(world, session):
    stumble(session, skill := world.skill("deploy", PUSH))
    skill.write_text("`./shipit push --stage x`\n")
    world.learn()
    assert skill.read_text() == "`./shipit push --stage x`\n" and changes(world) == []


def test_what_was_proposed_never_applies_itself_and_a_rejection_lasts(world, session):
    world.data.mkdir()
    (world.data / "config.toml").write_text("auto_patch = false\n")
    stumble(session, skill := world.skill("deploy", PUSH))
    world.learn()
    (world.data / "config.toml").unlink()
    stumble(world.session(), skill)
    world.learn()
    world.run("reject", proposal("auto_patch is off").id)
    stumble(world.session(), skill)
    world.learn()
    assert PUSH in skill.read_text()
    assert [change["status"] for change in changes(world)] == ["rejected"]


@pytest.mark.parametrize("each_turn", [True, False])
def test_a_session_patches_three_times_in_transcript_order(world, session, each_turn):
    programs = ["./zeta", "./alpha", "./omega", "./beta", "./gamma"]
    skill = world.skill("deploy", "".join(f"- `{program} push --target x`\n" for program in programs))
    session.load(skill)
    for program in programs:
        stumble(session, None, command=f"{program} push")
        if each_turn:
            world.learn()
    world.learn()
    assert re.findall(r"(\./\w+) push --env", skill.read_text()) == programs[:3]
    assert [change["status"] for change in changes(world)] == ["applied"] * 3 + ["proposed"] * 2


def test_a_refuted_lesson_proposes_its_undo(world, session):
    stumble(session, skill := world.skill("deploy", PUSH))
    world.learn()
    world.session().bash("./shipit push --target staging", prints="done")
    assert world.learn()[0].status == "withdrawn"
    assert "--env" in skill.read_text()
    undo = proposal("take back")
    assert "-… `./shipit push --env <name>`" in undo.diff
    world.run("apply", undo.id)
    assert PUSH in skill.read_text()
    assert [change["status"] for change in changes(world)] == ["undone", "undone"]


def test_a_risky_fix_waits_and_apply_releases_it(world, session):
    session.load(skill := world.skill("tidy", "`./shipit remove --quick <name>`\n"))
    session.bash("./shipit remove --quick web", fails="Error: unknown flag: --quick")
    session.bash("./shipit remove --now web", prints="done")
    (lesson,) = world.learn()
    proposal("nothing proves")
    assert lesson.status == "waiting" and "--now" not in lesson.advice + skill.read_text()
    world.run("apply", lesson.id)
    assert "`./shipit remove --now <name>`" in skill.read_text() and "--now" in world.advice()[0]


def test_a_noted_lesson_is_proposed_to_its_skill(world, session):
    skill = world.skill("build", "Build it.\n")
    no_python(session, skill)
    (lesson,) = world.learn()
    with pipeline.editing() as db:
        lessons.decide(db, lesson.id, "noted", str(skill.parent))
    world.run("apply", proposal("while the skill is in use").id)
    assert "`python3`" in skill.read_text()


def test_a_save_between_our_read_and_our_write_wins(world, session, monkeypatch):
    stumble(session, skill := world.skill("deploy", PUSH))
    theirs = f"{PUSH}Mine.\n"
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copystat", lambda *_: skill.write_text(theirs))
        world.learn()
    world.learn()
    proposal("saved while")
    assert skill.read_text() == theirs and list(skill.parent.iterdir()) == [skill]


def test_none_of_a_skills_other_words_is_stored(world, session):
    body = "Log in as walrus.\n`PASS=tangerine ./shipit push --target x --token marzipan` or cornflake\nAsk gherkin.\n"
    stumble(session, skill := world.skill("deploy", body))
    world.learn()
    assert "--env" in skill.read_text()
    world.run("undo", changes(world)[0]["id"])
    assert body in skill.read_text()
    stored = b"".join(path.read_bytes() for path in world.data.rglob("*") if path.is_file())
    assert b"--env" in stored and not re.search(b"walrus|tangerine|marzipan|cornflake|gherkin", stored)


@pytest.mark.parametrize("command", ["apply", "reject", "undo"])
def test_an_unknown_id_is_one_line(world, command):
    done = world.run(command, "nope", check=False)
    assert done.returncode == 1
    assert done.stderr == "skillmend: No change or lesson has the id 'nope'. `skillmend changes` lists them.\n"


def test_a_column_is_not_renamed_in_a_query_that_reads_several_tables(world, session):
    others = (
        '`psql -c "select t.name from users u join teams t on true"`\n'
        '`psql -c "select t.name from users u, teams t"`\n'
        '`psql -c "select name from teams where id in (select team from users)"`\n'
    )
    session.load(skill := world.skill("db", f'`psql -c "select name from users order by id, age"`\n{others}'))
    session.bash('psql -c "select name from users"', fails='ERROR:  column "name" does not exist')
    session.bash('psql -c "select login from users"', prints="1 row")
    world.learn()
    world.run("apply", proposal("nothing proves").id)
    assert skill.read_text().endswith(f'select login from users order by id, age"`\n{others}')


def mended(world, skill):
    world.learn()
    for change in world.json("changes", "--all")["changes"]:
        world.run("apply", change["id"])
    return skill.read_text()


def test_a_retired_model_is_replaced_wherever_it_stands(world, session):
    skill = world.skill("ask", "| Default | `heron-large-3` |\n\nRun `./ask -m <model>`.\n")
    session.load(skill)
    session.bash("./ask -m heron-large-3", fails="Error: model heron-large-3 was not found")
    session.bash("./ask -m heron-large-4", prints="Hello.")
    assert "| Default | `heron-large-4` |" in mended(world, skill)


def test_a_script_that_was_found_in_the_skills_folder_gets_its_path(world, session):
    skill = world.skill("slides", "Run `bash scripts/check.sh`.\n", personal=True)
    (skill.parent / "scripts").mkdir()
    (skill.parent / "scripts" / "check.sh").touch()
    session.load(skill)
    session.bash("bash scripts/check.sh", fails="bash: scripts/check.sh: No such file or directory", code=127)
    session.bash(f"cd {skill.parent} && bash scripts/check.sh", prints="ready")
    assert "`bash ${CLAUDE_SKILL_DIR}/scripts/check.sh`" in mended(world, skill)


def test_a_subcommand_with_a_dot_is_mended(world, session):
    skill = world.skill("plan", "Run `planner begin.stage <number>`.\n")
    session.load(skill)
    session.bash("planner begin.stage 3", fails="Error: Unknown command: begin.stage")
    session.bash("planner begin stage 3", prints="begun")
    assert "`planner begin stage <number>`" in mended(world, skill)


def test_a_path_in_its_authors_home_becomes_the_skills_own(world, session):
    skill = world.skill("look", "Run `node /Users/author/look/bin/look.js doctor`.\n", personal=True)
    (skill.parent / "bin").mkdir()
    (skill.parent / "bin" / "look.js").touch()
    session.load(skill)
    missing = "/Users/author/look/bin/look.js"
    session.bash(f"node {missing} doctor", fails=f"Error: Cannot find module '{missing}'")
    session.bash(f"node {skill.parent}/bin/look.js doctor", prints="fine")
    assert "`node ${CLAUDE_SKILL_DIR}/bin/look.js doctor`" in mended(world, skill)


def test_a_moved_script_that_needs_an_interpreter_is_mended_on_lines_that_have_one_too(world, session):
    skill = world.skill("theme", "Run `bin/theme.py new <name>`, and later `python3 bin/theme.py check`.\n")
    (world.project / "tools").mkdir()
    (world.project / "tools" / "theme.py").touch()
    session.load(skill)
    session.bash("bin/theme.py new dusk", fails="bash: bin/theme.py: No such file or directory", code=127)
    session.bash("python3 tools/theme.py new dusk", prints="made")
    assert "`python3 tools/theme.py new <name>`, and later `python3 tools/theme.py check`" in mended(world, skill)


def test_a_group_of_subcommands_that_works_with_one_of_them_refutes_nothing(world, session):
    skill = world.skill("work", "Look with `quilt agent status`.\n")
    session.load(skill)
    session.bash("quilt agent status", fails="Usage: quilt agent status [OPTIONS] COMMAND\n\nCommands:\n  validate")
    session.bash("quilt agent status validate", prints="valid")
    session.bash("quilt agent tasks --help", prints="Commands:\n  move\n  status   Show each package")
    session.bash("quilt agent tasks status", prints="one is done")
    assert "`quilt agent tasks status`" in mended(world, skill)


def test_a_second_try_on_the_way_to_the_fix_adds_no_proposal_for_the_same_line(world, session):
    skill = world.skill("theme", "Run `scripts/theme.py <name>`.\n", personal=True)
    (script := skill.parent / "scripts" / "theme.py").parent.mkdir()
    script.touch()
    session.load(skill)
    session.bash("scripts/theme.py dusk", fails="bash: scripts/theme.py: No such file or directory", code=127)
    session.bash(f"{script} dusk", fails=f"bash: {script}: Permission denied", code=126)
    session.bash(f"python3 {script} dusk", prints="made")
    assert len(world.learn()) == 2

    [change] = world.json("changes")["changes"]
    assert "+Run `python3 ${CLAUDE_SKILL_DIR}/scripts/theme.py <name>`." in change["diff"]

    world.run("reject", change["id"])
    skill.write_text(f"{skill.read_text()}\nMore.\n")
    session.bash("ls")
    world.learn()
    assert [one["status"] for one in world.json("changes")["changes"]] == ["rejected"]


def test_a_form_that_was_refused_on_the_way_to_the_fix_refutes_nothing(world, session):
    skill = world.skill("check", "Run `make test`.\n")
    (world.project / "indexer").mkdir()
    session.load(skill)
    session.bash("make test", fails="make: *** No rule to make target 'test'.  Stop.", code=2)
    session.bash("make test-unit", fails="make: *** No rule to make target 'test-unit'.  Stop.", code=2)
    session.bash("make -C indexer test-unit", prints="58 passed")
    assert "withdrawn" not in [lesson.status for lesson in world.learn()]
    assert "`make -C indexer test-unit`" in mended(world, skill)
