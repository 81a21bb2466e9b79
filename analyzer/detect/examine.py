"""One failed call to its finding: the episode, its difference, the evidence, and what the gates allow."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile

from analyzer.clients.events import Call
from analyzer.clients.reader import Reader
from analyzer.detect import (
    anomalies,
    causes,
    fixes,
    lasting,
    moved_files,
    remedies,
    rulebook,
    settling,
    steps,
    stray_secrets,
    symptoms,
)
from analyzer.detect.episode import Episode
from analyzer.detect.failure import Failure, workers
from analyzer.detect.recognition import recognise
from analyzer.detect.settling import RECOVERED, Settled
from analyzer.detect.teachers import Shelf
from analyzer.hook.places import checkout_of, clone_of
from analyzer.model import NEVER, ToolFinding
from analyzer.project.paths import Place
from analyzer.safety.words import Unquotable

MOST_WORKERS = 3  # of one line whose error does not say which of them failed

_OF_A_VERSION = ("option", "subcommand", "route", "field", "parameter")
_OF_ITS_GRAMMAR = ("", "option", "subcommand", "argument", "missing")
_MAY_NEED_A_STEP = ("", "step", "program", "module", "variable", "path", "table")
_MAY_BE_WORKED_AROUND = (
    "option",
    "script",
    "subcommand",
    "program",
    "module",
    "field",
    "column",
    "argument",
    "parameter",
    "nothing",
)


@lru_cache(maxsize=256)
def whereabouts(folder: str, start: str) -> Place:
    """A folder's clone and checkout. Remembered for one run, since repositories come and go."""
    project = clone_of(folder, start)
    return Place(project, checkout_of(folder) or project)


class Examiner:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.known: dict[Call, Failure | None] = {}
        self.guesses: set[Call] = set()

    def failure(self, call: Call) -> Failure | None:
        if call not in self.known and call.state != "pending":
            self.known[call] = recognise(call)
        return self.known.get(call)

    def forget(self, calls: Iterable[Call]) -> None:
        for call in calls:
            self.known.pop(call, None)
            self.guesses.discard(call)

    def finding(self, failure: Failure, following: Sequence[Call]) -> ToolFinding | None:
        call = failure.call
        later = [one for one in following if _came_after(one, call) and one.state not in ("pending", "cancelled")]
        later = list(takewhile(lambda one: one.branch == call.branch or not _may_differ_by_branch(failure), later))
        episode = Episode(failure, later, whereabouts(failure.attempt.folder, self.reader.session.cwd), self.failure)
        found = None
        with suppress(Unquotable):
            found = _explain(episode, Shelf(self.reader, call, episode.place))
        if not (found and (found.fix or found.bypass)):
            with suppress(Unquotable):
                anomaly = anomalies.explain(episode)
                is_known = found and found.rule
                if anomaly and (anomaly.bypass or not is_known):
                    found = anomaly
        if found and failure.word and call.command:
            self._note_guesses(episode, found.fixes)
        if found and call in self.guesses and not found.teachers:
            lasting.mark_as_one_off(found)
        return self._in_its_session(found, call) if found else None

    def _note_guesses(self, episode: Episode, fixes: list[str]) -> None:
        """A word that was only tried in place of a refused one is no habit of its own."""
        failure = episode.failure
        for call in takewhile(lambda one: one.id not in fixes, episode.later[:3]):
            other = self.failure(call)
            is_alike = other and (other.rule, other.key) == (failure.rule, failure.key) and other.word != failure.word
            if other and is_alike and not symptoms.mentions(failure.call.command, other.word):
                self.guesses.add(call)

    def _in_its_session(self, finding: ToolFinding, call: Call) -> ToolFinding:
        reader = self.reader
        finding.session = reader.session.id
        if _is_of_the_client(finding, call):
            finding.client = reader.session.client
            if finding.client != "claude":  # whose causes, and so whose lessons' ids, name no client
                finding.cause += f" in {finding.client}"
        if finding.fix and finding.fix.kind in _OF_A_VERSION and (reader.session.unusual or NEVER) <= call.at:
            finding.fix.hold = finding.fix.hold or "was found with tools that you said are not the usual ones"
        finding.advised = reader.advised.get(finding.lesson, NEVER) <= call.at
        in_use = (
            skill.folder for skill in reversed(reader.skills) if skill.name == call.skill and skill.offset < call.offset
        )
        finding.during = next(in_use, "")
        return finding


