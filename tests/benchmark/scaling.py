"""Commands and clients on a small input and on one ten times as large. Work that is linear takes at most 10x."""

import itertools

from tests.benchmark import histories
from tests.benchmark.measure import medians, ratio, scratch, skillmend
from tests.codex_builder import Rollout
from tests.gemini_builder import Chat


def decisions(_, scale):
    """In one project, where every skill's edit waits for review."""
    many = int(10_000 * scale)
    small, large = _time_commands(max(many // 10, 5)), _time_commands(many)
    for command in large:
        ratio(f"`{command}`, {many:,} sessions in the project", large[command], small[command], "a tenth", "10x")


def _time_commands(sessions):
    with scratch() as world:
        histories.project(world, sessions)
        world.data.mkdir()
        (world.data / "config.toml").write_text("auto_patch = false")
        world.run("replay")
        lesson = world.json("lessons")["lessons"][0]["id"]
        commands = {
            "export": [],
            "confirm": [lesson],
            "reword": [lesson, "Push with `--env`."],
            "review --json": [],
            "changes --json": [],
            "reflect --json": [world.sessions[0].path],
        }
        return {
            command: medians(3, lambda: skillmend(*command.split(), *args))[0]  # noqa: B023
            for command, args in commands.items()
        }


def clients(_, scale):
    many = int(50_000 * scale)
    for name, kind in (("Codex", Rollout), ("Gemini CLI", Chat)):
        for shape, length in (("one session", many), ("sessions of 50", 50)):
            large, small = (_time_replay(kind, calls, min(length, calls)) for calls in (many, many // 10))
            ratio(f"`replay` of {many:,} {name} calls in {shape}", large, small, "a tenth", "10x")


def _time_replay(kind, calls, length):
    with scratch() as world:
        mistakes = itertools.cycle(itertools.islice(histories.names(), 40))
        for number in range(calls):
            if number % length == 0:
                session = kind(world)
            if number % 50 == 25:
                histories.stumble(session, next(mistakes))
            else:
                session.bash(f"grep -rn handler src/part{number}", prints="src/app.py: the handler\n" * 40)
        return skillmend("replay", session.path.parent)
