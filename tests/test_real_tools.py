"""Stale documents are mended after real tools fail, with the real client driving the hooks and the daemon."""

import pytest

from tests.hooking import settle, until
from tests.real_client import bash, claude, client_binary, skill, tool  # noqa: F401
from tests.test_lasting_advice import git

REPORT = """import argparse

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--output-format", choices=["csv", "json"])
print("Wrote the report as", parser.parse_args().output_format)
"""


@pytest.fixture(autouse=True)
def repository(world):
    git(world.project, "init")
    world.run("install")


def commit(world):
    git(world.project, "add", "-A")
    git(world.project, "commit", "-m", "Change the project")


def only_change(world):
    until(lambda: world.json("changes")["changes"])
    settle()
    (change,) = world.json("changes")["changes"]
    return change


def test_a_script_that_git_moved_is_mended_in_the_skill(world, claude):
    (world.project / "scripts").mkdir()
    (world.project / "scripts/seed.sh").write_text('echo "Seeded $1 rows."\n')
    file = world.skill("seed", "Fill the database:\n\n```sh\nbash scripts/seed.sh <rows>\n```\n")
    original = file.read_text()
    commit(world)
    git(world.project, "mv", "scripts", "tools")
    commit(world)

    steps = [bash("bash scripts/seed.sh 20"), bash("git ls-files"), bash("bash tools/seed.sh 20")]
    run = claude([skill("seed"), *steps, "Seeded."])

    assert run.saw("No such file or directory") and run.saw("Seeded 20 rows.")
    assert only_change(world)["status"] == "applied"
    assert file.read_text() == original.replace("scripts/", "tools/")
    assert claude([skill("seed"), "Ready."]).saw("bash tools/seed.sh <rows>")


def test_a_renamed_script_in_claude_md_is_proposed(world, claude):
    file, makefile = world.project / "CLAUDE.md", world.project / "Makefile"
    file.write_text(original := "# Rules\n\nRun `make fixtures` before the tests.\n")
    makefile.write_text("fixtures:\n\t@echo Wrote the samples.\n")
    commit(world)
    makefile.write_text(makefile.read_text().replace("fixtures", "sample-data"))
    commit(world)

    run = claude([bash("make fixtures"), bash("cat Makefile"), bash("make sample-data"), "Done."])

    assert run.saw("No rule to make target")
    change = only_change(world)
    assert (change["status"], change["path"], file.read_text()) == ("proposed", str(file), original)
    later = claude(["Ready."])
    assert later.saw("sample-data", request=0)
    assert "skillmend proposes an edit" in str(run.records() + later.records())
    assert "make sample-data" in world.run("review", stdin="a\n").stdout
    assert file.read_text() == original.replace("fixtures", "sample-data")


def test_a_flag_in_a_reference_file_is_proposed_and_told_as_the_skill_loads(world, claude):
    (world.project / "report.py").write_text(REPORT)
    file = world.skill("report", "The commands are in [reference.md](reference.md).\n").with_name("reference.md")
    file.write_text(original := "# Commands\n\n```sh\npython3 report.py --format <csv|json>\n```\n")
    steps = [bash("python3 report.py --format csv"), bash("python3 report.py --output-format csv")]

    run = claude([skill("report"), tool("Read", file_path=str(file)), *steps, "Done."])

    assert run.saw("unrecognized arguments") and run.saw("Wrote the report as csv")
    change = only_change(world)
    assert (change["status"], change["path"], file.read_text()) == ("proposed", str(file), original)
    assert claude([skill("report"), "Ready."]).saw("Corrections to the skill report")
    world.run("apply", change["id"])
    assert file.read_text() == original.replace("--format", "--output-format")


@pytest.mark.parametrize("name", ["report", "ops:report"])
def test_a_command_files_correction_comes_as_the_command_is_typed(world, claude, name):
    (world.project / "report.py").write_text(REPORT)
    file = world.project / ".claude/commands" / f"{name.replace(':', '/')}.md"
    file.parent.mkdir(parents=True)
    file.write_text("Run `python3 report.py --format csv`.\n")
    steps = [bash("python3 report.py --format csv"), bash("python3 report.py --output-format csv")]

    claude([*steps, "Done."], prompt=f"/{name}")

    assert only_change(world)["status"] == "proposed"
    assert claude(["Ready."], prompt=f"/{name}").saw(f"Corrections to the skill {name}")
