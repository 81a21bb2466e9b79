"""What the model asks Codex to do: in a direct call, or in a script of JavaScript that calls the same tools."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from analyzer.clients.reader import required, text_at
from analyzer.model import Json

SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")

_MOST_SOURCE = 200_000  # characters of a script that are read
_MOST_ROUNDS = 50
_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
# Strings, escapes and comments are matched only to pass over them.
_TOOL_CALL = re.compile(rf"{_STRING}|\\.|//[^\n]*|\btools\.(?P<tool>\w+)\(\s*", re.S)
_LIST = rf"""\[(?:{_STRING}|[^\[\]"'`])*+\]"""
_CONSTANT = re.compile(rf"\bconst\s+(\w+)\s*=\s*({_STRING}|{_LIST})\s*[;\n]", re.S)
_FIELD = re.compile(
    rf"""\s*["']?(?P<key>\w+)["']?\s*(?::\s*(?P<value>{_STRING}|{_LIST}|[\w.]+))?\s*(?P<end>[,}}])""", re.S
)
_LOOP = re.compile(
    r"(?:\b(?P<mapped>\w+)\.map\(\s*(?:async\s*)?\(?(?P<parameter>\w+)|\bconst (?P<item>\w+) of (?P<listed>\w+))[^;]*\Z"
)
_INSERTED = re.compile(r"(?<!\\)\$\{([^}]{0,200})\}")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_PATCHED = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+?)(?=\\n|[\n\"`]|\Z)")


@dataclass
class Action:
    """One thing that was asked for, under the name that the rest of skillmend has for its tool."""

    tool: str
    input: Json
    folder: str = ""  # as given, so perhaps relative


@dataclass
class Poll:
    """A look at a command that is still running."""

    process: str


UNKNOWN = Poll("")  # a computed command, which still takes its place among the results


def of_call(name: str, arguments: Json) -> list[Action | Poll]:
    if name == "write_stdin":
        return [Poll(str(arguments.get("session_id")))]
    if name == "apply_patch":
        return list(_edits(text_at(arguments, "input")))
    command = arguments.get("cmd") or arguments.get("command")
    if name in SHELLS and command:
        if isinstance(command, list) and command[0] == "apply_patch":
            return list(_edits(command[-1]))
        folder = text_at(arguments, "workdir") or text_at(arguments, "working_directory")
        return [shell_action(command_line(command), folder, outside_sandbox=_leaves_sandbox(arguments))]
    return [Action(name, arguments)]


def of_script(source: str) -> list[Action | Poll]:
    """The commands, polls and edits that a script spells out. Those that it computes are known only once they ran."""
    source = source[:_MOST_SOURCE]
    constants = {name: _value(written, {}) for name, written in _CONSTANT.findall(source)}
    found: list[Action | Poll] = []
    patched = False
    for match in _TOOL_CALL.finditer(source):
        tool = match["tool"]
        if tool == "apply_patch" and not patched:
            patched = True
            found += _edits(source)
        elif tool == "write_stdin" or tool in SHELLS:
            for names in _each_round(source[max(match.start() - 200, 0) : match.start()], constants):
                arguments = _object(source, match.end(), names)
                is_spelled_out = tool == "write_stdin" or arguments.get("cmd") or arguments.get("command")
                found += of_call(tool, arguments) if is_spelled_out else [UNKNOWN]
    return found


def shell_action(command: str, folder: str, *, outside_sandbox: bool) -> Action:
    unsandboxed = {"dangerouslyDisableSandbox": True} if outside_sandbox else {}
    return Action("Bash", {"command": command, **unsandboxed}, folder)


def script_leaves_sandbox(source: str) -> bool:
    return "require_escalated" in source or "with_additional_permissions" in source


def command_line(command: Any) -> str:
    """The line that the model wrote, without the shell that Codex put around it."""
    if not isinstance(command, list):
        return required(command)
    if len(command) == 3 and command[1] in ("-c", "-lc"):
        return required(command[2])
    return shlex.join(command)


def _leaves_sandbox(arguments: Json) -> bool:
    wider = arguments.get("sandbox_permissions") not in (None, "use_default")
    return wider or arguments.get("with_escalated_permissions") is True


def _edits(patch: str) -> list[Action]:
    files = dict.fromkeys(_PATCHED.findall(patch))
    return [Action("Write" if verb == "Add" else "Edit", {"file_path": path.strip()}) for verb, path in files]


def _each_round(before: str, constants: Json) -> list[Json]:
    """The known names for each time that a call is made: once, or once for each item of a list that it loops over."""
    loop = _LOOP.search(before)
    items = constants.get(loop["mapped"] or loop["listed"]) if loop else None
    if not loop or not isinstance(items, list):
        return [constants]
    return [constants | {loop["parameter"] or loop["item"]: item} for item in items[:_MOST_ROUNDS]]


def _object(source: str, at: int, names: Json) -> Json:
    """The fields of the object literal at this place, as far as their values are written out."""
    fields: Json = {}
    if not source.startswith("{", at):
        return fields
    at += 1
    while field := _FIELD.match(source, at):
        if (value := _value(field["value"] or field["key"], names)) is not None:
            fields[field["key"]] = value
        if field["end"] == "}":
            return fields
        at = field.end()
    if script_leaves_sandbox(source):  # it may be among the fields that were not reached
        fields["sandbox_permissions"] = "require_escalated"
    return fields


def _value(written: str, names: Json) -> Any:
    """What a literal or a known name stands for. None if it takes running the script to tell."""
    if written in names:
        return names[written]
    if written[0] == "[":
        is_plain = not re.sub(rf"{_STRING}|[\s,]", "", written[1:-1], flags=re.S)
        items = [_value(item, names) for item in re.findall(_STRING, written, re.S)]
        return items if is_plain and None not in items else None
    if written[0] in "\"'`":
        pieces: list[Any] = _INSERTED.split(written[1:-1]) if written[0] == "`" else [written[1:-1]]
        pieces[::2] = [_ESCAPE.sub(_unescape, piece) for piece in pieces[::2]]
        pieces[1::2] = [names.get(name) for name in pieces[1::2]]
        if not all(isinstance(piece, str) for piece in pieces):
            return None
        return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins an emoji's halves
    try:
        return json.loads(written)
    except ValueError, RecursionError:
        return None


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
