"""A skill, agent type or tool that the client does not know."""

from analyzer.clients.events import Call
from analyzer.detect import meaning
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import Finding
from analyzer.safety.words import code
from analyzer.shell.parse import parse

HINTS = hints("unknown skill|unknown slash|agent type|no such tool")

# What is named: the parameter that names it, and the client's refusal.
_KINDS = {
    "skill": ("skill", grammar(r"Unknown (?:skill|slash command): TOKEN")[0]),
    "agent type": ("subagent_type", grammar(r"Agent type TOKEN not found")[0]),
    "tool": ("", grammar(r"No such tool available: TOKEN")[0]),
}


def recognise(call: Call, output: str) -> Fault | None:
    for kind, (_, refusal) in _KINDS.items():
        if call.state == "error" and not call.command and (match := refusal.search(output, 0, 300)):
            return Fault(call, kind, match["token"], wording(match))
    return None


def explain(episode: Episode) -> Finding | None:
    fault, name = episode.fault, episode.fault.token
    parameter, short = _KINDS[fault.kind][0], name.rpartition(":")[2].rpartition("__")[2]
    lack = f"There is no {code(name)} {fault.kind}"
    finding = fault.unfixed(
        f"{fault.kind} {name}", f"{lack}.", subject="", evidence=f"refused as an unknown {fault.kind}"
    )
    if parameter:
        finding.avoid = f"{fault.call.tool} {name}"
    elif finding.trigger:
        finding.trigger.words.clear()
    for call in episode.successes():
        other = str(call.input.get(parameter, "")) if parameter and call.tool == fault.call.tool else ""
        other = other if parameter else call.tool
        if other == name:
            return None
        same_task = parameter == "subagent_type" and any(
            call.input.get(key) == fault.call.input.get(key, 0) for key in ("description", "prompt")
        )
        if other and (same_task or meaning.alike(short, other.rpartition(":")[2].rpartition("__")[2])):
            use = f"{call.tool} {other}" if parameter else ""
            return fixed(finding, [call], f"{lack}; use {code(other)}.", other, use=use)
        for command in parse(call.command) if fault.kind == "skill" and short in call.command else ():
            if short in command.name and not command.is_probe:
                words = command.name[: command.name.index(short) + 1]
                return fixed(finding, [call], f"{lack}; run {code(*words)} directly.", " ".join(words))
    return finding
