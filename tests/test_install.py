import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from analyzer.clients.claude import settings
from analyzer.hook import index, launch
from analyzer.setup import bundled, checks
from tests.builder import PROGRAM
from tests.hooking import SKILL, fire, settle, stumble

THEIRS = {
    "model": "opus",
    "future": {"ünknown": [1.5, None, "\ud83d"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say skillmend"}]}], "Someday": []},
}
SAVED_AS = {
    "plain": json.dumps(THEIRS, indent=2).encode(),
    "one line": json.dumps(THEIRS).encode(),
    "BOM, CRLF and tabs": b"\xef\xbb\xbf" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_settings_are_merged_once_and_restored_by_uninstall(world, saved):
    real = world.home / "dotfiles.json"
    real.write_bytes(saved)
    real.chmod(0o640)
    settings.path().symlink_to(real)

    world.run("install")
    once = real.read_bytes()
    world.run("install")

    merged = json.loads(once)
    assert real.read_bytes() == once
    assert merged | {"hooks": None} == THEIRS | {"hooks": None}
    assert merged["hooks"]["Stop"][:-1] == THEIRS["hooks"]["Stop"]
    assert set(merged["hooks"]) == {*settings.EVENTS, "Someday"}
    assert [mark in once for mark in (b"\xef\xbb\xbf", b"\r\n\t")] == [b"\r" in saved] * 2
    assert settings.hook_file().backup.read_bytes() == saved
    assert settings.path().is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640

    world.run("uninstall")

    assert real.read_bytes() == saved


def test_uninstall_keeps_what_was_added_since(world):
    settings.hook_file().register()
    edited = settings.hook_file().load() | {"model": "opus"}
    edited["hooks"]["Stop"][0]["hooks"].append(theirs := {"type": "command", "command": "say done"})
    settings.path().write_text(json.dumps(edited))

    world.run("uninstall")

    assert settings.hook_file().load() == {"hooks": {"Stop": [{"hooks": [theirs]}]}, "model": "opus"}


def test_an_upgrade_replaces_the_first_release_s_hooks_and_their_matcher(world):
    old = {"type": "command", "command": "/v/python -I -S /v/analyzer/hooks/entry.py 2>/dev/null || true # skillmend"}
    hooks = {event: [{"hooks": [old]}] for event in settings.EVENTS}
    hooks["PostToolUse"][0]["matcher"] = "Bash|PowerShell|WebFetch|Skill|mcp__.*"
    settings.path().write_text(json.dumps({"hooks": hooks}))

    assert settings.hook_file().register()

    assert settings.hook_file().load() == json.loads(settings.hook_file().to_add())


def test_a_matcher_from_another_version_is_named_by_doctor_and_updated_by_install(world):
    world.run("install")
    current = settings.path().read_text()
    settings.path().write_text(current.replace(settings.MATCHERS["PostToolUse"], "Bash"))

    assert "The hook for PostToolUse in" in world.run("doctor", check=False).stdout
    world.run("install")

    assert settings.path().read_text() == current


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'{\n"model": "opus"\n"hooks": {}}', "line 3"),
        (b'{\n"name": "Zo\xeb"}', "line 2"),
        (b"[]", "must be an object"),
        (b'{"hooks": {"Stop": "say"}}', "to a list"),
    ],
)
@pytest.mark.parametrize("action", ["install", "uninstall"])
def test_settings_that_do_not_parse_are_left_untouched(world, saved, cause, action):
    settings.path().write_bytes(saved)

    done = world.run(action, check=False)

    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert str(settings.path()) in done.stderr
    assert cause in done.stderr
    assert settings.path().read_bytes() == saved
    assert not bundled.folder().exists()


def test_for_read_only_settings_the_hooks_are_printed_and_work_once_added(world):
    (managed := world.home / "from-nix.json").write_text("{}")
    managed.chmod(0o444)
    settings.path().symlink_to(managed)

    done = world.run("install", check=False)

    assert done.returncode == 1 and "read-only. Add the hooks above" in done.stderr
    assert managed.read_text() == "{}"

    managed.chmod(0o644)
    managed.write_text(done.stdout[done.stdout.index("{") :])
    managed.chmod(0o444)
    assert "already registered" in world.run("install").stdout
    world.run("doctor")


def test_bundled_skills_are_upgraded_unless_a_person_has_had_a_hand_in_them(world, monkeypatch):
    monkeypatch.setattr(bundled, "SOURCE", shutil.copytree(bundled.SOURCE, world.root / "bundle"))
    untouched, edited, deleted, own = (bundled.folder() / name / "SKILL.md" for name in bundled.names()[:4])
    own.parent.mkdir(parents=True)
    own.write_text("Mine from the start.")
    bundled.install()
    edited.write_text("Mine now.")
    deleted.unlink()
    for source in bundled.SOURCE.glob("*/SKILL.md"):
        source.write_text("Version two.")

    assert bundled.install() == [edited, deleted, own]
    assert untouched.read_text() == "Version two."

    bundled.uninstall()

    left = {path: path.read_text() for path in bundled.folder().rglob("*") if path.is_file()}
    assert left == {edited: "Mine now.", own: "Mine from the start."}


