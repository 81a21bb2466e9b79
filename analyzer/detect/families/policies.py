"""A standing refusal of a well-known tool, whose remedy the error does not spell out."""

import re

from analyzer.clients.events import Call
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, suspects
from analyzer.detect.refusals import POLICIES
from analyzer.model import Finding, Trigger
from analyzer.shell.command import Command

HINTS = tuple(POLICIES)


def recognise(call: Call, output: str) -> Fault | None:
    output = output.lower()
    for phrase, policy in POLICIES.items():
        for command in suspects(call) if phrase in output else ():
            if re.search(policy.failing, _text(command)):
                return Fault(call, "policy", "", phrase, command, WORK, command.head[:1])
    return None


def explain(episode: Episode) -> Finding | None:
    fault, policy = episode.fault, POLICIES[episode.fault.phrase]
    if policy.local and _speaks_of_elsewhere(episode):
        return None
    finding = fault.unfixed(f"policy {policy.advice}", policy.advice, scope="project" if policy.local else "portable")
    cues = re.findall(policy.cue, _text(episode.command).lower())[:1] if policy.cue else []
    finding.trigger = Trigger(fault.call.tool, cues, [fault.phrase])
    finding.subject = episode.command.name[0]
    for call, fix in episode.attempts(within=12):
        if (fix.env, fix.words) == (episode.command.env, episode.command.words):
            continue  # something else has changed
        if "FIX" in policy.advice and (call.state != "ok" or not fix.checked):
            continue  # the advice would name an option that was not seen to work
        if match := re.search(policy.working, " ".join([*fix.env, _text(fix)])):
            found = fixed(finding, [call], policy.advice.replace("FIX", "".join(match.groups())), "as advised")
            return found if policy.sure else found.doubted()
    return finding if policy.sure and "FIX" not in policy.advice else None


def _speaks_of_elsewhere(episode: Episode) -> bool:
    """Whether the refusal may be that of another repository, or of one package in this one."""
    failed = episode.command
    in_a_package = failed.program not in ("git", "gh") and episode.relative(".", episode.call, failed) != "."
    return in_a_package or bool({"-R", "--repo"} & set(failed.flags)) or "github.com/" in " ".join(failed.argv[:4])


def _text(command: Command) -> str:
    return " ".join(word[:100] for word in command.words[:30])
