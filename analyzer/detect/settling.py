"""The form that the agent settled on for the job that failed. That is not always its first success."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from posixpath import basename
from typing import Literal

from analyzer.attempts import Attempt, Difference
from analyzer.clients.events import Call
from analyzer.correction import Replacement
from analyzer.detect import compare, compare_tools, symptoms
from analyzer.detect.episode import REACH, Episode, is_edit
from analyzer.detect.failure import Failure
from analyzer.detect.rulebook import Rule
from analyzer.safety import names
from analyzer.shell import vocabulary
from analyzer.shell.command import SUBCOMMAND, Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, stands_in

UNEXPLAINED_REACH = 6  # after an error that no rule knows, only the next few calls can be its cure

Likeness = Literal["same", "guess", "other"]  # of the later command's job and the failed one's

_HOW_IT_STARTS = ("launcher", "program", "variable", "folder")
_ITS_ARGUMENTS = ("option", "value", "order", "field", "path", "quoting", "parameter")
# The kinds of difference that can cure each kind of error.
_CURES = {
    "option": ("option", "order", "subcommand", "quoting", "launcher", "program"),
    "script": ("subcommand", "other", "launcher", "program", "folder", "option"),
    "subcommand": ("subcommand", "other", "launcher", "program"),
    "program": (*_HOW_IT_STARTS, "other"),
    "module": _HOW_IT_STARTS,
    "variable": ("variable", "launcher"),
    "folder": ("folder", "option"),
    "path": ("path", "folder", "other", "variable"),
    "value": _ITS_ARGUMENTS,
    "argument": (*_ITS_ARGUMENTS, "subcommand", "other"),
    "missing": _ITS_ARGUMENTS,
    "field": ("field",),
    "column": ("field",),
    "table": ("field",),
    "route": ("route", "host", "value", "field", "option"),
    "timeout": ("option", "subcommand", "variable"),
}
# A job whose name gains one of these does less.
_LESSER = vocabulary.READING.union(
    vocabulary.RESTRAINTS - {"test", "dev", "local"}, {"fast", "quick", "smoke", "changed"}
)
_LISTS_COMMANDS = re.compile(r"package\.json|makefile|justfile|taskfile|mise\.toml|pyproject|readme")


@dataclass
class Settled:
    calls: list[Call]  # that did the job
    difference: Difference | None = None  # None where the job was done by other means
    is_sure: bool = False  # that it is the same job
    named: str = ""  # what a rule picked out of the working command or, for a step, of the error
    step_rule: Rule | None = None  # that knows the step which came first


RECOVERED = Settled([])  # the very same call worked later, so nothing was wrong with it


def difference(failure: Failure, later: Attempt) -> Difference | None:
    if failure.command and later.command:
        found = compare.commands(failure, later)
        if found or not _may_be_rewritten(failure, failure.command, later.command):
            return found
        return compare.rewritten(failure, later)
    return None if failure.call.command else compare_tools.calls(failure, later)


def _may_be_rewritten(failure: Failure, failed: Command, later: Command) -> bool:
    """Whether a command that looks quite different may do the same job, if it works on all the same things."""
    if failure.blames == "argument":
        goes_a_level_deeper = len(later.name) > 2 and later.name[:2] == failed.name[:2]
        return goes_a_level_deeper and bool(failed.operands)
    could_not_start = failure.blames in ("path", "program") and failure.word in failed.head
    shares_a_verb = bool(set(failed.head[1:]) & set(later.argv[1:4]))
    return could_not_start and shares_a_verb and bool(failed.operands) and later.program not in BYSTANDERS


def other_form(episode: Episode, is_another_step: Callable[[Difference], bool]) -> Settled | None:
    """The first later form that is surely the same job, or else the best guess.

    `is_another_step` says whether the document that taught the failed command lists a later one too.
    """
    failure, best, is_sure = episode.failure, None, False
    reach = REACH if failure.rule else UNEXPLAINED_REACH
    for attempt in episode.attempts(reach, only=partial(_may_do_the_job, failure)):
        if is_sure and best and attempt.call is not best.working.call:
            break
        if not (found := difference(failure, attempt)):
            continue
        if (best or not failure.rule) and episode.edited_before(attempt.call):
            break  # from here on, it may be the edit that made a command work
        if found.kind == "none":
            return _settled(episode, best, is_sure) if best else RECOVERED
        likeness = _likeness(episode, found) if _may_cure(episode, found) else "other"
        if episode.is_new_request(attempt.call) and likeness != "same":
            break
        if likeness != "same" and found.kind in ("subcommand", "other") and is_another_step(found):
            continue
        if best and _goes_on_with_the_job(episode, best, found):
            best, is_sure = _in_two_parts(best, found), False
        elif likeness == "same" and not is_sure:
            best, is_sure = found, True
        elif likeness == "guess" and (not best or _is_better_informed(episode, best, found)):
            best = found
    return _settled(episode, best, is_sure) if best else None


def _may_do_the_job(failure: Failure, later: Command) -> bool:
    """Most commands of a line only look at things or pass text on. One of those can only replace its like."""
    failed = failure.command
    if not failed or later.program not in BYSTANDERS:
        return True
    return later.program in map(basename, failed.words) or stands_in(failed.program, later.program)


def looked_up_form(episode: Episode, is_another_step: Callable[[Difference], bool]) -> Settled | None:
    """The first run of the same program after the agent read its help, if it works on all the same things.

    It may differ in any way, so it is only for a command that a document taught, where a person will judge the edit.
    """
    failure, has_looked = episode.failure, False
    for call in episode.later[:UNEXPLAINED_REACH]:
        if episode.is_new_request(call) or is_edit(call):
            return None
        has_looked = has_looked or _looks_it_up(failure, call)
        if not has_looked:
            continue
        for attempt in episode.attempts(UNEXPLAINED_REACH):
            is_same_program = attempt.call is call and attempt.program == failure.attempt.program
            if is_same_program and (found := compare.rewritten(failure, attempt)) and not is_another_step(found):
                return _settled(episode, found, False)
    return None


def _settled(episode: Episode, found: Difference, is_sure: bool) -> Settled:
    calls = list(dict.fromkeys(attempt.call for attempt in (found.working, *found.steps)))
    command = found.working.command
    if command and not episode.succeeded(calls[-1]):  # it only got further: add the run that went through
        after = (call for call in episode.successes(len(episode.later)) if call.offset > calls[-1].offset)
        calls += [call for call in after if any(one.name == command.name for one in parse(call.command))][:1]
    return Settled(calls, found, is_sure)


def _may_cure(episode: Episode, found: Difference) -> bool:
    failure = episode.failure
    if not failure.rule or failure.blames == "route":
        # Such an error blames no one word, so the later call must itself show that it is the same job.
        if found.kind == "other" and not _has_its_words(found):
            return False
        if _only_looks_closer(found) or (found.kind == "option" and failure.rule and not found.exact):
            return False
    if not failure.rule:
        return found.exact or found.kind != "subcommand"  # else it is another command, such as one that only lists
    if found.kind not in _CURES.get(failure.blames, (found.kind,)):
        return False
    if found.kind in _HOW_IT_STARTS and failure.blames in ("option", "script", "subcommand", "path"):
        return found.exact
    if found.kind == "subcommand" and not found.exact and not _keeps_an_argument(found):
        return False
    if failure.blames == "module" and failure.word in episode.call.command:
        return failure.word in found.working.call.command
    if failure.blames == "option" and failure.command:
        return episode.same_target(found.working.call)
    return True


def _keeps_an_argument(found: Difference) -> bool:
    """Another subcommand that works on other things is the next step, and not this one."""
    failed = found.failed.command
    values = [word for word in failed.operands if not SUBCOMMAND.fullmatch(word)] if failed else []
    return not values or any(basename(word) in found.working.call.command for word in values)


def _has_its_words(found: Difference) -> bool:
    """Whether another program's job is named with words of the failed one's: `test-server` and `test:server`."""
    old, new = " ".join(found.old), " ".join(found.new)
    words = set(names.parts(new))
    return len(words) > 1 and words <= set(names.parts(old)) and names.relation(old, new) != "other"


def _only_looks_closer(found: Difference) -> bool:
    """Whether a request was only repeated to see its headers."""
    letters = set("".join(flag for flag in found.new if re.fullmatch(r"-\w+", flag))) - set("".join(found.old))
    return found.kind == "option" and found.failed.program == "curl" and bool(letters & set("iIvDw"))


def _likeness(episode: Episode, found: Difference) -> Likeness:
    """Whether the later command does the failed one's job."""
    if found.kind == "program" and names.relation(basename(found.old[-1]), basename(" ".join(found.new))) == "other":
        return "other"
    if found.kind == "program" and found.old[-1] != found.new[-1] and not found.exact:
        return "same" if names.alike(found.old[-1], found.new[-1].rpartition("/")[2]) else "guess"
    if found.kind in (*_HOW_IT_STARTS, "quoting", "order", "host", "path"):
        return "same"
    return _likeness_of_names(episode.failure, found)


