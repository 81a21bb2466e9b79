"""Two teammates with separate homes and one bare remote, and one person with several clones."""

import json
import os
import shutil
import subprocess

import pytest

from analyzer.detect import rulebook
from analyzer.hook import advise, repository
from analyzer.team import shareable
from tests.builder import World
from tests.hooking import SKILL, stumble

NOTES = "# App\n\nBe brief.\n"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, message="Work"):
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", message)


def start_repository(folder, remote=None):
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-b", "main")
    (folder / "CLAUDE.md").write_text(NOTES)
    commit(folder, f"Start {folder.name} for {remote}")
    if remote:
        git(folder, "remote", "add", "origin", remote)


def brief(folder):
    return advise.context({"hook_event_name": "SessionStart", "cwd": str(folder), "client": "claude"})


def renamed_script(session, old="typecheck", new="type-check"):
    session.bash(f"npm run {old}", fails=f'npm error Missing script: "{old}"')
    session.bash(f"npm run {new}", prints="ok")


def not_on_path(session, program, working):
    session.bash(f"{program} src", fails=f"bash: {program}: command not found", code=127)
    session.bash(f"{working} src", prints="ok")


class Teammate(World):
    """A home of their own, with a clone in it."""

    def __init__(self, root, remote):
        super().__init__(root)
        git(root, "clone", remote, self.project)
        self.instructions = self.project / "CLAUDE.md"

    def run(self, *args, **options):
        environment = os.environ | {"HOME": str(self.home), "CLAUDE_CONFIG_DIR": str(self.claude)}
        return super().run(*args, **{"cwd": self.project, "env": environment} | options)

    def export(self, *args):
        self.run("replay")
        return self.run("export", "--write", *args).stdout

    def lesson(self, word):
        self.run("replay")
        return next(lesson for lesson in self.json("lessons")["lessons"] if word in lesson["advice"])

    def share(self):
        commit(self.project)
        git(self.project, "pull", "--no-rebase", "--no-edit")
        git(self.project, "push")

    def edit(self, change):
        self.instructions.write_text("".join(map(change, self.instructions.read_text().splitlines(keepends=True))))


@pytest.fixture
def team(world):
    git(world.root, "init", "--bare", "-b", "main", remote := world.root / "app.git")
    start_repository(world.project, remote)
    git(world.project, "push", "origin", "main")
    return Teammate(world.root / "one", remote), Teammate(world.root / "two", remote)


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "git@github.com:Acme/App.git",
            "https://github.com/acme/app",
            "https://me:s3cr/et@github.com/acme/app.git/",
            "ssh://git@ssh.github.com:443/acme/app.git",
            "https://github.com/acme/app?token=s3cret",
        ),
        ("git@ssh.dev.azure.com:v3/acme/shop/app", "https://acme@dev.azure.com/acme/shop/_git/app"),
        ("/srv/app.git", "file:///srv/app.git", "../srv/app"),
    ],
)
def test_a_remote_is_the_same_however_it_is_spelled(spellings):
    (address,) = {repository.address(url, "/work") for url in spellings}
    assert address.endswith("/app")


