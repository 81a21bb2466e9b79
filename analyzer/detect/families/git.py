"""Lasting facts about a repository that git's refusals reveal."""

import re

from analyzer.clients.events import Call
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, hints, suspects
from analyzer.model import Finding, Swap, Trigger
from analyzer.safety.words import code

HINTS = hints("fatal: |are ignored by|error: pathspec")

_TRUNK = r"(?P<token>main|master)"
_REFUSALS = {
    "ignored": re.compile(r"(?P<phrase>are ignored by one of your \.gitignore) files:\n(?P<token>[^\n]+)"),
    "trunk": re.compile(
        r"(?P<phrase>ambiguous argument|invalid reference|couldn't find remote ref|bad revision|Not a valid object name"
        rf"|pathspec|invalid upstream):? '?(?:HEAD\.+)?(?:origin/)?{_TRUNK}(?:\.\.|'|$)",
        re.M,
    ),
    "upstream": re.compile(r"(?P<phrase>has no upstream branch)(?P<token>)"),
}
_VERBS = {"ignored": "add", "upstream": "push"}


def recognise(call: Call, output: str) -> Fault | None:
    for kind, refusal in _REFUSALS.items():
        if match := refusal.search(output):
            for command in suspects(call):
                needed = _VERBS.get(kind, match["token"])
                if "git" in command.words[:2] and any(needed in word for word in command.argv):
                    return Fault(call, kind, match["token"], match["phrase"], command, WORK)
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.command
    retries = [(call, fix) for call, fix in episode.attempts(within=8, holding="git") if "git" in fix.words[:2]]
    if fault.kind == "ignored":
        advice = f"{code(fault.token)} is ignored by git: leave it out of `git add`."
        finding = fault.unfixed(f"ignored {fault.token}", advice, shown=["git", "add", fault.token], subject="git add")
        for call, fix in retries:
            if "add" in fix.argv or "commit" in fix.argv:
                return fixed(finding, [call], advice, "leave it out", note=advice)
        return finding
    if fault.kind == "upstream":
        advice = "A new branch has no upstream here: push it first with `git push -u origin HEAD`."
        finding = fault.unfixed("upstream", advice, scope="portable")
        fixes = [call for call, fix in retries if {"-u", "--set-upstream"} & set(fix.flags) and "push" in fix.argv]
        return fixed(finding, fixes[:1], advice, "git push -u").doubted() if fixes else None
    old, new = fault.token, {"main": "master", "master": "main"}[fault.token]
    for call, fix in retries:
        words = re.findall(r"[\w-]+", " ".join(fix.argv))
        if fix.name == failed.name and new in words and old not in words:
            finding = fault.unfixed(f"trunk {old}", "", shown=["git", old], subject="git")
            finding.trigger = Trigger(fault.call.tool, ["git", old], [finding.evidence, old])
            advice = f"The main branch here is {code(new)}, not {code(old)}."
            return fixed(finding, [call], advice, new, swap=Swap("path", ["git"], old, new))
    return None
