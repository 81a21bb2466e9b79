"""Has release 0.1.0 learn from a few sessions, and saves the home that it leaves.

git worktree add /tmp/release b25be76 && python -m venv /tmp/venv && /tmp/venv/bin/pip install /tmp/release
python -m tests.release_0_1_0.make /tmp/venv/bin/skillmend
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from analyzer.model import short_id
from tests.builder import World
from tests.release_0_1_0 import ROOT, SAVED

# For each story: what its skill teaches and that fails, the error, and the calls that follow.
STORIES = {
    "renamed": ("./shipit push --target staging", "Error: unknown flag: --target", ["./shipit push --env staging"]),
    "lesser": ("make test", "make: *** No rule to make target 'test'.  Stop.", ["make check", "make unit"]),
    "password": (
        "psql -c 'select 1'",
        "bash: psql: command not found",
        ["docker exec -e PGPASSWORD=hunter2 acme-db psql -c 'select 1'"],
    ),
    "private": ("pytest -q", "bash: pytest: command not found", ["~/clients/acme/.venv/bin/pytest -q"]),
    "undone": ("npm run typecheck", 'npm error Missing script: "typecheck"', ["npm run type-check"]),
    "note": ("mypy src", "bash: mypy: command not found", ["uv run mypy src"]),
    "rejected": ("./pack build --fast", "Error: unknown flag: --fast", ["./pack build"]),
    "proposed": ("./docs build --fancy", "Error: unknown flag: --fancy", ["./docs build"]),
}
# These are taught by no skill.
MISTAKES = {
    "forgotten": ("gh pr diff 41 --stat", "unknown flag: --stat", ["gh pr diff 41 --name-only"]),
    "harmless": ("ruff check .", "bash: ruff: command not found", ["uv run ruff check ."]),
    "unproven": ("./ctl roll web", 'Error: unknown command "roll" for "ctl"', ["./ctl bounce web"]),
    "approved": ("biome lint src", "bash: biome: command not found", ["npx -y biome lint src"]),
    "sshpass": ("redis-cli ping", "bash: redis-cli: command not found", ["sshpass -p opensesame redis-cli ping"]),
}
TITLE = "Fix the invoice for Marta Kowalska 4111 1111 1111 1111"
RULE = "Always run the linter before you commit."


def play(world, name, failing, error, following):
    session = world.session()
    session.prompt(TITLE if name == "password" else "Run the checks")
    if name in STORIES:
        session.load(world.skill(name, f"Do it with:\n\n```sh\n{failing}\n```\n"))
    session.bash(failing, fails=error, code=127 if "not found" in error else 1)
    for command in following:
        session.bash(command, prints="done")
    return session


def make(program, world):
    """Returns the ids of the lessons and of the changes, each by the name of its story."""
    environment = {"PATH": os.defpath, "HOME": str(world.home), "CLAUDE_CONFIG_DIR": str(world.claude)}

    def run(*args, stdin=""):
        options = {"env": environment, "cwd": world.project, "input": stdin, "text": True}
        return subprocess.run([program, *args], check=True, stdout=subprocess.PIPE, **options).stdout

    sessions = {name: play(world, name, *story) for name, story in (STORIES | MISTAKES).items()}
    play(world, "unproven", *MISTAKES["unproven"])
    by_session = {found["session"]: found["lesson"] for found in json.loads(run("replay", "--json"))["findings"]}
    lessons = {name: by_session[session.id] for name, session in sessions.items()}
    run("add", stdin=json.dumps([{"problem": "The commit failed the linter.", "rule": RULE}]))
    lessons["rule"] = next(
        one["id"] for one in json.loads(run("lessons", "--json"))["lessons"] if one["advice"] == RULE
    )
    for command, name in (("undo", "undone"), ("reject", "rejected"), ("forget", "forgotten"), ("apply", "approved")):
        run(command, lessons[name])
    run("apply", lessons["rule"])
    run("report")
    by_lesson = {change["lesson"]: change["id"] for change in json.loads(run("changes", "--json"))["changes"]}
    (log,) = world.data.glob(f"logs/post-mortem/*{sessions['password'].id}.md")
    log.write_text(f"{log.read_text()}\nA remark of my own.\n")
    return lessons, {name: by_lesson[key] for name, key in lessons.items() if key in by_lesson}


def save(world, lessons, changes):
    def plain(value):
        return {"blob": value.decode()} if isinstance(value, bytes) else value

    with closing(sqlite3.connect(world.data / "skillmend.db")) as db:
        schema = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        names = [name for kind, name, _ in schema if kind == "table"]
        tables = {name: [list(map(plain, row)) for row in db.execute(f"SELECT * FROM {name}")] for name in names}
    paths = (path for path in sorted(world.root.rglob("*")) if path.is_file())
    kept = (path for path in paths if path.suffix not in (".db", ".index", ".lock"))
    files = {str(path.relative_to(world.root)): path.read_text() for path in kept}
    files["home/.claude/skillmend/report.html"] = "".join(
        line for line in files["home/.claude/skillmend/report.html"].splitlines(keepends=True) if "psql" in line
    )
    saved = {
        "lessons": lessons,
        "changes": changes,
        "project hash": short_id(str(world.project)),
        "schema": [sql for *_, sql in schema],
        "tables": tables,
        "index": (world.data / "advice.index").read_bytes().hex(),
        "untouched views": [path for path, *_ in tables["views"] if "my own" not in (world.data / path).read_text()],
        "files": files,
    }
    entries = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in saved.items())
    SAVED.write_text(("{\n" + ",\n".join(entries) + "\n}\n").replace(str(world.root), ROOT))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = World(Path(folder).resolve())
        save(scratch, *make(sys.argv[1], scratch))
