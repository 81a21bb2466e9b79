import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import click

from analyzer.clients.table import CLIENTS
from analyzer.daemon import control
from tests import hooking
from tests.benchmark import growth, histories, scaling
from tests.benchmark.measure import BARE, medians, once, peak_megabytes, ratio, row, scratch, skillmend, span
from tests.codex_builder import Rollout
from tests.gemini_builder import shell_output

GB = 1 << 30
LOOP = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def replay(folder, scale):
    with scratch() as world:
        folder = folder or histories.history(world, int(800 * scale), 70, 40)

        def fresh(*options):
            shutil.rmtree(world.data, ignore_errors=True)
            return skillmend("replay", folder, *options)

        loop, dry, wet = medians(
            3, lambda: once([sys.executable, "-c", LOOP, folder]), lambda: fresh("--dry-run"), fresh
        )
        ratio("`replay --dry-run`", dry, loop, "`json.loads` loop", "0.5x")
        ratio("`replay`", wet, dry, "dry run", "1.5x")
        ratio("`replay` with nothing new", skillmend("replay", folder), dry, "dry run")


def hooks(_, scale):
    with scratch() as world:
        world.run("install")
        for name in itertools.islice(histories.names(), 1000):
            histories.stumble(world.session(), name)
        large, small = histories.huge(world, int(GB * scale)), histories.huge(world, 0)
        world.run("replay")
        world.run("daemon", "start")
        call = {"tool_name": "Bash", "tool_input": {"command": "./bababa push --target qa | tail"}}
        for event, fields in {
            "SessionStart": {"source": "startup"},
            "PostToolUseFailure": {**call, "error": "Exit code 1\nError: unknown flag: --target"},
            "Stop": {},
        }.items():
            argv, stdin = hooking.command(world, event), hooking.payload(event, large, **fields)
            hook, bare = medians(41, lambda: once(argv, stdin), lambda: once(BARE))  # noqa: B023
            ratio(f"{event} hook, 1,000 lessons, {scale:g} GB transcript", hook, bare, "bare Python", "2.5x")
        hooking.settle()

        def turn(session):
            session.bash("make test", fails="1 failed")
            return skillmend("replay", session.path)

        ratio(f"A turn added to {scale:g} GB", *medians(9, lambda: turn(large), lambda: turn(small)), "to 4 MB", "1x")


def calls(_, scale):
    """The one hook that each client runs after a shell call that succeeds, with the shell that starts it."""
    with scratch() as world:
        for name in itertools.islice(histories.names(), int(1000 * scale)):
            histories.stumble(world.session(), name)
        world.run("replay")
        plugin = _as_a_plugin(world)
        for kind, line in (("a plain command", "make test"), ("a pipe", "make test 2>&1 | tail")):
            rollout, output = Rollout(world), "passed\n" * 200
            for _ in range(100):
                key = rollout.bash(line, prints=output)
            call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_response": output}
            batch = hooking.payload("PostToolBatch", rollout, tool_calls=[call])
            _time_call(f"{kind}, Claude Code's plugin", plugin, batch)
            world.run("install", "--client", "claude", "--client", "codex", "--client", "gemini")
            in_gemini = call | {"tool_name": "run_shell_command", "tool_response": {"llmContent": shell_output(output)}}
            for client, event, fields in (
                ("claude", "PostToolBatch", {"tool_calls": [call]}),
                ("codex", "PostToolUse", call | {"tool_use_id": key}),
                ("gemini", "AfterTool", in_gemini),
            ):
                argv, stdin = hooking.command(world, event, client), hooking.payload(event, rollout, **fields)
                _time_call(f"{kind}, {CLIENTS[client].TITLE}", argv, stdin)


