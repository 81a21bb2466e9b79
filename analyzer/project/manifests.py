"""The scripts, targets and tasks that a project defines, and the packages that it depends on."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path

import orjson

MOST_BYTES = 1 << 20

Scripts = dict[str, str]  # each name with all that running it does

# A recipe's name and what follows it on its line, then its indented body.
_RECIPE = re.compile(r"^@?([\w][\w./-]*)((?:[ \t][^:=\n]*)?(?:[ \t]\w+=[^:\n]*)?:(?!=).*(?:\n(?:[ \t]+.*)?)*)", re.M)
_YAML_TASK = re.compile(r"^  ['\"]?(\w[\w:.-]*?)['\"]?:(\s.*(?:\n(?:   .*)?)*)", re.M)


def _json_scripts(text: str) -> Scripts:
    manifest = orjson.loads(text)
    own = manifest.get("scripts") or manifest.get("tasks") or {}
    return {name: repr([own.get(f"pre{name}"), body, own.get(f"post{name}")]) for name, body in own.items()}


def _toml_tasks(text: str) -> Scripts:
    return {name: repr(body) for name, body in tomllib.loads(text).get("tasks", {}).items()}


def _recipes(text: str) -> Scripts:
    return {name: " ".join(body.split()) for name, body in _RECIPE.findall(text)}


def _yaml_tasks(text: str) -> Scripts:
    return {name: " ".join(body.split()) for name, body in _YAML_TASK.findall(text.partition("tasks:")[2])}


# For each program, the files that it takes its scripts from, and how to read them.
_MANIFESTS: dict[str, tuple[tuple[str, ...], Callable[[str], Scripts]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), (("package.json",), _json_scripts)),
    "composer": (("composer.json",), _json_scripts),
    "deno": (("deno.json",), _json_scripts),
    "make": (("Makefile", "makefile", "GNUmakefile"), _recipes),
    "just": (("justfile", "Justfile", ".justfile"), _recipes),
    "task": (("Taskfile.yml", "Taskfile.yaml"), _yaml_tasks),
    "mise": (("mise.toml", ".mise.toml"), _toml_tasks),
}


def manifest_of(program: str, folder: str) -> Path | None:
    """The file in a folder that a program takes its scripts from."""
    names = _MANIFESTS[program][0] if program in _MANIFESTS else ()
    return next((path for name in names if (path := Path(folder, name)).is_file()), None)


def scripts(program: str, text: str) -> Scripts:
    """Nothing, if the manifest is not what its program would take."""
    try:
        return _MANIFESTS[program][1](text.replace("\r\n", "\n"))
    except ValueError, AttributeError:
        return {}


def definition(manifest: Path, script: str) -> str:
    """Text that a manifest holds only if it defines a script."""
    if manifest.suffix == ".json":
        return f'"{script}":'
    if manifest.suffix == ".toml":
        return f"[tasks.{script}]"
    return f"\n  {script}:" if manifest.suffix in (".yml", ".yaml") else f"\n{script}:"


def read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def has_node_program(program: str, folders: list[str]) -> bool:
    """Whether a program is one of the project's own dependencies, so that `npx` fetches nothing for it."""
    declared = re.compile(rf'"(?:@[\w.-]+/)?{re.escape(program)}": *"[\^~\d*<>]')
    return any(
        Path(folder, "node_modules/.bin", program).exists() or declared.search(read(Path(folder, "package.json")))
        for folder in folders
    )
