"""What the machine around skillmend may be like."""

import os
import subprocess

import pytest

from analyzer.documents import catalog, disk
from analyzer.hook import checkout
from analyzer.project import manifests
from tests.hooking import SKILL, stumble


@pytest.mark.parametrize(("is_real", "lessons"), [(False, 2), (True, 1)], ids=["empty .git", "repository"])
def test_only_a_real_repository_makes_its_folders_one_project(world, is_real, lessons):
    (world.project / ".git").mkdir()
    if is_real:
        subprocess.run(["git", "init", world.project], check=True, capture_output=True)
    for name in ("one", "two"):
        (world.project / name).mkdir()
        stumble(world.session(world.project / name))

    assert len(world.learn()) == lessons


@pytest.mark.parametrize("is_real", [False, True], ids=["empty .git", "repository"])
def test_only_a_real_repository_keeps_its_documents_to_itself(world, is_real):
    (world.project / "web/.git").mkdir(parents=True)
    if is_real:
        subprocess.run(["git", "init", world.project / "web"], check=True, capture_output=True)
    (world.project / "web/CLAUDE.md").write_text(SKILL)
    assert bool(catalog.of_project(str(world.project))) != is_real
    assert disk.is_protected(world.project / "web/hooks/use-cart.md", str(world.project)) == is_real


def test_a_target_on_the_first_line_is_found_behind_a_byte_order_mark(world):
    (makefile := world.project / "Makefile").write_text("lint:\n\truff check\n", encoding="utf-8-sig")
    assert checkout.disproves(["Makefile", manifests.definition(makefile, "lint")], str(world.project))


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "cp1252"])
def test_no_command_crashes_on_output_that_is_not_utf_8(world, session, encoding):
    session.prompt("Déployer → 本番")
    stumble(session, world.skill("deploy", SKILL.replace("Deploy with", "Déployer → 本番")))
    world.learn()
    (change,) = world.json("changes")["changes"]

    for args in ([], ["changes"], ["log"], ["show", change["lesson"]], ["demo"]):
        done = world.run(*args, env=os.environ | {"PYTHONIOENCODING": encoding}, errors="replace")
        assert done.stdout and not done.stderr
