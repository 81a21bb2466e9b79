"""What proves that a working call does the same job as the one that failed. Only a proven edit applies itself."""

import re
from typing import NamedTuple

from analyzer.attempts import Difference
from analyzer.project import history
from analyzer.project.paths import Place
from analyzer.safety import names
from analyzer.safety.bypass import GUARD
from analyzer.shell import vocabulary
from analyzer.shell.command import is_flag
from analyzer.shell.programs import SYSTEM

RESPELLED = "it is the same words, spelled another way"
NAMESPACED = "the error lists the same name with a namespace"
ANNOUNCED = "the tool says that it was renamed"
IN_HISTORY = "git shows the rename"
NEWER_ROUTE = "the route's version went up after the old one was gone"
OPTION_RENAMED = "one option changed its name and kept its value"

_NAMED_KINDS = ("subcommand", "option", "tool", "parameter", "variable", "field")
_VERSION = re.compile(r"(?<=/)v(\d{1,3})(?=/|$)")
_QUANTITY = re.compile(r"-?\d[\d.]*[a-zA-Z%]{0,3}")
# With one of these, an error says that more than the name has changed.
_CAVEAT = re.compile(
    r"(?i)\b(?:but|however|unlike|note|warning|caution|also|instead of|differ\w*|behaviou?r|by default|defaults? to"
    r"|no longer (?!exists|supported|available|valid)|now (?:takes|expects|requires|deletes|means|[a-z]+s)\b|split)"
)


class Circumstances(NamedTuple):
    """What the gates are told of a failure, besides the difference that cured it."""

    place: Place
    status: str = ""  # of a refused HTTP request
    renamed_to: str = ""  # what the error says that the blamed word is now called


def proof(difference: Difference, known: Circumstances) -> str:
    """The proof, in words; empty if there is none."""
    if not difference.exact or difference.steps or not (difference.old and difference.new):
        return ""
    old, new = " ".join(difference.old), " ".join(difference.new)
    command = difference.failed.command
    if difference.kind == "route":
        return NEWER_ROUTE if known.status in ("404", "410") and _version_went_up(old, new) else ""
    verdict = _in_history(difference, old, new, known.place)
    if verdict != "unknown":
        return IN_HISTORY if verdict == "renamed" else ""
    if difference.kind not in _NAMED_KINDS or (command and command.program in SYSTEM):  # those differ by machine
        return ""
    error = difference.failed.call.output
    if _CAVEAT.search(error):
        return ""
    if names.respelled(old, new) and is_flag(old) == is_flag(new):
        return RESPELLED
    if _loses_a_safeguard(old, new):
        return ""
    if known.renamed_to.strip("-") == new.strip("-") and not _conflict(old, new):
        return ANNOUNCED
    if _is_only_namespaced(difference, old, new, error):
        return NAMESPACED
    is_one_option = difference.kind in ("option", "parameter") and len(difference.old) == len(difference.new) == 1
    return OPTION_RENAMED if is_one_option and _means_the_same(old, new, difference.kept_value) else ""


def _in_history(difference: Difference, old: str, new: str, place: Place) -> history.Verdict:
    command = difference.failed.command
    if difference.kind == "subcommand" and command:
        return history.of_script(command.program, difference.failed.folder, old, new)
    if difference.kind == "path" and (gone := place.relative(old)) and (came := place.relative(new)):
        return history.of_file(place.checkout, gone, came)
    return "unknown"


def _version_went_up(old: str, new: str) -> bool:
    before, after = _VERSION.findall(old), _VERSION.findall(new)
    same_otherwise = _VERSION.sub("v", old) == _VERSION.sub("v", new)
    return same_otherwise and len(before) == len(after) == 1 and int(after[0]) > int(before[0])


def _loses_a_safeguard(old: str, new: str) -> bool:
    lost, gained = names.changed(old, new)
    was_guard = bool(GUARD.fullmatch(old)) and not GUARD.fullmatch(new)
    units = (set(names.parts(old)) ^ set(names.parts(new))) & vocabulary.UNITS
    restrained = lost & (vocabulary.RESTRAINTS | vocabulary.NEGATIONS)
    return was_guard or bool(units or restrained or gained & vocabulary.DRASTIC) or names.are_opposites(old, new)


def _conflict(old: str, new: str) -> bool:
    """Even the tool's own word is not taken where the names say otherwise: an agent may have written that output."""
    _, gained = names.changed(old, new)
    return names.relation(old, new) == "other" or bool(gained & vocabulary.ENVIRONMENT_WORDS)


def _is_only_namespaced(difference: Difference, old: str, new: str, error: str) -> bool:
    """A script's namespace may be its environment or package, so for a script it must say nothing of its own."""
    namespace, _, rest = new.partition(":")
    listed = set(re.findall(rf"[\w.-]+:{re.escape(old)}(?![\w:-])", error))
    if rest != old or listed != {new}:
        return False
    return difference.kind == "tool" or namespace in ("db", "database", "app", "project", "task", "tasks")


def _means_the_same(old: str, new: str, value: str | None) -> bool:
    """The names must be kin. Two unrelated options can take the same value: `--assignee ann`, `--reviewer ann`."""
    if not value or min(len(old.strip("-")), len(new.strip("-"))) < 2 or names.relation(old, new) != "same":
        return False
    lost, gained = names.changed(old, new)
    if _QUANTITY.fullmatch(value):  # another word may count something else: `--limit 5`, `--count 5`
        return not lost and not gained and names.alike(old, new)
    kinds = [{"id", "name", "url", "type"}.intersection(names.parts(name)) for name in (old, new)]
    shapes = [{"file", "dir", "directory", "folder"}.intersection(names.parts(name)) for name in (old, new)]
    changes_kind = all(kinds) and kinds[0] != kinds[1]
    changes_shape = all(shapes) and ("file" in shapes[0]) != ("file" in shapes[1])
    return names.overlap(old, new) and not changes_kind and not changes_shape
