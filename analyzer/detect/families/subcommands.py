"""A subcommand, script, task or target that the program does not have."""

import re
from functools import partial

from analyzer.detect import launch, meaning, usage
from analyzer.detect.blame import blame
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import DOUBTFUL, FUZZY, Finding, Swap
from analyzer.safety.bypass import dropped_guard
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS
from analyzer.transcript.events import Call

HINTS = hints(
    "missing script|script not found|a script named|\" not found|' not found|packages has|no rule to|"
    "lifecycle phase|contain recipe|does not exist|not be found|to build task|no task|task not found|"
    "find task|for task|unknown command|unknown sub|unrecognized command|unrecognized sub|unrecognised |"
    "invalid command|invalid sub|no such command|no such sub|find command|is not a |is not defined|"
    "wasn't recognized|invalid choice"
)

_REFUSALS = {
    "script": grammar(
        r"Missing script:? TOKEN",
        r"Script not found TOKEN",
        r"Couldn't find a script named TOKEN",
        r"Command TOKEN not found",
        r"None of the (?:selected )?packages has a TOKEN script",
    ),
    "target": grammar(r"No rule to make target TOKEN\. +Stop", r"Unknown lifecycle phase TOKEN"),
    "recipe": grammar(r"does not contain recipes? TOKEN"),
    "task": grammar(
        r"Task TOKEN (?:does not exist|not found|could not be found)",
        r"Don't know how to build task TOKEN",
        r"no task TOKEN found",
        r"(?:Task not found:|Could not find task|Cannot find configuration for task) TOKEN",
    ),
    "subcommand": grammar(
        r"(?:unknown|unrecogni[sz]ed|invalid|no such|Could not find) (?:sub-?)?command:? TOKEN",
        r"TOKEN is not a (?P<program>[\w -]{1,30} )command",
        r"(?:Command|subcommand) TOKEN (?:is not defined|wasn't recognized)",
        r" TOKEN: unknown command",
        r"argument (?P<name>[^-\s]\S*): invalid choice: TOKEN",
    ),
}


def recognise(call: Call, output: str) -> Fault | None:
    for kind, refusals in _REFUSALS.items():
        for match in filter(None, (refusal.search(output) for refusal in refusals if call.command)):
            if fault := blame(call, kind, wording(match), partial(_word_in, token=match["token"])):
                return fault
    return None


def explain(episode: Episode) -> Finding | None:
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    program = [word for word in fault.names if word != "run"]
    folder = episode.relative(".", episode.call, failed) if fault.kind != "subcommand" else "."
    lack = f"{fault.title} has no {code(name)} subcommand"
    if fault.kind != "subcommand":
        where = f" in {code(f'{folder}/')}" if folder not in (".", None) else ""
        lack = f"There is no {code(name)} {fault.kind} for {code(*program)}{where}"
    cause = f"{fault.kind} {' '.join(word for word in fault.key if word != 'run')} {name} {folder}"
    finding = fault.unfixed(
        cause,
        f"{lack}.",
        avoid=usage.form(failed, depth=len(fault.head) + 1) if name in failed.head and folder == "." else "",
    )
    finding.subject = " ".join(failed.name[: len(fault.head)])
    if fault.kind == "subcommand" and not re.search(r"[/.]", "".join(fault.head)):
        finding.scope = "portable"
    guess = None
    for call, fix in episode.attempts(within=10):
        if fix.head == failed.head and fix.wrapper == failed.wrapper and _word_in(fix, name):
            why = f"the {fault.kind} is not found otherwise"
            return launch.relaunched(episode, finding, call, fix, why)  # with no difference, it has been added since
        if found := _direct(episode, finding, lack, call, fix) or _renamed(episode, finding, lack, call, fix):
            if not found.one_off:
                return found
            guess = guess or found
        elif found := _by_other_means(episode, finding, lack, call, fix):
            return found
    tried_out = failed.argv[0].startswith("/")  # most likely a build of the project itself, under test
    return guess or (None if tried_out else finding)


