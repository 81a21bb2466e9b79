"""What is kept of the form that worked: its wording, its proof, and the correction for the documents that taught."""

from contextlib import suppress

from analyzer.attempts import Difference
from analyzer.clients.events import Call, seconds
from analyzer.detect import (
    carrying,
    refuting,
    remedy_wording,
    request,
    rulebook,
    signatures,
    steps,
    storable,
    symptoms,
    triggers,
    witnesses,
)
from analyzer.detect.episode import Episode
from analyzer.detect.failure import Failure
from analyzer.detect.rulebook import Rule
from analyzer.detect.settling import Settled
from analyzer.detect.teachers import Shelf
from analyzer.model import Fix, Forms, ToolFinding, short_id
from analyzer.safety import bypass, harmless, proofs
from analyzer.safety.values import Witnesses
from analyzer.safety.words import Unquotable, code

MOST_SECONDS = 600  # a longer wait for one call is a person's absence, not the cost of a mistake

_MAY_NAME_THE_PROJECT = ("launcher", "program", "variable", "folder", "path", "value")


def of_step(episode: Episode, settled: Settled, found: Difference) -> ToolFinding:
    """The finding for a command that worked once another had been run."""
    failure, step, goal = episode.failure, found.steps[0].command, found.failed.command
    assert step and goal
    rule = _rule_that_explains(settled)
    title = code(*(word.rpartition("/")[2] for word in goal.head[:3]))
    return ToolFinding(
        call=failure.call.id,
        cause=f"step {rule.id if rule else short_id(' '.join(step.name))}",
        project=episode.place.project,
        session="",
        at=failure.call.at,
        advice=f"{title} needs a step before it: {_why_a_step(rule.id if rule else '')}.",
        problem=title.strip("`"),
        evidence=settled.named or f"exit code {failure.call.exit}",
        rule=rule.id if rule else "",
        trigger=triggers.of_step(failure, goal, rule, settled.named),
        forms=Forms(subject=signatures.subject(goal)),
        checkout=episode.place.checkout,
    )


def _rule_that_explains(settled: Settled) -> Rule | None:
    """A rule that knows the step gives its reason only if it knows the error too, or the step speaks for itself."""
    rule = settled.step_rule
    return rule if rule and (settled.named or rule.id in (steps.FORMATTING, steps.INSTALLING)) else None


def _why_a_step(rule_id: str) -> str:
    return rulebook.by_id(rule_id).fact if rule_id else "it fails otherwise"


def attach(finding: ToolFinding, episode: Episode, settled: Settled | None, shelf: Shelf) -> None:
    """Give a finding its fix and its teachers, or else the safeguard that the fix skipped."""
    found = settled.difference if settled else None
    draft = carrying.draft(episode, found) if found else None
    to_mend = shelf.to_mend(draft) if draft else []
    teachers = to_mend
    if not to_mend and (finding.rule or found) and finding.scope != "machine":  # a note may still be added
        teachers = [source for source in shelf.teaching(episode.failure) if source.reached]
    finding.teachers = [source.teacher for source in teachers]
    if not settled:
        return
    if skipped := _skipped(episode, settled):
        finding.bypass, finding.advice = skipped, f"`{finding.problem}` failed, and what worked {skipped}."
        return
    fix = finding.fix = Fix([call.id for call in settled.calls], finding.advice, at=settled.calls[-1].at)
    fix.calls_lost, fix.seconds_lost = _cost(episode, settled.calls[0])
    if episode.failure.blames in ("nothing", "size"):
        _by_the_rule(finding, fix, episode, settled)
    if found:
        _by_the_difference(finding, fix, episode, found)
        has_a_value_inside = found.kind == "field" and episode.failure.blames == "value" and not fix.remedy
        if draft and to_mend and not has_a_value_inside and not carrying.is_true_only_here(episode, found):
            fix.correction = storable.correction(draft, found, witnesses.gather(episode, found, teachers), teachers)
    if fix.remedy and teachers:
        fix.note = fix.advice
    if not finding.rule and not (fix.remedy or fix.correction):
        finding.fix = None  # with no rule to word the fact, and no remedy to name, there is nothing to say


def _by_the_rule(finding: ToolFinding, fix: Fix, episode: Episode, settled: Settled) -> None:
    if episode.failure.blames == "size":
        finding.advice = f"{finding.advice[:-1]}: use `offset` and `limit`, or Grep."
    if settled.named:
        finding.advice = finding.advice.replace("{new}", code(settled.named))
    fix.advice, fix.remedy = finding.advice, f"as advised {settled.named}".strip()
    fix.is_prescribed = True


