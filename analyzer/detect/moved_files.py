"""The file that an agent meant when it named one that does not exist. Any tool may be the one that finds it."""

from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from analyzer.attempts import Attempt, Difference
from analyzer.detect import arguments, blame, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.settling import RECOVERED, Settled
from analyzer.documents.catalog import INSTRUCTION_FILES
from analyzer.project.paths import resolve
from analyzer.safety import names
from analyzer.shell.programs import BYSTANDERS

REACH = 10

_MAIN_FILES = ("skill", "index", "readme", "mod", "__init__", "main")


def find(episode: Episode) -> Settled | None:
    failure = episode.failure
    wrong = resolve(failure.word, failure.attempt.folder)
    if wrong == episode.place.checkout:
        return None
    used = list(_paths_used(episode))
    if any(path == wrong for _, _, path in used):
        return RECOVERED
    for is_meant in (_has_its_name, _is_its_kin, _was_picked_from_a_listing):  # the surest sign first
        for attempt, word, path in used:
            is_ruled_out = attempt.call.tool == "Write" or basename(path).startswith(".env")
            if not is_ruled_out and is_meant(episode, wrong, attempt, path):
                pair = Difference("path", failure.attempt, attempt, exact=False)
                return Settled([attempt.call], arguments.path(pair, failure.word, word), is_meant is _has_its_name)
    for attempt, _, path in used:
        call = attempt.call
        has_same_pattern = call.input.get("pattern") == episode.call.input.get("pattern")
        if call.tool == episode.call.tool == "Grep" and has_same_pattern and wrong.startswith(f"{path}/"):
            return Settled([call])  # the same search, in a folder further up
    return None


def _paths_used(episode: Episode) -> Iterator[tuple[Attempt, str, str]]:
    """Each path of a later call that worked: as it was written, and absolute."""
    for attempt in episode.attempts(REACH):
        call, command = attempt.call, attempt.command
        if episode.is_new_request(call):
            return
        if command:
            if command.quiet or command.program in ("echo", "find", "mkdir", "touch"):
                continue  # its success does not show that a file was there
            words = [*command.head, *command.operands[:6]]
        else:
            words = [blame.path_in(call) or ("." if call.tool == "Grep" and "pattern" in call.input else "")]
        for word in words:
            if word and "*" not in word and " " not in word.strip() and ("/" in word or "." in word or not command):
                yield attempt, word, resolve(word, attempt.folder)


def _has_its_name(episode: Episode, wrong: str, attempt: Attempt, path: str) -> bool:
    became_a_folder = splitext(wrong)[0] == dirname(path) and splitext(basename(path))[0].lower() in _MAIN_FILES
    return (basename(wrong) == basename(path) or became_a_folder) and _is_the_same_use(episode, attempt)


def _is_the_same_use(episode: Episode, attempt: Attempt) -> bool:
    """Looking at a script is not running it."""
    failed = episode.failure.command
    only_looks = not attempt.command or attempt.command.program in BYSTANDERS
    return not (failed and failed.program not in BYSTANDERS and only_looks)


def _is_its_kin(episode: Episode, wrong: str, attempt: Attempt, path: str) -> bool:
    if dirname(wrong) != dirname(path) or not _is_the_same_use(episode, attempt):
        return False
    (stem, suffix), (other, other_suffix) = splitext(basename(wrong)), splitext(basename(path))
    if stem == other or {basename(wrong).lower(), basename(path).lower()} <= set(INSTRUCTION_FILES):
        return True
    begin_alike = len(names.parts(stem)) > 1 and names.parts(stem)[:2] == names.parts(other)[:2]
    is_its_test = bool({"test", "spec"} & (set(names.parts(stem)) ^ set(names.parts(other))))
    return suffix == other_suffix and not is_its_test and (names.alike(stem, other) or begin_alike)


def _was_picked_from_a_listing(episode: Episode, wrong: str, attempt: Attempt, path: str) -> bool:
    """The agent listed the folder, and then did to one of its files just what it had tried with the missing one."""
    failed, command = episode.failure.command, attempt.command
    is_same_call = failed.program == command.program if failed and command else attempt.call.tool == episode.call.tool
    is_listed = any(symptoms.mentions(call.output, basename(path)) for call in episode.until(attempt.call)[:3])
    is_beside_it = dirname(wrong) == dirname(path) and splitext(wrong)[1] == splitext(path)[1]
    has_its_name = splitext(wrong)[1] == splitext(path)[1] and basename(path).endswith(f".{basename(wrong)}")
    return (
        is_same_call
        and is_listed
        and (is_beside_it or has_its_name)
        and names.overlap(splitext(basename(wrong))[0], basename(path))
    )
