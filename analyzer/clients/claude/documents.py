"""The files behind the names in a transcript: of a skill, a slash command or a subagent."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from analyzer.clients import skill_files
from analyzer.hook import places

_NAME = re.compile(r"\w[\w.-]{0,100}(?::\w[\w.-]{0,100}){0,5}")  # never a path


def skill(name: str, cwd: str) -> Path | None:
    files = (root / "skills" / own / "SKILL.md" for root, own in _roots(name, cwd, personal_first=True))
    return next(filter(os.path.isfile, files), None)


def command(name: str, cwd: str) -> Path | None:
    """`/ops:ship` is `commands/ops/ship.md`, or `commands/ship.md` in the plugin `ops`."""
    files = (root / "commands" / f"{own.replace(':', '/')}.md" for root, own in _roots(name, cwd, personal_first=True))
    return next(filter(os.path.isfile, files), None) or _command_of_a_plugin(name)


def _command_of_a_plugin(name: str) -> Path | None:
    """A plugin's command may be typed without the plugin's name, where no other has one of that name."""
    found = (
        list(Path(places.claude_folder()).glob(f"plugins/cache/*/*/*/commands/{name}.md"))
        if _NAME.fullmatch(name)
        else []
    )
    is_one_plugin = len({file.parents[2] for file in found}) == 1
    return max(found, key=lambda file: _how_current(file.parents[1])) if is_one_plugin else None


def agent(name: str, cwd: str) -> Path | None:
    """An agent goes by the name in its front matter, whatever its file is called."""
    for root, own in _roots(name, cwd, personal_first=False):
        for file in sorted(root.glob("agents/**/*.md")):
            if (skill_files.declared_name(skill_files.read(file)) or file.stem) == own.rpartition(":")[2]:
                return file
    return None


def _roots(name: str, cwd: str, *, personal_first: bool) -> Iterator[tuple[Path, str]]:
    """The folders that may define a name, in the client's order, each with what the name is there."""
    if not _NAME.fullmatch(name):
        return
    personal, project = Path(places.claude_folder()), _project_roots(cwd)
    for root in [personal, *project] if personal_first else [*project, personal]:
        yield root, name
    plugin, _, own = name.partition(":")
    if own:
        versions = personal.glob(f"plugins/cache/*/{plugin}/*/")
        for root in sorted(versions, key=_how_current, reverse=True):
            yield root, own


def _project_roots(cwd: str) -> list[Path]:
    if not os.path.isabs(cwd):
        return []
    return [folder / ".claude" for folder in skill_files.up_to_the_checkout(cwd)]


def _how_current(version: Path) -> tuple[bool, float]:
    """An update leaves the old version in the cache, with a mark."""
    return not (version / ".orphaned_at").exists(), version.stat().st_mtime
