"""Which commands a session used, and which of them worked: what outcomes and counter-evidence are counted from.

Each use is put into a short text, such as "worked git push --tags", and only that text's signature is kept: a checksum
of it and of its project. Every call passes through here, so a command line is skimmed rather than parsed.
"""

import re
from functools import lru_cache
from zlib import crc32

from analyzer.clients.events import Call, SkillLoad
from analyzer.shell.command import ASSIGNMENT, Command, Words
from analyzer.shell.programs import PACKAGE_OPTIONS, SYSTEM, family

RAN, WORKED = "ran ", "worked "
TEXT_BITS = 0xFFFFFFFF  # the part of a signature that is not its project's
SHELL = "shell"  # the subject of a lesson that any command line could need

_NOT_A_COMMAND = re.compile(r"""'[^']*'|"(?:[^"\\]+|\\.)*+"?|\\\n|#(?<!\S#)[^\n]*""", re.S)
_OPERATOR = re.compile(r"(&&|\|\|?|[;\n])")
_CD = re.compile(r"\bcd ([^\s;&]+)")
_OTHER_PACKAGES = frozenset((*PACKAGE_OPTIONS, "-r", "--recursive", "--workspaces"))
_SETS_UP = ("source ", ". ", "export ", "eval ", "nvm ", "conda ")


def signature(project: str, text: str) -> int:
    return (crc32(project.encode(errors="replace")) >> 1) << 32 | crc32(text.encode(errors="replace"))


def subject(command: Command) -> str:
    return " ".join(command.name)


def form(command: Command, flag: str = "", *, depth: int | None = None) -> str:
    """A way of calling a command: its launcher as typed, its first `depth` naming words and maybe one flag."""
    launcher = [] if flag else [family(word) for word in command.wrapper]
    return " ".join([*launcher, *(command.name if flag else command.head)[:depth], flag]).strip()


def file(path: str) -> str:
    return f"file {path}"


def edition(skill: SkillLoad) -> str:
    """What tells one text of a skill from another."""
    return str(crc32(skill.body.partition("\nARGUMENTS: ")[0].strip().encode(errors="replace")))


def loaded(folder: str, edition: str = "") -> str:
    return f"loaded {folder} {edition}"


def of_call(call: Call, clean: bool, checkout: str) -> list[str]:
    """The texts for a call's uses. It is `clean` if nothing in it is known to have failed."""
    if call.command:
        return _of_line(call.command, call.cwd, clean, checkout)
    path = call.input.get("file_path")
    if call.tool in ("Read", "Write") and clean and type(path) is str:
        return [RAN + call.tool, WORKED + file(path.removeprefix(f"{checkout}/"))]
    name = call.input.get("skill") or call.input.get("subagent_type")
    return [RAN + call.tool, f"{WORKED}{call.tool} {name}"] if name and clean else [RAN + call.tool]


@lru_cache(maxsize=512)
def _of_line(whole: str, cwd: str, clean: bool, checkout: str) -> list[str]:
    line = whole[:2000].partition("<<")[0]
    parts = _OPERATOR.split(_NOT_A_COMMAND.sub("_", line))  # a command, an operator, a command...
    at_root = ((_CD.findall(line) or [cwd])[-1] if "cd " in line else cwd) == checkout
    # Exit 0 vouches for the last chain of &&, if we saw the whole line and nothing changed its environment or flow.
    vouched = clean and len(line) == len(whole) and "||" not in parts and not _sets_up(parts[::2])
    texts = [RAN + SHELL]
    for at in range(len(parts) - 1, -1, -2):
        texts += _of_segment(parts[at].strip(), vouched, at_root)
        vouched = vouched and parts[at - 1] == "&&"
    return texts


def _sets_up(commands: list[str]) -> bool:
    return len(commands) > 1 and any(command.lstrip().startswith(_SETS_UP) for command in commands)


@lru_cache(maxsize=4096)
def _of_segment(text: str, worked: bool, at_root: bool) -> tuple[str, ...]:
    words = text.split(None, 16)[:16]
    while words and "=" in words[0] and ASSIGNMENT.match(words[0]):
        del words[0]
        worked = False  # perhaps only thanks to the variable
    if not words or words[0] in ("cd", "echo", "_"):
        return ()
    if words[0] in SYSTEM:  # its operands are of no account, and without them most such commands are known already
        words[1:] = dict.fromkeys(word if word[0] == "-" else "_" for word in words[1:])
    return _of_words(tuple(words), worked and not text.endswith("&"), at_root)


@lru_cache(maxsize=4096)
def _of_words(words: Words, worked: bool, at_root: bool) -> tuple[str, ...]:
    command = Command(words)
    name = command.name
    ran = tuple({RAN + name[0], RAN + " ".join(name[:2]), RAN + " ".join(name)})
    if not worked or command.is_probe:
        return ran
    flags = command.flags
    is_elsewhere = command.folder or not _OTHER_PACKAGES.isdisjoint(flags)
    deepest = len(name) if at_root and not is_elsewhere else 1  # another folder or package has other scripts
    forms = [form(command, depth=depth) for depth in range(1, deepest + 1)]
    return ran + tuple(WORKED + text for text in (*forms, *(form(command, flag) for flag in flags)))
