"""Which part of a call a known error speaks of. Output that blames nothing in the call is someone else's error."""

import re
from collections.abc import Callable
from itertools import pairwise
from posixpath import basename

from analyzer.clients.events import Call
from analyzer.detect import guests, request, rulebook, symptoms
from analyzer.detect.failure import Failure, suspects, workers
from analyzer.detect.rulebook import Sighting
from analyzer.project.paths import resolve
from analyzer.safety.words import SECRET_NAME
from analyzer.shell.command import CLUSTER, Command, Words, is_flag
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, SYSTEM, family

LONGEST_ERROR = 600  # in longer output, an error is one of the things reported on

_LISTS_SUBCOMMANDS = re.compile(r"COMMAND|<command>|\[command\]|\{\w")
# Input that an agent makes up to see how a program refuses it.
_MADE_UP = re.compile(
    r"(?i)(?<![a-z])(?:bad|bogus|invalid|unknown|non-?exist[ae]nt|not-?(?:a|real)|nope|nonsense|foo(?![dt])\w*|xyz)\b"
)
_LEADING_VARIABLE = re.compile(r"^\$(?:\{[^}]*\}|\w+)")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]+")
_ON_EVERY_MACHINE = BYSTANDERS - {"jq", "rg", "tree"}

Finder = Callable[[Call, Sighting], Failure | None]


def of(call: Call, sighting: Sighting) -> Failure | None:
    finder = _IN_A_LINE.get(sighting.rule.blames) if call.command else _in_a_tool
    if failure := finder(call, sighting) if finder else None:
        failure.rule, failure.new = failure.rule or sighting.rule, failure.new or sighting.named("new")
        failure.phrase = failure.phrase or sighting.wording.hint.strip(" :'\"`.\n")
    return failure


def timeout(call: Call, phrase: str) -> Failure:
    """A limit that the agent set itself is meant to be hit."""
    working = [command for command in parse(call.command) if command.program not in BYSTANDERS]
    if len(working) != 1 or working[0].wrapper[:1] == ("timeout",):
        return Failure(call)
    return Failure(call, working[0], rulebook.by_id("timeout"), phrase=phrase)


def text_of(command: Command) -> str:
    """A command as a rule's patterns see it."""
    return " ".join(word[:100] for word in command.words[:30])


def path_in(call: Call) -> str:
    path = call.input.get("file_path") or call.input.get("path") or call.input.get("dir_path")
    return path if isinstance(path, str) else ""


def _in_a_tool(call: Call, sighting: Sighting) -> Failure | None:
    blames, word = sighting.rule.blames, sighting.named("word")
    if blames in ("path", "size"):
        return Failure(call, word=path_in(call)) if path_in(call) and sighting.match.start() < 100 else None
    if blames == "route":
        return _route(call, sighting)
    if blames == "tool" and call.tool.endswith(f"__{word}"):
        word = call.tool
    if blames in ("field", "column", "table"):
        word = word.rpartition(".")[2]
    must_be_in_the_call = blames in ("parameter", "renamed", "field", "column", "table") or (blames == "value" and word)
    if must_be_in_the_call and word not in f"{call.tool} {call.input}":
        return None
    return Failure(call, word=word)


def _allowed(commands: list[Command], sighting: Sighting) -> list[Command]:
    return [command for command in commands if re.search(sighting.rule.command, text_of(command))]


def _by_pattern(call: Call, sighting: Sighting) -> Failure | None:
    """The rule's own patterns say which command it is, if any."""
    rule, word = sighting.rule, sighting.named("word")
    if rule.command:
        commands = _allowed(suspects(call), sighting)
        commands = [command for command in commands if word in " ".join(command.argv)]
        return Failure(call, commands[0], word=word, head=commands[0].head[:1]) if commands else None
    if not suspects(call) and call.state == "ok":
        return None
    if word:
        holder = next((command for command in parse(call.command) if bare(word) in map(bare, command.typed)), None)
        return Failure(call, holder, word=word) if holder else None
    holders = (command for command in parse(call.command) if re.search(rule.line, " ".join(command.typed)))
    return Failure(call, next(holders, None))


