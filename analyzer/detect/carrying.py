"""A difference as a correction that can be carried onto a document's line. `storable` then takes the values out."""

import re

from analyzer.attempts import Difference
from analyzer.correction import Correction, Replacement, is_slot
from analyzer.detect import compare, guests, options, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.request import request_of
from analyzer.detect.word_lists import shared_ends
from analyzer.documents.route_sites import server_of
from analyzer.project.paths import Place, is_rooted, resolve
from analyzer.shell.command import is_flag
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, SYSTEM, family


def draft(episode: Episode, found: Difference) -> Correction | None:
    """The correction in the calls' own words, to find the documents with. It must never be stored."""
    failure, place, failed = episode.failure, episode.place, found.failed.command
    correction = _outline(episode, found)
    if not correction.replacements:
        return None
    correction.context, correction.folder = found.context, place.relative(found.failed.folder) or ""
    if failed and "--" in correction.command:
        correction.context = [*correction.context, *guests.chosen(failed)]
    if correction.kind == "route" and (request := request_of(failure.call, failed)):
        correction.server = server_of(request.host)
    if correction.command and correction.kind in ("option", "subcommand"):
        correction.replacements += _also_refused(episode, found)
    if correction.command and correction.kind in ("option", "subcommand", "program"):
        whole = _all_that_changed(episode, found)
        correction.whole = whole and _portable(whole, place)
    return correction


def _outline(episode: Episode, found: Difference) -> Correction:
    """What to replace, and in which command. A path, route or name is mended wherever it stands, and so has none."""
    place, failed, kind = episode.place, found.failed.command, found.kind
    if kind == "route":
        return Correction(kind, [], found.replacements)
    if kind == "path":
        if rerun := _other_interpreter(found, place):
            return Correction("program", rerun.old[:1], [rerun])
        return Correction(kind, [], [Replacement([place.spell(found.old[0])], [place.spell(found.new[0])])])
    if kind == "variable" and len(found.old) == len(found.new) == 1 and found.old != found.new:  # it was renamed
        return Correction(kind, [], [Replacement(found.old, found.new)])

    replacements = [_portable(one, place) for one in found.replacements]
    if kind in ("host", "tool") or (kind == "value" and replacements and replacements[0].inside):
        return Correction(kind, [], replacements)
    if not failed:
        return Correction("parameter", [episode.call.tool.rpartition("__")[2]], replacements)
    if kind in ("variable", "folder"):
        replacements = _put_first(found, place, failed.words[0])
    return Correction(kind, _command_to_mend(episode, found, replacements), replacements)


def _command_to_mend(episode: Episode, found: Difference, replacements: list[Replacement]) -> list[str]:
    """The words that a document's line must have. The fewer they are, the more lines the correction reaches."""
    failure, failed = episode.failure, found.failed.command
    assert failed
    is_of_the_whole_command = found.kind in ("step", "folder", "variable") or failure.blames == "nothing"
    named = [_by_its_end(word) for word in (failed.head if is_of_the_whole_command else failure.head)]
    if found.kind not in ("program", "launcher") or not replacements:
        return named
    if found.kind == "launcher" and len(replacements[0].new) < 2:  # the launcher was taken away
        return [failed.argv[0]]
    replaces_more_than_the_program = len(replacements[0].old) > len(failed.wrapper) + 1
    return named if replaces_more_than_the_program else named[:1]


def _all_that_changed(episode: Episode, found: Difference) -> Replacement | None:
    """Where the agent had to read the help or was refused again, its other changes were needed too.

    An option that it only added is left out, unless a second refusal shows that something was missing.
    """
    between = episode.until(found.working.call)
    was_refused_again = any(map(episode.failure_of, between))
    read_the_help = any(command.is_probe for call in between for command in parse(call.command))
    if found.exact or found.steps or found.kind == "path" or not (was_refused_again or read_the_help):
        return None
    rewritten = compare.rewritten(episode.failure, found.working)
    if not rewritten:
        return None
    (whole,) = rewritten.replacements
    added = [word for word in whole.new if is_flag(word) and word not in (*whole.old, *found.new)]
    dropped = [word for word in whole.old if is_flag(word) and word not in (*whole.new, *found.old)]
    holds_the_old_word = bool(set(found.old) & set(whole.new))  # as in `--type choice` for the subcommand `choice`
    if len(added) > len(dropped) and not (was_refused_again or holds_the_old_word):
        return None
    start, end = shared_ends(whole.old, whole.new)
    while start and (is_slot(whole.old[min(start, len(whole.old) - 1)]) or start + end >= len(whole.old)):
        start -= 1  # the edit needs a fixed word to find its place by
    return Replacement(whole.old[start : len(whole.old) - end], whole.new[start : len(whole.new) - end])


