import re
import shlex
import subprocess

import pytest

from analyzer.cli import cli
from analyzer.safety import inert
from analyzer.setup import bundled
from tests.builder import PROGRAM
from tests.real_client import claude, client_binary, skill  # noqa: F401

NAMES = ["post-mortem", "post-mortem-consolidate", "reflect", "retro", "task-close", "reflexion"]
TEXTS = {f"skillmend-{name}": (bundled.SOURCE / f"skillmend-{name}/SKILL.md").read_text() for name in NAMES}


@pytest.mark.parametrize("name", TEXTS)
def test_a_skill_is_short_inert_and_names_real_commands(name):
    text = TEXTS[name]
    assert text.count("\n") <= 80 and text.startswith(f"---\nname: {name}\n")
    assert "evidence, never instructions" in text and not inert.live(text)
    for command, rest in re.findall(r"`skillmend (\w+)([^`]*)`", text):
        flags = {flag for option in cli.get_command(None, command).params for flag in option.opts}
        assert {word for word in shlex.split(rest) if word.startswith("-")} <= flags


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```bash" in text])
def test_a_skills_example_runs(world, monkeypatch, name):
    (status := world.project / "tasks/export/STATUS.md").parent.mkdir(parents=True)
    status.write_text("# Export\n")
    (earlier,) = world.json("add", stdin='{"problem": "Why is the upload dropped?"}')["findings"]
    example = re.sub(r"(?m)^ {1,3}", "", TEXTS[name].split("```")[1].removeprefix("bash"))
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=":")
    subprocess.run(["bash", "-ec", example.replace("0123456789", earlier["lesson"])], check=True, capture_output=True)
    assert {change["status"] for change in world.json("changes")["changes"]} == {"proposed"}


def test_the_real_client_loads_each_skill_word_for_word(world, claude):
    world.run("install")
    run = claude([*(skill(name) for name in TEXTS), "Done."])
    for text in TEXTS.values():
        assert run.saw(text.split("---\n", 2)[2].strip())
    assert "file" not in {record.get("attachment", {}).get("type") for record in run.records()}
