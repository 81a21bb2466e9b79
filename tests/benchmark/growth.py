"""What a long history costs: each turn, the daemon's work, and the disk."""

import itertools
import os
import random
import time
from datetime import timedelta
from pathlib import Path

from analyzer.daemon import control, housekeeping
from analyzer.hook import places, stop
from tests import hooking
from tests.benchmark import histories
from tests.benchmark.measure import enter, medians, ratio, row, scratch, skillmend

BUSY_SECONDS = 120
SESSIONS_A_MONTH = 840


def turns(_, scale):
    many, names = int(10_000 * scale), (f"new{name}" for name in histories.names())
    few = max(many // 100, 5)
    with scratch() as small, scratch() as large:
        for world, sessions in ((small, few), (large, many)):
            enter(world)
            histories.project(world, sessions, briefed=True)
            world.run("replay")

        def first_turn(world):
            """The dearest kind: the session is new, is briefed, runs the commands of many lessons, and adds one."""
            session = _briefed_session(world)
            histories.work(session, random.Random(4), 6)
            session.bash("make test")
            histories.stumble(session, next(names))
            return skillmend("replay", session.path)

        def later_turn(world):
            enter(world)
            histories.work(session := world.sessions[-1], random.Random(4), 6)
            return skillmend("replay", session.path)

        for what, turn in (("A session's first turn", first_turn), ("A later turn", later_turn)):
            times = medians(9, lambda: turn(large), lambda: turn(small))  # noqa: B023
            baseline = f"{few:,} sessions, {few // 5:,} lessons"
            ratio(f"{what}, {many:,} sessions and {many // 5:,} lessons", *times, baseline, "2x")
        _busy_session(large, names, int(BUSY_SECONDS * scale))


def _briefed_session(world):
    enter(world)
    session = world.session()
    session.told(histories.brief(world))
    return session


def _busy_session(world, names, seconds):
    """A call a second, the end of a turn after every ten, and a new mistake every minute."""
    session, chance = _briefed_session(world), random.Random(5)
    world.run("install")
    world.run("daemon", "start")
    time.sleep(1)
    began, used = time.monotonic(), _processor_seconds(control.pid())
    for second in range(seconds):
        if second % 60 == 30:
            histories.stumble(session, next(names))
        else:
            histories.work(session, chance, 1)
        if second % 10 == 3:
            hooking.fire(world, "Stop", session)
        time.sleep(max(began + second + 1 - time.monotonic(), 0))
    share = (_processor_seconds(control.pid()) - used) / (time.monotonic() - began)
    row("The daemon during a busy session in that project", f"{share:.1%} of a core", "", "3%")


def _processor_seconds(process):
    """Only Linux tells this so finely."""
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def year(_, scale):
    """Every third session repeats one of 200 mistakes, and every third meets an error that never comes again."""
    chance, mistakes, one_offs = random.Random(6), list(itertools.islice(histories.names(), 200)), histories.names()
    a_month = int(SESSIONS_A_MONTH * scale)
    with scratch() as world:
        world.clock -= timedelta(days=360)
        for month in range(1, 13):
            for transcript in world.claude.glob("projects/*/*.jsonl"):  # the client keeps them for a month
                transcript.unlink()
            began = world.clock
            for number in range(a_month):
                world.clock = began + timedelta(days=30) * number / a_month
                histories.work(session := world.session(), chance, 6)
                if number % 3 == 0:
                    histories.stumble(session, chance.choice(mistakes))
                elif number % 3 == 1:
                    session.bash(f"./{next(one_offs)}-tool run", fails="error: this mode is not supported here")
                _leave_hook_files(session)
            world.run("replay")
            housekeeping.tidy(world.clock)
            if month % 4 == 0:
                files = [path for path in world.data.rglob("*") if path.is_file()]
                size, logs = sum(path.stat().st_size for path in files), len([*world.data.glob("logs/*/*.md")])
                figure = f"{size / 1e6:.0f} MB, {len(files):,} files, {logs:,} logs"
                row(f"Data folder after {month} months, {month * a_month:,} sessions", figure, "", "bounded")


def _leave_hook_files(session):
    """What the hooks would have left of a session, with the session's own date."""
    for folder in ([stop.TALLIES], [places.ADVISED], [places.NOTICES, places.TOLD]):
        (path := Path(places.data_folder(*folder), session.id)).touch()
        os.utime(path, (session.world.clock.timestamp(),) * 2)
