"""The repository as a plugin of the real Claude Code, with nothing else installed. These need a package index."""

import json
import os
import subprocess

import pytest

from analyzer import __version__
from analyzer.clients.claude import settings
from tests.hooking import SKILL, payload, settle, stumble, until
from tests.real_client import bash, claude, claude_environment, client_binary, skill  # noqa: F401
from tests.test_end_to_end import SHIPIT, STUMBLE
from tests.test_packaging import BASE_PYTHON, INSTALLER_SETTINGS, ROOT, checkout, sh  # noqa: F401

_NETWORK = ("PIP_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
FOR_PIP = {name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK)} | INSTALLER_SETTINGS
WITH_PYTHON = FOR_PIP | {"PATH": f"{BASE_PYTHON.parent}:/usr/bin:/bin"}
BRIEF = "lost time to these mistakes"


@pytest.fixture
def plugin(world, client_binary):
    return lambda *args: sh(client_binary, "plugin", *args, env=claude_environment(world))


@pytest.fixture
def data(world, plugin, checkout):
    """Installs the plugin, and gives its data folder."""
    plugin("install", "skillmend", "--marketplace", checkout)
    folder = world.claude / "plugins/data/skillmend-skillmend"
    yield folder
    built(folder)


def built(data):
    until(lambda: not os.path.lexists(data / "building"), patience=600)


def messages(run):
    attachments = [record["attachment"] for record in run.records() if record["type"] == "attachment"]
    return [attachment["content"] for attachment in attachments if attachment["type"] == "hook_system_message"]


def test_the_manifests_are_valid_and_agree_with_the_program(plugin, checkout):
    for target in (checkout, checkout / ".claude-plugin/plugin.json"):
        plugin("validate", "--strict", target)

    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    hooks = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
    wanted = {event: settings.MATCHERS.get(event) for event in settings.EVENTS}
    assert {event: group.get("matcher") for event, (group,) in hooks.items()} == wanted


def test_the_plugin_alone_mends_a_skill_from_the_first_session_on(world, claude, plugin, checkout, data):
    (world.project / "shipit").write_text(SHIPIT)
    (world.project / "shipit").chmod(0o755)
    deploy = world.skill("deploy", SKILL)

    claude(STUMBLE, env=WITH_PYTHON)

    assert not list(data.glob("venv/ready-*"))  # the session did not wait for the build
    until((data / "build.log").exists)
    built(data)
    assert "--env <name>" in deploy.read_text(), (data / "build.log").read_text()

    later = claude([bash("skillmend lessons"), bash("skillmend doctor"), skill("skillmend:skillmend-reflect"), "Done."])

    assert later.saw("has no `--target`") and later.saw("Claude Code has the hooks") and later.saw("# Reflect")
    assert not later.saw("FAIL")
    assert len(messages(later)) == 1

    stumble(session := world.session(), program="./launch")
    variables = os.environ | {"CLAUDE_PLUGIN_ROOT": str(checkout), "CLAUDE_PLUGIN_DATA": str(data)}
    subprocess.run(["sh", checkout / "hooks/plugin.sh", "Stop"], input=payload("Stop", session).encode(), env=variables)
    settle()
    assert json.dumps(claude(["Hello."]).requests[0]).count(BRIEF) == 1

    world.run("install")
    assert json.dumps(claude(["Hello."]).requests[0]).count(BRIEF) == 1
    assert not list(world.claude.glob("skills/*"))

    world.run("uninstall")
    plugin("uninstall", "skillmend")
    assert not data.exists()
    assert len(world.json("lessons")["lessons"]) == 2


@pytest.mark.parametrize(
    ("variables", "fix"),
    [({"PYTHON": "false"}, "not a Python 3.11"), ({"PIP_NO_INDEX": "1"}, "pip could not install it. See ")],
    ids=["no Python", "no index"],
)
def test_a_failed_build_is_told_once_with_its_fix(claude, data, variables, fix):
    told = []
    for _ in range(3):
        told += messages(claude(["Hello."], env=WITH_PYTHON | variables))
        until((data / "failure").exists)
        built(data)

    assert [fix in message for message in told] == [True]
    assert claude([bash("skillmend"), "Done."], env=WITH_PYTHON | variables).saw(fix)
