"""Which unproven fixes may be told to an agent. A fix waits for a person unless it is of a kind that is listed here."""

import re
from collections.abc import Callable
from posixpath import basename

from analyzer.attempts import Attempt, Difference
from analyzer.project import manifests
from analyzer.project.paths import Place
from analyzer.safety import bypass, names, values
from analyzer.safety.words import holds_word
from analyzer.shell import vocabulary
from analyzer.shell.command import Command, is_flag
from analyzer.shell.programs import INCIDENTAL_WRAPPERS, INTERPRETERS, PACKAGE_MANAGERS, family

MAY_DIFFER = "may not do the same job"
MAY_ACT_ELSEWHERE = "may change where the command acts, or as whom"
MAY_DOWNLOAD = "may download a package"

_SAY_WHERE = vocabulary.PLACES | vocabulary.ENVIRONMENT_WORDS

# They run a program in the project's own environment, on this machine.
_LOCAL_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|devbox|bun) run|(?:bundle|pnpm|yarn|mise|asdf|direnv|rbenv) exec"
    r"|mise x|pnpm|yarn|bun|uv|go tool|nix develop (?:-c|--command)|xcrun|command|(?:\S*/)?(?:python[\d.]*|py -3) -m"
    r"|(?:\S*/)?(?:bash|sh|zsh|node|tsx|ruby|perl|php|pwsh|python[\d.]*))(?: \.)?(?: --)?(?: (?:\S*/)?python[\d.]* -m)?"
)
_NODE_LAUNCHERS = ("npx", "bunx", "npm exec", "bun x")
# Nearly every project that has a use for one of these has it installed, and it is the package of that name.
_USUAL_NODE_PROGRAMS = ("eslint", "jest", "next", "playwright", "prettier", "prisma", "tsc", "tsx", "vite", "vitest")
_ONE_PROGRAM = ({"python", "py"}, {"gradle", "gradlew"}, {"mvn", "mvnw"}, {"fd", "fdfind"}, {"grep", "rg", "ag"})
_READING_PROGRAMS = frozenset(
    "awk base64 cat cmp comm cut date df diff du fd file find grep head hexdump jq ls lsof md5 md5sum od ps readlink "  # noqa: SIM905
    "rg sed sha256sum shasum sort stat tac tail tr tree ugrep uniq wc xxd yq".split()
)
_READING_TOOLS = ("Read", "Grep", "Glob", "WebFetch")
_SENDS = ("-X", "--request", "--method", "-d", "--data", "--data-raw", "--json", "-F", "-f", "-T", "--input")
_WRITING_SQL = re.compile(r"(?i)\b(?:insert|update|delete|drop|alter|truncate|create|replace|grant)\b")
_OWN_DEPENDENCIES = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun|bundle|composer|poetry|pipenv|pdm|mise|pod) (?:install|ci|i)|yarn|uv sync"
    r"|go mod (?:download|tidy)|mix deps\.get|dotnet (?:tool )?restore|(?:terraform|tofu) init"
    r"|(?:uv )?pip3? install (?:-r \S+|-e \.\S*|\.\S*))(?: --frozen-lockfile| --locked| -q| --quiet| --silent)*"
)
_REWRITES = re.compile(r"update|snapshot|accept|bless|record|allow|pass-?with|ignore", re.I)
_ACTIVATES = re.compile(r"(?:source|\.) [\w./-]*/activate|nvm use")
# An option of these words only says what its value is, so the value means the same without it.
_LABELS = vocabulary.FILLERS | {"body", "input", "label", "m", "message", "prompt", "query", "text", "title"}


def reason_to_wait(difference: Difference, place: Place) -> str:
    """Why a person must approve of a fix, as it reads after "the fix"; empty if it is plainly harmless."""
    calls = [attempt.call for attempt in (*difference.steps, difference.working)]
    commands = [attempt.command for attempt in (*difference.steps, difference.working) if attempt.command]
    if risk := bypass.risk(difference.failed, calls, commands):
        return risk
    check = _CHECKS.get(difference.kind)
    return check(difference, place) if check else MAY_DIFFER