def test_clones_and_worktrees_share_lessons_and_other_repositories_do_not(world):
    start_repository(world.project, "https://me:s3cret@example.com/acme/app.git")
    start_repository(clone := world.root / "clone", "git@example.com:acme/app")
    start_repository(other := world.root / "other", "git@example.com:rival/app")
    git(clone, "worktree", "add", worktree := world.root / "worktree")
    renamed_script(world.session())
    world.learn()
    assert ["type-check" in brief(folder) for folder in (clone, worktree, other)] == [True, True, False]
    renamed_script(world.session(worktree))
    assert [lesson.sessions for lesson in world.learn()] == [2]
    assert not [path for path in world.data.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_with_no_remote_the_first_commit_tells(world):
    start_repository(world.project)
    git(world.root, "clone", world.project, clone := world.root / "clone")
    start_repository(other := world.root / "other")
    for folder in (world.project, clone, other):
        renamed_script(world.session(folder))
    assert {lesson.project: lesson.sessions for lesson in world.learn()} == {str(world.project): 2, str(other): 1}


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/app"])
def test_a_moved_folder_keeps_its_lessons_and_undo_finds_its_file(world, remote):
    start_repository(world.project, remote)
    stumble(world.session(), world.skill("deploy", SKILL))
    renamed_script(world.session())
    ids = {"--env" in lesson.advice: lesson.id for lesson in world.learn()}
    world.project.rename(moved := world.root / "renamed")
    assert "type-check" in brief(moved)
    assert "If it moved, run this there" in world.run("undo", ids[True], cwd=world.root, check=False).stderr
    world.run("undo", ids[True], cwd=moved)
    assert "--target" in (moved / ".claude/skills/deploy/SKILL.md").read_text()
    renamed_script(world.session(moved))
    stumble(world.session(moved), moved / ".claude/skills/deploy/SKILL.md")
    assert [(lesson.project, lesson.sessions) for lesson in world.learn()] == [(str(moved), 2)] * 2
    assert world.json("show", ids[False])["sessions"] == 2
    assert [change["status"] for change in world.json("changes")["changes"]] == ["undone"]


def test_projects_that_turn_out_to_be_one_merge_with_their_decisions(world):
    start_repository(world.project, "git@example.com:acme/app")
    start_repository(clone := world.root / "clone")
    for folder in (world.project, clone):
        renamed_script(world.session(folder))
        stumble(world.session(folder))
    of_clone = {"--env" in lesson.advice: lesson.id for lesson in world.learn() if lesson.project == str(clone)}
    world.run("reword", of_clone[False], "Check types with `npm run type-check`.")
    world.run("forget", of_clone[True])
    git(clone, "remote", "add", "origin", "https://example.com/acme/app")
    world.session(clone).bash("ls")
    advised = [(lesson.advice, lesson.sessions) for lesson in world.learn() if lesson.status != "forgotten"]
    assert advised == [("Check types with `npm run type-check`.", 2)]
    assert world.json("show", of_clone[False])["project"] == str(world.project)


def test_another_repository_in_the_same_folder_inherits_nothing(world):
    start_repository(world.project, "git@example.com:acme/app")
    renamed_script(world.session())
    world.learn()
    shutil.rmtree(world.project / ".git")
    start_repository(world.project, "git@example.com:rival/shop")
    assert brief(world.project) == ""
    stumble(world.session())
    world.learn()
    start_repository(again := world.root / "again", "git@example.com:acme/app")
    assert [("--env" in text, "type-check" in text) for text in map(brief, (world.project, again))] == [
        (True, False),
        (False, True),
    ]


def test_an_ignored_clone_neither_hears_nor_teaches(world):
    for folder in (world.project, private := world.root / "private"):
        start_repository(folder, "git@example.com:acme/app")
    world.data.mkdir()
    (world.data / "config.toml").write_text(f"ignored_projects = ['{private}']")
    renamed_script(world.session())
    stumble(world.session(private))
    assert ["type-check" in lesson.advice for lesson in world.learn()] == [True]
    assert brief(private) == ""


def test_a_lesson_is_not_told_where_the_files_contradict_it(world):
    for folder, script in ((world.project, "type-check"), (older := world.root / "older", "typecheck")):
        start_repository(folder, "git@example.com:acme/app")
        (folder / "package.json").write_text(json.dumps({"scripts": {script: "tsc"}}, indent=2))
    renamed_script(world.session())
    world.learn()
    assert ("type-check" in brief(world.project), brief(older)) == (True, "")
    assert "contradict" in world.run("export", cwd=older).stdout


def test_an_export_holds_what_is_true_for_everyone(world):
    start_repository(world.project)
    renamed_script(session := world.session())
    not_on_path(session, "ruff", "uv run ruff")
    not_on_path(session, "python", "python3")
    not_on_path(session, "golint", "~/go/bin/golint")
    session.bash("grep -r x --include=*.go .", fails="(eval):1: no matches found: --include=*.go")
    session.bash("grep -r x --include='*.go' .", prints="a.go:x")
    assert len(world.advice()) == 5
    file = world.project / "CLAUDE.md"
    assert "+- Run `ruff` as `uv run ruff`." in world.run("export").stdout
    assert file.read_text() == NOTES
    world.run("export", "--write")
    exported = file.read_text()
    assert exported.startswith(NOTES)
    assert (exported.count("\n- "), "type-check" in exported) == (2, True)
    assert "up to date" in world.run("export", "--write").stdout
    assert file.read_text() == exported
    told = brief(world.project)
    assert ("python3" in told, "ruff" in told, "type-check" in told) == (True, False, False)
    renamed_script(later := world.session())
    not_on_path(later, "ruff", "uv run ruff")
    world.learn()
    assert world.json("changes")["changes"] == []  # the section names the mistakes, and does not teach them


def test_the_rules_that_an_export_leaves_out_exist():
    assert [rulebook.by_id(key).id for key in shareable.RULES_OF_ONE_MACHINE] == list(shareable.RULES_OF_ONE_MACHINE)


@pytest.mark.parametrize("are_neighbours", [False, True])
def test_two_exports_merge_and_neither_undoes_the_other(team, are_neighbours):
    one, two = team
    for name in ("lint", "docs", "unit", "spell", "style", "schema"):
        renamed_script(one.session(), f"{name}check", f"{name}-check")
    one.export()
    one.share()
    two.share()
    renamed_script(two.session(), "lintcheck", "lint-check")
    two.run("reword", two.lesson("lint-check")["id"], "Lint with `npm run lint-check`.")
    assert "up to date" in two.export()
    renamed_script(one.session())
    stumble(two.session(), program="./shipit" if are_neighbours else "./deliver")
    one.export()
    two.export()
    one.share()
    if are_neighbours:  # git cannot order two lines that were added at one place
        with pytest.raises(subprocess.CalledProcessError):
            two.share()
        two.edit(lambda row: "" if row.startswith(("<<<", "===", ">>>")) else row)
    two.share()
    one.share()
    merged = one.instructions.read_text()
    assert (merged.count("\n- "), two.instructions.read_text()) == (8, merged)
    assert ["up to date" in mate.export() for mate in team] == [True, True]


def test_edited_and_deleted_lines_stay_so_for_everyone(team):
    one, two = team
    for mate in team:
        renamed_script(mate.session())
        stumble(mate.session())
    one.export()
    one.edit(lambda row: "" if "shipit" in row else row.replace("worked", "is the one"))
    one.run("reword", one.lesson("type-check")["id"], "Use `type-check`.")
    edited = one.instructions.read_text()
    assert "someone deleted its line" in one.export()
    assert one.instructions.read_text() == edited
    one.export(one.lesson("shipit")["id"])
    commit(one.project)
    one.instructions.write_text(edited)
    one.share()
    two.share()
    assert "someone deleted its line" in two.export()
    assert two.instructions.read_text() == edited


def test_a_line_follows_its_lesson(team):
    one, _ = team
    renamed_script(one.session())
    stumble(one.session())
    one.export()
    one.run("reword", one.lesson("shipit")["id"], "Push with `--env`.")
    one.session().bash("npm run typecheck", prints="ok")
    one.run("replay")
    assert any("offers to remove it" in path.read_text() for path in one.data.glob("notices/exported-*"))
    shown = one.run("export").stdout
    assert "No longer advised, since the failing form works again" in shown
    assert "type-check" in one.instructions.read_text()
    one.export()
    assert [row[:22] for row in one.instructions.read_text().splitlines() if row[:2] == "- "] == [
        "- Push with `--env`. <"
    ]
    one.run("forget", one.lesson("Push")["id"])
    one.export()
    assert "\n- " not in one.instructions.read_text()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff{text}",
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n", "  \n"),
    ],
    ids=["CRLF", "BOM", "no final newline", "trailing spaces"],
)
def test_a_file_as_people_save_it_keeps_its_other_bytes(world, saved):
    file = world.project / "AGENTS.md"
    file.write_text(NOTES)
    renamed_script(world.session())
    world.learn()
    world.run("export", "--write")
    file.write_bytes(before := saved(file.read_text()).encode())
    stumble(world.session())
    world.learn()
    world.run("export", "--write")
    rows = file.read_bytes().splitlines(keepends=True)
    (new,) = [row for row in rows if b"shipit" in row]
    assert b"".join(row for row in rows if row != new) == before
    assert new.endswith(b"\r\n") == (b"\r\n" in before)
    assert not (world.project / "CLAUDE.md").exists()


