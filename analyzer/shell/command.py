"""One simple command, with its wrappers peeled off and its name told from its arguments."""

import re
from dataclasses import dataclass, field
from posixpath import join

from analyzer.shell import programs, vocabulary

Words = tuple[str, ...]

SUBCOMMAND = re.compile(r"(?![a-z]{5,}\d+$)[a-z][a-zA-Z0-9]{0,19}(?:[-:_][a-zA-Z0-9]{1,20}){0,4}")
SCRIPT = re.compile(r"[^\s-]\S*\.(?:pyz?|[cm]?[jt]sx?|(?:ba|z)?sh|rb|pl|php|ps1)|\S*(?:artisan|console)")
# What follows such a program or subcommand may be a credential, however much it looks like a subcommand.
_TAKES_A_SECRET = re.compile(r"log-?[io]n|sign-?in|unlock|unseal|crypt|pass(?:w|phrase|$)|authenticate|verify|otp")
CLUSTER = re.compile(r"-[A-Za-z]{2,8}")  # short options written as one
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


@dataclass(slots=True, eq=False)
class Command:
    words: Words  # without quotes
    typed: Words = ()  # the same words as written
    env: Words = ()  # NAME=value, set for this command
    folder: str = ""  # where the `cd`s before it lead
    then: str = ""  # the operator that follows it
    checked: bool = True  # its failure would fail the whole command line
    conditional: bool = False  # it stands in a branch or function, and may not have run
    quiet: bool = False  # its errors are thrown away
    position: int = 0  # among the commands of its line
    wrapper: Words = field(init=False)  # such as `uv run`
    argv: Words = field(init=False)  # what the wrapper runs
    head: Words = field(init=False)  # the program as typed, then its script or subcommands
    name: Words = field(init=False)  # the head without folders or versions, so that two spellings are equal
    program: str = field(init=False)

    def __post_init__(self) -> None:
        start = _wrapped(self.words)
        self.wrapper, self.argv = self.words[:start], self.words[start:]
        self.program = self.argv[0].rpartition("/")[2]
        self.head = _head(self.argv)
        self.name = tuple(map(programs.family, self.head))
        for word in self.argv if self.program in programs.TAKE_A_FOLDER else ():
            if word.startswith(programs.FOLDER_OPTIONS) and (flag := word.partition("=")[0]) in programs.FOLDER_OPTIONS:
                self.folder = join(self.folder, self.value_of(flag) or "")
                break

    @property
    def flags(self) -> list[str]:
        return [word.partition("=")[0] for word in self.argv[1:] if is_flag(word)]

    @property
    def operands(self) -> list[str]:
        """The other arguments, flags' values among them."""
        return [word for word in self.argv[1:] if word not in self.head and not word.startswith("-")]

    @property
    def is_probe(self) -> bool:
        """It asks about a program rather than using it."""
        program, arguments = self.program, self.argv[1:]
        if program in programs.PROBES or self.argv[:2] in (("command", "-v"), ("command", "-V")):
            return True
        if "--help" in self.argv or self.head[1:2] == ("help",) or self.argv[len(self.head) :] == ("-h",):
            return True
        if arguments == ("-v",):  # for most other programs, it means "verbose"
            return program in programs.INTERPRETERS or program in programs.ONE_LEVEL
        lists_scripts = program in programs.RUN_SCRIPTS and arguments in programs.LIST_SCRIPTS
        return lists_scripts or self.argv[-1] == "--version"

    def value_of(self, flag: str) -> str | None:
        """What follows a flag, unless that is another flag."""
        for word, following in zip(self.argv, (*self.argv[1:], "-"), strict=True):
            if word.startswith(f"{flag}="):
                return word[len(flag) + 1 :]
            if word == flag:
                return None if following.startswith("-") else following
        return None


def is_flag(word: str) -> bool:
    return word.startswith("-") and word.lstrip("-")[:1].isalpha()


def _wrapped(words: Words) -> int:
    """Where the command that the wrappers run begins."""
    start = 0
    while start < len(words) - 1:
        first = programs.family(words[start])
        if first in programs.WRAPPERS:
            at = start + 1
        elif (first, words[start + 1]) in programs.RUNNERS:
            at = start + 2
            if first == "mise" and "--" in words[at : at + 4]:  # as in `mise exec node@20 -- node`
                at = words.index("--", at)
        else:
            break
        # The wrapper's own arguments are options, numbers and settings.
        while at < len(words) and (words[at][:1] in "-0123456789" or ASSIGNMENT.match(words[at])):
            at += 2 if words[at] in programs.WRAPPER_OPTIONS else 1
        if at >= len(words):
            break
        start = at
    return start


def _is_verb(program: str, word: str) -> bool:
    """After an unknown program's subcommand comes another, or an argument that may be a secret."""
    known = program in programs.ONE_LEVEL or program in programs.TWO_LEVELS
    return known or not vocabulary.KNOWN.isdisjoint(re.split("[-:_]", word))


def _head(argv: Words) -> Words:
    """The program, its script, and as many subcommands as such a program is taken to have."""
    head, program, rest = [argv[0]], programs.family(argv[0]), iter(argv[1:12])
    if program in programs.INTERPRETERS or (program == "bun" and argv[1:] and SCRIPT.fullmatch(argv[1])):
        if len(argv) < 2 or not SCRIPT.fullmatch(argv[1]):
            return (argv[0],)
        head.append(next(rest))
        program = "script"
    elif program in programs.SYSTEM or program in programs.FLAT:
        return (argv[0],)
    depth = len(head) + (1 if program in programs.ONE_LEVEL else 2)
    for word in rest:
        if len(head) == depth or _TAKES_A_SECRET.search(head[-1].rpartition("/")[2]):
            break
        if word.startswith("-") and head[1:] in ([], ["run"]) and program in programs.ONE_LEVEL:
            if word in programs.GLOBAL_OPTIONS:  # as in `git -C web status`
                next(rest, None)
        elif SUBCOMMAND.fullmatch(word) and (len(head) < depth - 1 or _is_verb(program, word)):
            head.append(word)
            if len(head) == 2 and (program, word) in programs.GROUPS:
                depth += 1
        else:
            break
    return tuple(head)
