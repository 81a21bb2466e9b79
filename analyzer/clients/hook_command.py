"""The shell command by which a client runs our hook."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from analyzer import files
from analyzer.hook import places

# It ends each of our commands, and so marks it. With it a hook is silent and exits 0 even when Python or the script
# is gone, where exit 2 would block the agent.
SILENCER = " 2>/dev/null || true # skillmend"

PACKAGE = Path(places.__file__).parent
# A wheel puts the entry point into the package. An editable install runs the checkout's.
ENTRY = PACKAGE / "entry.py" if (PACKAGE / "entry.py").exists() else PACKAGE.parents[1] / "hooks" / "entry.py"


def direct(client: str) -> str:
    chosen_home = f"{_home_default()} " if os.environ.get("SKILLMEND_HOME") else ""
    return f"{chosen_home}{_python(client)}{SILENCER}"


@dataclass
class Launcher:
    """A script in the client's folder that holds the paths, so that the registered command never has to change."""

    folder: Path
    client: str

    @property
    def path(self) -> Path:
        return self.folder / "skillmend-hook.sh"

    def command(self) -> str:
        return f"/bin/sh {shlex.quote(str(self.path))}{SILENCER}"

    def write(self) -> None:
        """Another client's sessions may lack the variables that say where the data is, so the script has its place."""
        lines = [
            "# Written by `skillmend install`, and removed by `skillmend uninstall`.",
            _home_default(),
            "export SKILLMEND_HOME",
            f"exec {_python(self.client)}",
        ]
        self.folder.mkdir(parents=True, exist_ok=True)
        files.replace(self.path, os.fsencode("\n".join(lines) + "\n"), 0o644)


def needed_files(command: str) -> list[str]:
    """The files that a command of ours runs, also by way of a launcher."""
    paths = [word for word in shlex.split(command) if word.startswith("/")]
    for launcher in [path for path in paths if path.endswith(".sh") and os.path.isfile(path)]:
        paths += needed_files(os.fsdecode(Path(launcher).read_bytes()).partition("\nexec ")[2])
    return paths


def _python(client: str) -> str:
    return shlex.join([sys.executable, "-I", "-S", str(ENTRY), client])


def _home_default() -> str:
    return f"SKILLMEND_HOME=${{SKILLMEND_HOME:-{shlex.quote(places.home())}}}"
