"""What is kept of the form that worked: its wording, its proof, and the correction for the documents that taught."""

from contextlib import suppress

from analyzer.attempts import Difference
from analyzer.clients.events import Call, seconds
from analyzer.detect import carrying, causes, remedy_wording, rulebook, steps, symptoms, usage
from analyzer.detect.episode import Episode
from analyzer.detect.settling import Settled
from analyzer.detect.teachers import Shelf, Source
from analyzer.model import Fix, Forms, ToolFinding, Trigger, short_id
from analyzer.safety import bypass, harmless, proofs
from analyzer.safety.values import Witnesses
from analyzer.safety.words import Unquotable, code

MOST_SECONDS = 600  # a longer wait for one call is a person's absence, not the cost of a mistake

_OTHER_FINDINGS = "! lint/|error ts| problems ("  # beside these, formatting is not what the agent must mend


def of_step(episode: Episode, settled: Settled, found: Difference) -> ToolFinding:
    """The finding for a command that worked once another had been run."""
    failure, step, goal = episode.failure, found.steps[0], found.failed.command
    assert step.command and goal
    rule = rulebook.by_id(settled.evidence[0]) if settled.evidence else None
    is_explained = rule and (settled.named or rule.id in (steps.FORMATTING, steps.INSTALLING))
    title = code(*(word.rpartition("/")[2] for word in goal.head[:3]))
    why = rule.fact if rule and is_explained else "it fails otherwise"
    named = " ".join(step.command.name)
    errors = [settled.named or f"#{failure.fingerprint}"]
    is_installing = bool(rule and rule.id == steps.INSTALLING)
    is_formatting = bool(rule and rule.id == steps.FORMATTING and settled.named)
    return ToolFinding(
        call=failure.call.id,
        cause=f"step {rule.id if rule and is_explained else short_id(named)}",
        project=episode.place.project,
        session="",
        at=failure.call.at,
        advice=f"{title} needs a step before it: {why}.",
        problem=title.strip("`"),
        evidence=settled.named or f"exit code {failure.call.exit}",
        rule=rule.id if rule and is_explained else "",
        trigger=Trigger(
            failure.call.tool,
            [] if is_formatting else list(goal.name[: 1 if is_installing else 3]),
            errors + [_OTHER_FINDINGS] * is_formatting,
        ),
        forms=Forms(subject=usage.subject(goal)),
        checkout=episode.place.checkout,
    )


def attach(finding: ToolFinding, episode: Episode, settled: Settled | None, shelf: Shelf) -> None:
    """Give a finding its fix and its teachers, or else the safeguard that the fix skipped."""
    found = settled.difference if settled else None
    draft = carrying.draft(episode, found) if found else None
    to_mend = shelf.to_mend(draft) if draft else []
    may_be_noted = not to_mend and (finding.rule or found) and finding.scope != "machine"
    teachers = to_mend or ([one for one in shelf.teaching(episode.failure) if one.reached] if may_be_noted else [])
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
        _by_the_difference(finding, fix, episode, found, teachers)
        has_a_value_inside = found.kind == "field" and episode.failure.blames == "value" and not fix.remedy
        if draft and to_mend and not has_a_value_inside and not carrying.is_true_only_here(episode, found):
            fix.correction = carrying.kept(draft, found, carrying.witnesses(episode, found, teachers), teachers)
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


