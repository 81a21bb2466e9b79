"""Whether a skill taught the call that failed."""

import re

from analyzer.clients.events import Call, SkillLoad
from analyzer.detect.fault import suspects
from analyzer.model import Finding


def teaches(skill: SkillLoad, finding: Finding, call: Call) -> bool:
    """Whether one line of a skill holds all the words that identify the failing call."""
    words = [word.removeprefix("./").lstrip("/") for word in finding.problem.split()]
    if finding.family == "dialects":  # the fault lies in how the command is written
        return any(
            " ".join(c.typed) in skill.body for c in suspects(call) if c.program == finding.problem and c.argv[1:]
        )
    if finding.family in ("paths", "http") and not call.command:
        del words[0]  # any tool could have been used on that path
    elif finding.family == "names":
        words[0] = "skill" if call.tool == "Skill" else "agent"
    elif finding.family in ("environments", "programs") and (
        commands := suspects(call)
    ):  # the very command, not its program
        failed = next(
            (command for command in commands if words[0] in command.name or words[0] in command.words), commands[0]
        )
        words += [word.removeprefix("./") for word in failed.head[1:2]]
    if not all(word.lower() in skill.body.lower() for word in words):
        return False
    patterns = [re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w:-])", 0 if call.command else re.I) for word in words]
    if len(words) == 1 and call.command:  # one word is a command only where a command begins
        patterns = [re.compile(rf"(?:^[\s$]*|`(?:\w+ ){{0,2}}|&& |\| |npx )(?:\./)?{re.escape(words[0])}(?:[ `]|$)")]
    lines = skill.body.replace("\\\n", " ").split("\n")
    return any(all(pattern.search(line) for pattern in patterns) for line in lines)