def _also_refused(episode: Episode, found: Difference) -> list[Replacement]:
    """What became of the other options that an error named on the way. Any other change may be only for this run."""
    failed, working = found.failed.command, found.working.command
    assert failed and working
    failures = filter(None, map(episode.failure_of, episode.until(found.working.call)))
    errors = "\n".join(failure.line for failure in (episode.failure, *failures) if failure.blames)
    gone = [
        flag for flag in failed.flags if flag not in (*working.flags, *found.old) and symptoms.mentions(errors, flag)
    ]
    changes = filter(None, (options.of_flag(episode.failure, found, flag) for flag in gone))
    return [one for change in changes for one in change.replacements]


def _other_interpreter(found: Difference, place: Place) -> Replacement | None:
    """A script that moved may also need another interpreter."""
    failed, working = found.failed.command, found.working.command
    if not failed or not working:
        return None
    has_an_interpreter = working.name[0] in INTERPRETERS or working.name[0] == "bun"
    if failed.name[0] in INTERPRETERS and failed.name[0] != working.name[0] and len(failed.head) > 1:
        old = failed.argv[:2]
    elif "/" in failed.argv[0] and has_an_interpreter:  # the script had run by itself
        old = failed.argv[:1]
    else:
        return None
    interpreter = working.head[:1] if has_an_interpreter else ()
    return Replacement([_by_its_end(word) for word in old], [*interpreter, place.spell(found.new[0])])


def _portable(one: Replacement, place: Place) -> Replacement:
    """The same words with no path of this machine: a new one from the project's root or the home folder."""
    if one.inside:
        return one
    new = [_by_its_end(word) if word in one.old else _from_a_root(word, place) for word in one.new]
    return Replacement([_by_its_end(word) for word in one.old], new)


def _from_a_root(word: str, place: Place) -> str:
    spelled = place.spell(resolve(word, "/")) if word.startswith(("/", "$HOME/")) and word.count("/") > 2 else word
    return f"./{spelled}" if "/" in word and "/" not in spelled else spelled


def _by_its_end(word: str) -> str:
    """A script that a call named by its absolute path goes by the end of that path."""
    return "/".join(word.split("/")[-3:]) if is_rooted(word) and word.count("/") > 2 else word


def _put_first(found: Difference, place: Place, first: str) -> list[Replacement]:
    """A `cd` or the setting of a variable, before the command's first word."""
    if found.kind == "folder":
        there = place.relative(found.working.folder)
        return [Replacement([first], ["cd", there, "&&", first])] if there and there != "." else []
    if any(re.search(rf"\$\{{?{name}\b", found.failed.text) for name in found.new):
        return []  # the shell expands the line before a setting in front of it takes effect
    settings = [f"{name}=<value>" for name in found.new]
    return [Replacement([first], [*settings, first])] if not found.old and "PATH" not in found.new else []


def is_true_only_here(episode: Episode, found: Difference) -> bool:
    """Whether a fix depends on this machine, so that a document's own line must stay for the others."""
    failure, failed = episode.failure, found.failed.command
    if found.kind == "quoting" or not failed:
        return False
    if failure.rule and failure.rule.scope == "machine":
        return True
    if found.kind in ("program", "launcher") and found.new:
        is_for_windows = found.new[0] == "py" or (found.old[-1:], found.new) == (["python3"], ["python"])
        is_gnu_on_a_mac = bool(found.old) and found.new[-1] == f"g{family(found.old[-1])}"
        return is_for_windows or is_gnu_on_a_mac or "timeout" in found.old or failed.program in BYSTANDERS
    return failed.program in SYSTEM and found.kind == "option"