def bare(word: str) -> str:
    return re.sub(r"""['"\\]|^~|^/(?:Users|home)/[^/]+""", "", word)


def _refused(call: Call, sighting: Sighting, word_in: Callable[[Command, str], str | None]) -> Failure | None:
    """The failure of the command in which `word_in` finds the blamed word. Where several hold it, the error tells."""
    output, named = call.output, sighting.named("word")
    commands = _allowed(_may_have_refused(call, sighting), sighting)
    holders = {command: word for command in commands if (word := word_in(command, named)) is not None}
    first_word = next(iter(holders.values()), None)
    if first_word is None or first_word == "--help" or _MADE_UP.search(first_word):
        return None
    usage = symptoms.usage_line(output)
    speakers = symptoms.speakers(output)
    command = max(holders, key=lambda one: (len(speakers.intersection(one.name)), one.program not in BYSTANDERS))
    word = holders[command]
    if command.program in BYSTANDERS and command.program not in output and call.state == "ok":
        return None  # it only printed someone else's error
    # A launcher that we do not know may have run a system tool, which then signs the error.
    inner = [part for part in command.argv[1:3] if part in SYSTEM and part != word and f"\n{part}: " in f"\n{output}"]
    head = (inner[0],) if inner else _head(command, word, usage, call)
    return Failure(call, command, word=word, head=head, through=_put_in_front(command, usage)) if head else None


def _may_have_refused(call: Call, sighting: Sighting) -> list[Command]:
    word, commands = sighting.named("word"), parse(call.command)
    if word.endswith("version") and (asking := [command for command in commands if word in command.argv]):
        return asking  # a probe is no suspect, but `--version` itself may be refused
    may_exit_zero = sighting.rule.command and len(call.output) < LONGEST_ERROR  # the rule knows that its tool may
    return suspects(call) or (list(commands) if may_exit_zero else [])


def _put_in_front(command: Command, usage: str) -> str:
    """The program that an alias or hook runs a command through, where the usage line names that one first."""
    words = usage.split()
    return words[0] if words[1:2] == [command.words[0]] and re.fullmatch(r"[a-z]{2,12}", words[0]) else ""


def _head(command: Command, word: str, usage: str, call: Call) -> Words:
    """The words that name the command. Its usage line, where it prints one, tells subcommands from arguments.

    There are none for a guest that has no name.
    """
    if guests.is_for_a_guest(command, word, call):
        return guests.name(command, word, call)
    head = command.head[: command.head.index(word, 1)] if word in command.head[1:] else command.head
    path = command.argv[len(head) : command.argv.index(word)] if word in command.argv[len(head) :] else ()
    if path and head == command.argv[: len(head)] and f'{head[-1]} {" ".join(path)}"' in call.output:
        return (*head, *path)  # the error itself names a deeper subcommand
    if len(head) > 1 and word in command.argv[: command.argv.index(head[1])]:
        return head[:1]  # an option of the program, not of its subcommand
    return _as_in_its_usage(command, head, word, usage)


def _as_in_its_usage(command: Command, head: Words, word: str, usage: str) -> Words:
    """The words of a command that its usage line repeats, unless that is another program's or lists subcommands."""
    listed = [basename(part) for part in re.findall(r"[\w./:-]+", usage)]
    scripts = [at for at, part in enumerate(head) if "." in part]
    start = scripts[-1] + 1 if scripts else 1  # where the subcommands begin: after `python manage.py`, or after `git`
    is_its_own = basename(head[start - 1]) in listed[:2]  # an interpreter may come first
    if not is_its_own or _LISTS_SUBCOMMANDS.search(usage):
        return head
    named = list(head[:start])
    for before, part in pairwise(command.argv[start - 1 :]):
        is_an_option_or_its_value = part.startswith("-") or (is_flag(before) and part not in listed)
        if is_an_option_or_its_value and part not in head:
            continue
        if part not in listed or part == word:
            break
        named.append(part)
    return tuple(named)