@pytest.mark.parametrize("text", ["<!-- skillmend-export:start -->\n", "<<<<<<< ours\n", "```sh\nmake\n"])
def test_a_file_in_doubt_is_left_alone(world, text):
    (file := world.project / "CLAUDE.md").write_text(text)
    renamed_script(world.session())
    world.learn()
    assert world.run("export", "--write", check=False).stderr.startswith("skillmend: Cannot export")
    assert file.read_text() == text


def test_confirming_and_rewording_outlast_a_replay(world):
    (session := world.session()).bash("./ctl roll web", fails='Error: unknown command "roll" for "ctl"')
    session.bash("./ctl bounce web", prints="ok")
    (lesson,) = world.learn()
    assert "bounce" not in brief(world.project)
    assert "bounce" in world.run("confirm", lesson.id).stdout
    assert "bounce" in brief(world.project)
    world.run("reword", lesson.id, "Restart", "with `./ctl bounce`,", "--not", "roll.")
    world.session().bash("./ctl roll web", prints="ok")
    for path in world.data.glob("skillmend.db*"):
        path.unlink()
    (lesson,) = world.learn()
    assert (lesson.status, lesson.advice) == ("confirmed", "Restart with `./ctl bounce`, --not roll.")
    assert lesson.advice in brief(world.project)


def test_neither_lets_a_secret_or_a_bypass_through(world):
    stumble(session := world.session())
    session.bash("git commit -m x", fails="husky - pre-commit script failed (code 1)")
    session.bash("git commit -m x --no-verify", prints="[main 1a2b3c4] x")
    ids = {lesson.status: lesson.id for lesson in world.learn()}
    refusals = {
        ("reword", ids["confirmed"], "Use the password hunter2."): "secret",
        ("reword", ids["confirmed"], "Run `git push --no-verify`."): "bypass",
        ("reword", ids["confirmed"], " "): "empty",
        ("confirm", ids["withheld"]): "bypass",
    }
    for arguments, word in refusals.items():
        assert word in world.run(*arguments, check=False).stderr
    assert world.advice() == ["`./shipit push` has no `--target`; `--env` worked."]
