"""Closing a task: what the answers add to its STATUS.md, and the proposals that they make."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count
from pathlib import Path

from analyzer import files
from analyzer.clients.events import seconds
from analyzer.documents import catalog, disk
from analyzer.hook import places
from analyzer.model import PersonFinding, Session, ToolFinding, short_id
from analyzer.people import answers, finding, git, sentences
from analyzer.people.status_file import Field, StatusFile
from analyzer.safety.prose import scrub

_RULES_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor)/rules\b")
_IMPACT = re.compile(r"\b(?:cost|lost|wasted|blocked|broke|outage|production|data loss)\b", re.I)
_EVERYWHERE = re.compile(r"\b(?:globally|(?:all|every|any) (?:my )?(?:projects?|repo\w*))\b", re.I)
_NAMES = ("id", "lesson", "task", "skill")  # quoted in front matter, since YAML would read some as numbers
# An answer about the instructions is for their keeper. Written into them, it would have every agent edit them.
_ABOUT_INSTRUCTIONS = re.compile(r"\bskills?\b|(?:CLAUDE|AGENTS|GEMINI|SKILL)\.md|\ba rule\b", re.I)


@dataclass
class Task:
    name: str
    key: str  # the same each time that this task is closed
    cwd: str
    since: str


def task(status: StatusFile | None, session: Session | None) -> Task:
    began = session.started if session else (datetime.now(UTC) - timedelta(days=1)).isoformat(timespec="seconds")
    if not status:
        return Task("task", short_id(session.id if session else date.today().isoformat()), str(Path.cwd()), began)
    folder, created = status.path.absolute().parent, str(status.fields.get("created"))
    if re.match(r"\d{4}-\d\d-\d\d", created):  # git would read a bare date as that day at the present hour
        began = created if len(created) > len("YYYY-MM-DD") else f"{created} 00:00:00"
    name = str(status.fields.get("slug") or folder.name)
    return Task(_slug(name) or "task", short_id(name, created), str(Path.cwd()), began)


def suggestions(session: Session, failures: list[ToolFinding]) -> dict[str, str]:
    """Answers that the session's transcript offers."""
    minutes = round(seconds(session.started, session.ended) / 60)
    costliest = sorted({f.lesson: f for f in failures if f.problem}.values(), key=lambda f: -f.calls_lost)
    taught = [f for f in costliest if f.skill_name and f.fixes and not f.bypass]
    offers = {
        "burned": "; ".join(f"Recovering from {f.problem}" for f in costliest[:2]),
        "gaps": "; ".join(f"skill {f.skill_name}: it teaches {f.problem}, which fails" for f in taught[:2]),
    }
    if minutes:
        offers["time"] = f"~{minutes / 60:.1f}h" if minutes >= 60 else f"~{minutes}m"
    if session.errors and not costliest:
        offers["burned"] = f"{session.errors} of {session.calls} tool calls failed"
    return offers


def changed_instructions(task: Task) -> list[str]:
    return [file for file in git.changed_since(task.since) if _holds_rules(file) and file.isprintable()]


def _holds_rules(file: str) -> bool:
    return Path(file).name in (*catalog.INSTRUCTION_NAMES, "SKILL.md") or bool(_RULES_FOLDER.search(file))


def is_notes(path: Path) -> bool:
    """An agent may close a task unasked, so the answers must reach no file that is obeyed or run."""
    real = path.resolve()
    if real.suffix.lower() not in (".md", ".markdown", ".mdx", ".txt"):
        return False
    if disk.is_off_limits(real, places.clone_of(str(Path.cwd()))):
        return False
    return all(name.name.lower() == "status.md" or not catalog.is_obeyed(name) for name in (path.absolute(), real))


def rehearse(status: StatusFile) -> None:
    """Refuse a file that could not take every field, before anyone has typed an answer."""
    write_up(status, {"time": "1h", "estimate": "ok", "gaps": "skill x: y", "improvement": "z"}, [])