def _by_the_difference(
    finding: ToolFinding, fix: Fix, episode: Episode, found: Difference, teachers: list[Source]
) -> None:
    failure = episode.failure
    fix.kind = found.kind
    if failure.blames == "nothing":
        return
    known = proofs.Circumstances(episode.place, failure.status, failure.new if failure.blames == "renamed" else "")
    went_through = episode.succeeded(found.working.call) and not episode.is_new_request(found.working.call)
    fix.proof = proofs.proof(found, known) if went_through and not episode.was_a_visit else ""
    calls, commands = [found.working.call], [found.working.command] if found.working.command else []
    fix.hold = (
        bypass.risk(found.failed, calls, commands) if fix.proof else harmless.reason_to_wait(found, episode.place)
    )
    finding.forms.working = causes.working_form(found, episode) if finding.forms.failing else ""
    if finding.forms.working == finding.forms.failing:
        finding.forms.working = ""
    with suppress(Unquotable):
        if found.is_clear:
            fix.advice, fix.remedy = _worded(finding, episode, found, carrying.witnesses(episode, found, []))
    if fix.advice == finding.advice and not failure.command:
        fix.hold = ""  # the tool's own refusal says no less
    if found.kind in ("launcher", "program", "variable", "folder", "path", "value") or "<" in fix.remedy:
        finding.scope = "project"
    if found.kind in ("option", "field", "parameter") and found.new and not fix.hold:
        fix.instead = found.new[0] if found.new[0] in fix.remedy else ""


def _worded(finding: ToolFinding, episode: Episode, found: Difference, known: Witnesses) -> tuple[str, str]:
    """The advice, and the part of it that is the remedy."""
    fact, command = finding.advice.removesuffix("."), found.working.command
    if found.kind == "step":
        step = " ".join(remedy_wording.invocation(found.steps[0], known, []))
        when = "after editing" if finding.rule == steps.FORMATTING else f"before `{finding.problem}`"
        return f"Run `{step}` {when}: {fact.partition(': ')[2]}.", step
    if found.kind == "parameter" and command:
        remedy = "it finished with a longer `timeout`"
    elif found.kind == "launcher" and command and found.new and command.program != found.failed.program:
        remedy = remedy_wording.behind_a_launcher(found)
    elif episode.failure.blames == "value" and not command and episode.failure.word:
        remedy = ""  # the fact says it all
    else:
        remedy = remedy_wording.remedy(episode.failure, found, known)
    if finding.rule == "program-not-found" and found.kind in ("launcher", "program") and remedy.endswith("` worked"):
        form, name = remedy.removesuffix(" worked"), code(finding.word)
        if found.kind == "launcher" and finding.word == found.failed.program:
            return f"Run {name} as {form}: it is not on PATH.", remedy
        return f"Use {form}: {name} is not on PATH.", remedy
    return f"{fact}; {remedy}." if remedy else finding.advice, remedy or "as the error asks"


def _skipped(episode: Episode, settled: Settled) -> str:
    failure, found = episode.failure, settled.difference
    name = " ".join(failure.command.name[:2]) if failure.command else "\0"
    on_the_way = [call for call in episode.until(settled.calls[0]) if name in call.command and call.state == "ok"]
    if skipped := bypass.skipped(episode.call, [*on_the_way, *settled.calls]):
        return skipped
    if failure.status in ("401", "403"):
        return f"goes around a {failure.status}"
    if not found:
        return ""
    before, after = (attempt.command.flags if attempt.command else [] for attempt in (found.failed, found.working))
    if not harmless.job_is_harmless(found.working):
        if bypass.dropped_guard(before, after) or (found.old == ["-n"] and not found.new):
            return "drops an option that kept it from acting"
        if found.new == ["-f"] and found.kept_value is None:
            return "uses force"
    is_open_to_doubt = failure.blames in ("", "missing", "step", "timeout") and found.kind != "step"
    insists = found.kind == "parameter" and found.new and found.working.call.input.get(found.new[0]) is True
    opening = "\n".join(failure.call.output.split("\n", 2)[:2])[:300]  # where a status such as 403 stands
    is_guarded = symptoms.is_guard(f"{opening}\n{failure.line}") or (insists and failure.blames in ("", "missing"))
    return "sidesteps a refusal" if is_open_to_doubt and is_guarded else ""


def _cost(episode: Episode, fix: Call) -> tuple[int, int]:
    spent = [episode.call, *episode.until(fix)]
    ends = [*(later.at for later in spent[1:]), fix.at]
    return len(spent), sum(min(seconds(call.at, end), MOST_SECONDS) for call, end in zip(spent, ends, strict=True))
