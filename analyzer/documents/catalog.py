"""Which files are documents that agents obey, and where a project keeps them."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from analyzer.clients import skill_files
from analyzer.clients.table import CLIENTS
from analyzer.hook import places
from analyzer.project.paths import below

MOST_DOCUMENTS = 500  # of one project, or of one skill
MOST_FOLDERS = 3000  # looked into in one project
MOST_NESTING = 3  # how far above a file its skill, or its `commands/` or `rules/`, may be
MOST_DEPTH = 4  # at which a package's own instruction files are still looked for

MARKDOWN = (".md", ".mdc")
INSTRUCTION_NAMES = frozenset(name for client in CLIENTS.values() for name in client.INSTRUCTIONS)
INSTRUCTION_FILES = frozenset(name.lower() for name in INSTRUCTION_NAMES)  # for a match in any case
CURSOR_RULES = ("rules", ".cursorrules")  # the only documents whose names do not end as Markdown's do
CLIENT_FOLDERS = (".claude", ".agents", ".codex", ".gemini", ".cursor")
_LOADED_FOLDERS = {"commands", "prompts", "rules", "agents"}  # inside a client's folder
_NOT_THE_PROJECTS = {"node_modules", "vendor", "target", "dist", "build", "venv", "fixtures", "testdata", "worktrees"}
_PLUGIN = re.compile(r".*/plugins/cache/[^/]+/[^/]+/[^/]+(?=/)")  # marketplace, plugin and version
_SKILL = re.compile(r".*/skills/[^/]+(?=/)")


@dataclass(frozen=True, slots=True)
class Document:
    path: str  # absolute, links unresolved
    checkout: str = ""  # the root of the working tree in which its commands run

    @property
    def is_skill_file(self) -> bool:
        return skill_files.is_skill(self.path)

    @property
    def is_template(self) -> bool:
        """Whether the client runs and expands parts of it."""
        return self.is_skill_file or "/commands/" in self.path

    @property
    def skill_folder(self) -> str:
        """Of the skill that it is, or is a side file of."""
        if self.is_skill_file:
            return os.path.dirname(self.path)
        return match[0] if (match := _SKILL.match(self.path)) else ""

    @property
    def plugin_folder(self) -> str:
        return match[0] if (match := _PLUGIN.match(self.path)) else ""

    @property
    def is_in_project(self) -> bool:
        return bool(below(self.path, self.checkout))

    @property
    def name(self) -> str:
        """What a session types or calls to load it; empty for a file that is always in force."""
        own = os.path.basename(self.skill_folder)
        if not own and "/commands/" in self.path:  # `commands/ops/ship.md` is `ops:ship`
            own = os.path.splitext(self.path.rpartition("/commands/")[2])[0].replace("/", ":")
        plugin = os.path.basename(os.path.dirname(self.plugin_folder))
        return f"{plugin}:{own}" if plugin and own else own


def is_document(path: str) -> bool:
    """Whether a file may have taught an agent. Its path alone decides, since the file may be gone by now."""
    if not path.lower().endswith(MARKDOWN):
        return False
    if os.path.basename(path).lower() in INSTRUCTION_FILES or _PLUGIN.match(path) or _SKILL.match(path):
        return True
    in_its_checkout = path.rpartition("/worktrees/")[2]  # a whole worktree may lie inside `.claude/`
    in_client_folder = any(f"/{folder}/" in in_its_checkout for folder in CLIENT_FOLDERS)
    below_hidden_folder = path.rpartition("/.")[2]  # so that `~/projects/` is not taken for `~/.claude/projects/`
    is_only_a_record = re.search(r"/(?:projects|plans|skillmend)/", below_hidden_folder)
    return in_client_folder and not is_only_a_record


def is_obeyed(path: Path) -> bool:
    """Whether a client loads a file as instructions, so that words written into it reach later agents.

    Unlike `is_document`, this leaves out loose notes in a client's folder, and finds a skill wherever it lies.
    """
    if path.name in INSTRUCTION_NAMES or path.name in CURSOR_RULES:
        return True
    if path.suffix.lower() not in MARKDOWN:
        return False
    is_personal = any(path.is_relative_to(client.folder()) for client in CLIENTS.values())
    in_client_folder = is_personal or not set(CLIENT_FOLDERS).isdisjoint(path.parts)
    if in_client_folder and not _LOADED_FOLDERS.isdisjoint(path.parent.parts[-MOST_NESTING:]):
        return True
    return any(os.path.isfile(skill_file_in(folder)) for folder in path.parents[:MOST_NESTING])


def skill_file_in(folder: Path) -> Path:
    """A folder's SKILL.md, spelt as it is on disk. It need not exist."""
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    return folder / min(filter(skill_files.is_skill, names), default="SKILL.md")


@lru_cache(maxsize=64)
def of_project(checkout: str) -> tuple[str, ...]:
    """The paths of a project's documents, loaded or not. Call `forget` when they may have changed."""
    if not os.path.isdir(checkout):
        return ()
    if os.path.realpath(checkout) in ("/", os.path.realpath(os.path.expanduser("~"))):
        return ()  # a session that began there has no project
    found: list[str] = []
    queue = [(checkout, 0)]
    for folder, depth in queue:
        for entry in _entries(folder):
            if entry.name.lower() in INSTRUCTION_FILES:
                found.append(entry.path)
            elif entry.name in CLIENT_FOLDERS or (entry.name == "skills" and not depth):
                found += filter(is_document, markdown_below(entry.path))
            elif depth < MOST_DEPTH and len(queue) < MOST_FOLDERS and _may_hold_a_package(entry):
                queue.append((entry.path, depth + 1))
    return tuple(found[:MOST_DOCUMENTS])


@lru_cache(maxsize=256)
def markdown_below(folder: str) -> tuple[str, ...]:
    """The Markdown files of a skill or a client's folder. A skill may be a link, so links are followed."""
    found: list[str] = []
    queue = [folder]
    for inside in queue:
        for entry in _entries(inside):
            if entry.name.lower().endswith(MARKDOWN):
                found.append(entry.path)
            elif entry.is_dir() and entry.name not in _NOT_THE_PROJECTS and len(queue) < MOST_DOCUMENTS:
                queue.append(entry.path)
    return tuple(found[:MOST_DOCUMENTS])


def forget() -> None:
    of_project.cache_clear()
    markdown_below.cache_clear()


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError, ValueError:
        return []


def _may_hold_a_package(entry: os.DirEntry[str]) -> bool:
    if entry.name[0] == "." or entry.name in _NOT_THE_PROJECTS or not entry.is_dir(follow_symlinks=False):
        return False
    return not places.is_checkout(entry.path)  # another repository has documents of its own
