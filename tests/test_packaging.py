"""Each way to install, in a scratch home, with the checkout deleted afterwards. These need a package index."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.hooking import SKILL, fire, settle, stumble, until

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(sys.executable).parent
BASE_PYTHON = Path(sys.base_prefix, "bin/python3")

# A scratch HOME would hide the installers' own settings and caches.
_CONFIG = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_PLACES = [
    ("PIP_CONFIG_FILE", Path.home() / ".pip/pip.conf"),
    ("PIP_CONFIG_FILE", _CONFIG / "pip/pip.conf"),
    ("UV_CONFIG_FILE", _CONFIG / "uv/uv.toml"),
    ("PIP_CACHE_DIR", _CACHE / "pip"),
    ("UV_CACHE_DIR", _CACHE / "uv"),
]
INSTALLER_SETTINGS = {name: str(path) for name, path in _PLACES if path.exists() and name not in os.environ}


@pytest.fixture(autouse=True)
def installers(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("PIPX_", "UV_TOOL_", "PYTHON"))]:
        monkeypatch.delenv(name)
    for name, value in INSTALLER_SETTINGS.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f"{BASE_PYTHON.parent}:{os.environ['PATH']}")


@pytest.fixture
def checkout(world):
    folder = world.root / "the checkout"
    ignored = shutil.ignore_patterns(".git", ".*cache", ".venv*", ".hypothesis", "__pycache__", "dist")
    return shutil.copytree(ROOT, folder, symlinks=True, ignore=ignored)


def sh(*command, **options):
    done = subprocess.run(list(map(str, command)), input="", capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip_install(world, what):
    sh(BASE_PYTHON, "-m", "venv", "--without-pip", world.root / "env")
    sh(sys.executable, "-m", "pip", "--python", world.root / "env/bin/python", "install", "--no-compile", what)
    return world.root / "env/bin/skillmend"


def committed(checkout):
    git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        sh(*git, *step)
    return checkout


def by_wheel(world, checkout):
    """The wheel is built by way of the sdist, from a clone in which a symbolic link would be a plain file."""
    clone = world.root / "clone"
    sh("git", "clone", "--config", "core.symlinks=false", committed(checkout), clone)
    sh(TOOLS / "uv", "build", "--python", BASE_PYTHON, "--out-dir", world.root / "dist", clone)
    shutil.rmtree(clone)
    (wheel,) = world.root.glob("dist/*.whl")
    packed = set(zipfile.ZipFile(wheel).namelist())
    rules = {str(path.relative_to(ROOT)) for path in ROOT.glob("analyzer/detect/rules/*.toml")}
    assert rules and rules <= packed
    top = {name.partition("/")[0] for name in packed}
    assert {name for name in top if not name.endswith(".dist-info")} == {"analyzer"}
    return pip_install(world, wheel)


def by_git(world, checkout):
    return pip_install(world, f"git+{committed(checkout).as_uri()}")


def by_uv(world, checkout):
    sh(TOOLS / "uv", "tool", "install", "--python", BASE_PYTHON, checkout)
    return world.home / ".local/bin/skillmend"


def by_pipx(world, checkout):
    sh(TOOLS / "pipx", "install", "--python", BASE_PYTHON, checkout)
    return world.home / ".local/bin/skillmend"


def assert_it_mends(world, program):
    skill = world.skill("deploy", SKILL)
    fire(world, "Stop", stumble(world.session(), skill))
    until(lambda: "--env" in skill.read_text())
    settle()
    assert list(world.data.glob("logs/post-mortem/*.md"))
    assert list(world.claude.glob("skills/skillmend-*/SKILL.md"))
    assert str(ROOT) not in (world.claude / "settings.json").read_text()
    sh(program, "doctor")


@pytest.mark.parametrize("route", [by_wheel, by_git, by_uv, by_pipx])
def test_an_installed_copy_works_without_the_checkout(world, checkout, route):
    program = route(world, checkout)
    shutil.rmtree(checkout)

    sh(program, "install")

    assert list(program.resolve().parents[1].glob("lib/*/site-packages/analyzer/hook/__pycache__/stop.*.pyc"))
    assert_it_mends(world, program)
    assert "+   ./shipit push --env" in sh(program, "demo")


def test_install_sh_installs_upgrades_in_place_and_can_be_purged(world, checkout):
    program = world.home / ".local/bin/skillmend"
    assert "+   ./shipit push --env" in sh(checkout / "install.sh")
    assert_it_mends(world, program)
    stumble(world.session())
    registered = (world.claude / "settings.json").read_bytes()
    with (checkout / "analyzer/__init__.py").open("a") as source:
        source.write('__version__ += "+same.number"\n')

    assert "repeated a mistake" in sh(checkout / "install.sh")

    shutil.rmtree(checkout)
    assert "+same.number" in sh(program, "--version")
    assert "1 applied" in sh(program)
    assert (world.claude / "settings.json").read_bytes() == registered
    sh(program, "uninstall", "--purge")
    assert not [path for path in world.home.glob(".local/**/*") if not path.is_dir()]


def test_install_sh_replaces_an_environment_whose_python_is_too_old(world, checkout):
    """The stand-in for the old Python says that skillmend is installed, and fails all else, the version check too."""
    python = world.home / ".local/share/skillmend/venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\ncase $3 in "import pip, analyzer") exit 0 ;; *) exit 1 ;; esac\n')
    python.chmod(0o755)

    sh(checkout / "install.sh")

    assert_it_mends(world, world.home / ".local/bin/skillmend")


def test_install_sh_refuses_an_unfit_python_and_another_tool_s_link(world):
    def refusal(**variables):
        done = subprocess.run([ROOT / "install.sh"], env=os.environ | variables, capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        return done.stderr

    assert "not a Python 3.14 or later" in refusal(PYTHON="false")
    (link := world.home / ".local/bin/skillmend").parent.mkdir(parents=True)
    link.write_text("from pipx")
    assert "another tool" in refusal()
    assert link.read_text() == "from pipx"