def job_is_harmless(attempt: Attempt) -> bool:
    """Whether a command only reads, checks, formats or builds, as far as its name tells."""
    command = attempt.command
    if not command:
        return attempt.call.tool in _READING_TOOLS or _is_harmless_name(attempt.call.tool.rpartition("__")[2])
    if command.program in _READING_PROGRAMS:
        return not {"-delete", "-exec", "--in-place"} & set(command.flags) and command.argv[:2] != ("sed", "-i")
    if command.program == "curl" or command.name == ("gh", "api"):
        sends = set(_SENDS).intersection(command.flags)
        if command.program == "curl":
            sends.discard("-f")  # there it means `--fail`
        return not sends
    if command.program in ("sqlite3", "psql", "mysql", "duckdb"):
        return "select" in attempt.text.lower() and not _WRITING_SQL.search(attempt.call.command)
    return _is_harmless_name(" ".join(word for word in command.name if word != "run"))


def only_labels_its_value(option: str) -> bool:
    return set(names.parts(option)) <= _LABELS


def _is_harmless_name(name: str) -> bool:
    words = {*names.parts(name), *("".join(names.parts(word)) for word in name.split())}
    risky = (vocabulary.JOB_WORDS - vocabulary.HARMLESS) | vocabulary.DRASTIC | vocabulary.ENVIRONMENT_WORDS
    if words & {"lint", "format", "fmt", "check", "style"}:
        words.discard("fix")  # `lint:fix` only formats
    return bool(words & vocabulary.HARMLESS) and not words & risky


def _launcher(difference: Difference, place: Place) -> str:
    old, new, command = " ".join(difference.old), " ".join(difference.new), difference.working.command
    if old and family(difference.old[0]) not in INCIDENTAL_WRAPPERS and not is_local(old):
        # A launcher that was left out may have been a sandbox, or another host.
        return "" if len(difference.old) == 1 and job_is_harmless(difference.working) else MAY_DIFFER
    is_gnu = bool(difference.old) and difference.new == [f"g{difference.old[0]}", *difference.old[1:]]
    if not new or is_gnu or _LOCAL_LAUNCHER.fullmatch(new.removesuffix(f" {old}")):
        return ""
    if new not in _NODE_LAUNCHERS or not command:
        return "runs it somewhere else, or with more than the project has"
    if manifests.has_node_program(command.program, [difference.working.folder, place.checkout]):
        return ""
    already_looked_for = old.partition(" ")[0] in PACKAGE_MANAGERS
    return "" if command.program in _USUAL_NODE_PROGRAMS and not already_looked_for else MAY_DOWNLOAD


def _added_launcher(launcher: list[str], difference: Difference, place: Place) -> str:
    return _launcher(Difference("launcher", difference.failed, difference.working, [], launcher), place)


def is_local(launcher: str) -> bool:
    return launcher in _NODE_LAUNCHERS or bool(_LOCAL_LAUNCHER.fullmatch(launcher))


def _program(difference: Difference, place: Place) -> str:
    old, new = difference.old, difference.new
    was, now = family(old[-1]), family(new[0] if new[-1].startswith("-") else new[-1])
    is_same = was == now or now == f"g{was}" or any({was, now} <= group for group in _ONE_PROGRAM)
    if "-".join(old) == "-".join(new):  # `docker-compose` and `docker compose`
        return ""
    launcher = [word for word in new[:-1] if word != "py"]
    if is_same:
        return _added_launcher(launcher, difference, place)
    if _added_launcher(launcher, difference, place):
        return MAY_DOWNLOAD
    both_run_code = was in INTERPRETERS and now in INTERPRETERS
    return "" if difference.exact and not both_run_code and job_is_harmless(difference.working) else MAY_DIFFER


def _subcommand(difference: Difference, place: Place) -> str:
    old, new = " ".join(difference.old), " ".join(difference.new)
    lost, gained = names.changed(old, new)
    only_regrouped = set(difference.old) < set(difference.new) and not gained & vocabulary.KNOWN
    says_it_reads = not lost and gained <= vocabulary.READING and not vocabulary.JOB_WORDS & set(names.parts(old))
    is_same = names.relation(old, new) == "same" or only_regrouped or says_it_reads
    return "" if is_same and not difference.steps and job_is_harmless(difference.working) else MAY_DIFFER