def _likeness_of_names(failure: Failure, found: Difference) -> Likeness:
    """For a change of a word that may say what the job is, the two words must tell."""
    old, new = " ".join(found.old), " ".join(found.new)
    if found.kind in ("option", "parameter"):  # their values say nothing of it
        old, new = old.partition(" ")[0], new.partition(" ")[0]
    if not old or not new:
        return "same" if failure.blames == "missing" else "guess"
    relation = names.relation(old, new)
    is_announced = failure.blames == "renamed" and failure.new.strip("-") == new.strip("-")
    has_another_server = found.kind == "tool" and old.rpartition("__")[2] == new.rpartition("__")[2]
    if relation == "same" or is_announced or has_another_server or (found.kind == "tool" and found.working.command):
        return "same"
    is_kin = names.alike(old, new) if found.kind == "value" else relation == "other" and bool(found.kept_value)
    if is_kin and not names.are_opposites(old, new):
        return "guess"
    both_only_show = found.kind == "option" and names.only_shows(old) and names.only_shows(new)
    if relation == "other" and not both_only_show:
        return "other"
    if found.kind not in ("subcommand", "other", "tool"):
        return "same" if found.is_clear and failure.rule else "guess"
    return "other" if _is_lesser(failure, old, new) else "guess"


def _is_lesser(failure: Failure, old: str, new: str) -> bool:
    """`migrate:status` is not `migrate`. But `users list` may well be what `users` once did."""
    lost, gained = names.changed(old, new)
    names_a_job = failure.blames == "script" or bool(vocabulary.JOB_WORDS & set(names.parts(old)))
    return names_a_job and not lost and bool(gained & _LESSER) and not names.only_reads(old)


