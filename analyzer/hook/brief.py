"""The few lessons that an agent is handed as it starts."""

import os

from . import checkout, exported, index, places

MOST_LINES = 8
MOST_CONSIDERED = 40  # lessons, since each may cost a look at the checkout
MOST_CHARACTERS = 1200
MOST_BYTES = 100_000  # read from each instruction file
MOST_RULES_FILES = 30  # of one folder
MOST_IMPORTS = 10  # of one file

_HEADING = "skillmend: earlier sessions here lost time to these mistakes."


def brief(entries: list[index.Entry], client: str, folder: str, root: str) -> str:
    """`folder` is where the session began, and `root` is the top of its checkout."""
    ranked = sorted((entry for entry in entries if entry[index.RANK]), key=lambda entry: -entry[index.RANK])
    instructions = _instructions(client, folder, root) if ranked else ""
    lines, room = [_HEADING], MOST_CHARACTERS - len(_HEADING)
    for entry in ranked[:MOST_CONSIDERED]:
        line = entry[index.LINE]
        if len(lines) == MOST_LINES or len(line) >= room:
            continue
        if exported.is_in(instructions, entry[index.CAUSE]) or _says(instructions, line):
            continue
        if checkout.contradicts(entry, root) or checkout.is_mended(entry, root):
            continue
        lines.append(line)
        room -= len(line) + 1
    return "\n".join(lines) if len(lines) > 1 else ""


def _says(instructions: str, line: str) -> bool:
    """Whether the files hold the advice itself, or one line of them names everything that it names."""
    advice = line.removeprefix("- ").rpartition(" [")[0]  # without its bullet and its id
    names = advice.split("`")[1::2]
    if advice.rstrip(".") in instructions:
        return True
    if len(names) < 2 or not all(name in instructions for name in names):
        return False
    return any(all(name in text for name in names) for text in instructions.split("\n"))


def _instructions(client: str, folder: str, root: str) -> str:
    """The text of the instruction files that this client loads. Another client's files tell its agent nothing."""
    if client == "codex":
        texts = [_read(path) for path in _codex_files(folder, root)]  # Codex follows no imports
    elif client == "gemini":
        texts = _with_imports(_gemini_files(folder, root))
    else:
        texts = _with_imports(_claude_files(folder))
    # A rules file with `paths` loads only beside the files that it names.
    return "\n".join(text for text in texts if not (text.startswith("---") and "\npaths:" in text[:500]))


def _claude_files(folder: str) -> list[str]:
    """Claude Code looks in every folder above, and reads AGENTS.md only where it finds no CLAUDE.md."""
    folders = _upwards(folder)
    names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    paths = [path for above in folders for name in names if os.path.isfile(path := os.path.join(above, name))]
    paths = paths or [os.path.join(above, "AGENTS.md") for above in folders]
    paths.append(os.path.join(places.claude_folder(), "CLAUDE.md"))
    for rules in (os.path.join(folder, ".claude", "rules"), os.path.join(places.claude_folder(), "rules")):
        if os.path.isdir(rules):
            paths += [os.path.join(rules, name) for name in os.listdir(rules)[:MOST_RULES_FILES]]
    return paths


def _codex_files(folder: str, root: str) -> list[str]:
    """In each folder, AGENTS.override.md hides AGENTS.md."""
    paths = []
    for above in (*_upwards(folder, root), os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")):
        override = os.path.join(above, "AGENTS.override.md")
        paths.append(override if os.path.isfile(override) else os.path.join(above, "AGENTS.md"))
    return paths


def _gemini_files(folder: str, root: str) -> list[str]:
    personal = os.path.join(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini")
    return [os.path.join(above, "GEMINI.md") for above in (*_upwards(folder, root), personal)]


def _upwards(folder: str, top: str = "/") -> list[str]:
    """A folder and those above it, as far as `top`. Like the search for a checkout, this stays below git's ceilings."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(":")
    folders = [folder]
    while folder != top:
        parent = os.path.dirname(folder)
        if parent == folder or parent in ceilings:
            break
        folders.append(folder := parent)
    return folders


def _with_imports(paths: list[str]) -> list[str]:
    """The texts of these files, and of those that they import with `@path`."""
    texts = {path: _read(path) for path in paths}
    for path, text in list(texts.items()):
        names = [word[1:] for word in text.split() if word[0] == "@"] if "@" in text else []
        for name in names[:MOST_IMPORTS]:
            imported = os.path.join(os.path.dirname(path), os.path.expanduser(name))
            texts.setdefault(imported, _read(imported))
    return list(texts.values())


def _read(path: str) -> str:
    return checkout.read(path, MOST_BYTES).decode("utf-8", "replace").removeprefix("\ufeff")
