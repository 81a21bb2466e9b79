"""What the tests of people's findings share: a repository, a GitHub and a terminal."""

import itertools
import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys

from tests import fake_gh
from tests.builder import PROGRAM

SECRET = "z9Qx7Lk2Pw8Rt5Vb3Nm6"
_seconds = itertools.count()


def git(*arguments, cwd=None):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=cwd, check=True, capture_output=True)


def commit(folder, subject, file="app.py"):
    (path := folder / file).parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as text:
        text.write(f"# {(second := next(_seconds))}\n")
    git("add", file, cwd=folder)
    git("commit", "-m", subject, "--date", f"{1_700_000_000 + second} +0000", cwd=folder)


def repository(world):
    git("init", "-b", "main")
    (world.project / "AGENTS.md").write_text("# Rules\n")
    git("add", "AGENTS.md")
    commit(world.project, "Start")


def only_git_on_path(world, monkeypatch):
    (folder := world.root / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


class GitHub:
    """Puts the stand-in `gh` on PATH."""

    def __init__(self, world, monkeypatch, **state):
        program = only_git_on_path(world, monkeypatch) / "gh"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", fake_gh.__file__])} "$@"\n')
        program.chmod(0o755)
        self.path = world.root / "github.json"
        self.path.write_text(json.dumps(state))
        monkeypatch.setenv("FAKE_GH", str(self.path))

    def set(self, **state):
        self.path.write_text(json.dumps(json.loads(self.path.read_text()) | state))

    @property
    def issues(self):
        return json.loads(self.path.read_text()).get("issues", [])


def at_a_terminal(arguments, *turns):
    """Run a command on a pty. Each turn is what to wait for, and what to type then. Returns screen and exit code."""
    ours, theirs = pty.openpty()
    own_terminal = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    process = subprocess.Popen([sys.executable, "-c", own_terminal, PROGRAM, *map(str, arguments)], stdin=theirs)
    os.close(theirs)
    screen, seen = b"", 0

    def more():
        assert select.select([ours], [], [], 60)[0], screen
        try:
            return os.read(ours, 4096)
        except OSError:  # Linux's way of saying that the other end is closed
            return b""

    try:
        for awaited, typed in turns:
            while awaited.encode() not in screen[seen:]:
                chunk = more()
                assert chunk, screen
                screen += chunk
            seen = len(screen)
            os.write(ours, typed.encode())
        screen += b"".join(iter(more, b""))
        return screen.decode().replace("\r\n", "\n"), process.wait()
    finally:
        process.kill()
        os.close(ours)


def stored(world):
    """Every byte that skillmend keeps."""
    return b"".join(path.read_bytes() for path in world.data.rglob("*") if path.is_file())


def snapshot(world):
    files = (path for path in world.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}