def _is_better_informed(episode: Episode, guess: Difference, found: Difference) -> bool:
    """Whether the agent tried a form blindly and then looked the right one up, or only tried it to look."""
    first, second = (episode.later.index(one.working.call) for one in (guess, found))
    looked = [at for at, call in enumerate(episode.later[:second]) if _looks_it_up(episode.failure, call)]
    showed_it = any(symptoms.mentions(guess.working.call.output, word) for word in found.new if word not in guess.new)
    return (bool(looked) and looked[0] > first) or (showed_it and first < second)


def _looks_it_up(failure: Failure, call: Call) -> bool:
    if call.tool == "ToolSearch":
        return True
    names_a_list = _LISTS_COMMANDS.search((call.command or str(call.input.get("file_path"))).lower())
    if names_a_list and all(command.program in BYSTANDERS for command in parse(call.command)):
        return True
    program = failure.attempt.program
    return program in call.command and any(one.program == program and one.is_probe for one in parse(call.command))


def _goes_on_with_the_job(episode: Episode, guess: Difference, found: Difference) -> bool:
    """Whether one script has become two, which the agent ran one straight after the other."""
    first, second = guess.working, found.working
    if guess.steps or {guess.kind, found.kind} != {"subcommand"} or guess.new == found.new:
        return False
    if not (first.command and second.command) or second.command.words in episode.tried:
        return False
    old, one, other = (" ".join(words) for words in (guess.old, guess.new, found.new))
    if names.respelled(old, one):
        return False
    if first.call is second.call:
        return first.command.then == "&&" and second.command.position == first.command.position + 1
    is_next = episode.later.index(second.call) == episode.later.index(first.call) + 1
    first_acts, second_acts = (vocabulary.HARMLESS.isdisjoint(names.parts(name)) for name in (one, other))
    only_checks_the_first = first_acts and not second_acts
    return is_next and not only_checks_the_first and (names.overlap(one, other) or names.overlap(old, other))


def _in_two_parts(first: Difference, second: Difference) -> Difference:
    failed, commands = first.failed.command, (first.working.command, second.working.command)
    assert failed and commands[0] and commands[1]
    both = [Replacement(list(failed.words), [*commands[0].words, "&&", *commands[1].words])]
    return replace(first, steps=[second.working], replacements=both)
