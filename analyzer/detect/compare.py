"""The one typed difference between a command that failed and a later one.

First comes how the command is started: its launcher and program. Where that is the same, `arguments` takes over.
"""

import re
from dataclasses import replace
from itertools import takewhile
from posixpath import basename, splitext
from typing import NamedTuple

from analyzer.attempts import Attempt, Difference
from analyzer.correction import Replacement, is_slot, slot
from analyzer.detect import arguments
from analyzer.detect.episode import enters_a_skill
from analyzer.detect.failure import Failure
from analyzer.detect.word_lists import LONGEST_SPAN, shared_ends
from analyzer.project.paths import resolve
from analyzer.safety import names
from analyzer.shell.command import ASSIGNMENT, SCRIPT, SUBCOMMAND, Command
from analyzer.shell.parse import parse, unquote
from analyzer.shell.programs import (
    BYSTANDERS,
    FOLDER_OPTIONS,
    INCIDENTAL_WRAPPERS,
    INTERPRETERS,
    RUN_SCRIPTS,
    family,
    stands_in,
)

MOST_WORDS = 60
LONGEST_NAME = 6  # words of another program's command that may be taken over whole

_INSTALLS = frozenset(("add", "install", "i", "remove", "uninstall", "info", "show", "search", "list", "which"))
# An error of these kinds is about where or how a command runs, whatever its arguments.
_OF_THE_SURROUNDINGS = ("module", "variable", "folder", "program")


class _Parts(NamedTuple):
    start: list[str]  # up to the program or script
    rest: list[str]

    @property
    def words(self) -> list[str]:
        return [*self.start, *self.rest]


def commands(failure: Failure, later: Attempt) -> Difference | None:
    """None if the later command is no other form of the failed one. The same form again has the kind `none`."""
    failed = failure.attempt
    assert failed.command and later.command
    old_start, old_rest = _split(failed.command, failure.word)
    new_start, new_rest = _split(later.command, failure.word)
    new_rest = _spelled_as_before(new_rest, later, old_rest, failed)
    pair = Difference("none", failed, later)
    # A script that was not found under one spelling of its path was mended by the other, so that one must stay.
    spelling_matters = failure.blames == "path" and old_start[-1] == failure.word and old_start[-1] != new_start[-1]
    if not spelling_matters:
        new_start = _spelled_as_before(new_start, later, old_start, failed)
    if old_start != new_start:
        return _started_otherwise(failure, pair, _Parts(old_start, old_rest), _Parts(new_start, new_rest))
    if enters_a_skill(failure, later) and old_rest == new_rest:
        return arguments.path(pair, failure.word, failure.word)
    surroundings = _variables(pair) or _folder(pair)
    if surroundings and surroundings.kind == "folder":
        old_rest, new_rest = _without_folder_options(old_rest), _without_folder_options(new_rest)
    if old_rest == new_rest:
        return arguments.quoting(pair) or surroundings or pair
    if surroundings and failure.blames in _OF_THE_SURROUNDINGS and failed.command.name == later.command.name:
        return replace(surroundings, exact=False)
    found = arguments.compare(failure, pair, old_rest, new_rest)
    return replace(found, exact=False) if found and surroundings else found


def _without_folder_options(words: list[str]) -> list[str]:
    """`make -C docs` is `make` in another folder."""
    pairs = zip(["", *words], words, strict=False)
    return [
        word for before, word in pairs if before not in FOLDER_OPTIONS and word.partition("=")[0] not in FOLDER_OPTIONS
    ]


def _split(command: Command, blamed: str) -> _Parts:
    """A wrapper such as `time` is left out, unless it is what the error blames."""
    words, wrapper = list(command.words[:MOST_WORDS]), list(command.wrapper)
    while wrapper and wrapper[0] in INCIDENTAL_WRAPPERS and wrapper[0] not in (blamed, f"g{blamed}"):
        inner_wrappers = (at for at, word in enumerate(wrapper) if at and word[:1].isalpha() and "=" not in word)
        count = next(inner_wrappers, len(wrapper))
        words, wrapper = words[count:], wrapper[count:]
    runs_a_script = len(command.head) > 1 and command.argv[1] == command.head[1] and SCRIPT.fullmatch(command.head[1])
    end = len(wrapper) + (2 if runs_a_script else 1)
    return _Parts(words[:end] or list(command.argv[:1]), words[end:])


def _spelled_as_before(words: list[str], attempt: Attempt, earlier_words: list[str], earlier: Attempt) -> list[str]:
    """A path that the agent only made absolute, or relative, is the same word."""
    if not any("/" in word for word in (*words, *earlier_words)):
        return words
    spellings = {resolve(word, earlier.folder): word for word in earlier_words if not word.startswith("-")}
    same = []
    for at, word in enumerate(words):
        before = word if word in earlier_words else spellings.get(resolve(word, attempt.folder), word)
        # A bare program is looked for on PATH, so `tool` and `./tool` are not one word.
        was_bare_program = at == 0 and [before] == earlier_words[:1] and "/" not in before
        same.append(before if "/" in word + before and not was_bare_program else word)
    return same


