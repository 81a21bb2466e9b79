"""Fixes that are no other form of the failed command: a rule's known remedy, or the job done by other means."""

import re
from dataclasses import replace
from posixpath import basename

from analyzer.attempts import Attempt, Difference
from analyzer.clients.events import Call
from analyzer.detect import blame, compare, request, rulebook, settling
from analyzer.detect.episode import EDITS, Episode
from analyzer.detect.rulebook import Rule
from analyzer.detect.settling import RECOVERED, Settled
from analyzer.safety import names
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, stands_in

DEFAULT_LIMIT = 120_000  # the shell tool's, in milliseconds
SHORTEST_TELLING_NAME = 6  # a shorter one, such as `src`, may be in any call

_RECORD_NUMBER = re.compile(r"\d{2,}")  # as of a pull request
_IN_ANY_LINE = BYSTANDERS - {"awk", "jq", "sed"}  # running one of these again is no sign of the same job


def known(episode: Episode, rule: Rule) -> Settled | None:
    """The call that did what a rule advises."""
    failure, first = episode.failure, None
    for attempt in episode.attempts(12):
        command, failed = attempt.command, failure.command
        if command and failed and (command.env, command.typed) == (failed.env, failed.typed) and not rule.line:
            if not first and attempt.folder == failure.attempt.folder and not episode.edited_before(attempt.call):
                return RECOVERED
            continue  # something else has changed
        text = " ".join([*command.env, blame.text_of(command)]) if command else attempt.call.tool
        match = re.search(rule.working, text) if rule.working else None
        if match and match.groups() and not (episode.succeeded(attempt.call) and command and command.checked):
            continue  # the advice would name an option that was not seen to work
        if match or (not rule.working and _is_rewritten(episode, rule, attempt)):
            named = "".join(match.groups("")) if match else ""
            settled = Settled([attempt.call], _difference(episode, attempt), is_sure=True, named=named)
            if settled.difference or not (match and command):
                return replace(settled, calls=[*first.calls, *settled.calls][-2:]) if first else settled
            first = first or settled  # it may only have looked, and a later call does the whole job
    return first


def _difference(episode: Episode, attempt: Attempt) -> Difference | None:
    """What a document would need, which the rule's advice does not say."""
    failure = replace(episode.failure, head=())
    is_a_request = failure.command and request.request_of(failure.call, failure.command)
    as_a_route = replace(failure, rule=rulebook.by_id("refused-request")) if is_a_request else failure
    found = settling.difference(as_a_route, attempt)
    if found and found.kind != "none" and (found.kind == "route" or not is_a_request):
        return found if found.replacements or found.kind in ("variable", "folder") else None
    return None if found or is_a_request else compare.rewritten(failure, attempt)


def _is_rewritten(episode: Episode, rule: Rule, attempt: Attempt) -> bool:
    """Whether a call is the failed one, written so that the rule no longer applies."""
    failure, call = episode.failure, attempt.call
    if not episode.call.command:
        return call.tool == episode.call.tool
    if not attempt.command or (rule.line and re.search(rule.line, call.command[:5000], re.M)):
        return False
    if failure.word:
        pattern = blame.bare(failure.word)
        is_quoted = any(word != pattern and blame.bare(word) == pattern for word in attempt.command.typed)
        is_left_out = failure.command and failure.command.program == attempt.command.program
        is_for_the_program = failure.word.startswith("-") or "*" not in failure.word
        return is_quoted or bool(is_left_out and is_for_the_program and episode.same_target(call))
    if blame.bare(call.command) == blame.bare(episode.call.command):
        return True
    culprit, is_soon = failure.command, len(episode.until(call)) < 2
    if culprit and culprit.program == attempt.program and culprit.program not in _IN_ANY_LINE:
        return episode.same_target(call) or is_soon
    before, after = ({one.program for one in parse(line.command)} - {"cd"} for line in (episode.call, call))
    return episode.resembles(call) or (len(before & after) * 2 >= len(before) and not episode.until(call))


def in_parts(episode: Episode) -> Settled | None:
    """A file that was too large to read whole was read in parts, or searched."""
    for call in episode.successes(8):
        is_partial = call.tool == "Grep" or (call.tool == "Read" and "limit" in call.input)
        if is_partial and blame.path_in(call) == episode.failure.word:
            return Settled([call], is_sure=True)
    return None


def with_more_time(episode: Episode) -> Settled | None:
    """The same command with a longer limit, where it really needed that."""
    failure = episode.failure
    for attempt in episode.attempts(8):
        if attempt.command and failure.command and attempt.command.argv == failure.command.argv:
            old, new = (call.input.get("timeout") or DEFAULT_LIMIT for call in (episode.call, attempt.call))
            are_numbers = isinstance(old, int) and isinstance(new, int)
            if are_numbers and new > old >= DEFAULT_LIMIT and attempt.call.seconds * 1000 > old:
                return Settled([attempt.call], Difference("parameter", failure.attempt, attempt, new=["timeout"]))
            return None
    return None


def workaround(episode: Episode) -> Settled | None:
    """One of the next calls that worked, by any other means, on what the failed call named."""
    failed = episode.failure.command
    for call in episode.successes(4):
        if episode.is_new_request(call) or episode.edited_before(call):
            return None
        commands = parse(call.command)
        repeats_it = call.input == episode.call.input or (failed and any(one.words == failed.words for one in commands))
        may_have_done_nothing = any(command.is_probe or command.then == "||" for command in commands)
        ends_elsewhere = commands and episode.leaves_the_project(Attempt(call, commands[-1]))
        if call.tool in EDITS or repeats_it or may_have_done_nothing or ends_elsewhere:
            continue
        if _has_the_same_subject(episode, call):
            return Settled([call])
    return None


def _has_the_same_subject(episode: Episode, call: Call) -> bool:
    failure = episode.failure
    failed = failure.command
    if failed and failure.blames in ("column", "table", "field") and "select" not in call.command.lower():
        only_looks_it_up = ".schema" in call.command
        return failed.program in call.command and episode.same_target(call) and not only_looks_it_up
    if failed and failed.program not in BYSTANDERS:
        return _works_on_the_same(episode, failed, call)
    named = [word for one in parse(episode.call.command) if one.program != "cd" for word in one.operands]
    if not failed:
        named += [value for value in episode.call.input.values() if isinstance(value, str)]
    return episode.resembles(call) or _names_any(call.command or str(call.input), named)


def _works_on_the_same(episode: Episode, failed: Command, call: Call) -> bool:
    """Looking at a file does not stand in for working on it, so only the commands that do work count."""
    failure = episode.failure
    doers = [
        one for one in parse(call.command) if one.program not in BYSTANDERS or stands_in(failed.program, one.program)
    ]
    if failure.blames in ("script", "subcommand"):
        beginnings = (" ".join(one.words[: compare.LONGEST_NAME]) for one in doers)
        if not any(names.overlap(failure.word, beginning) for beginning in beginnings):
            return False  # it is another job
    text = " ".join(word for one in doers for word in one.words)
    has_its_number = failed.program in text and not set(_RECORD_NUMBER.findall(text)).isdisjoint(failed.operands)
    named = [*failed.operands, *(word for word in failed.head[1:] if "." in word)]
    return has_its_number or _names_any(text, named) or (failure.blames == "program" and episode.resembles(call))


def _names_any(text: str, paths: list[str]) -> bool:
    last_parts = (basename(path.rstrip("/")).strip("*") for path in paths)
    return any(len(name) >= SHORTEST_TELLING_NAME and name in text for name in last_parts)
