"""What `review` asks, in which order and where, and that every command counts alike."""

import os
import pty
import re
import subprocess
from contextlib import suppress

from tests.builder import PROGRAM
from tests.hooking import SKILL, stumble
from tests.test_review import say

STALE = "Check with `npm run typecheck`.\n"


def renamed_script(session):
    session.bash("npm run typecheck", fails='npm error Missing script: "typecheck"')
    session.bash("npm run type-check", prints="ok")


def unproven_fix(session):
    session.bash("./ctl roll web", fails='Error: unknown command "roll" for "ctl"')
    session.bash("./ctl bounce web", prints="ok")


def stale_in_two_files(world):
    files = [world.project / "CLAUDE.md", world.skill("check", STALE)]
    files[0].write_text(STALE)
    renamed_script(world.session())
    return files


def test_a_project_sees_its_own_items_and_all_shows_the_rest(world):
    (other := world.root / "other").mkdir()
    (other / "CLAUDE.md").write_text(STALE)
    renamed_script(world.session(other))
    unproven_fix(world.session())
    world.learn()
    assert [item["path"] for item in world.json("review")["queue"]] == [""]
    assert "Other projects have 1 question: `skillmend review --all`." in world.run("review", stdin="q\n").stdout
    assert "Other projects have 1 change: `skillmend changes --all`." in world.run("changes").stdout
    assert "has 2 questions for you; 1 of them here" in world.run().stdout
    for arguments, folder in ((["--all"], world.project), ([], world.root)):
        assert len(world.json("review", *arguments, cwd=folder)["queue"]) == 2
        assert len(world.json("changes", *arguments, cwd=folder)["changes"]) == 1


def test_a_stale_line_comes_first_and_one_answer_mends_every_file(world):
    unproven_fix(world.session())
    unproven_fix(world.session())
    files = stale_in_two_files(world)
    world.learn()
    shown = world.run("review", stdin="apply\nskip\n").stdout
    assert "[1/2] There is no `typecheck` script" in shown
    assert ["type-check" in path.read_text() for path in files] == [True, True]


def test_one_answer_rejects_the_edit_to_every_file(world):
    files = stale_in_two_files(world)
    world.learn()
    world.run("review", stdin="reject\n")
    assert [change["status"] for change in world.json("changes")["changes"]] == ["rejected"] * 2
    assert ["type-check" in path.read_text() for path in files] == [False, False]


def test_the_install_the_status_the_list_the_review_and_the_report_agree(world):
    stale_in_two_files(world)
    unproven_fix(session := world.session())
    session.prompt("No, always use pnpm for packages.")  # said once, it is no question yet
    session.bash("git commit -m x", fails="husky - pre-commit script failed (code 1)")
    session.bash("git commit -m x --no-verify", prints="[main 1a2b3c4] x")
    say(world, "Write the changelog first.")
    installed, status = world.run("install", "--learn").stdout, world.run().stdout
    assert len(world.json("lessons")["lessons"]) == 5
    assert "3 lessons (1 confirmed, 2 waiting)" in installed
    assert "3: 1 confirmed, 2 waiting" in status
    assert len(re.findall(r"(?m)^[0-9a-f]{10} ", world.run("lessons").stdout)) == 3
    assert "<dt>Lessons</dt><dd><b>3</b>" in world.run("report", "-o", "-").stdout
    assert installed.splitlines()[-1] == status.splitlines()[-1] == "`skillmend review` has 3 questions for you."
    assert "[1/3]" in world.run("review", stdin="q\n").stdout


def test_nothing_suggests_applying_an_edit_to_a_plugin(world):
    (skill := world.claude / "plugins/cache/market/kit/1.0/skills/deploy/SKILL.md").parent.mkdir(parents=True)
    skill.write_text(f"---\nname: deploy\n---\n{SKILL}")
    stumble(world.session(), skill)
    (lesson,) = world.learn()
    texts = [world.run(*command, stdin="q\n").stdout for command in (["changes"], ["show", lesson.id], ["review"])]
    texts += [world.run("report", "-o", "-").stdout, *(path.read_text() for path in world.data.rglob("*.md"))]
    assert all("skillmend upstream" in text for text in texts)
    assert not [text for text in texts if "skillmend apply" in text or "[a]pply" in text]


def test_the_closing_table_fits_80_columns(world):
    stale_in_two_files(world)
    unproven_fix(world.session())
    world.learn()
    ours, theirs = pty.openpty()
    screen, environment = "", os.environ | {"COLUMNS": "80"}
    with subprocess.Popen([PROGRAM, "review"], stdin=subprocess.DEVNULL, stdout=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end is closed
            while chunk := os.read(ours, 1 << 16):
                screen += chunk.decode(errors="replace")
    os.close(ours)
    table = re.sub(r"\x1b\[\d*m", "", screen[screen.index("ACTION") :])
    assert "and 1 more" in table
    assert max(map(len, table.splitlines())) <= 80
