"""The places where a document names a file or folder that has moved, and how it would spell the new one."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename, dirname, expanduser, relpath

from analyzer.correction import Correction
from analyzer.documents import examples, markdown
from analyzer.documents.catalog import CLIENT_FOLDERS, Document
from analyzer.documents.examples import Example
from analyzer.documents.splices import Sites, Splice
from analyzer.project.paths import below, from_home, resolve

SKILL_FOLDER, PLUGIN_FOLDER = "${CLAUDE_SKILL_DIR}", "${CLAUDE_PLUGIN_ROOT}"

_PART = r"(?:\$\{\w+(?::-[^}\s]*)?\}|\$\w+|\{\{?[\w .-]{1,30}\}\}?|<[\w .-]{1,40}>|[\w.~+*-])"
_PATH = re.compile(rf"(?<![\w.:/~+*-])/?{_PART}+(?:/(?:{_PART}|@)*)*")
_ANY_NAME = re.compile(r"<[^>]*>|\{[^}]*\}")
_PLACEHOLDER = re.compile(r"[$<{*]")


@dataclass(frozen=True, slots=True)
class _Reading:
    """One way to read a written path."""

    path: str  # absolute
    prefix: str  # as written, such as `./` or `${CLAUDE_SKILL_DIR}/`
    base: str  # the folder that the prefix stands for
    climbs: bool = False  # it begins with `../`


def find(text: str, correction: Correction, document: Document) -> Sites:
    checkout = document.checkout
    old = correction.old if correction.old[0] == "$" else resolve(correction.old, checkout)
    new = resolve(correction.new, checkout)
    moved_from, moved_to = _folders_that_differ(old, new)
    sites = Sites()
    still_valid: list[Splice] = []
    for holding in {basename(old), basename(moved_from), *correction.old.split("/")[-2:-1]} - {""}:
        for written, start, example in _written_paths(text, holding):
            readings = _readings(written, document, correction.folder)
            exists = any(_exists(reading.path) for reading in readings)
            is_run = example.in_block or (example.in_code and len(example.words) > 1)
            if reading := next((one for one in readings if one.path == old), None):
                target, found = new, (still_valid if exists and not is_run else sites.taught)
            elif (is_run or not exists) and (moved := _moved_along(readings, moved_from, moved_to)):
                reading, target = moved
                found = sites.taught if fnmatchcase(old, _ANY_NAME.sub("*", reading.path)) else sites.mentioned
            else:
                if written == basename(old) != basename(new) and "." in written and not exists:
                    sites.mentioned.append(Splice(start, written, basename(new)))
                continue
            is_link = text[start - 2 : start] == "]("
            if not (is_link and exists) and (spelling := _spell(target, reading, document, is_link=is_link)):
                spelling = spelling.removesuffix("/.") + ("/" if written.endswith("/") else "")
                found.append(Splice(start, written, spelling))
    sites.taught = sites.taught or still_valid
    return sites


def spell_argument(word: str, document: Document) -> str:
    """A word that a correction brings. It is empty if the word is a path that only this machine has."""
    if word.startswith(("/usr/", "/opt/", "/home/", "/Users/", "/Applications/", "/nix/", "/c/", "/srv/", "/tmp/")):
        return ""
    return _spell(resolve(word, "/"), None, document) if word.startswith("~/") else word


def _written_paths(text: str, holding: str) -> Iterator[tuple[str, int, Example]]:
    for hit in _PATH.finditer(text, 0, markdown.start_of_body(text)):  # a workflow's front matter names its files
        if holding in hit[0] and "/" in hit[0]:
            yield hit[0], hit.start(), Example([hit], in_code=True, after_cd=False, in_block=False, in_heading=False)
    for word, example in examples.taught_words(text, holding):
        for hit in _PATH.finditer(word[0]):
            written = hit[0] if example.in_code else hit[0].strip("*").rstrip(".")
            start = word.start() + word[0].index(written, hit.start())
            is_name = example.in_code or "/" in written or "." in written  # `docs` in a sentence is only a word
            if holding in written and is_name:
                yield written, start, example


def _readings(written: str, document: Document, folder: str) -> list[_Reading]:
    first, slash, rest = written.partition("/")
    name = first.lower()
    if not first:  # a correction spells any person's home folder as `~`
        return [_Reading(resolve(path, "/"), "/", "/") for path in dict.fromkeys((written, from_home(written)))]
    if name in ("~", "$home", "${home}"):
        bases = [expanduser("~")]
    elif not _PLACEHOLDER.match(first):
        prefix = "./" if first == "." else ""
        own = (document.checkout, resolve(folder, document.checkout), dirname(document.path), document.skill_folder)
        folders = filter(None, (*own, document.plugin_folder))
        return [_Reading(resolve(written, base), prefix, base, first == "..") for base in folders]
    elif "plugin" in name:
        bases = [document.plugin_folder or dirname(dirname(document.skill_folder))]
    elif "skill" in name or "base" in name:
        bases = [document.skill_folder]
    else:
        bases = [document.checkout] if re.search("project|repo|root|workspace", name) else []
    readings = [_Reading(resolve(rest, base), first + slash, base) for base in bases if base]
    return [_Reading(written, "", ""), *readings]  # the first is for a variable that nothing sets


def _folders_that_differ(old: str, new: str) -> tuple[str, str]:
    while basename(old) == basename(new) and "/" in old.strip("/") and "/" in new.strip("/"):
        old, new = dirname(old), dirname(new)
    return old, new


def _moved_along(readings: list[_Reading], moved_from: str, moved_to: str) -> tuple[_Reading, str] | None:
    """Another path of the folder that moved, where the disk shows that it went the same way."""
    for reading in readings:
        if (rest := below(reading.path, moved_from)) and not _exists(reading.path):
            target = resolve(rest, moved_to)
            if _exists(target) and not (rest[0] in "$<{*" and moved_from == reading.base):
                return reading, target
    return None


def _exists(path: str) -> bool:
    """As far as it is spelled out."""
    if placeholder := _PLACEHOLDER.search(path):
        path = dirname(path[: placeholder.start()])
    return os.path.lexists(path)


def _spell(path: str, as_before: _Reading | None, document: Document, *, is_link: bool = False) -> str:
    """How a document names a path, in its own way where that reaches it. Empty if only this machine has the path."""
    home, in_plugin = expanduser("~"), "/plugins/cache/" in path
    ways = []
    if as_before and as_before.base not in ("", "/"):
        is_private = as_before.base == home and (in_plugin or bool(below(path, document.checkout)))
        if not is_private:
            ways.append((as_before.prefix, as_before.base))
    if as_before and as_before.climbs and below(path, document.plugin_folder or dirname(dirname(as_before.base))):
        return relpath(path, as_before.base)
    if is_link and (below(path, document.checkout) or below(path, document.plugin_folder)):
        ways.append(("", dirname(document.path)))
    if document.is_skill_file and ("/.claude/" in document.path or document.plugin_folder):
        ways.append((f"{SKILL_FOLDER}/", document.skill_folder))
    ways += [(f"{PLUGIN_FOLDER}/", document.plugin_folder), ("", document.checkout)]
    if not in_plugin and (below(path, home) or "").startswith(CLIENT_FOLDERS):
        ways.append(("~/", home))
    for prefix, base in ways:
        if rest := below(path, base):
            return prefix + rest
    return ""