def test_a_plain_install_learns_nothing_and_learning_only_proposes(world, session):
    skill = world.skill("deploy", SKILL)
    stumble(session, skill)
    stumble(world.session(), skill)

    world.run("install")
    assert world.json()["sessions"] == 0

    assert "repeated a mistake" in world.run("install", "--learn").stdout
    assert [change["status"] for change in world.json("changes")["changes"]] == ["proposed"]
    assert "--target" in skill.read_text()


def test_uninstall_stops_the_daemon_and_purge_leaves_nothing(world, session):
    world.run("install")
    fire(world, "Stop", stumble(session))
    settle()

    world.run("uninstall")
    assert not launch.running()
    assert world.json()["sessions"] == 1

    world.run("uninstall", "--purge")
    assert {path for path in world.home.rglob("*") if path.is_file()} == {settings.path(), session.path}
    assert settings.hook_file().load() == {}


def test_purge_spares_a_data_folder_that_has_other_uses(world, session, monkeypatch):
    monkeypatch.setenv("SKILLMEND_HOME", str(world.home))
    (mine := world.home / "tmp/thesis.txt").parent.mkdir()
    mine.touch()
    stumble(session)
    world.learn()

    assert "left to you" in world.run("uninstall", "--purge").stdout

    assert mine.exists()
    assert not (world.home / "skillmend.db").exists()


def test_doctor_passes_a_sound_install_and_changes_nothing(world):
    assert "Run `skillmend install`" in world.run("doctor", check=False).stdout
    assert not list(world.claude.iterdir())
    world.run("install")

    verdicts = world.json("doctor", env=os.environ | {"PATH": str(PROGRAM.parent)})["checks"]

    assert {check["status"] for check in verdicts} == {"ok"}


@pytest.mark.parametrize(
    ("name", "content", "check"),
    [("config.toml", "auto_patch = 7", "config"), ("skillmend.db", "no database" * 100, "database")],
)
def test_doctor_names_the_broken_file(world, name, content, check):
    world.run("install")
    (world.data / name).write_text(content)

    verdicts = {verdict["check"]: verdict for verdict in world.json("doctor", check=False)["checks"]}

    assert verdicts[check]["status"] == "fail"
    assert name in verdicts[check]["detail"]


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"junk")], ids=["missing", "damaged"])
def test_doctor_names_a_lost_advice_index_and_the_status_rebuilds_it(world, session, harm):
    stumble(session)
    world.learn()
    sound = index.load()
    harm(Path(index.path()))

    assert f"{index.path()} is missing or damaged" in world.run("doctor", check=False).stdout
    world.run()

    assert index.load() == sound and index.entries(str(world.project), "claude")


def test_the_status_applies_new_settings_to_what_is_already_learned(world, session):
    stumble(session)
    world.learn()
    assert world.json()["lessons"] == {"confirmed": 1}
    (world.data / "config.toml").write_text("[thresholds]\npatch = 1.0\n")
    assert world.json()["lessons"] == {"unconfirmed": 1}


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("home/.claude/settings.json", "disableAllHooks", True),
        ("app/.claude/settings.json", "disableAllHooks", True),
        ("app/.claude/settings.local.json", "disableAllHooks", True),
        ("managed/managed-settings.json", "disableAllHooks", True),
        ("managed/managed-settings.json", "allowManagedHooksOnly", True),
        ("managed/managed-settings.d/10-hooks.json", "allowManagedHooksOnly", True),
        ("managed/managed-settings.json", "strictPluginOnlyCustomization", True),
        ("managed/managed-settings.json", "strictPluginOnlyCustomization", ["hooks"]),
    ],
)
def test_doctor_names_the_setting_that_stops_the_hooks(world, monkeypatch, name, key, value):
    monkeypatch.setattr(settings, "MANAGED", world.root / "managed")
    (file := world.root / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({key: value}))
    settings.hook_file().register()

    verdict = next(checks.run())

    assert verdict.status == "fail" and f'"{key}" is set in {file}' in verdict.detail


def test_doctor_passes_settings_that_leave_the_hooks_running(world, monkeypatch):
    monkeypatch.setattr(settings, "MANAGED", world.root)
    harmless = {"disableAllHooks": False, "strictPluginOnlyCustomization": ["skills"]}
    (world.root / "managed-settings.json").write_text(json.dumps(harmless))
    settings.path().write_text(json.dumps({"disableAllHooks": True}))  # the managed file outranks it
    settings.hook_file().register()

    assert next(checks.run()).status == "ok"


def test_bash_completes_a_command():
    script = 'eval "$(skillmend completion bash)"; COMP_WORDS=(skillmend doc); COMP_CWORD=1'
    script += '; _skillmend_completion skillmend; echo "${COMPREPLY[@]}"'
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}

    assert subprocess.run(["bash", "-c", script], env=environment, capture_output=True).stdout == b"doctor\n"
