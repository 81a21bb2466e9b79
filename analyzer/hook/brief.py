"""The few lessons that an agent is handed as it starts."""

import os

from . import checkout, exported, index, places

MOST_LINES = 8
MOST_CHARACTERS = 1200
MOST_BYTES = 100_000  # read from each instruction file

_HEADING = "skillmend: earlier sessions here lost time to these mistakes."


def brief(entries: list[index.Entry], folder: str, root: str) -> str:
    ranked = sorted((entry for entry in entries if entry[index.RANK]), key=lambda entry: -entry[index.RANK])[
        : 5 * MOST_LINES
    ]
    instructions = _instructions(folder) if ranked else ""
    lines, room = [_HEADING], MOST_CHARACTERS - len(_HEADING)
    for entry in ranked:
        line = entry[index.LINE]
        if exported.is_in(instructions, entry[index.CAUSE]):
            continue
        if len(lines) < MOST_LINES and len(line) < room and not _says(instructions, line):
            if checkout.contradicts(entry, root) or checkout.is_mended(entry, root):
                continue
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines) if len(lines) > 1 else ""


def _says(instructions: str, line: str) -> bool:
    """Whether the files hold the advice itself, or one line of them names everything that it names."""
    advice = line[2:].rpartition(" [")[0]
    names = advice.split("`")[1::2]
    if advice.rstrip(".") in instructions:
        return True
    if len(names) < 2 or not all(name in instructions for name in names):
        return False
    return any(all(name in text for name in names) for text in instructions.split("\n"))


def _instructions(folder: str) -> str:
    """The text of the instruction files that the client loads in a folder, with the files that they import."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    paths = [path for above in folders for name in names if os.path.isfile(path := os.path.join(above, name))]
    paths = paths or [os.path.join(above, "AGENTS.md") for above in folders]
    paths.append(os.path.join(places.claude_folder(), "CLAUDE.md"))
    for rules in (os.path.join(folder, ".claude", "rules"), os.path.join(places.claude_folder(), "rules")):
        paths += [os.path.join(rules, name) for name in os.listdir(rules)][:30] if os.path.isdir(rules) else []
    texts = {path: _read(path) for path in paths}
    for path, text in list(texts.items()):
        imports = [word[1:] for word in text.split() if word[0] == "@"][:10] if "@" in text else []
        for imported in (os.path.join(os.path.dirname(path), os.path.expanduser(name)) for name in imports):
            texts.setdefault(imported, _read(imported))
    # A rules file with `paths` loads only beside the files that it names.
    return "\n".join(text for text in texts.values() if not (text.startswith("---") and "\npaths:" in text[:500]))


def _read(path: str) -> str:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(MOST_BYTES).decode(errors="replace")
    except OSError:
        pass
    return ""