def _option_in(command: Command, word: str) -> str | None:
    """An error may leave out an option's dashes, or name one letter of a cluster."""
    name = word.lstrip("-")
    whole = next((flag for flag in command.flags if flag.lstrip("-").lower() == name.lower() and name in flag), None)
    if whole or len(name) != 1:
        return whole
    clusters = [flag for flag in command.flags if CLUSTER.fullmatch(flag) and name in flag]
    if clusters and command.program == "find":
        return clusters[0]
    is_long = name == "-" and any(flag.startswith("--") for flag in command.flags)
    return f"-{name}" if clusters and not is_long else None


def _option(call: Call, sighting: Sighting) -> Failure | None:
    if not sighting.named("word"):  # the program printed only its usage
        return _refused(call, sighting, lambda command, _: _only_stranger(command, call.output))
    failure = _refused(call, sighting, _option_in)
    also_listed = re.findall(r", ([\w:-]+)", sighting.match.string[sighting.match.end() :].partition("\n")[0][:100])
    return failure if failure and not set(also_listed) & set(failure.head) else None


def _only_stranger(command: Command, usage: str) -> str | None:
    spelled_out = usage.replace("[no-]", "") + usage.replace("[no-]", "no-")
    strangers = [flag for flag in command.flags if not symptoms.mentions(spelled_out, flag)]
    return strangers[0] if len(strangers) == 1 and " ".join(command.head[:2]) in usage else None


def _word_in(command: Command, word: str) -> str | None:
    if word in command.argv[1:]:
        may_be_a_secret = any(map(SECRET_NAME.search, command.argv[1 : command.argv.index(word, 1)]))
        return None if may_be_a_secret and word not in command.head else word
    return next((part for part in command.argv[1:3] if word.endswith(f":{part}") or word.startswith(f"{part}:")), None)


def _value_in(command: Command, word: str) -> str | None:
    if not word:
        return "" if command.program not in BYSTANDERS else None
    return word if any(symptoms.mentions(part, word) or part == word for part in command.argv[1:]) else None


def _lacking(command: Command, word: str) -> str | None:
    is_option = is_flag(word) or not word
    return word if is_option and word not in command.flags and command.program not in BYSTANDERS else None


def _renamed(call: Call, sighting: Sighting) -> Failure | None:
    if call.state == "ok" and not symptoms.complains(call.output):
        return None
    return _refused(call, sighting, lambda command, word: _word_in(command, word) or _option_in(command, word))


def _program(call: Call, sighting: Sighting) -> Failure | None:
    if "Not Found" in sighting.match[0]:
        return None  # in capitals, it is the server's answer that the program passes on
    for command in suspects(call):
        for name in (command.words[0], command.argv[0]):
            broke_its_path = name in _ON_EVERY_MACHINE and call.tool == "Bash"
            is_prose = name.startswith("-") or f"`{name}" in call.command  # the shell runs what is in backticks
            if name and sighting.named("word") in _spellings(name) and not (broke_its_path or is_prose):
                return Failure(call, command, word=name, head=(name,))
    return None


def _spellings(program: str) -> tuple[str, ...]:
    """How an error may name a program. Windows says "Python" for `python3`."""
    expanded = resolve(program, "/") if program.startswith(("~", "$")) else program
    return program, expanded, family(program).title()


