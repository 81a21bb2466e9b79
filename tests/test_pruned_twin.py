"""One generated history is lived twice, with and without pruning. No lesson may tell the two apart.

TEST_FULL_SIZE=1 tries more histories, which takes some minutes.
"""

import os
import random
import shutil
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from analyzer import config, consolidation, pipeline
from analyzer.daemon import housekeeping
from analyzer.learn import lesson as rules
from analyzer.learn import outcomes
from analyzer.publish import report
from analyzer.store import changes, database, findings, lessons, sessions, stale, watches
from analyzer.store.packed import sessions as packed_sessions
from tests.builder import World
from tests.hooking import SKILL, stumble
from tests.stories import free_text, missing_program
from tests.test_team import start_repository

PROGRAMS = ("./shipit", "./launchit", "./packit", "./sendit")
PYTEST_ERRORS = ("bash: pytest: command not found", "ModuleNotFoundError: No module named 'httpx'")
SEASONS = 8
SEEDS = 30 if os.environ.get("TEST_FULL_SIZE") else 2
START = datetime(2024, 1, 1, tzinfo=UTC)


def stored():
    """That a call used to work is pruned if no lesson is about it yet, so a later lesson may not be a regression."""
    with database.reading() as db:
        known = lessons.select(db)
        return {
            "lessons": [replace(one, category=one.category.replace("regression", "new-pattern")) for one in known],
            "findings": [findings.of_lesson(db, lesson.id) for lesson in known],
            "decisions": [lessons.decisions(db, lesson.id) for lesson in known],
            "changes": changes.select(db),
            "sessions": sessions.count(db),
            "report": report.draw(db).replace("regression", "new-pattern").splitlines(),
        }