def _is_of_the_client(finding: ToolFinding, call: Call) -> bool:
    """Whether a finding is about the client's own tools, and not about the project or an MCP server."""
    if not finding.rule:
        return False
    if call.command:
        return rulebook.by_id(finding.rule).of_the_client and not finding.bypass
    return not finding.missing and "mcp__" not in finding.problem


def _explain(episode: Episode, shelf: Shelf) -> ToolFinding | None:
    failure = episode.failure
    if not lasting.may_last(episode):
        return None
    step = steps.find(episode) if failure.call.command and failure.blames in _MAY_NEED_A_STEP else None
    if not (failure.rule or step or lasting.says_what_is_wrong(failure)):
        return None  # no other form of the call could make it a lesson
    episode, settled = _settle_any_suspect(episode, step, shelf)
    found = settled.difference if settled else None
    if settled is RECOVERED or (found and lasting.is_chance(episode, found)):
        return None
    if settled and found and found.kind == "step":
        finding = fixes.of_step(episode, settled, found)
    elif failure.rule and failure.blames != "step":
        finding = causes.of_known(episode, found)
    elif lasting.is_a_candidate(episode, found):
        finding = causes.of_unknown(episode, found, lasting.names_the_change(episode, found))
    else:
        return None
    fixes.attach(finding, episode, settled, shelf)
    if stray_secrets.may_hold_one(finding, episode.failure, found):
        return None
    return lasting.weighed(finding, episode, settled)


def _settle_any_suspect(episode: Episode, step: Settled | None, shelf: Shelf) -> tuple[Episode, Settled | None]:
    """Where the error does not say which command of a line failed, it is the last one that a fix is found for."""
    failure = episode.failure
    if failure.call.command and not failure.command and not failure.rule:
        for command in workers(failure.call)[::-1][:MOST_WORKERS]:
            narrowed = replace(episode, failure=Failure(failure.call, command))
            if settled := _settle(narrowed, step, shelf):
                return narrowed, settled
    return episode, _settle(episode, step, shelf)


def _settle(episode: Episode, step: Settled | None, shelf: Shelf) -> Settled | None:
    failure, rule = episode.failure, episode.failure.rule
    if failure.blames == "size":
        return remedies.in_parts(episode)
    if rule and failure.blames == "nothing":
        is_a_quirk = rule.scope == "machine" and not failure.word
        return remedies.known(episode, rule) or (remedies.workaround(episode) if is_a_quirk else None)
    form = _working_form(episode, shelf)
    if step and (not form or form is RECOVERED or step.calls[0].offset <= form.calls[0].offset):
        return step
    if not form and failure.blames in _MAY_BE_WORKED_AROUND:
        return remedies.workaround(episode)
    return form


def _working_form(episode: Episode, shelf: Shelf) -> Settled | None:
    failure = episode.failure
    if failure.blames == "timeout" and (form := remedies.with_more_time(episode)):
        return form
    is_another_step = partial(shelf.lists, failure)
    form = None
    can_be_compared = failure.command if failure.call.command else failure.blames != "path"
    if can_be_compared:
        # A rule for a step says nothing of the command's own form, so here its error counts as unknown.
        compared = replace(episode, failure=replace(failure, rule=None)) if failure.blames == "step" else episode
        if compared.failure.rule or lasting.may_be_a_refusal(failure):
            form = settling.other_form(compared, is_another_step)
    yields_no_edit = not form or (form.difference and not form.difference.replacements)
    if yields_no_edit and failure.command and failure.blames in _OF_ITS_GRAMMAR:
        looked_up = settling.looked_up_form(episode, is_another_step)
        if looked_up and shelf.teaching(failure):
            form = looked_up
    if not form and failure.blames == "path":
        return moved_files.find(episode)
    return form


def _may_differ_by_branch(failure: Failure) -> bool:
    return failure.blames in ("", "script", "path", "step") and bool(failure.call.branch)


def _came_after(later: Call, failed: Call) -> bool:
    same_batch = later.reply and later.reply == failed.reply
    return later.agent == failed.agent and later.offset > failed.result_offset and not same_batch