def _started_otherwise(failure: Failure, pair: Difference, old: _Parts, new: _Parts) -> Difference | None:
    """Another launcher, another spelling of the program, a script that moved, or another program."""
    assert pair.working.command
    at = _place_of(old, new, pair.working.command)
    if at is not None:
        return _same_program(failure, pair, old, _Parts(new.words[: at + 1], new.words[at + 1 :]))
    return (
        _without_its_launcher(pair, old.words, new.words)
        or _moved_script(failure, pair, old, new)
        or _other_program(failure, pair, old, new)
    )


def _same_program(failure: Failure, pair: Difference, old: _Parts, new: _Parts) -> Difference | None:
    if not _goes_on_alike(old.rest, new.rest):
        return None
    pair = replace(pair, exact=old.rest == new.rest, replacements=[Replacement(old.start, new.start)])
    if old.start[-1] != new.start[-1]:
        if failure.blames == "path":
            return arguments.path(pair, old.start[-1], new.start[-1])
        return replace(pair, kind="program", old=old.start, new=new.start)
    was, now = old.start[:-1], new.start[:-1]
    if was and now and family(was[-1]) in INTERPRETERS and was[-1] != now[-1]:  # a script's other interpreter
        return replace(pair, kind="program", old=was, new=now, replacements=[Replacement(was, now)])
    return replace(pair, kind="launcher", old=was, new=now)


def _without_its_launcher(pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    """The later command is the failed one less its first few words, which were a launcher that we do not know."""
    if new[0] not in old[1:4]:
        return None
    at = old.index(new[0], 1)
    if not _goes_on_alike(old[at + 1 :], new[1:]):
        return None
    dropped = [Replacement(old[: at + 1], new[:1])]
    return replace(pair, kind="launcher", old=old[:at], exact=old[at:] == new, replacements=dropped)


def _moved_script(failure: Failure, pair: Difference, old: _Parts, new: _Parts) -> Difference | None:
    """A script of another name stands for a missing one only if it is given the same last argument."""
    was, now = old.start[-1], new.start[-1]
    if failure.blames != "path" or failure.word != was or "/" not in now or old.rest[-1:] != new.rest[-1:]:
        return None
    is_exact = old.rest == new.rest and old.start[:-1] == new.start[:-1]
    return arguments.path(replace(pair, exact=is_exact), was, now)


def _place_of(old: _Parts, new: _Parts, command: Command) -> int | None:
    """Where a later command runs the same program or script, perhaps behind a launcher that we do not know."""
    program, words, end = old.start[-1], new.words, len(new.start)
    for at, word in enumerate(words[:16]):
        is_same = family(word) in (family(program), f"g{program}")
        has_its_stem = at < end and _stem(program) and _stem(word) == _stem(program)
        is_its_module = at > 0 and words[at - 1] == "-m" and program.endswith(f"{word.replace('.', '/')}.py")
        comes_again = at < end - 1 and family(new.start[-1]) == family(program)
        if not (is_same or has_its_stem or is_its_module) or comes_again:
            continue
        if at < end:
            return at
        only_names_it = command.program in (*BYSTANDERS, "git", "chmod", "cp", "mv") or _INSTALLS & set(words[1:at])
        if not only_names_it and words[at + 1 : at + 2] == old.rest[:1]:
            return at
    return None


def _stem(program: str) -> str:
    return splitext(basename(program))[0].removesuffix("-cli")


def _goes_on_alike(old: list[str], new: list[str]) -> bool:
    """Whether two runs of one program begin with the same subcommand, if either has one."""
    verbs = [words[0] for words in (old, new) if words and words[0].isalpha()]
    return len(verbs) < 2 or verbs[0] == verbs[1]


def _other_program(failure: Failure, pair: Difference, old: _Parts, new: _Parts) -> Difference | None:
    """What comes before the arguments that both commands end with has changed."""
    failed, working = pair.failed.command, pair.working.command
    assert failed and working
    is_a_stand_in = stands_in(failed.program, working.program)
    only_looks = working.program in BYSTANDERS and not is_a_stand_in
    only_installs = len(new.words) > 1 and new.words[1] in _INSTALLS and old.words[1:2] != new.words[1:2]
    if only_looks or only_installs:
        return None
    blames_the_program = failure.word in old.start or failure.blames == "nothing"
    if old.rest and old.rest == new.rest and (blames_the_program or is_a_stand_in):
        whole = [Replacement(old.start, new.start)]
        return replace(pair, kind="program", old=old.start, new=new.start, replacements=whole)

    shared, _ = shared_ends(old.rest[::-1], new.rest[::-1])  # how many arguments both end with
    old_name = old.words[: _length_of_the_name(failure, failed, old.words, shared)]
    targets = old.words[len(old_name) :] if shared else []
    if shared or len(new.words) <= LONGEST_NAME:
        new_name = new.words[: len(new.words) - len(targets)]
    else:
        new_name = [*working.wrapper, *working.head]
    whole = [Replacement(old_name, new_name)]
    if names.respelled(" ".join(old_name), " ".join(new_name)):
        return replace(pair, kind="program", old=old_name, new=new_name, replacements=whole)

    job, other_job = _job(failed, failure.word), _job(working, "")
    has_same_job = job and other_job and names.overlap(job, other_job)
    has_same_target = targets and not targets[-1].startswith("-") and len(targets[-1]) > 2
    if not (has_same_job or has_same_target):
        return None
    if set(failed.operands) & set(old_name) and (in_slots := rewritten(failure, pair.working)):
        whole = in_slots.replacements
    return replace(pair, kind="other", old=[job], new=[other_job], replacements=whole, exact=bool(shared))


def _length_of_the_name(failure: Failure, failed: Command, words: list[str], shared: int) -> int:
    """How many of the failed words another program replaces: its name, the blamed word, and all before the shared."""
    through_the_blamed = words.index(failure.word) + 1 if failure.word in words[:5] else 0
    before_the_shared = len(words) - shared if shared else 0
    return max(len(failed.wrapper) + len(failed.head), through_the_blamed, before_the_shared)


def rewritten(failure: Failure, later: Attempt) -> Difference | None:
    """The whole of one command for the whole of another, with a slot for each argument that the two share."""
    failed, working = failure.command, later.command
    if not failed or not working or max(len(failed.words), len(working.words)) > LONGEST_SPAN:
        return None
    # A plain word straight after the name is most likely a part of it.
    verbs = [*takewhile(SUBCOMMAND.fullmatch, failed.argv[1:])] if failure.blames == "subcommand" else []
    slots = {word: slot(number) for number, word in enumerate(failed.operands) if word and word not in verbs}
    new = list(working.typed)
    if slots:
        shared = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, slots))})(?![\w.-])")
        new = [shared.sub(lambda found: slots[found[0]], word) for word in new]
    new = [unquote(word) if is_slot(unquote(word)) else word for word in new]
    old = [slots.get(word, word) for word in failed.words]
    if old == new or not all(one in " ".join(new) for one in slots.values()):
        return None  # it does not work on all that the failed command named
    _, end = shared_ends(old, new)  # a document's line may stop before these
    end = min(end, len(old) - len(failed.head), len(new) - 1)
    whole = Replacement(old[: len(old) - end], new[: len(new) - end])
    return Difference("other", failure.attempt, later, exact=False, replacements=[whole])


