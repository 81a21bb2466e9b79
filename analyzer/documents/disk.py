"""Reading and replacing people's files, and the files that are never replaced."""

import os
import shutil
import stat
from pathlib import Path

from analyzer import files
from analyzer.documents.errors import CannotEdit
from analyzer.hook import places

MOST_BYTES = 1 << 20
CHANGED_MEANWHILE = "the file was saved while it was being patched"

_STAGED = ".skillmend-new"


def read(path: Path) -> str:
    """The text, such that encoding it gives the same bytes, whatever they are."""
    try:
        if not path.is_file():
            raise CannotEdit("the file is gone")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise CannotEdit(f"the file cannot be read ({error.strerror})") from None
    if len(content) > MOST_BYTES:
        raise CannotEdit("the file is over 1 MiB")
    if b"\0" in content:
        raise CannotEdit("the file is not UTF-8 text")
    return content.decode(errors="surrogateescape")


def read_or_empty(path: Path) -> str:
    try:
        return read(path)
    except CannotEdit:
        return ""


def in_plugin_cache(path: Path) -> bool:
    """Whether a plugin's update would overwrite it."""
    installed = "/plugins/cache/" in str(path) or "/.claude/plugins/" in str(path)
    return installed or path.is_relative_to(os.path.realpath(Path(places.claude_folder(), "plugins")))


def is_protected(path: Path, project: str) -> bool:
    roots = [Path(os.path.realpath(root)) for root in (places.claude_folder(), project)]
    roots += [folder for folder in path.parents if folder.name == ".claude" or os.path.exists(folder / ".git")]
    is_markdown = path.suffix.lower() in (".md", ".mdc") or path.name in ("rules", ".cursorrules")
    guarded = any(path.is_relative_to(root / name) for root in roots for name in ("hooks", "agents"))
    own_checkout = Path(project).is_relative_to(path.parent) or "/.claude/skills/" in str(path)
    return not is_markdown or path.name.lower() == "constitution.md" or (guarded and not own_checkout)


def check_writable(path: Path, project: str, change: str) -> None:
    if in_plugin_cache(path):
        raise CannotEdit(f"the skill belongs to a plugin, so tell its author with `skillmend upstream {change}`")
    if is_protected(path, project):
        raise CannotEdit("skillmend never changes this kind of file")
    if os.path.realpath(path) != str(path):
        raise CannotEdit("the path has become a link to another file")
    if not os.path.isdir(path.parent):
        raise CannotEdit("the file is gone")
    facts = path.stat() if os.path.exists(path) else None
    if not os.access(path.parent, os.W_OK) or (facts and not facts.st_mode & stat.S_IWUSR):
        raise CannotEdit("the file is read-only")
    if facts and facts.st_nlink > 1:
        raise CannotEdit("the file has hard links, which replacing it would break")
    if facts and os.geteuid() not in (0, facts.st_uid):
        raise CannotEdit("the file belongs to another user")


def write(path: Path, text: str | None, expected: str | None) -> None:
    """Replace a file at once, unless it no longer holds what we read. None stands for no file."""
    staged = path.with_name(f".{path.name}{_STAGED}")
    try:
        if text is not None:
            files.replace(
                staged, text.encode(errors="surrogateescape"), 0o644 if expected is None else 0o600, durable=True
            )
            if expected is not None:
                facts = path.stat()
                os.chown(staged, facts.st_uid, facts.st_gid)
                shutil.copystat(path, staged)
                os.utime(staged)
        if (read(path) if os.path.lexists(path) else None) != expected:  # last of all, after the slow sync
            raise CannotEdit(CHANGED_MEANWHILE)
        if text is None:
            path.unlink()
        else:
            staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def sweep(path: Path) -> None:
    """Remove what a killed write left beside a file."""
    for leftover in path.parent.glob(f".*{_STAGED}*"):
        leftover.unlink()
