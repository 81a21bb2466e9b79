"""What `uninstall --purge` deletes."""

import shutil
import sys
from pathlib import Path

from analyzer.clients.table import CLIENTS
from analyzer.hook import clones, jobs, places, stop

PRIVATE = "made-by-install-sh"  # a file that install.sh leaves in the environment it makes

_FOLDERS = (jobs.FOLDER, stop.TALLIES, places.ADVISED, places.NOTICES, "patterns", "logs", "proposals")
_FILES = (
    places.INDEX,
    clones.FILE,
    "decisions.json",
    "skillmend.db*",
    ".*.skillmend",
    "daemon.lock",
    "daemon.starts",
    "daemon.fault",
    "write.lock",
)


def remove_data() -> list[Path]:
    """Delete the data, and return what is left: $SKILLMEND_HOME may name a folder that has other uses."""
    home = Path(places.home())
    for client in CLIENTS.values():
        if (backup := client.hook_file().backup).exists():
            backup.unlink()
    if not home.exists():
        return []
    files = {path for pattern in _FILES for path in home.glob(pattern)}
    others = set(home.iterdir()) - files
    only_ours = bool(files) and {path.name for path in others} <= {*_FOLDERS, "config.toml", "report.html"}
    if only_ours or home == Path(places.claude_folder(), "skillmend"):
        shutil.rmtree(home.resolve())
        home.unlink(missing_ok=True)  # if it was a link
        return []
    for path in files:
        path.unlink()
    return sorted(others)


def is_private_environment() -> bool:
    return Path(sys.prefix, PRIVATE).exists()


def links() -> list[Path]:
    link = Path.home() / ".local/bin/skillmend"
    return [link] if link.is_symlink() and link.resolve().is_relative_to(Path(sys.prefix).resolve()) else []