def _path(call: Call, sighting: Sighting) -> Failure | None:
    output = sighting.match.string
    if output.lower().count(sighting.wording.hint) > 2:
        return None  # several at once is a search
    start = output.rfind("\n", 0, sighting.match.start()) + 1
    line = output[start : sighting.match.end()] + output[sighting.match.end() :].partition("\n")[0]
    named = set(re.split(r"""[\s'"`\u2018\u2019:,]+""", line))
    for command in suspects(call):
        folder = resolve(command.folder, call.cwd)
        for word in (part.partition("=")[2] if is_flag(part) else part for part in reversed(command.argv[:12])):
            without_variable = _LEADING_VARIABLE.sub("", word)
            is_named = word and not named.isdisjoint((word, resolve(word, folder)))
            if without_variable != word and without_variable.startswith("/"):
                is_named = is_named or any(name.endswith(without_variable) for name in named)
            if quoted := next((name for name in named if "/" in name and f"'{name}'" in word), ""):
                return Failure(call, command, word=quoted)  # in code that the command was given
            if is_named and "*" not in word and (word != command.argv[0] or "/" in word):
                return Failure(call, command, word=word)
    return None


def _in_its_environment(call: Call, sighting: Sighting) -> Failure | None:
    """A module or variable that the code needs, whether or not the command names it."""
    name = sighting.named("word")
    if sighting.rule.blames == "variable" and not (_VARIABLE.fullmatch(name) and len(call.output) < 3000):
        return None
    runs_code = [command for command in workers(call) if command.program not in ("git", "gh")]
    if not runs_code or name.startswith((".", "/")):
        return None
    name = name.partition(".")[0]
    command = next((worker for worker in runs_code if name in " ".join(worker.words)), runs_code[0])
    is_inline = command.name[0] in INTERPRETERS and sighting.rule.blames == "module"
    return Failure(call, command, word=name, head=command.head[:1] if is_inline else ())


def _folder(call: Call, sighting: Sighting) -> Failure | None:
    command = next((command for command in workers(call) if command.program != "git"), None)
    return Failure(call, command, head=command.head[:1]) if command else None


def _identifier(call: Call, sighting: Sighting) -> Failure | None:
    name = sighting.named("word").rpartition(".")[2]
    holders = [command for command in workers(call) if name in _IDENTIFIER.findall(" ".join(command.argv))]
    in_a_heredoc = "<<" in call.command and name in _IDENTIFIER.findall(call.command)
    command = next(iter(holders or (workers(call) if in_a_heredoc else ())), None)
    return Failure(call, command, word=name) if command else None


def _route(call: Call, sighting: Sighting) -> Failure | None:
    if not (refusal := request.refusal_in(call)):
        return None
    heard = [c for c in parse(call.command) if c.program in request.EXIT_ZERO or not c.checked or call.state != "ok"]
    commands: list[Command | None] = [*heard] or [None]
    requests = [(command, made) for command in commands if (made := request.request_of(call, command))]
    if len({made.tail for _, made in requests}) != 1:
        return None  # of several routes, any may have been refused
    return Failure(call, requests[0][0], word=requests[0][1].tail, phrase=refusal[1], new=refusal[0], status=refusal[0])


def _step(call: Call, sighting: Sighting) -> Failure | None:
    working = [command for command in workers(call) if command.name[1:2] != ("add",)]
    is_failing = call.state == "error" or re.search(r"(?i)error|fail|\[warn|would|need", call.output)
    return Failure(call, working[-1]) if working and is_failing else None


def _timeout(call: Call, sighting: Sighting) -> Failure | None:
    is_terse = call.state == "error" and len(call.output) < LONGEST_ERROR
    failure = timeout(call, "") if is_terse else None
    return failure if failure and failure.rule else None


_IN_A_LINE: dict[str, Finder] = {
    "nothing": _by_pattern,
    "renamed": _renamed,
    "option": _option,
    "script": lambda call, sighting: _refused(call, sighting, _word_in),
    "subcommand": lambda call, sighting: _refused(call, sighting, _word_in),
    "value": lambda call, sighting: _refused(call, sighting, _value_in),
    "argument": lambda call, sighting: _refused(call, sighting, _value_in),
    "missing": lambda call, sighting: _refused(call, sighting, _lacking),
    "program": _program,
    "path": _path,
    "module": _in_its_environment,
    "variable": _in_its_environment,
    "folder": _folder,
    "field": _identifier,
    "column": _identifier,
    "table": _identifier,
    "route": _route,
    "step": _step,
    "timeout": _timeout,
}
