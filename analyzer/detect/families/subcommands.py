"""A subcommand, script, task or target that the program does not have."""

from functools import partial

from analyzer.clients.events import Call
from analyzer.detect import launch, meaning, usage
from analyzer.detect.blame import blame
from analyzer.detect.episode import Episode
from analyzer.detect.fault import Fault, fixed, grammar, hints, wording
from analyzer.model import FUZZY, Finding, Swap
from analyzer.safety.bypass import dropped_guard
from analyzer.safety.words import code
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS, PACKAGE_OPTIONS
from analyzer.shell.vocabulary import DRASTIC, KNOWN

HINTS = hints(
    "missing script|script not found|a script named|\" not found|' not found|packages has|no rule to|"
    "lifecycle phase|contain recipe|does not exist|not be found|to build task|no task|task not found|"
    "find task|for task|unknown command|unknown sub|unrecognized command|unrecognized sub|unrecognised |"
    "invalid command|invalid sub|no such command|no such sub|find command|is not a |is not defined|"
    "wasn't recognized|invalid choice|command named|is misspelled"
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
        r"(?:has no|Could not find a) command named TOKEN",
        r"(?:Unknown command verb|Invalid choice:) TOKEN(?:\.|$)",
        r"TOKEN is misspelled or not recognized",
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
    folder = "." if fault.kind == "subcommand" else _package(failed) or episode.relative(".", episode.call, failed)
    if not folder:
        return None  # somewhere outside the project
    lack = f"{fault.title} has no {code(name)} subcommand"
    if fault.kind != "subcommand":
        where = f" in {code(folder + '/' * (not _package(failed)))}" if folder != "." else ""
        lack = f"There is no {code(name)} {fault.kind} for {code(*program)}{where}"
    cause = f"{fault.kind} {' '.join(word for word in fault.key if word != 'run')} {name} {folder}"
    finding = fault.unfixed(cause, f"{lack}.")
    finding.avoid = usage.form(failed, depth=len(fault.head) + 1) if name in failed.head and folder == "." else ""
    finding.subject = " ".join(failed.name[: len(fault.head)])
    finding.scope = "portable" if fault.kind == "subcommand" and fault.is_portable else "project"
    guess = None
    for call, fix in episode.attempts(within=10):
        if fix.program == failed.program and {*failed.wrapper, *fault.head, name} <= {*fix.words[:8], "run"}:
            return _renamed(episode, finding, lack, call, fix) or _relaunched(episode, finding, call, fix)
        if found := _direct(episode, finding, lack, call, fix) or _renamed(episode, finding, lack, call, fix):
            if not found.one_off:
                return found
            guess = guess or found
        elif found := _by_other_means(episode, finding, lack, call, fix):
            return found
    finding.one_off = name not in failed.head and failed.argv.index(name) > len(fault.head)  # a stray word
    return guess or finding


def _word_in(command: Command, token: str) -> str:
    holds = token in command.argv[1:6] and not token.startswith("-") and command.program not in BYSTANDERS
    return token if holds else ""


def _package(command: Command) -> str:
    """The package of a workspace that a command picks, which has scripts of its own."""
    picks = command.program in ("npm", "pnpm", "yarn", "bun", "turbo")
    return next(filter(None, map(command.value_of, PACKAGE_OPTIONS)), "") if picks else ""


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
    relation = "same" if end > start + 1 else _relation(fault.kind, name, word)
    if word.startswith("-") or new == name or relation == "other" or (relation == "unknown" and not same_rest):
        return None

    telling = [flag for flag in fix.flags if flag not in failed.flags and meaning.overlap(flag, name)][:1]
    finding = fixed(finding, [call], f"{lack}; {code(*fault.names, *new.split(), *telling)} worked.", new)
    finding.use = usage.form(fix, depth=len(fault.head) + end - at)
    finding.bypass = "drops a guard" if dropped_guard(failed.flags, fix.flags) else ""
    finding.swap = Swap("subcommand" if fault.kind == "subcommand" else "script", fault.names, name, new)
    variant = word.startswith(f"{name}:") or name.startswith(f"{word}:")  # `test:unit` is only a part of `test`
    at_root = fault.kind == "subcommand" or (episode.relative(".", call, fix) == "." and not _package(fix))
    if variant or not same_rest or not at_root:
        finding.swap.kind = "value"
    if variant and not fault.suggests(word):
        finding.base = FUZZY
    slip = word != name and sorted(word) == sorted(name)
    return finding.doubted() if slip or not (relation == "same" or rest or fault.suggests(word)) else finding


def _relation(kind: str, old: str, new: str) -> meaning.Relation:
    if kind == "target" and {old, new} == {"test", "check"}:  # GNU's name for the tests
        return "same"
    relation = meaning.relation(old, new)
    return "other" if relation == "unknown" and meaning.only_looks(old) != meaning.only_looks(new) else relation


def _by_other_means(episode: Episode, finding: Finding, lack: str, call: Call, fix: Command) -> Finding | None:
    """Another command whose own words say that it does the same job: `npx tsc` for a `typecheck` script."""
    name, same_program = episode.fault.token, fix.program == episode.command.program
    elsewhere = episode.fault.kind == "subcommand" and fix.argv[1:] != episode.command.argv[1:]
    if not same_program and (elsewhere or fix.program in (*BYSTANDERS, "git", "gh")):
        return None
    if len(episode.until(call)) > 6 or fix.words in episode.tried:
        return None
    telling = [flag for flag in fix.flags if meaning.overlap(flag, name)][:1]
    own = set(meaning.parts(" ".join([*fix.name, *telling])))
    goals = [part for part in meaning.parts(name) if part in KNOWN] or meaning.parts(name)
    if not goals or not all(meaning.synonyms(goal) & own for goal in goals) or own & DRASTIC - meaning.synonyms(name):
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
