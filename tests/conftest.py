import os

import pytest
from hypothesis import settings

from tests.builder import World

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """Every test gets a scratch home, and nothing that points at a real client."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "CODEX", "GEMINI", "SKILLMEND", "XDG_", "GH_", "GITHUB_", "GIT_")):
            monkeypatch.delenv(name)
    world = World(tmp_path.resolve())
    monkeypatch.setenv("HOME", str(world.home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.claude))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(world.root.parent))  # whatever lies above is no project
    monkeypatch.chdir(world.project)
    yield world
    world.stop_daemon()


@pytest.fixture
def session(world):
    return world.session()
