"""The repository as a plugin of the real Claude Code, with nothing else installed. These need a package index."""

import json
import os

import pytest

from analyzer import __version__
from analyzer.clients.claude import settings
from tests.git_server import serving
from tests.hooking import SKILL, settle, until
from tests.real_client import bash, claude, claude_environment, client_binary, mock_model, skill  # noqa: F401
from tests.test_end_to_end import SHIPIT, STUMBLE
from tests.test_packaging import BASE_PYTHON, INSTALLER_SETTINGS, ROOT, checkout, committed, sh  # noqa: F401

_NETWORK = ("PIP_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
FOR_PIP = {name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK)} | INSTALLER_SETTINGS
WITH_PYTHON = FOR_PIP | {"PATH": f"{BASE_PYTHON.parent}:/usr/bin:/bin"}
BRIEF = "lost time to these mistakes"


@pytest.fixture
def plugin(world, client_binary):
    with mock_model([], {}) as (url, _):
        yield lambda *args: sh(client_binary, "plugin", *args, env=claude_environment(world, url))


@pytest.fixture
def data(world, plugin, checkout):
    """Installs the plugin from a URL, and gives its data folder."""
    folder = world.claude / "plugins/data/skillmend-skillmend"
    with serving(committed(checkout)) as url:
        plugin("install", "skillmend", "--marketplace", url)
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


def test_the_plugin_alone_mends_a_skill_from_the_first_session_on(world, claude, plugin, data):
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

    (world.project / "shipit").rename(world.project / "launch")
    claude([bash("./launch push --target staging"), bash("./launch push --env staging"), "Done."])
    until(lambda: len(world.json("lessons")["lessons"]) == 2)
    settle()
    assert json.dumps(claude(["Hello."]).requests[0]).count(BRIEF) == 1

    world.run("install")
    assert json.dumps(claude(["Hello."]).requests[0]).count(BRIEF) == 1
    assert not list(world.claude.glob("skills/*"))

    world.run("uninstall")
    hidden = claude([bash("./launch push --target staging 2>&1 | tail"), "Done."])
    assert hidden.saw("An earlier session met this failure")  # the plugin's hooks have taken over again

    plugin("uninstall", "skillmend")
    assert not data.exists()
    assert len(world.json("lessons")["lessons"]) == 2


def test_an_update_renews_the_environment_that_another_client_s_hooks_run(world, claude, plugin, checkout, data):
    def ready(version):
        claude(["Hello."], env=WITH_PYTHON)
        until((data / f"venv/ready-{version}").exists, patience=600)
        built(data)

    ready(__version__)
    (world.home / ".gemini").mkdir()
    assert claude([bash("skillmend install"), "Done."]).saw("Claude Code has the hooks from the plugin.")
    for file in (checkout / "analyzer/__init__.py", checkout / ".claude-plugin/plugin.json"):
        file.write_text(file.read_text().replace(f'"{__version__}"', '"99.0.0"'))
    committed(checkout)

    plugin("marketplace", "update", "skillmend")
    plugin("update", "skillmend@skillmend")
    ready("99.0.0")

    later = claude([bash("skillmend --version"), bash("skillmend doctor"), "Done."])
    assert later.saw("version 99.0.0") and later.saw("Gemini CLI has the hooks") and not later.saw("FAIL")


@pytest.mark.parametrize(
    ("variables", "fix"),
    [({"PYTHON": "false"}, "not a Python 3.14"), ({"PIP_NO_INDEX": "1"}, "pip could not install it. See ")],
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