def _other(difference: Difference, place: Place) -> str:
    """Another command, whose own name says that it does the job: `npx tsc` for a `typecheck` script."""
    command = difference.working.command
    lost, _ = names.changed(" ".join(difference.old), " ".join(difference.new))
    if not command or lost or difference.steps or not difference.old:
        return MAY_DIFFER
    if not difference.failed.command:  # the agent asked for a skill, and ran the command of that name
        return ""
    if difference.failed.folder != difference.working.folder:  # there it may work on another package
        return MAY_DIFFER
    if reason := _added_launcher(list(command.wrapper), difference, place):
        return reason
    return "" if job_is_harmless(difference.working) else MAY_DIFFER


def _option(difference: Difference, place: Place) -> str:
    is_shell = bool(difference.failed.command)
    old, new = ([word for word in words if is_flag(word) or not is_shell] for words in (difference.old, difference.new))
    lost, gained = names.changed(" ".join(old), " ".join(new))
    if gained & _SAY_WHERE or lost & vocabulary.ENVIRONMENT_WORDS:
        return MAY_ACT_ELSEWHERE
    if gained & vocabulary.DRASTIC or lost & vocabulary.RESTRAINTS or (lost and (lost | gained) & vocabulary.UNITS):
        return MAY_DIFFER
    if old and not new and difference.kept_value is not None:
        return "" if only_labels_its_value(old[0]) or job_is_harmless(difference.working) else MAY_DIFFER
    if all(map(names.only_shows, old + new)) or (old and new and names.relation(old[0], new[0]) == "same"):
        return "" if difference.exact or job_is_harmless(difference.working) else MAY_DIFFER
    only_labels = set(names.parts(" ".join(new))) <= _LABELS | {"description", "summary"}
    if new and only_labels and lost <= _LABELS:
        return ""
    does_less = gained & (vocabulary.NARROWING | vocabulary.NEGATIONS) and difference.new != ["--run"]
    # One letter with a value, such as `-n web`, does not say whether it picks a place.
    hides_a_place = any(len(flag) == 2 for flag in new) and not old and len(difference.new) > len(new)
    if does_less or hides_a_place or lost & vocabulary.PLACES or not job_is_harmless(difference.working):
        return MAY_DIFFER
    # Another option of a check or a build changes what is checked or built, unless the tool itself asks for it.
    is_asked_for = all(
        len(flag) > 2 and flag in difference.failed.call.output and not _REWRITES.search(flag) for flag in new
    )
    return "" if is_asked_for or difference.new == ["--run"] or _only_reads(difference.working) else MAY_DIFFER


def _only_reads(attempt: Attempt) -> bool:
    command = attempt.command
    name = " ".join(command.name) if command else attempt.call.tool
    is_a_reader = command.program in _READING_PROGRAMS if command else name in _READING_TOOLS
    return is_a_reader or names.only_reads(name)


def _value(difference: Difference, place: Place) -> str:
    old, new = " ".join(difference.old), " ".join(difference.new)
    if not old or not new:
        return MAY_DIFFER
    if {old, new} == {"main", "master"} and difference.failed.program == "git":
        return ""
    is_listed = holds_word(difference.failed.call.output, new)
    is_spelled_out = names.relation(old, new) == "same" and names.alike(old, new)
    if is_listed and is_spelled_out:
        return ""
    words = set(names.parts(f"{difference.option} {old} {new}"))
    if words & _SAY_WHERE:
        return MAY_ACT_ELSEWHERE
    if not difference.failed.command and values.shape(new) and not values.shape(old):
        return ""  # the advice names the form that a tool wants, and no value
    if difference.option and names.only_shows(difference.option):
        return ""
    is_kin = names.alike(old, new) or is_listed
    return "" if is_kin and len(difference.option) > 2 and job_is_harmless(difference.working) else MAY_DIFFER


