"""The one typed difference between a command that failed and a later one.

First comes how the command is started: its launcher and program. Where that is the same, `arguments` takes over.
"""

import re
from dataclasses import replace
from itertools import takewhile
from posixpath import basename, splitext

from analyzer.attempts import Attempt, Difference
from analyzer.correction import Replacement, is_slot, slot
from analyzer.detect import arguments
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

_INSTALLS = frozenset(("add", "install", "i", "remove", "uninstall", "info", "show", "search", "list", "which"))
# An error of these kinds is about where or how a command runs, whatever its arguments.
_OF_THE_SURROUNDINGS = ("module", "variable", "folder", "program")


def commands(failure: Failure, later: Attempt) -> Difference | None:
    """None if the later command is no other form of the failed one. The same form again has the kind `step`."""
    failed = failure.attempt
    assert failed.command and later.command
    old_start, old_rest = _split(failed.command, failure.word)
    new_start, new_rest = _split(later.command, failure.word)
    new_rest = _spelled_as_before(new_rest, later, old_rest, failed)
    pair = Difference("step", failed, later)
    if failure.blames != "path" or old_start[-1] != failure.word or old_start[-1] == new_start[-1]:
        new_start = _spelled_as_before(new_start, later, old_start, failed)
    if old_start != new_start:
        return _start(failure, pair, old_start, old_rest, [*new_start, *new_rest], len(new_start))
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


def _split(command: Command, blamed: str) -> tuple[list[str], list[str]]:
    """A command's start, up to its program or script, and the rest. A wrapper such as `time` is left out."""
    words, wrapper = list(command.words[:MOST_WORDS]), list(command.wrapper)
    while wrapper and wrapper[0] in INCIDENTAL_WRAPPERS and wrapper[0] not in (blamed, f"g{blamed}"):
        count = next(
            (at for at, word in enumerate(wrapper) if at and word[0].isalpha() and "=" not in word), len(wrapper)
        )
        words, wrapper = words[count:], wrapper[count:]
    runs_a_script = len(command.head) > 1 and command.argv[1] == command.head[1] and SCRIPT.fullmatch(command.head[1])
    end = len(wrapper) + (2 if runs_a_script else 1)
    return words[:end] or list(command.argv[:1]), words[end:]


def _spelled_as_before(words: list[str], attempt: Attempt, earlier_words: list[str], earlier: Attempt) -> list[str]:
    """A path that the agent only made absolute, or relative, is the same word."""
    spellings = {resolve(word, earlier.folder): word for word in earlier_words if not word.startswith("-")}
    same = []
    for word in words:
        before = spellings.get(resolve(word, attempt.folder), word) if word not in earlier_words else word
        is_found_on_path = before == earlier_words[0] and "/" not in before if earlier_words else False
        same.append(before if "/" in word + before and not (is_found_on_path and word is words[0]) else word)
    return same


def _start(
    failure: Failure, pair: Difference, old_start: list[str], old_rest: list[str], new: list[str], new_end: int
) -> Difference | None:
    """Another launcher, another spelling of the program, a script that moved, or another program."""
    assert pair.working.command
    at = _place_of(old_start[-1], new, new_end, old_rest, pair.working.command)
    if at is not None:
        new_start, new_rest = new[: at + 1], new[at + 1 :]
        pair = replace(pair, exact=old_rest == new_rest, replacements=[Replacement(old_start, new_start)])
        if not _goes_on_alike(old_rest, new_rest):
            return None
        if old_start[-1] != new_start[-1] and failure.blames == "path":
            return arguments.path(pair, old_start[-1], new_start[-1])
        if old_start[-1] != new_start[-1]:
            return replace(pair, kind="program", old=old_start, new=new_start)
        if len(old_start) > 1 and len(new_start) > 1 and family(old_start[-2]) in INTERPRETERS:
            old, fresh = old_start[:-1], new_start[:-1]
            if old[-1] != fresh[-1]:
                return replace(pair, kind="program", old=old, new=fresh, replacements=[Replacement(old, fresh)])
        return replace(pair, kind="launcher", old=old_start[:-1], new=new_start[:-1])
    old = [*old_start, *old_rest]
    if new[0] in old[1:4] and _goes_on_alike(old[old.index(new[0], 1) + 1 :], new[1:]):
        launcher = old[: old.index(new[0], 1)]
        dropped = [Replacement([*launcher, new[0]], new[:1])]
        return replace(pair, kind="launcher", old=launcher, exact=old[len(launcher) :] == new, replacements=dropped)
    if failure.blames == "path" and failure.word == old_start[-1] and "/" in new[new_end - 1]:
        is_exact = old_rest == new[new_end:] and old_start[:-1] == new[: new_end - 1]
        if is_exact or old_rest[-1:] == new[new_end:][-1:]:
            return arguments.path(replace(pair, exact=is_exact), old_start[-1], new[new_end - 1])
    return _other_program(failure, pair, old, new, len(old_start), new_end)