class Life:
    """Seasons of work in two projects. Between seasons the client deletes most transcripts, and a backup keeps them."""

    def __init__(self, root, seed):
        self.world, self.chance = World(root), random.Random(seed)
        self.world.clock = START
        self.project, self.other = self.world.project, root / "other"
        self.backup = {}
        start_repository(self.project, "git@example.com:acme/app")
        start_repository(self.other, "git@example.com:acme/other")
        self.skill = self.world.skill("deploy", SKILL)
        for folder in (self.project, self.other):
            for program in PROGRAMS:
                stumble(self.world.session(folder), program=program)
            self.run_pytest(self.world.session(folder))
            missing_program(self.world.session(folder))
        stumble(self.world.session(), self.skill)

    def run_pytest(self, session):
        session.bash("pytest -q", fails=self.chance.choice(PYTEST_ERRORS))
        session.bash("uv run pytest -q", prints="ok")

    def work(self, session):
        chance, program = self.chance, self.chance.choice(PROGRAMS)

        session.prompt("Ship it.")

        def opposite():
            session.bash("./sendit push --env qa", fails="Error: unknown flag: --env")
            session.bash("./sendit push --target qa")

        def another_fix():
            session.bash(f"{program} push --target qa", fails="Error: unknown flag: --target")
            session.bash(f"{program} push --stage qa")

        acts = [
            (4, lambda: stumble(session, program=program)),
            (4, lambda: session.bash(f"{program} push --env qa")),
            (2, lambda: session.bash(f"{program} status")),
            (3, lambda: self.tell(session)),
            (1, lambda: self.run_pytest(session)),
            (1, lambda: session.bash("uv run pytest -q")),
            (1, lambda: missing_program(session)),
            (1, lambda: session.load(self.skill)),
            (1, lambda: session.fork().bash(f"{program} push --env qa")),
            (1, lambda: stumble(session.subagent(), program=program)),
            (0.5, lambda: session.bash("./packit push --target qa")),
            (0.5, opposite),
            (0.5, another_fix),
            (0.3, lambda: session.prompt("No, we always use pnpm here, never npm.")),
            (0.2, lambda: free_text(session, "Ask before a release.")),
            (1, lambda: session.tool("Edit", file_path="a.py", fails="String to replace not found in file.")),
        ]
        for _, act in chance.choices(acts, [weight for weight, _ in acts], k=3):
            act()
        session.prompt("Go on.")

    def tell(self, session):
        with database.reading() as db:
            told = [f"- {lesson.advice} [{lesson.id}]" for lesson in lessons.select(db) if lesson.recalled]
        session.told("\n".join(["skillmend: earlier sessions", *self.chance.sample(told, len(told) // 2)]))

    def new_session(self):
        self.work(self.world.session(self.chance.choice([self.project, self.project, self.other])))

    def restore(self):
        for session in self.chance.sample(list(self.backup), 3):
            self.bring_back(session)

    def bring_back(self, session):
        if not session.path.exists():
            session.append(self.backup[session])
        return session

    def resumable(self):
        return self.bring_back(self.chance.choice([one for one in self.backup if one.cwd.exists() and not one.extra]))

    def resume(self):
        self.work(self.resumable())

    def fork(self):
        """Only the fork is read."""
        self.work((parent := self.resumable()).fork())
        self.delete(parent)

    def find_an_archive(self):
        today, self.world.clock = self.world.clock, START + timedelta(hours=self.chance.uniform(1, 3000))
        stumble(self.world.session(self.project), program=self.chance.choice(PROGRAMS))
        self.world.clock = today

    def consolidate(self):
        with pipeline.editing() as db:
            steps = consolidation.plan(db, config.load())
            consolidation.carry_out(db, [step for step in steps if step.action == "merge"])

    def forget(self):
        with database.reading() as db:
            pipeline.forget(next(lesson.id for lesson in lessons.select(db) if "launchit" in lesson.advice))

    def move(self):
        self.project = self.project.rename(self.world.root / "renamed")
        self.skill = self.project / self.skill.relative_to(self.world.project)
        pipeline.enter(str(self.project))

    def ignore(self):
        (self.world.data / "config.toml").write_text(f"ignored_projects = ['{self.other}']")

    def delete(self, session):
        self.backup[session] = session.path.read_bytes()
        session.path.unlink()

    def end_season(self):
        for session in self.world.sessions:
            if session.path.exists() and self.chance.random() < 0.9:
                self.delete(session)
        self.world.clock += timedelta(days=self.chance.choice([60, 100, 100]))


def live(root, seed, tidy):
    """Yield what is stored after each step."""
    life = Life(root, seed)
    rare = [life.consolidate, life.forget, life.move, life.ignore]
    life.chance.shuffle(rare)
    for season in range(SEASONS):
        steps = [life.new_session] * 6
        if season:
            steps += [life.restore, life.resume, life.fork, life.find_an_archive]
        if season >= SEASONS - 1 - len(rare) and rare:
            steps.append(rare.pop())
        life.chance.shuffle(steps)
        for step in steps:
            step()
            life.world.learn()
            yield step.__name__, stored()
        life.end_season()
        tidy(life.world.clock)
        yield "tidy", stored()
        with pipeline.editing() as db:
            stale.mark(db, "evidence", [lesson.id for lesson in lessons.select(db)])
        yield "conclude everything", stored()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_pruning_changes_no_lesson(world, monkeypatch, seed):
    monkeypatch.setattr(rules, "DORMANT_AFTER", 8)
    monkeypatch.setattr(watches, "DORMANT_AFTER", 8)
    monkeypatch.setattr(outcomes, "HALF_LIFE", 4)
    root = world.root / "twin"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(root / "home/.claude"))
    unpruned = list(live(root, seed, tidy=lambda _: None))
    shutil.rmtree(root)

    statuses = Counter()
    for number, ((step, pruned), (_, twin)) in enumerate(
        zip(live(root, seed, housekeeping.tidy), unpruned, strict=True)
    ):
        for part in twin:
            assert pruned[part] == twin[part], f"{part} differ at step {number}, {step}"
        statuses.update(lesson.status for lesson in twin["lessons"])

    assert {"confirmed", "dormant", "forgotten"} <= statuses.keys()
    with database.reading() as db:
        assert packed_sessions.count(db) > sessions.count(db) / 2
