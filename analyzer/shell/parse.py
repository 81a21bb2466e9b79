"""A command line to its simple commands."""

import re
from functools import cache, lru_cache
from posixpath import join, normpath

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from analyzer.shell.command import Command
from analyzer.shell.programs import CHANGE_FOLDER

MOST_COMMANDS = 200  # of one line; the rest are not looked at

_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.S)
_OPERATOR = re.compile(r"&&|\|\||\||;|(?<![<>])&(?!>)|(?<!\\)\n")
_SILENCED = re.compile(r"(?:2|&)> ?/dev/null|> ?/dev/null 2>&1")
_PATH_VARIABLE = re.compile(r"""(?:^|[;\n]|&&) *(\w{1,40})=(["']?)([\w.~@+${}-]*/[\w./~@+-]{1,300})\2 *(?=[;\n]|&&)""")
_COMMAND_VARIABLE = re.compile(r"""(?:^|[;\n]|&&) *(\w{1,40})=(["'])(\w+ [\w./~@+${} -]{1,300})\2 *(?=[;\n]|&&)""")
_VARIABLE_USE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_IN_A_SHELL = re.compile(r"(?:/bin/)?(?:ba|z)?sh -l?c '([^']+)'")
_QUERY = "[(command) (declaration_command)] @command [(if_statement) (case_statement) (function_definition)] @branch"


@cache
def _grammar() -> tuple[Parser, Query]:
    bash = Language(tree_sitter_bash.language())
    return Parser(bash), Query(bash, _QUERY)


@lru_cache(maxsize=1024)
def parse(line: str) -> tuple[Command, ...]:
    """The commands in the order written, those inside `$(...)` included. Tell them apart by `position`."""
    if not line:
        return ()
    if inner := _IN_A_SHELL.fullmatch(line):
        return parse(inner[1])
    source = line.encode(errors="replace")
    parser, query = _grammar()
    found = QueryCursor(query).captures(parser.parse(source).root_node)
    nodes = sorted(found.get("command", []), key=lambda node: (node.start_byte, -node.end_byte))
    branches = [node.byte_range for node in found.get("branch", [])]
    settings = [*_PATH_VARIABLE.findall(line), *_COMMAND_VARIABLE.findall(line)] if "$" in line else []
    paths = {name: path for name, _, path in settings}

    commands: list[Command] = []
    last_outer, outer_end, folder = None, 0, ""
    for node in nodes:
        if not (command := _command(node, source, folder, paths)):
            continue
        command.position = len(commands)
        commands.append(command)
        if branches and command.position < MOST_COMMANDS:
            command.conditional = any(start < node.start_byte < end for start, end in branches)
        if node.start_byte < outer_end:  # it stands inside the last one, as in `$(...)`
            command.checked = False
            continue
        if last_outer:
            _join(last_outer, source[outer_end : node.start_byte])
        last_outer, outer_end = command, node.end_byte
        if command.words[0] in CHANGE_FOLDER and len(command.words) == 2:
            folder = normpath(join(folder, command.words[1]))
    if last_outer:
        _join(last_outer, source[outer_end:].strip().rstrip(b";"))
    _mark_unchecked(commands)
    return tuple(commands[:MOST_COMMANDS])


def _mark_unchecked(commands: list[Command]) -> None:
    """A line's exit status speaks only for its last chain of `&&`."""
    is_in_last_chain = True
    for command in reversed(commands):
        is_in_last_chain = is_in_last_chain and command.then in ("", "&&")
        command.checked &= is_in_last_chain


def _command(node: Node, source: bytes, folder: str, paths: dict[str, str]) -> Command | None:
    """`paths` are the variables that the same line sets to a path or a command. They are filled in."""
    typed: list[str] = []
    env: list[str] = []
    for child in node.children:
        text = source[child.start_byte : child.end_byte].decode(errors="replace")
        if child.type == "variable_assignment" and not typed:
            env.append(unquote(text))
        elif text and not child.type.endswith("redirect"):
            typed.append(text)
    words = [unquote(word) for word in typed]
    if paths:
        words = [_VARIABLE_USE.sub(lambda use: paths.get(use[1] or use[2], use[0]), word) for word in words]
        if typed and typed[0].startswith("$") and " " in words[0]:  # the shell splits it
            words[:1] = typed[:1] = words[0].split()
    return Command(tuple(words), tuple(typed), tuple(env), folder) if typed else None


def _join(command: Command, gap: bytes) -> None:
    """Read what lies between a command and the next: redirections, then an operator."""
    text = gap.decode(errors="replace")
    operator = _OPERATOR.search(text)
    command.then = operator[0].replace("\n", ";") if operator else ""
    command.quiet = bool(_SILENCED.search(text, 0, operator.start() if operator else len(text)))


def unquote(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    return _QUOTED.sub(lambda part: part[1] or (part[2] or "").replace('\\"', '"') or part[3] or "", word)
