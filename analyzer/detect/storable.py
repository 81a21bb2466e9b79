"""What of a drafted correction may be stored: names stay, and a value stays only if it is known to all."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import dirname, normpath

from analyzer.attempts import Difference
from analyzer.correction import Correction, Kind, Replacement, is_slot
from analyzer.detect.teachers import Source
from analyzer.project.paths import is_rooted, resolve
from analyzer.safety import harmless, values
from analyzer.safety.values import Witnesses
from analyzer.safety.words import is_plain
from analyzer.shell.command import Command, is_flag
from analyzer.shell.programs import FOLDER_OPTIONS, INTERPRETERS, WELL_KNOWN

_PARTS = re.compile(r"[,/\s()]")
_CLIENT_FOLDER = re.compile(r".*/\.(?:claude|agents|codex|gemini)(?=/)")
_OPERATORS = ("&&", "|", ">", "<")
_SETS_A_VARIABLE = ("-e", "--env")
_SETTING = re.compile(r"([A-Z][A-Z_]+)=[^=]")
_BRINGS_A_NAME = ("subcommand", "tool", "parameter", "variable")
_BEGINS_WITH_A_PROGRAM = ("program", "launcher", "other", "step")


def correction(draft: Correction, found: Difference, known: Witnesses, teachers: list[Source]) -> Correction | None:
    """The correction with only the words that may be stored; None if it is nothing without the others."""
    shared = [folder for source in teachers for folder in _folders_of(source)]
    if draft.kind == "path":
        is_kept = values.may_keep_path(found.new[0], known.place, shared)
        return draft if is_kept and values.may_keep_for_undo(draft.old) else None
    sieve = _Sieve(draft.kind, found, known, shared)
    replacements = [sieve.replacement(one) for one in draft.replacements]
    if not replacements[0] or not all(map(is_plain, draft.command)):
        return None
    return replace(
        draft,
        replacements=[one for one in replacements if one],
        whole=draft.whole and sieve.replacement(draft.whole),
        context=[word for word in draft.context if is_plain(word)],
    )


def _folders_of(source: Source) -> list[str]:
    document = source.document
    folders = [document.skill_folder, document.plugin_folder]
    if client_folder := _CLIENT_FOLDER.match(document.path):
        folders.append(client_folder[0])
    return [folder for folder in folders if folder]


@dataclass
class _Sieve:
    """Judges the words of one correction."""

    kind: Kind
    found: Difference
    known: Witnesses
    shared_folders: list[str]  # outside the project, which every user of the documents has too

    def replacement(self, one: Replacement) -> Replacement | None:
        if not all(is_slot(word) or values.may_keep_for_undo(word) for word in one.old):
            return None
        if one.inside and self.kind == "value":
            return one if self._is_known(one.new[0], "") else None
        renames_a_parameter = self.kind == "parameter" and not self.found.option
        if one.inside or self.kind in ("route", "tool") or renames_a_parameter:
            return one if _brings_only_names(one) else None
        if self.kind == "host":
            return one if self._is_a_known_host(one.old[0], one.new[0]) else None
        new = []
        for at in range(len(one.new)):
            if (word := self._word(one, at)) is None:
                return None
            is_quoted_variable = word.startswith("$") and f'"{word}"' in self.found.working.call.command
            new.append(f'"{word}"' if is_quoted_variable and word not in one.old else word)
        return replace(one, new=new)

    def _word(self, one: Replacement, at: int) -> str | None:
        """One new word as it is stored: itself, a portable path or a placeholder. None if none of those will do."""
        word = one.new[at]
        if is_slot(word) or word in one.old or word in _OPERATORS or word.endswith("=<value>"):
            return word
        before = one.new[at - 1] if at else ""
        option = before if is_flag(before) else self.found.option
        if option == "-p" and "npx" in one.new:
            option = "--package"
        is_name = word in self._names or is_flag(word) or (before == "|" and word in WELL_KNOWN)
        if before in FOLDER_OPTIONS and self._is_where_it_ran(word):
            return word

        is_the_program = at == 0 and self.kind in _BEGINS_WITH_A_PROGRAM
        is_run_or_entered = is_name or is_the_program or before == "cd" or before in INTERPRETERS
        is_a_path = word.startswith("~/") or (is_run_or_entered and "/" in word and not word.startswith("@"))
        if is_a_path and (path := self._path(word)):
            return path
        is_a_new_options_value = option and option not in self.found.failed.text and not is_flag(word)
        if is_a_new_options_value and self._picks_a_record(word):
            return self.known.placeholder(option)
        if (is_name and is_plain(word) and not {"/", "="} & set(word)) or self._is_known(word, option):
            return word
        # A placeholder can stand only for an argument, and not for the very thing that was corrected.
        if is_name or at == 0 or self.kind in ("value", "parameter"):
            return None
        variable = _SETTING.match(word) if option in _SETS_A_VARIABLE else None
        return f"{variable[1]}=<value>" if variable and is_plain(variable[1]) else self.known.placeholder(option)

    @cached_property
    def _names(self) -> set[str]:
        """The words that name something by their place in the working commands."""
        named = {"cd", "--", *(self.found.new if self.kind in _BRINGS_A_NAME else ())}
        for attempt in (self.found.working, *self.found.steps):
            if command := attempt.command:
                named.update(command.head, (word for word in command.wrapper if _names_a_launcher(word, command)))
        return named

    def _is_where_it_ran(self, word: str) -> bool:
        """Whether a word is the way from the project's root to the folder in which the working command ran."""
        return is_plain(word) and self.known.place.relative(self.found.working.folder) == normpath(word)

    def _is_known(self, value: str, option: str) -> bool:
        found = self.found
        is_a_successor = found.kind == "value" and bool(found.old) and values.is_its_successor(found.old[0], value)
        return is_a_successor or self.known.may_propose(value, option)

    def _is_a_known_host(self, old: str, new: str) -> bool:
        """A server may send its callers on to another host of the same owner. A port is written `:8080`."""
        old_owner, new_owner = (host.split(".")[-2:-1] for host in (old, new))
        if old_owner and old_owner == new_owner and new in self.found.failed.call.output:
            return True
        return self.known.may_propose(new.lstrip(":"), "port" if new.startswith(":") else "")

    def _picks_a_record(self, value: str) -> bool:
        """Whether a value picks one record of many, such as a ticket, and so will differ next time."""
        return bool(re.search(r"\d{3}", value)) and not value.isdigit() and value not in self.known.documents

    def _path(self, word: str) -> str:
        """A program or script by a path that all users of the document have; empty for any other."""
        place = self.known.place
        path = resolve(word, place.checkout if self.found.kind in ("folder", "path") else self.found.working.folder)
        if "://" in word or not values.may_keep_path(path, place, self.shared_folders):
            return ""
        if not is_rooted(word):
            return word
        spelled = place.spell(path)
        return spelled if dirname(spelled) else f"./{spelled}"


def _brings_only_names(one: Replacement) -> bool:
    old, new = (set(_PARTS.split(" ".join(words))) for words in (one.old, one.new))
    return all(is_plain(part) for part in new - old if part)


def _names_a_launcher(word: str, command: Command) -> bool:
    """A launcher's own name is a name. Its arguments are values, unless it only enters the project's environment."""
    return harmless.is_local(" ".join(command.wrapper)) or (word in command.wrapper[:2] and word.isalpha())
