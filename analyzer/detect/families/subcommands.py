"""A subcommand, script, task or target that the program does not have."""

import re
from functools import partial

from analyzer.detect import launch, meaning, usage
from analyzer.detect.blame import blame
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import FUZZY, Finding, Swap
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
    finding = fault.unfixed(cause, f"{lack}.")
    finding.avoid = usage.form(failed, depth=len(fault.head) + 1) if name in failed.head and folder == "." else ""
    finding.subject = " ".join(failed.name[: len(fault.head)])
    if fault.kind == "subcommand" and not re.search(r"[/.]", "".join(fault.head)):
        finding.scope = "portable"
    guess = None
    for call, fix in episode.attempts(within=10):
        if {*fix.words[:8]} - {"run"} >= {*failed.wrapper, *fault.head, name} - {
            "run"
        } and fix.program == failed.program:
            if found := _renamed(episode, finding, lack, call, fix):
                return found
            return _relaunched(episode, finding, call, fix)
        if found := _direct(episode, finding, lack, call, fix) or _renamed(episode, finding, lack, call, fix):
            if not found.one_off:
                return found
            guess = guess or found
        elif found := _by_other_means(episode, finding, lack, call, fix):
            return found
    return guess or finding


def _word_in(command: Command, token: str) -> str:
    holds = token in command.argv[1:6] and not token.startswith("-") and command.program not in BYSTANDERS
    return token if holds else ""


def _direct(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """The word was a program's name, put behind something that does not run it."""
    name, argv = episode.fault.token, episode.command.argv
    if fix.program != name or fix.argv[1:2] != argv[argv.index(name) + 1 :][:1]:
        return None
    how = f"as {code(*fix.wrapper, name)}" if fix.wrapper else "directly"
    return fixed(finding, [call], f"{lack}; run {code(name)} {how}.", " ".join([*fix.wrapper, name]))


def _renamed(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """The same program in the same folder, with other words in the refused one's place."""
    fault, failed, name = episode.fault, episode.command, episode.fault.token
    at = failed.argv.index(name)
    start = at + (fix.argv[at : at + 1] == ("run",) and fault.kind == "script")  # `npm test` to `npm run x`
    end = start + 1 + (fix.argv[start + 1 : start + 2] == (name,))  # `uv list` to `uv pip list`
    moved = episode.relative(".", call, fix) != episode.relative(".", episode.call, failed)
    if fix.program != failed.program or fix.argv[1:at] != failed.argv[1:at] or len(fix.argv) <= start or moved:
        return None
    word, new, rest = fix.argv[start], " ".join(fix.argv[at:end]), failed.argv[at + 1 :]
    same_rest = fix.argv[end:] == rest
    suggested = re.search(rf"(?is)(?:did you mean|similar).{{0,80}}\b{re.escape(word)}(?![\w:-])", fault.call.output)
    related = end > start + 1 or _same_job(fault.kind, name, word)
    other_job = meaning.only_looks(word) or (meaning.is_known(name) and meaning.is_known(word))
    if word.startswith("-") or new == name or not (related or (same_rest and not other_job)):
        return None

    telling = [flag for flag in fix.flags if flag not in failed.flags and meaning.overlap(flag, name)][:1]
    finding = fixed(finding, [call], f"{lack}; {code(*fault.names, *new.split(), *telling)} worked.", new)
    finding.use = usage.form(fix, depth=len(fault.head) + end - at)
    finding.bypass = "drops a guard" if dropped_guard(failed.flags, fix.flags) else ""
    finding.swap = Swap("subcommand" if fault.kind == "subcommand" else "script", fault.names, name, new)
    variant = word.startswith(f"{name}:")  # `deploy:prod` is only one of the things that `deploy` may have meant
    if variant or not same_rest:
        finding.swap.kind = "value"
    if variant and not suggested:
        finding.base = FUZZY
    return finding if related or rest or suggested else finding.doubted()


def _same_job(kind: str, old: str, new: str) -> bool:
    gnu_style = kind == "target" and {old, new} == {"test", "check"}
    return gnu_style or meaning.alike(old, new) or meaning.same_goal(old, new)


def _by_other_means(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """Another command whose own words say that it does the same job: `npx tsc` for a `typecheck` script."""
    name, same_program = episode.fault.token, fix.program == episode.command.program
    if not same_program and (episode.fault.kind == "subcommand" or fix.program in (*BYSTANDERS, "git", "gh")):
        return None
    if len(episode.until(call)) > 6 or fix.words in episode.tried:
        return None
    telling = [flag for flag in fix.flags if meaning.overlap(flag, name)][:1]
    own = set(meaning.parts(" ".join([*fix.name, *telling])))
    goals = [part for part in meaning.parts(name) if meaning.is_known(part)] or meaning.parts(name)
    if not goals or not all(meaning.synonyms(goal) & own for goal in goals):
        return None
    words = [*fix.wrapper, *fix.head, *telling]
    return fixed(finding, [call], f"{lack}; {code(*words)} worked.", " ".join(words), base=FUZZY, scope="project")


def _relaunched(episode: Episode, finding: Finding, call: Call, fix: Command) -> Finding | None:
    """The same words, from another folder or package. With no difference, they have been defined since."""
    if not (change := launch.difference(episode, call, fix)):
        return None
    what = code(*episode.command.head)
    advice = f"Run {what} {change.how}: the {episode.fault.kind} is not found otherwise."
    note = f"If {what} is not found, run it {change.how}."
    found = fixed(finding, [call], advice, change.remedy, avoid="", scope="project", note=note)
    return launch.unless_strayed(episode, found)