def _place_of(program: str, words: list[str], start: int, rest: list[str], command: Command) -> int | None:
    """Where a later command runs the same program or script, perhaps behind a launcher that we do not know."""
    for at, word in enumerate(words[:16]):
        is_same = family(word) in (family(program), f"g{program}") or (
            at < start and _stem(word) == _stem(program) != ""
        )
        is_same = is_same or (words[at - 1 : at] == ["-m"] and program.endswith(f"{word.replace('.', '/')}.py"))
        if not is_same or (at < start - 1 and family(words[start - 1]) == family(program)):
            continue
        if at < start:
            return at
        only_names_it = command.program in (*BYSTANDERS, "git", "chmod", "cp", "mv") or _INSTALLS & set(words[1:at])
        if not only_names_it and words[at + 1 : at + 2] == rest[:1]:
            return at
    return None


def _stem(program: str) -> str:
    return splitext(basename(program))[0].removesuffix("-cli")


def _goes_on_alike(old: list[str], new: list[str]) -> bool:
    """Whether two runs of one program begin with the same subcommand, if either has one."""
    verbs = [words[0] for words in (old, new) if words and words[0].isalpha()]
    return len(verbs) < 2 or verbs[0] == verbs[1]


def _other_program(
    failure: Failure, pair: Difference, old: list[str], new: list[str], old_end: int, new_end: int
) -> Difference | None:
    """What comes before the arguments that both commands end with has changed."""
    failed, working = pair.failed.command, pair.working.command
    assert failed and working
    is_lookup = working.program in BYSTANDERS and not stands_in(failed.program, working.program)
    if is_lookup or (len(new) > 1 and new[1] in _INSTALLS and old[1:2] != new[1:2]):
        return None
    shared = 0
    while shared < min(len(old) - old_end, len(new) - new_end) and old[-1 - shared] == new[-1 - shared]:
        shared += 1
    blames_the_program = failure.word in old[:old_end] or failure.blames == "nothing"
    if shared and old[old_end:] == new[new_end:] and (blames_the_program or stands_in(failed.program, working.program)):
        was, now = old[:old_end], new[:new_end]
        return replace(pair, kind="program", old=was, new=now, replacements=[Replacement(was, now)])
    named = max(len(failed.wrapper) + len(failed.head), old.index(failure.word) + 1 if failure.word in old[:5] else 0)
    old_name = old[: max(named if not shared else len(old) - shared, min(named, len(old)))]
    kept = len(old) - len(old_name) if shared else 0
    new_name = new[: len(new) - kept] if shared or len(new) < 7 else [*working.wrapper, *working.head]
    job, other_job = _job(failed, failure.word), _job(working, "")
    is_renamed = names.respelled(" ".join(old_name), " ".join(new_name))
    has_same_target = shared and not old[-1].startswith("-") and len(old[-1]) > 2 and kept
    if is_renamed or (job and other_job and names.overlap(job, other_job)) or has_same_target:
        whole = [Replacement(old_name, new_name)]
        if not is_renamed and set(failed.operands) & {*old_name} and (in_slots := rewritten(failure, pair.working)):
            whole = in_slots.replacements
        if is_renamed:
            return replace(pair, kind="program", old=old_name, new=new_name, replacements=whole)
        return replace(pair, kind="other", old=[job], new=[other_job], replacements=whole, exact=bool(shared))
    return None


def rewritten(failure: Failure, later: Attempt) -> Difference | None:
    """The whole of one command for the whole of another, with a slot for each argument that the two share."""
    failed, working = failure.command, later.command
    if not failed or not working or max(len(failed.words), len(working.words)) > LONGEST_SPAN:
        return None
    # A plain word straight after the name is most likely a part of it.
    verbs = [*takewhile(SUBCOMMAND.fullmatch, failed.argv[1:])] if failure.blames == "subcommand" else []
    slots = {word: slot(number) for number, word in enumerate(failed.operands) if word and word not in verbs}
    shared = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, slots)) or chr(0)})(?![\w.-])")
    new = [shared.sub(lambda found: slots[found[0]], word) for word in working.typed]
    new = [unquote(word) if is_slot(unquote(word)) else word for word in new]
    old = [slots.get(word, word) for word in failed.words]
    if old == new or not all(mark in " ".join(new) for mark in slots.values()):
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
