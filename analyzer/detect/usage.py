"""Which commands a session used, and which of them worked: what outcomes and counter-evidence are counted from.

Only checksums are kept. Every call passes through here, so a command line is skimmed rather than parsed.
"""

import re
from functools import lru_cache
from zlib import crc32

from analyzer.shell.command import ASSIGNMENT, Command
from analyzer.shell.programs import family
from analyzer.transcript.events import Call

RAN, WORKED = "ran ", "worked "
SHELL = "shell"  # the subject of a lesson that any command line could need

_STRING = re.compile(r"""'[^']*'|"(?:[^"\\]+|\\.)*+"?|\\\n""", re.S)
_OPERATOR = re.compile(r"(&&|\|\|?|[;\n])")
_SETS_UP = ("source ", ". ", "export ", "eval ", "nvm ", "conda ")


def mark(project: str, text: str) -> int:
    return (crc32(project.encode(errors="replace")) >> 1) << 32 | crc32(text.encode(errors="replace"))


def subject(command: Command) -> str:
    return " ".join(command.name)


def form(command: Command, flag: str = "", *, depth: int | None = None) -> str:
    """A way of calling a command: its launcher as typed, its first `depth` naming words and maybe one flag."""
    launcher = [] if flag else [family(word) for word in command.wrapper[:2]]
    return " ".join([*launcher, *(command.name if flag else command.head)[:depth], flag]).strip()


def file(path: str) -> str:
    return f"file {path}"


def of_call(call: Call, clean: bool, project: str) -> list[str]:
    """The texts to mark for a call. It is `clean` if nothing in it is known to have failed."""
    if not call.command:
        path = call.input.get("file_path")
        if call.tool in ("Read", "Write") and clean and type(path) is str:
            return [RAN + call.tool, WORKED + file(path.removeprefix(f"{project}/"))]
        name = call.input.get("skill") or call.input.get("subagent_type")
        return [RAN + call.tool, f"{WORKED}{call.tool} {name}"] if name and clean else [RAN + call.tool]
    line = call.command[:2000].partition("<<")[0]
    parts = _OPERATOR.split(_STRING.sub("_", line) if "'" in line or '"' in line or "\\" in line else line)
    clean = clean and len(line) == len(call.command) and not any(p.lstrip().startswith(_SETS_UP) for p in parts)
    texts = [RAN + SHELL]
    folders = [call.cwd, *(part.split()[-1] for part in parts if part.lstrip().startswith("cd "))]
    for at in range(len(parts) - 1, -1, -2):
        ran, worked = _of_segment(parts[at].strip(), folders[-1] == project)
        texts += (*ran, *worked) if clean else ran
        clean = clean and parts[at - 1] == "&&"  # any other operator hides the failure of what comes before it
    return texts


@lru_cache(maxsize=4096)
def _of_segment(text: str, at_root: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    words = text.split(None, 16)[:16]
    start = next((at for at, word in enumerate(words) if not ASSIGNMENT.match(word)), None)
    if start is None or words[0] in ("cd", "echo", "#"):
        return (), ()
    command = Command(tuple(words[start:]))
    name = command.name
    ran = {RAN + name[0], RAN + " ".join(name[:2]), RAN + " ".join(name)}
    if start or command.is_probe or text.endswith("&"):
        return tuple(ran), ()
    deepest = len(name) if at_root else 1  # another folder may have other scripts
    forms = [form(command, depth=depth) for depth in range(1, deepest + 1)]
    return tuple(ran), tuple(WORKED + text for text in (*forms, *(form(command, flag) for flag in command.flags)))