def _name_in_a_reading_job(difference: Difference, place: Place) -> str:
    """A field or route. Reading the wrong one does no harm, but gives a wrong answer, so the names must be kin."""
    old, new = " ".join(difference.old), " ".join(difference.new)
    lost, gained = names.changed(old, new)
    is_kin = (names.alike(old, new) and not lost - vocabulary.FILLERS) or names.relation(old, new) == "same"
    if {old, new} == {"main", "master"} and difference.failed.program == "git":
        return ""  # git has said that the one does not exist
    is_elsewhere = (lost | gained) & (vocabulary.ENVIRONMENT_WORDS | vocabulary.UNITS)
    return "" if is_kin and not is_elsewhere and job_is_harmless(difference.working) else MAY_DIFFER


def _path(difference: Difference, place: Place) -> str:
    old, new = difference.old[0], difference.new[0]
    lost, gained = names.changed(place.spell(old), place.spell(new))
    if (lost | gained) & (vocabulary.ENVIRONMENT_WORDS | vocabulary.DRASTIC) or not place.relative(new):
        return MAY_DIFFER
    if job_is_harmless(difference.failed) or difference.failed.call.tool in ("Edit", "Write"):
        return ""
    return "" if basename(old) == basename(new) and not lost else MAY_DIFFER


def _step(difference: Difference, place: Place) -> str:
    return "" if all(step.command and _is_routine(step, step.command) for step in difference.steps) else MAY_DIFFER


def _is_routine(step: Attempt, command: Command) -> bool:
    """Installing what the project declares, entering its environment, formatting and building are."""
    text = " ".join(command.words)
    if _OWN_DEPENDENCIES.fullmatch(text) or _ACTIVATES.fullmatch(text):
        return True
    reaches_further = set(names.parts(" ".join(command.flags))) & _SAY_WHERE
    return job_is_harmless(step) and not reaches_further and not command.env


def _variable(difference: Difference, place: Place) -> str:
    """A variable can point anywhere. These few say only where programs are found, or that nobody is at a terminal."""
    local = {"PATH", "PYTHONPATH", "NODE_PATH", "CI", "NO_COLOR", "PAGER", "GIT_PAGER"}
    return "" if not difference.old and set(difference.new) <= local else "changes the command's environment"


def _folder(difference: Difference, place: Place) -> str:
    there = place.relative(difference.working.folder)
    if not there or set(names.parts(there)) & vocabulary.ENVIRONMENT_WORDS:
        return MAY_ACT_ELSEWHERE
    return ""


def _tool(difference: Difference, place: Place) -> str:
    if difference.working.command and job_is_harmless(difference.failed) and job_is_harmless(difference.working):
        return ""
    old, new = (re.split(r":|__", words[0])[-1] for words in (difference.old, difference.new))
    lost, gained = names.changed(difference.old[0], difference.new[0])
    if (lost | gained) & vocabulary.ENVIRONMENT_WORDS or gained & vocabulary.DRASTIC:
        return MAY_ACT_ELSEWHERE
    is_same_name = sorted(names.parts(old)) == sorted(names.parts(new))
    same_server = difference.old[0].rpartition("__")[0] in ("", difference.new[0].rpartition("__")[0])
    if is_same_name and (same_server or job_is_harmless(difference.working)):
        return ""
    return "" if names.relation(old, new) == "same" and job_is_harmless(difference.working) else MAY_DIFFER


_CHECKS: dict[str, Callable[[Difference, Place], str]] = {
    "quoting": lambda difference, place: "",
    # Two plain arguments that change places may be a source and a destination.
    "order": lambda difference, place: "" if any(word.startswith("-") for word in difference.new) else MAY_DIFFER,
    "launcher": _launcher,
    "program": _program,
    "subcommand": _subcommand,
    "other": _other,
    "option": _option,
    "parameter": _option,
    "value": _value,
    "field": _name_in_a_reading_job,
    "route": _name_in_a_reading_job,
    "path": _path,
    "step": _step,
    "variable": _variable,
    "folder": _folder,
    "tool": _tool,
}
