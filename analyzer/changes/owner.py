"""The narrowest file that should hold a rule. Nothing here writes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import Literal

from analyzer.clients.table import CLIENTS
from analyzer.documents import disk
from analyzer.documents.catalog import Document, skill_file_in
from analyzer.hook import places
from analyzer.model import PersonFinding

MOST_DEPTH = 5  # of a skill's source in a repository

# The files that a new rule may go to, in order of preference.
# Claude Code reads AGENTS.md only where there is no CLAUDE.md.
_INSTRUCTIONS = (
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursor/rules",
    ".cursorrules",
)
_NOT_SOURCES = {"node_modules", "vendor", "target", "dist", "build", "tests", "test", "fixtures", "examples", "venv"}
_ALWAYS_APPLIED = re.compile(r"(?m)^alwaysApply: *true")  # in the front matter of one of Cursor's rules
_IMPORTS_AGENTS_FILE = re.compile(r"(?<![^\s\ufeff])@(?:\.\.?/)?AGENTS\.md\b")


@dataclass(frozen=True, slots=True)
class Owner:
    path: Path  # the real file; an instruction file may not exist yet
    kind: Literal["skill", "instructions"]
    links: tuple[Path, ...] = ()  # other names for it
    in_plugin_cache: bool = False


def owner_of(finding: PersonFinding) -> Owner:
    """The finding's document or skill, else the closest instruction file; the global one for a personal rule."""
    if document := finding.details.get("document"):
        return document_at(checkout_of(finding) / document)
    if skill := skill_named(finding.details.get("skill", ""), checkout_of(finding)):
        return skill
    if _is_personal(finding):
        return _owner("instructions", _global_file())
    for folder in _folders(finding):
        found = _instructions_in(folder)
        if found and not disk.is_protected(disk.real(chosen := _preferred(found)), finding.project):
            return _owner("instructions", chosen, *found)
    return _owner("instructions", checkout_of(finding) / "AGENTS.md")  # a new CLAUDE.md would hide any AGENTS.md


def skill_at(folder: str, name: str = "", checkout: Path = Path()) -> Owner:
    """The file of a skill that a session loaded. Given a plugin skill's name, its source in the checkout wins."""
    loaded = _owner("skill", skill_file_in(Path(folder)))
    if loaded.in_plugin_cache and ":" in name:
        return _source(name, checkout) or loaded
    return loaded


def document_at(path: Path) -> Owner:
    """A command file is loaded as a skill is."""
    is_skill = Document(str(path)).is_skill_file or "/.claude/commands/" in str(path)
    return _owner("skill" if is_skill else "instructions", path)


def checkout_of(finding: PersonFinding) -> Path:
    cwd = Path(finding.details.get("cwd") or finding.project)
    if not os.path.isdir(cwd):  # a worktree that was removed
        return Path(finding.project)
    return checkout_at(str(cwd))


def checkout_at(folder: str) -> Path:
    return Path(places.checkout_of(folder) or folder)


def instruction_files(checkout: Path) -> list[Path]:
    """Those at the top of a checkout, and the global one."""
    return [path for path in (*_instructions_in(checkout), _global_file()) if os.path.isfile(path)]


def in_force(finding: PersonFinding) -> list[Path]:
    """The instruction files that Claude Code reads beside the finding's owner."""
    found = [] if _is_personal(finding) else map(_instructions_in, _folders(finding))
    return [*(_preferred(paths) for paths in found if paths), _global_file()]


def _is_personal(finding: PersonFinding) -> bool:
    return finding.details.get("scope") == "user"


def _owner(kind: Literal["skill", "instructions"], path: Path, *others: Path) -> Owner:
    real = disk.real(path)
    names = dict.fromkeys((path, *others))
    links = tuple(name for name in names if name != real and disk.real(name) == real)
    if kind == "instructions":  # a skill is usually linked by its folder, and an instruction file by itself
        links = tuple(filter(os.path.islink, links))
    return Owner(real, kind, links, disk.in_plugin_cache(real))


def _global_file() -> Path:
    return Path(places.claude_folder(), "CLAUDE.md")


def _folders(finding: PersonFinding) -> list[Path]:
    """From the folder of the file concerned up to the checkout."""
    root = checkout_of(finding)
    concerned = Path(os.path.normpath(root / finding.details.get("file", "")))
    return [folder for folder in (concerned, *concerned.parents) if folder.is_relative_to(root)] or [root]


def _instructions_in(folder: Path) -> list[Path]:
    found = [folder / name for name in _INSTRUCTIONS if os.path.isfile(folder / name)]
    rules = sorted((folder / ".cursor/rules").glob("*.mdc")) if os.path.isdir(folder / ".cursor/rules") else []
    return found + [path for path in rules if _ALWAYS_APPLIED.search(disk.read_or_empty(path))]


def _preferred(found: list[Path]) -> Path:
    """A CLAUDE.md that imports AGENTS.md leaves the rules to it."""
    shared = next((path for path in found if path.name == "AGENTS.md"), None)
    imports = shared and _IMPORTS_AGENTS_FILE.search(disk.read_or_empty(found[0]))
    return shared if shared and imports else found[0]


def skill_named(name: str, checkout: Path) -> Owner | None:
    """Its source in the checkout; else the project's copy, the personal one, or the plugin's latest."""
    plugin, _, short = name.lstrip("/").rpartition(":")
    if not re.fullmatch(r"\w[\w.-]*", short) or not re.fullmatch(r"[\w.-]*", plugin):
        return None
    claude = Path(places.claude_folder())
    installed = [] if plugin else [folder / short for folder in (*_project_skills(checkout), *personal_skills())]
    cached = claude.glob(f"plugins/cache/*/{escape(plugin) or '*'}/*/skills/{short}")
    folders = (*installed, *sorted(cached, key=os.path.getmtime, reverse=True))
    copies = [file for folder in folders if os.path.isfile(file := skill_file_in(folder))]
    return _source(name.lstrip("/"), checkout, *copies) or (_owner("skill", *copies) if copies else None)


def personal_skills() -> list[Path]:
    """The folders from which any client loads skills in every project."""
    return [folder for client in CLIENTS.values() for folder in client.personal_skills()]


def _project_skills(checkout: Path) -> list[Path]:
    return [checkout / folder for client in CLIENTS.values() for folder in client.SKILLS]


def _source(name: str, checkout: Path, *copies: Path) -> Owner | None:
    """A skill's source in this checkout. A plugin's skill counts only below a manifest that names the plugin."""
    plugin, _, short = name.rpartition(":")
    for folder in _subfolders(checkout):
        if folder.name == short and os.path.isfile(file := skill_file_in(folder)):
            within = (parent for parent in folder.parents if parent.is_relative_to(checkout))
            manifests = (path for parent in within for path in parent.glob(".claude-plugin/*.json"))
            naming = re.compile(rf'"name"\s*:\s*"{re.escape(plugin)}"')
            if not plugin or any(naming.search(disk.read_or_empty(manifest)) for manifest in manifests):
                return _owner("skill", file, *copies)
    return None


def _subfolders(checkout: Path) -> Iterator[Path]:
    if not places.is_checkout(str(checkout)):  # any other folder may be as large as a home folder
        return
    for folder, names, _ in os.walk(checkout):
        deep = len(Path(folder).parts) - len(checkout.parts) >= MOST_DEPTH
        names[:] = [] if deep else sorted(name for name in names if name[0] != "." and name not in _NOT_SOURCES)
        yield Path(folder)