def _as_a_plugin(world):
    """Make this checkout and its environment stand for a plugin that is built, and return the hook's command."""
    root, environment = Path(__file__).resolve().parents[2], world.root / "plugin-data/venv"
    environment.mkdir(parents=True)
    (environment / "bin").symlink_to(Path(sys.executable).parent)
    (environment / f"ready-{root.name}").touch()
    os.environ.update(CLAUDE_PLUGIN_ROOT=str(root), CLAUDE_PLUGIN_DATA=str(environment.parent))
    (group,) = json.loads((root / "hooks/hooks.json").read_text())["hooks"]["PostToolBatch"]
    return ["/bin/sh", "-c", group["hooks"][0]["command"]]


def _time_call(what, argv, stdin):
    hook, bare = medians(101, lambda: once(argv, stdin), lambda: once(BARE))
    ratio(f"Hook after {what}", hook, bare, "bare Python", "2x")


def mending(_, scale):
    with scratch() as world:
        world.run("install")
        names = histories.names()

        def stop_to_skill(cold):
            name, session = next(names), world.session()
            skill = world.skill(name, f"Run `./{name} push --target <name>`.\n")
            session.load(skill)
            histories.stumble(session, name)
            world.run("daemon", "stop" if cold else "start")
            time.sleep(0.5)
            start = time.perf_counter()
            hooking.fire(world, "Stop", session)
            hooking.until(lambda: "--env" in skill.read_text())
            return time.perf_counter() - start

        cold, warm = medians(5, lambda: stop_to_skill(True), lambda: stop_to_skill(False))
        row("Stop to mended skill, daemon up", span(warm), "", "1 s")
        row("Stop to mended skill, from cold", span(cold), "", "2 s")
        resident = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(control.pid())]))
        row("Memory of the idle daemon", f"{resident / 1024:.0f} MB", "", "80 MB")


def memory(_, scale):
    with scratch() as world:
        path = histories.huge(world, int(5 * GB * scale)).path
        row(f"Memory of `replay` on {5 * scale:g} GB", f"{peak_megabytes('replay', path):.0f} MB", "", "200 MB")


def commands(_, scale):
    many, times = int(10_000 * scale), []
    for sessions in (many // 10, many):
        with scratch() as world:
            histories.history(world, sessions, 6, max(sessions // 40, 1))
            times.append(skillmend("replay"))
            if sessions == many:
                ratio(f"`replay` of {many:,} sessions", times[1], times[0], f"of {many // 10:,}", "11x")
                _look(world, many)


def _look(world, sessions):
    world.run("install")
    lesson = world.json("lessons")["lessons"][0]["id"]
    finding = json.dumps([{"rule": "Use pnpm, never npm.", "problem": "npm was used."}])
    feedback = ["feedback", "--feature=a", "--stage=b", "--validator=c", "--iteration=1", "No input validation."]
    quick = [[], ["lessons", "--all"], ["show", lesson], ["search", "push"], ["--help"]]
    others = [["changes"], ["doctor"], ["consolidate", "--dry-run"], ["report"], ["forget", lesson], ["add"], feedback]
    for args in (*quick, *others, ["reflect", world.sessions[0].path], ["demo"]):
        runs = 11 if args in quick else 3
        took, bare = medians(runs, lambda: skillmend(*args, stdin=finding), lambda: once(BARE))  # noqa: B023
        name = f"`{args[0]}`" if args else "Status"
        ratio(f"{name}, {sessions:,} sessions stored", took, bare, "bare Python", "20x" * (args in quick))


IN_ORDER = (
    replay,
    calls,
    hooks,
    mending,
    memory,
    growth.turns,
    growth.year,
    commands,
    scaling.decisions,
    scaling.clients,
)
PARTS = {part.__name__: part for part in IN_ORDER}


@click.command()
@click.argument("transcripts", required=False, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--scale", default=1.0, help="Shrink the generated inputs by this factor.")
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
def main(transcripts, scale, only):
    """Print a Markdown table of figures. `replay` is timed on TRANSCRIPTS, or else on generated ones."""
    print("| What | Measured | Baseline | Target |\n|---|---|---|---|")
    for name in only or PARTS:
        PARTS[name](transcripts, scale)


main()
