"""Reading and replacing people's files, and the files that are never replaced."""

import os
import shutil
import stat
from pathlib import Path

from analyzer import files
from analyzer.clients.table import CLIENTS
from analyzer.documents import catalog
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


def real(path: Path | str) -> Path:
    """With its links resolved. Unlike `Path.resolve`, this does not fail on a loop of them."""
    return Path(os.path.realpath(path))


def in_plugin_cache(path: Path) -> bool:
    """Whether a plugin's update would overwrite it. Gemini CLI calls its plugins extensions."""
    installed = any(folder in str(path) for folder in ("/plugins/cache/", "/.claude/plugins/", "/.gemini/extensions/"))
    return installed or path.is_relative_to(real(Path(places.claude_folder(), "plugins")))


def is_protected(path: Path, project: str) -> bool:
    """Whether no edit may go into a file, even with approval. Settings are, since they are not Markdown."""
    is_markdown = path.suffix.lower() in catalog.MARKDOWN or path.name in catalog.CURSOR_RULES
    return not is_markdown or is_off_limits(path, project)


def is_off_limits(path: Path, project: str) -> bool:
    """Whether a file is a constitution, or lies in the `hooks/` or `agents/` of a client or of a repository."""
    if path.name.lower() == "constitution.md":
        return True
    # A project may itself lie in a folder of such a name, as `agents/billing` in a monorepo. Its documents are its own.
    if Path(project).is_relative_to(path.parent) or "/.claude/skills/" in str(path):
        return False
    personal = [client.folder() for client in CLIENTS.values()]
    roots = [real(root) for root in (Path(project), *personal)]
    roots += [above for above in path.parents if above.name in catalog.CLIENT_FOLDERS or places.is_checkout(str(above))]
    return any(path.is_relative_to(root / name) for root in roots for name in ("hooks", "agents"))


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
            mode = 0o644 if expected is None else 0o600  # a replacement is private until it has the old file's mode
            files.replace(staged, text.encode(errors="surrogateescape"), mode, durable=True)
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
