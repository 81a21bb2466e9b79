"""A step that must come first: the evidence is a failure, that step, no edit, and then the same command working."""

import re

from analyzer.attempts import Attempt, Difference
from analyzer.clients.events import Call
from analyzer.correction import Replacement
from analyzer.detect import blame, rulebook, symptoms
from analyzer.detect.episode import Episode, is_edit, may_run
from analyzer.detect.failure import workers
from analyzer.detect.rulebook import Rule
from analyzer.detect.settling import Settled
from analyzer.safety import names
from analyzer.shell import vocabulary
from analyzer.shell.command import Command
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

REACH = 14
INSTALLING = "install-first"  # the sequence alone shows it, whatever the error
FORMATTING = "format-first"  # the one step that edits may follow, since they mend what else the check found

_TEARS_DOWN = re.compile(r"r(?<!\wr)m -\w*r|compose\b.* down\b")
_ENTERS_AN_ENVIRONMENT = re.compile(r"(?:source|\.) \S+|eval |nvm use\b|(?:conda|pyenv) (?:activate|shell)\b")
_NEVER_A_STEP = BYSTANDERS | {"git", "gh"}
_CHECKS = frozenset().union(*vocabulary.CHECKING_JOBS)
_DONE_ONCE = frozenset(("add", "install", "remove", "uninstall"))  # and not each time before a command
_IS_ASKED_FOR = re.compile(r"(?i)\b(?:run|running|try|use|fix|first)\b")


def find(episode: Episode) -> Settled | None:
    failed = {command.name: command for command in workers(episode.call)}
    calls = episode.later[:REACH]
    needs_formatting = bool(episode.failure.rule and episode.failure.rule.id == FORMATTING)
    while calls and not needs_formatting and not any(may_run(calls[-1], name) for name in failed):
        calls.pop()  # a step counts only if a failed command is run again after it
    step, rule = None, None
    for call in calls:
        if is_edit(call) and not (needs_formatting or (rule and rule.id == FORMATTING)):
            break
        if not step and _TEARS_DOWN.search(call.command, 0, 400):
            break  # starting afresh is a repair, not a routine
        for command in parse(call.command) if call.state != "declined" else ():
            its_rule = rule_for(command) if command.words not in episode.tried else None
            is_a_rerun = command.name in failed and not its_rule and command.then != "||" and not command.is_probe
            if not is_a_rerun:
                # The first step that a rule knows wins over any other; failing that, the first of all.
                if (its_rule and not rule) or (not step and _may_be_a_step(episode, command)):
                    step, rule = Attempt(call, command), its_rule
            elif step and _failed_alike(episode, call):
                step, rule = None, None  # that was not the step, or not all of it
            elif step:
                first = Attempt(episode.call, failed[command.name])
                return _settled(episode, first, step, rule, Attempt(call, command))
            elif episode.succeeded(call):
                return None  # it worked with no step at all
    if needs_formatting and step and rule and rule.id == FORMATTING and episode.succeeded(step.call):
        return _settled(episode, episode.failure.attempt, step, rule, step)  # a formatter that ran needs no check
    return None


def _failed_alike(episode: Episode, call: Call) -> bool:
    again = episode.failure_of(call)
    return bool(again and again.fingerprint and again.fingerprint == episode.failure.fingerprint)


def rule_for(command: Command) -> Rule | None:
    """The rule that knows a command as a kind of step."""
    if command.program in _NEVER_A_STEP or command.is_probe:
        return None
    return rulebook.of_step(" ".join([command.program, *command.argv[1:20]]))


def is_asked_for(error: str, step: Command) -> bool:
    """Whether an error tells its reader to run a command, rather than echoing a script that does."""
    before, found, _ = symptoms.without_echoes(error).partition(" ".join(step.head))
    return len(" ".join(step.head)) > 5 and bool(found and _IS_ASKED_FOR.search(before[-250:]))


def _may_be_a_step(episode: Episode, command: Command) -> bool:
    if _ENTERS_AN_ENVIRONMENT.match(blame.text_of(command)):
        return command.words not in episode.tried
    if command.program in _NEVER_A_STEP or command.is_probe or command.words in episode.tried:
        return False
    is_named = len(command.head) > 1 or "/" in command.head[0]
    installs_a_package = not _DONE_ONCE.isdisjoint(command.head)
    only_checks = not _CHECKS.isdisjoint(names.parts(" ".join(command.name)))
    return is_named and not (installs_a_package or only_checks or names.only_reads(" ".join(command.name)))


def _settled(episode: Episode, failed: Attempt, step: Attempt, rule: Rule | None, rerun: Attempt) -> Settled | None:
    """None unless the step is what made the error go away."""
    assert failed.command and step.command and rerun.command
    phrase = next((seen.wording.hint for seen in rulebook.sightings(episode.call.output) if seen.rule is rule), "")
    error = phrase or episode.failure.line.lower()
    if not error or error in rerun.call.output.lower():
        return None
    hides_a_failure = not rerun.command.checked and symptoms.complains(rerun.call.output)
    went_through = episode.succeeded(rerun.call) and not hides_a_failure
    got_further = phrase and rerun.call.state in ("ok", "error")  # an error that the rule knows is gone
    if not (went_through or got_further):
        return None
    is_called_for = bool(phrase) or is_asked_for(episode.call.output, step.command)
    has_changed = rerun.command.argv != failed.command.argv  # then the step may only have shown what to change
    if not is_called_for and (has_changed or symptoms.is_transient(episode.failure.line)):
        return None
    first = list(failed.command.words[:1])
    before_it = [Replacement(first, [*step.command.typed, "&&", *first])]
    found = Difference("step", failed, rerun, new=list(step.command.name), steps=[step], replacements=before_it)
    calls = list(dict.fromkeys((step.call, rerun.call)))
    is_sure = is_called_for or bool(rule and rule.id == INSTALLING)
    return Settled(calls, found, is_sure, named=phrase, step_rule=rule)
