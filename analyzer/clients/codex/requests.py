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
_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_TOOL_CALL = re.compile(rf"{_STRING}|//[^\n]*|\btools\.(?P<tool>\w+)\(\s*", re.S)
_CONSTANT = re.compile(rf"\b(?:const|let|var)\s+(\w+)\s*=\s*({_STRING})\s*[;\n]", re.S)
_FIELD = re.compile(
    rf"""\s*["']?(?P<key>\w+)["']?\s*(?::\s*(?P<value>{_STRING}|[\w.]+|\[(?:{_STRING}|[^\]"'`])*+\]))?\s*(?P<end>[,}}])""",
    re.S,
)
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
    constants = dict(_CONSTANT.findall(source))
    found: list[Action | Poll] = []
    patched = False
    for match in _TOOL_CALL.finditer(source):
        tool = match["tool"]
        if tool == "apply_patch" and not patched:
            patched = True
            found += _edits(source)
        elif tool == "write_stdin" or tool in SHELLS:
            arguments = _object(source, match.end(), constants)
            if tool == "write_stdin" or arguments.get("cmd") or arguments.get("command"):
                found += of_call(tool, arguments)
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


def _object(source: str, at: int, constants: dict[str, str]) -> Json:
    """The fields of the object literal at this place, as far as their values are written out."""
    fields: Json = {}
    if not source.startswith("{", at):
        return fields
    at += 1
    while field := _FIELD.match(source, at):
        written = field["value"] or field["key"]
        if (value := _value(constants.get(written, written))) is not None:
            fields[field["key"]] = value
        if field["end"] == "}":
            return fields
        at = field.end()
    if script_leaves_sandbox(source):  # it may be among the fields that were not reached
        fields["sandbox_permissions"] = "require_escalated"
    return fields


def _value(written: str) -> Any:
    if written[0] == "`" and re.search(r"(?<!\\)\$\{", written):
        return None
    if written[0] in "\"'`":
        text = _ESCAPE.sub(_unescape, written[1:-1])
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji
    try:
        return json.loads(written)
    except (ValueError, RecursionError):
        return None


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