def _job(command: Command, blamed: str) -> str:
    """The words that say what a command does. A script runner's own name says nothing."""
    named = [splitext(basename(word))[0] for word in command.head if word not in ("run", "exec")]
    if command.program in RUN_SCRIPTS or command.name[0] in INTERPRETERS:
        named = named[1:] or ([blamed] if blamed in command.argv[1:] else [])
    return " ".join(
        [*named, *(flag for flag in command.flags if flag in ("--coverage", "--check", "--fix", "--write"))]
    )


def environment(attempt: Attempt) -> dict[str, str]:
    """The variables that a command line sets for one of its commands."""
    command = attempt.command
    if not command:
        return {}
    exports = [one for one in parse(attempt.call.command)[: command.position] if one.program == "export"]
    given = [*(word for one in exports for word in one.argv[1:]), *command.env, *command.wrapper]
    return {word.partition("=")[0]: word.partition("=")[2] for word in given if ASSIGNMENT.match(word)}


def _variables(pair: Difference) -> Difference | None:
    before, after = environment(pair.failed), environment(pair.working)
    gone = [name for name in before if name not in after]
    came = [name for name in after if after[name] != before.get(name)]
    if not gone and not came:
        return None
    is_renamed = len(gone) == len(came) == 1
    kept = before[gone[0]] if is_renamed and before[gone[0]] == after[came[0]] else None
    changed = [name for name in came if name in before]
    return replace(
        pair, kind="variable", old=gone + changed, new=came, kept_value=kept, exact=not is_renamed or bool(kept)
    )


def _folder(pair: Difference) -> Difference | None:
    if pair.failed.folder == pair.working.folder:
        return None
    return replace(pair, kind="folder", old=[pair.failed.folder], new=[pair.working.folder])
