"""What `uninstall --purge` deletes."""

import shutil
import sys
from pathlib import Path

from analyzer.hooks import jobs, places, stop
from analyzer.setup import settings

PRIVATE = "made-by-install-sh"  # a file that install.sh leaves in the environment it makes

_FOLDERS = (jobs.FOLDER, stop.TALLIES, places.INDEX, places.NOTICES, "patterns", "logs")
_FILES = ("skillmend.*", ".*.skillmend", "daemon.*", "write.lock", "config.toml", "report.html")


def remove_data() -> list[Path]:
    """Delete the data, and return what else the folder holds: $SKILLMEND_HOME may name a folder with other uses."""
    home = Path(places.home())
    settings.backup_path().unlink(missing_ok=True)
    if not home.exists():
        return []
    if home == Path(places.claude_folder(), "skillmend") and not home.is_symlink():
        shutil.rmtree(home)
        return []
    if (home / "skillmend.db").exists():
        for path in (path for pattern in (*_FOLDERS, *_FILES) for path in home.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    if not (left := sorted(home.iterdir())) and not home.is_symlink():
        home.rmdir()
    return left


def is_private_environment() -> bool:
    return Path(sys.prefix, PRIVATE).exists()


def links() -> list[Path]:
    link = Path.home() / ".local/bin/skillmend"
    return [link] if link.is_symlink() and link.resolve().is_relative_to(Path(sys.prefix).resolve()) else []