def _by_the_difference(finding: ToolFinding, fix: Fix, episode: Episode, found: Difference) -> None:
    failure, forms = episode.failure, finding.forms
    fix.kind = found.kind
    if failure.blames == "nothing":
        return  # the rule's own advice names the remedy
    fix.proof = _proof(episode, found)
    if fix.proof:
        command = found.working.command
        fix.hold = bypass.risk(found.failed, [found.working.call], [command] if command else [])
    else:
        fix.hold = harmless.reason_to_wait(found, episode.place)
    if forms.failing and (working := refuting.working_form(found, episode)) != forms.failing:
        forms.working = working
    if found.is_clear:
        with suppress(Unquotable):
            fix.advice, remedy = _worded(finding, episode.failure, found, witnesses.gather(episode, found, []))
            fix.remedy, fix.is_prescribed = remedy or "as the error asks", not remedy
    if fix.advice == finding.advice and not failure.command:
        fix.hold = ""  # the tool's own refusal says no less
    has_a_placeholder = "<" in fix.remedy
    if found.kind in _MAY_NAME_THE_PROJECT or has_a_placeholder:
        finding.scope = "project"
    if found.kind in ("option", "field", "parameter") and found.new and found.new[0] in fix.remedy and not fix.hold:
        fix.instead = found.new[0]


def _proof(episode: Episode, found: Difference) -> str:
    """Only a call that went through, for the same request and on the branch being worked on, can prove anything."""
    failure, call = episode.failure, found.working.call
    if not episode.succeeded(call) or episode.is_new_request(call) or episode.was_a_visit:
        return ""
    renamed_to = failure.new if failure.blames == "renamed" else ""
    return proofs.proof(found, proofs.Circumstances(episode.place, failure.status, renamed_to))


def _worded(finding: ToolFinding, failure: Failure, found: Difference, known: Witnesses) -> tuple[str, str]:
    """The advice, and the part of it that is the remedy. That is empty where the fact says it all."""
    if found.kind == "step":
        step = " ".join(remedy_wording.invocation(found.steps[0], known, []))
        when = "after editing" if finding.rule == steps.FORMATTING else f"before `{finding.problem}`"
        return f"Run `{step}` {when}: {_why_a_step(finding.rule)}.", step
    remedy = remedy_wording.remedy(failure, found, known)
    if not remedy:
        return finding.advice, ""
    if finding.rule == "program-not-found" and (start := remedy_wording.new_start(failure, found, known)):
        name = code(finding.word)
        if found.kind == "launcher" and finding.word == found.failed.program:
            return f"Run {name} as {start}: it is not on PATH.", remedy
        return f"Use {start}: {name} is not on PATH.", remedy
    return f"{finding.advice.removesuffix('.')}; {remedy}.", remedy


def _skipped(episode: Episode, settled: Settled) -> str:
    """The safeguard that the fix went around, as it reads after "what worked"; empty if there is none."""
    failure, found = episode.failure, settled.difference
    on_the_way = []
    if failure.command:
        name = " ".join(failure.command.name[:2])
        on_the_way = [call for call in episode.until(settled.calls[0]) if name in call.command and call.state == "ok"]
        if failure.word and failure.blames == "nothing":  # the agent may leave a thing out, and force it afterwards
            on_the_way += [call for call in episode.later if name in call.command and failure.word in call.command]
    if skipped := bypass.skipped(episode.call, [*on_the_way, *settled.calls]):
        return skipped
    if failure.status in request.FORBIDDEN:
        return f"goes around a {failure.status}"
    if not found:
        return ""
    if not harmless.job_is_harmless(found.working):
        before, after = (one.command.flags if one.command else [] for one in (found.failed, found.working))
        if bypass.dropped_guard(before, after) or (found.old == ["-n"] and not found.new):
            return "drops an option that kept it from acting"
        if found.new == ["-f"] and found.kept_value is None:
            return "uses force"
    return "sidesteps a refusal" if _sidesteps_a_refusal(failure, found) else ""


def _sidesteps_a_refusal(failure: Failure, found: Difference) -> bool:
    """An error that blames no word may be a safeguard's. Then any change that gets past it is suspect."""
    if failure.blames not in ("", "missing", "step", "timeout") or found.kind == "step":
        return False
    # A tool that works once it is given something like `confirm: true` was guarding, whatever its error says.
    insists = found.kind == "parameter" and bool(found.new) and found.working.call.input.get(found.new[0]) is True
    is_guarded = symptoms.is_guard(failure.line) or request.speaks_of_being_forbidden(failure.call)
    return is_guarded or (insists and failure.blames in ("", "missing"))


def _cost(episode: Episode, fix: Call) -> tuple[int, int]:
    """The calls and the seconds that were lost before the fix."""
    spent = [episode.call, *episode.until(fix)]
    ends = [*(later.at for later in spent[1:]), fix.at]
    return len(spent), sum(min(seconds(call.at, end), MOST_SECONDS) for call, end in zip(spent, ends, strict=True))