def _word_in(command: Command, token: str) -> str:
    return (
        token if token in command.argv[1:6] and not token.startswith("-") and command.program not in BYSTANDERS else ""
    )


def _direct(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """The word was a program's name, put behind something that does not run it."""
    name, argv = episode.fault.token, episode.command.argv
    if fix.program != name or fix.argv[1:2] != argv[argv.index(name) + 1 :][:1]:
        return None
    how = f"as {code(*fix.wrapper, name)}" if fix.wrapper else "directly"
    return fixed(finding, [call], f"{lack}; run {code(name)} {how}.", " ".join([*fix.wrapper, name]))


def _renamed(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """The same program, with other words in the refused one's place."""
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    at = failed.argv.index(name)
    before, after = failed.argv[1:at], failed.argv[at + 1 :]
    start = at + (fix.argv[at : at + 1] == ("run",) and fault.kind == "script")
    if fix.program != failed.program or fix.argv[1:at] != before or len(fix.argv) <= start:
        return None
    if episode.relative(".", call, fix) != episode.relative(".", episode.call, failed):
        return None
    new = fix.argv[start : start + 2] if fix.argv[start + 1 : start + 2] == (name,) else fix.argv[start : start + 1]
    same_rest = fix.argv[start + len(new) :] == after
    suggested = re.search(
        rf"(?is)(?:did you mean|similar).{{0,80}}(?<![\w-]){re.escape(new[0])}(?![\w:-])", fault.call.output
    )
    related = name in new or meaning.alike(name, new[0]) or meaning.same_goal(name, new[0])
    if new[0].startswith("-") or new == (name,):
        return None
    if not related and (not same_rest or (meaning.is_known(name) and meaning.is_known(new[0]))):
        return None
    if not related and not (after or suggested) and episode.until(call):
        return None
    options = [
        flag for flag in fix.flags if flag not in failed.flags and set(meaning.parts(flag)) & set(meaning.parts(name))
    ]
    working = code(*fault.names, *fix.argv[at:start], *new, *options[:1])
    finding = fixed(finding, [call], f"{lack}; {working} worked.", " ".join(new))
    finding.use = usage.form(fix, depth=len(fault.head) + start - at + len(new))
    finding.bypass = "drops a guard" if dropped_guard(failed.flags, fix.flags) else ""
    extra = set(meaning.parts(" ".join(new))) - meaning.synonyms(name)
    narrowed = (
        fault.kind != "subcommand" and ":" in new[0] and extra and not meaning.alike(name, new[0].rpartition(":")[2])
    )
    kind = "value" if not same_rest or narrowed else "subcommand" if fault.kind == "subcommand" else "script"
    finding.swap = Swap(kind, fault.names, name, " ".join([*fix.argv[at:start], *new]))  # type: ignore[arg-type]
    if not related and not (after or suggested):
        finding.base, finding.one_off = DOUBTFUL, True
    return finding


def _by_other_means(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """Another command whose own words say that it does the same job: `npx tsc` for a `typecheck` script."""
    name = episode.fault.token
    if fix.program in BYSTANDERS or len(episode.until(call)) > 6 or fix.words in episode.tried:
        return None
    last = meaning.parts(name)[-1:]
    telling = [
        flag
        for flag in fix.flags
        if meaning.synonyms("".join(last)) & set(meaning.parts(flag))
        or set(meaning.parts(name)) & set(meaning.parts(flag))
    ]
    own = set(meaning.parts(" ".join([*fix.name, *telling[:1]])))
    goals = [part for part in meaning.parts(name) if meaning.is_known(part)] or meaning.parts(name)
    if not goals or not (all(meaning.synonyms(goal) & own for goal in goals) or "".join(goals) in own):
        return None
    words = [*fix.wrapper, *fix.head, *telling[:1]]
    return fixed(finding, [call], f"{lack}; {code(*words)} worked.", " ".join(words), base=FUZZY, scope="project")
