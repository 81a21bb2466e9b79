"""Timing whole processes in scratch homes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.builder import PROGRAM, World

BARE = [sys.executable, "-I", "-S", "-c", "pass"]


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder).resolve())
        for name in [
            name for name in os.environ if name.startswith(("CLAUDE", "ANTHROPIC", "CODEX", "GEMINI", "SKILLMEND"))
        ]:
            del os.environ[name]
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is not compiled at each start
        enter(world)
        try:
            yield world
        finally:
            enter(world)
            world.stop_daemon()
            os.chdir("/")


def enter(world):
    os.environ.update(HOME=str(world.home), CLAUDE_CONFIG_DIR=str(world.claude))
    os.chdir(world.project)


def once(argv, stdin=""):
    """Seconds that a command takes."""
    start = time.perf_counter()
    subprocess.run(
        [*map(str, argv)], input=stdin.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return time.perf_counter() - start


def skillmend(*args, stdin=""):
    return once([PROGRAM, *args], stdin)


def medians(runs, *trials):
    """The median of each trial. They take turns, so that a busy moment slows all alike."""
    return [
        statistics.median(times) for times in zip(*([trial() for trial in trials] for _ in range(runs)), strict=True)
    ]


def peak_megabytes(*args):
    """The largest resident size of any process of a command. A fresh parent keeps our own size out of it."""
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, check=True)"
    script += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = int(subprocess.check_output([sys.executable, "-c", script, PROGRAM, *args]))
    return peak / (1 << (20 if sys.platform == "darwin" else 10))


def row(what, figure, baseline="", target=""):
    print(f"| {what} | {figure} | {baseline} | {target} |", flush=True)


def span(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def ratio(what, seconds, base, base_name, target=""):
    row(what, f"{span(seconds)}, {seconds / base:.2f}x", f"{base_name}: {span(base)}", target)