def write_up(status: StatusFile, said: dict[str, str], changed: list[str]) -> None:
    """Add the answers to the file's text, as they were typed."""
    lists = {key: answers.points(said.get(key, "")) for key in ("well", "burned", "gaps", "improvement", "note")}
    time, estimate = said.get("time", ""), said.get("estimate", "")
    fields: dict[str, Field] = {
        "time_invested": time and answers.time_invested(time),
        "estimate_vs_actual": estimate and answers.estimate(estimate),
        "lessons": lists["improvement"] + lists["note"],
        "bridge_gaps": [{g.kind: g.name, "why": g.why} for g in answers.gaps(said.get("gaps", "")) if g.kind],
    }
    # An answer is also written out in the body, unless its field holds it word for word.
    prose = [("Time invested", time, "time_invested"), ("Estimate vs actual", estimate, "estimate_vs_actual")]
    sections = {
        "Time": [f"{label}: {answer}" for label, answer, name in prose if answer != fields[name]],
        "What went well": lists["well"],
        "What did not go well": lists["burned"],
        "Where the instructions fell short": lists["gaps"],
        "Concrete improvements proposed": lists["improvement"],
        "Also worth noting": lists["note"],
        "Instruction files changed during the task": [f"`{file}`" for file in changed],
    }
    status.add({name: value for name, value in fields.items() if value}, sections)


def proposals(task: Task, said: dict[str, str]) -> list[PersonFinding]:
    """One for each gap and each improvement. A gap is a complaint, so it is no draft unless it is worded as a rule."""
    found = []
    for gap in answers.gaps(said.get("gaps", "")):
        problem = f"The {gap.name} {gap.kind.replace('_', ' ')} fell short: {gap.why}" if gap.kind else gap.why
        skill = gap.name if gap.kind == "skill" else ""
        found.append(_proposal(task, problem, sentences.standing_rule(gap.why), skill, topic=gap.name))
    for point in answers.points(said.get("improvement", "")):
        rule = "" if _ABOUT_INSTRUCTIONS.search(point) else sentences.as_line(point)
        found.append(_proposal(task, point, rule, answers.skill_named(point)))
    for point in answers.points(said.get("note", "")):
        found.append(_proposal(task, point, sentences.standing_rule(point), answers.skill_named(point)))
    return found


def write_proposal(task: Task, found: PersonFinding) -> Path:
    """A page to read. Closing the task again rewrites it; another proposal of the same name gets a number."""
    details, today = found.details, date.today().isoformat()
    fields = {"id": found.call, "lesson": found.lesson, "task": task.name, "created": today, "status": "pending"}
    fields |= {name: details[name] for name in ("severity", "scope", "skill") if name in details}
    fields["proposal_type"] = details["class"].replace("_", "-")
    front = "".join(f"{name}: {json.dumps(value) if name in _NAMES else value}\n" for name, value in fields.items())
    rule = found.advice if finding.has_rule(found) else "None yet: this needs a person's or an agent's wording."
    page = f"---\n{front}---\n\n## Problem\n\n    {found.problem}\n\n## Proposed rule\n\n    {rule}\n\n"
    page += f"`skillmend review` decides on it, and `skillmend show {found.lesson}` says where it stands.\n"
    stem = f"{today}-{task.name}-{_slug(details.get('topic') or found.problem) or 'proposal'}"
    names = chain([f"{stem}.md"], (f"{stem}-{number}.md" for number in count(2)))
    paths = (Path(places.data_folder("proposals"), name) for name in names)
    path = next(path for path in paths if not path.exists() or found.call.encode() in path.read_bytes())
    files.replace(path, page.encode())
    return path


def _proposal(task: Task, problem: str, rule: str, skill: str, topic: str = "") -> PersonFinding:
    return finding.make(
        "close",
        short_id(task.key, scrub(problem)),
        f"task-{task.key}",
        task.cwd,
        problem=problem,
        rule=rule,
        evidence=f"An answer on closing {task.name}",
        details={
            "skill": skill,
            "topic": topic,
            "severity": "P1" if skill and _IMPACT.search(problem) else "P2",
            "scope": "user" if _EVERYWHERE.search(problem) else "project",
        },
    )


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", scrub(text).lower())[:4])[:50]
