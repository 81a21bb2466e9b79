"""What a path that a document writes may mean, and how that document would write another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import dirname, expanduser, relpath

from analyzer.documents.catalog import CLIENT_FOLDERS, Document
from analyzer.project.paths import below, from_home, resolve

SKILL_FOLDER, PLUGIN_FOLDER = "${CLAUDE_SKILL_DIR}", "${CLAUDE_PLUGIN_ROOT}"
PLACEHOLDER = re.compile(r"[$<{*]")  # how one begins

_OF_ONE_MACHINE = ("/usr/", "/opt/", "/home/", "/Users/", "/Applications/", "/nix/", "/c/", "/srv/", "/tmp/")


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read a written path."""

    path: str  # absolute
    prefix: str  # as written, such as `./` or `${CLAUDE_SKILL_DIR}/`
    base: str  # the folder that the prefix stands for
    climbs: bool = False  # it begins with `../`


def readings(written: str, document: Document, folder: str) -> list[Reading]:
    """`folder` is where the failed call ran. A relative path may start there, or at any of the document's folders."""
    first, slash, rest = written.partition("/")
    if not first:  # a correction spells any person's home folder as `~`
        return [Reading(resolve(path, "/"), "/", "/") for path in dict.fromkeys((written, from_home(written)))]
    if first != "~" and not PLACEHOLDER.match(first):
        prefix = "./" if first == "." else ""
        own = (document.checkout, resolve(folder, document.checkout), dirname(document.path), document.skill_folder)
        folders = filter(None, (*own, document.plugin_folder))
        return [Reading(resolve(written, base), prefix, base, first == "..") for base in folders]
    unset = Reading(written, "", "")  # for a variable that nothing sets
    base = _folder_meant_by(first.lower(), document)
    return [unset, Reading(resolve(rest, base), first + slash, base)] if base else [unset]


def spell(path: str, as_before: Reading | None, document: Document, *, is_link: bool = False) -> str:
    """How a document names a path, in its own way where that reaches it. Empty if only this machine has the path."""
    if as_before and as_before.climbs and below(path, document.plugin_folder or dirname(dirname(as_before.base))):
        return relpath(path, as_before.base)
    for prefix, base in _ways_to_begin(path, as_before, document, is_link):
        if rest := below(path, base):
            return prefix + rest
    return ""


def spell_argument(word: str, document: Document) -> str:
    """A word that a correction brings. It is empty if the word is a path that only this machine has."""
    if word.startswith(_OF_ONE_MACHINE):
        return ""
    return spell(resolve(word, "/"), None, document) if word.startswith("~/") else word


def _folder_meant_by(placeholder: str, document: Document) -> str:
    """Going by its name, since authors make up their own: `<skill-dir>`, `{basedir}`, `$repo_root`."""
    if placeholder in ("~", "$home", "${home}"):
        return expanduser("~")
    if "plugin" in placeholder:
        return document.plugin_folder or dirname(dirname(document.skill_folder))
    if "skill" in placeholder or "base" in placeholder:
        return document.skill_folder
    return document.checkout if re.search("project|repo|root|workspace", placeholder) else ""


def _ways_to_begin(
    path: str, as_before: Reading | None, document: Document, is_link: bool
) -> Iterator[tuple[str, str]]:
    """Each prefix that the path may be written with, the best first, and the folder that it stands for."""
    home, in_plugin = expanduser("~"), "/plugins/cache/" in path
    if as_before and as_before.base not in ("", "/"):
        # The way from the home folder to a checkout, or to one version of a plugin, differs from person to person.
        is_private = as_before.base == home and (in_plugin or bool(below(path, document.checkout)))
        if not is_private:
            yield as_before.prefix, as_before.base
    if is_link and (below(path, document.checkout) or below(path, document.plugin_folder)):
        yield "", dirname(document.path)
    if document.is_skill_file and ("/.claude/" in document.path or document.plugin_folder):
        yield f"{SKILL_FOLDER}/", document.skill_folder
    yield f"{PLUGIN_FOLDER}/", document.plugin_folder
    yield "", document.checkout
    if not in_plugin and (below(path, home) or "").startswith(CLIENT_FOLDERS):
        yield "~/", home
