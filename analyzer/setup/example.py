"""Plays the bundled example through the real pipeline, in a home folder of its own."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import orjson

from analyzer import pipeline
from analyzer.clients.claude import locate
from analyzer.hook import advise
from analyzer.model import Json, short_id

STEP = timedelta(seconds=6)  # between records


@contextmanager
def living_in(home: Path) -> Iterator[None]:
    """Point everything that finds the user's files at another home."""
    saved = dict(os.environ)
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "SKILLMEND_HOME"):
        os.environ.pop(name, None)
    os.environ["HOME"] = str(home)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def play(project: Path) -> str:
    """Analyze the sessions one by one, and return the skill as it was before them."""
    story = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    skill = project / ".claude/skills/deploy/SKILL.md"
    for folder in (skill.parent, project / ".git", transcripts := locate.user_folder() / project.name):
        folder.mkdir(parents=True)
    (project / ".git/HEAD").touch()  # a project of its own, even inside another repository
    skill.write_text(story["skill"], encoding="utf-8")
    today = datetime.now(UTC).replace(hour=10, minute=0, second=0, microsecond=0)
    for session in story["sessions"]:
        name, start, lines = short_id(session["prompt"])[:8], today - timedelta(days=session["days_ago"]), []
        for number, record in enumerate(_records(session, story["calls"], name, project, skill)):
            at = (start + number * STEP).strftime("%Y-%m-%dT%H:%M:%S.000Z")
            record |= {"uuid": f"{name}-{number}", "timestamp": at, "sessionId": name, "cwd": str(project)}
            lines.append(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        (transcript := transcripts / f"{name}.jsonl").write_bytes(b"".join(lines))
        pipeline.analyze([transcript])
    return str(story["skill"])


def _records(session: Json, calls: Json, name: str, project: Path, skill: Path) -> Iterator[Json]:
    if session.get("briefed"):
        brief = advise.context({"hook_event_name": "SessionStart", "cwd": str(project)})
        yield {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [brief]}}
    yield _message("user", session["prompt"])
    if session.get("loads_skill"):
        body = skill.read_text(encoding="utf-8").split("---\n", 2)[2]
        yield _message("user", f"Base directory for this skill: {skill.parent}\n{body}") | {"isMeta": True}
    for key in session["calls"]:
        call, use = calls[key], f"toolu_{name}_{key}"
        output = f"Exit code {call['exit']}\n{call['output']}" if "exit" in call else call["output"]
        block = {"type": "tool_use", "id": use, "name": "Bash", "input": {"command": call["command"]}}
        yield _message("assistant", [block], id=f"msg_{name}_{key}")
        yield _message(
            "user", [{"type": "tool_result", "tool_use_id": use, "content": output, "is_error": "exit" in call}]
        )


def _message(role: str, content: object, **more: str) -> Json:
    return {"type": role, "message": {"role": role, "content": content, **more}}
