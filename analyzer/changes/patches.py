"""Changes to the skills that taught a failing command, and the rules on which of them may apply themselves."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import ceil
from pathlib import Path

from analyzer.changes import diffs, drafts, owner, sites
from analyzer.config import Config
from analyzer.documents import disk
from analyzer.documents.already_documented import already_says
from analyzer.documents.errors import CannotEdit
from analyzer.hook import places
from analyzer.model import Finding, Lesson, short_id
from analyzer.store import changes, findings
from analyzer.store.changes import Change, Edit
from analyzer.store.database import Db

FRESH_DAYS = 30

_NOT_SKILLS = ("claude.md", "claude.local.md", "agents.md", "gemini.md")
_MAY_CHANGE_MEANING = {
    "drop": "dropping `{old}` may change what the command does",
    "value": "`{new}` in place of `{old}` may change what the command does",
    "method": "another HTTP method may change what the request does",
    "path": "a path or branch may differ between checkouts",
}


def wanted(db: Db, lesson: Lesson, config: Config) -> Iterator[tuple[Change, Finding]]:
    """A bare change for each skill that taught the mistake, with the last finding that loaded that skill."""
    evidence = findings.of_lesson(db, lesson.id)
    by_file: dict[Path, list[Finding]] = {}
    for folder in dict.fromkeys(f.skill for f in evidence if f.skill):
        by_file.setdefault(owner.skill_at(folder).path, []).extend(f for f in evidence if f.skill == folder)
    clincher = _clincher(lesson, evidence, config)
    for path, taught in by_file.items():
        cause = max(clincher, taught[0], key=lambda finding: finding.at)
        yield bare(lesson, path, cause, edit_of(lesson.best)), max(taught, key=lambda finding: finding.skill_loaded)


def bare(lesson: Lesson, path: Path, cause: Finding, edit: Edit) -> Change:
    key = short_id("change", lesson.id, str(path))
    diff = diffs.stored(str(path), edit, lesson.id)
    return Change(key, lesson.id, str(path), "proposed", diff, cause.session, cause.at, edit=edit)


def edit_of(best: Finding) -> Edit:
    """The line beside a swap serves where the swap finds no safe place."""
    return Edit(best.swap, best.note or best.advice, best.problem, f"{best.cause} {best.avoid}")


def fit(change: Change, lesson: Lesson, loaded: Finding) -> str:
    """Fit a change to its file, and return what in the file stands in its way. It is moot if nothing needs mending."""
    path = owner.skill_at(loaded.skill, loaded.skill_name, Path(lesson.project)).path
    change.path, edit, remark = str(path), change.edit, ""
    try:
        text = disk.read(path)
        if not sites.find(text, edit):
            is_command = not lesson.best.trigger or lesson.best.trigger.tool == "Bash"
            problem = edit.problem if is_command else edit.problem.partition(" ")[2]
            if not sites.mentions(text, problem) or already_says(path, edit.line):
                change.status = "moot"
                return ""
            remark = "the command cannot be corrected in place safely, so this adds a note" if edit.swap else ""
            change.edit = replace(edit, swap=None)
            change.diff = diffs.stored(change.path, change.edit, change.lesson)
        change.diff = drafts.to_apply(change).stored_diff(change)
    except CannotEdit as refusal:
        remark = str(refusal)
    try:
        disk.check_writable(path, lesson.project, change.id)
    except CannotEdit as refusal:
        return str(refusal)
    return remark


def held_back(db: Db, change: Change, lesson: Lesson, loaded: Finding) -> str:
    """Why a patch that its file could take needs approval; empty if it does not."""
    best, swap, path = lesson.best, change.edit.swap, Path(change.path)
    if lesson.status == "waiting":
        return lesson.reason
    if swap and swap.kind in _MAY_CHANGE_MEANING:
        return _MAY_CHANGE_MEANING[swap.kind].format(old=swap.old, new=swap.new)
    if not swap and not best.note:
        return "the fix is not a plain replacement, so this adds a note"
    if path.name.lower() in _NOT_SKILLS or path.suffix.lower() != ".md" or "/.claude/rules/" in change.path:
        return "the skill links to an instruction file"
    personal = _is_personal(Path(loaded.skill)) or _is_personal(path)
    root, is_installed, _ = loaded.skill.rpartition("/.claude/skills/")
    if disk.in_plugin_cache(Path(os.path.realpath(loaded.skill))) or not (personal or is_installed):
        return "the skill belongs to a plugin, or is neither a personal nor a project skill"
    if best.scope == "project" and personal:
        return "a personal skill serves every project, and this fix depends on this one"
    if best.scope == "project" and not _serves(root, lesson.project):
        return "the skill belongs to another project, and this fix depends on this one"
    if loaded.skill_loaded < (datetime.now(UTC) - timedelta(days=FRESH_DAYS)).isoformat():
        return f"the skill was loaded over {FRESH_DAYS} days ago"
    if any(other.status in ("rejected", "undone") and not other.undoes for other in changes.of_lesson(db, lesson.id)):
        return "you turned this fix down for another file"
    return ""


def _clincher(lesson: Lesson, evidence: list[Finding], config: Config) -> Finding:
    """The finding that lifted the lesson over the threshold, whenever we came to read it."""
    boost = max(ceil(round(config.thresholds.patch * 10, 6)) - lesson.score[0][1], 0)
    early = list(dict.fromkeys(finding.session for finding in evidence))[:boost]
    return next((finding for finding in evidence if finding.fixes and finding.session not in early), lesson.best)


def _is_personal(path: Path) -> bool:
    roots = (Path(places.claude_folder(), "skills"), Path.home() / ".claude/skills")
    return any(path.is_relative_to(root) or path.is_relative_to(os.path.realpath(root)) for root in roots)


def _serves(root: str, project: str) -> bool:
    home, other = Path(os.path.realpath(places.project_of(root))), Path(os.path.realpath(project))
    return home.is_relative_to(other) or other.is_relative_to(home)
