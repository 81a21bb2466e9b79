"""How Codex words the end of a command, in each of its versions."""

import re
from dataclasses import dataclass
from typing import Any

from analyzer.clients import lines
from analyzer.clients.events import State
from analyzer.clients.reader import text_at
from analyzer.model import Json

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)
_DECLINED = re.compile(r"aborted by user|rejected by user|Rejected\(|blocked by (?:policy|PreToolUse)|approval policy")
_SANDBOX_DENIED = re.compile(r"Sandbox\(?Denied.*?exit_code: (-?\d{1,10})", re.S)
_DEBUG_OUTPUT = re.compile(r'aggregated_output: StreamOutput \{ text: \\*"(.*?)\\*", truncated_after_lines', re.S)
_TIMED_OUT = re.compile(r"command timed out after")
_NEVER_STARTED = ("failed to parse function arguments", "unsupported call", "exec_command failed", "execution error")

_SCRIPT = re.compile(r"Script (completed|failed|terminated|running with cell ID (\w+))\n.*?Output:\n", re.S)
_PRINTED_PROCESS = re.compile(r"\n?^session(?:[ _]?id)?[=: ]+(\d+)\s*\Z", re.I | re.M)
_PRINTED_EXIT = re.compile(r"\n?^exit(?:[ _]?code)?[=: ]+(\d{1,3})\s*\Z", re.I | re.M)
_CUT_RESULT = re.compile(r'\{"chunk_id":"\w+",[^{]{0,200}?"(exit_code|session_id)":(-?\d{1,10}),[^{]{0,200}?"output":"')
_SHELL_GAVE_UP = re.compile(r"^\S*sh:(?: line)? ?\d*:.*(?:not found|no matches found).*\s*\Z", re.M)


@dataclass
class Result:
    state: State  # "pending" while the command runs on
    output: str = ""
    exit: int | None = None  # None where the transcript does not say
    process: str = ""  # by which a running command is polled


@dataclass
class ScriptEnd:
    status: str  # completed, failed, terminated or running
    cell: str  # by which a running script is waited for
    printed: list[str]


def exited(code: int, output: str) -> Result:
    if code == 124 or (code and _TIMED_OUT.match(output)):
        return Result("timeout", output, code)
    return Result("error" if code else "ok", output, code)


def of_item(item: Json) -> Result:
    """The record that Codex itself makes of a command's end."""
    output, code = text_at(item, "aggregated_output"), item.get("exit_code")
    if item.get("status") == "declined" or not isinstance(code, int):
        return Result("declined", output)
    if code == -1 and not output.startswith("Failed to create"):
        return Result("background", output)  # it was still running when Codex left
    return exited(code, output)


def of_mcp_item(item: Json) -> tuple[bool, Any]:
    """Whether an MCP tool failed, and the content of its answer."""
    result = item.get("result") or {}
    if error := item.get("error") or result.get("Err"):
        return True, error if isinstance(error, str) else text_at(error, "message")
    answer = result.get("Ok") or result
    return bool(answer.get("isError")), answer.get("content")


def of_output(text: str) -> Result | None:
    """What the model was told of a direct call. None if that says nothing of how it ended."""
    if text.startswith('{"output"') and (decoded := lines.decode(text.encode())) and "metadata" in decoded[0]:
        return exited(int(decoded[0]["metadata"]["exit_code"]), text_at(decoded[0], "output"))
    header, has_output, output = text.partition("\nOutput:\n")
    if has_output and (running := _RUNNING.search(header)):
        return Result("pending", output, process=running[1])
    if has_output and (code := _EXIT.search(header)):
        return exited(int(code[1]), output)
    return of_refusal(text)


def of_refusal(text: str) -> Result | None:
    """The end of a call that Codex did not let run its course."""
    if text.startswith("exec_command failed") and (denied := _SANDBOX_DENIED.search(text)):
        output = _DEBUG_OUTPUT.search(text)
        return exited(int(denied[1]) or 1, re.sub(r"\\+n", "\n", output[1]) if output else text)
    if _DECLINED.search(text, 0, 200) or (text.startswith("exec_command failed") and "Rejected(" in text):
        return Result("declined", text)
    if text.startswith((*_NEVER_STARTED, "apply_patch verification failed")):
        return Result("error", text, 1)
    return None


def script_end(output: Any) -> ScriptEnd | None:
    first, *rest = [text_at(part, "text") for part in output] if isinstance(output, list) else [output]
    header = _SCRIPT.match(first)
    if not header:
        return None
    printed = [first[header.end() :], *rest] if header.end() < len(first) else rest
    return ScriptEnd(header[1].partition(" ")[0], header[2] or "", printed)


def of_script(printed: list[str], commands: int) -> list[Result] | None:
    """The result of each of a script's commands, from what the script chose to print. None if they are not apart."""
    whole: list[Result] = []
    for text in printed:
        if found := _printed_results(text):
            whole += found
        elif whole and not whole[-1].output and commands == 1:  # the output was printed after the other fields
            whole[-1].output = text
    if len(whole) == commands:
        return whole
    texts = [text for text in printed if text != "{}"]  # which is what an edit or a plan gives back
    if commands == 1:
        return [whole[-1] if whole else _of_bare_output("\n".join(texts))]
    return [_of_bare_output(text) for text in texts] if len(texts) == commands and not whole else None


def _printed_results(text: str) -> list[Result]:
    if '"exit_code"' not in text and '"session_id"' not in text:
        return []
    if decoded := lines.decode(f'{{"value":{text}}}'.encode()):
        return _results_in(decoded[0], depth=4)
    cut = _CUT_RESULT.search(text, 0, 600)  # a long result loses its middle, and is JSON no more
    if not cut:
        return []
    return _results_in({cut[1]: int(cut[2]), "output": text[cut.end() : -2].replace("\\n", "\n")}, depth=1)


def _results_in(value: Any, depth: int) -> list[Result]:
    if not depth or not isinstance(value, dict | list):
        return []
    if isinstance(value, dict) and ("chunk_id" in value or "output" in value):
        if isinstance(value.get("exit_code"), int):
            return [exited(value["exit_code"], text_at(value, "output"))]
        if value.get("session_id"):
            return [Result("pending", text_at(value, "output"), process=str(value["session_id"]))]
    inner = value.values() if isinstance(value, dict) else value
    return [result for item in inner for result in _results_in(item, depth - 1)]


def _of_bare_output(text: str) -> Result:
    tail = max(len(text) - 500, 0)
    if process := _PRINTED_PROCESS.search(text, tail):
        return Result("pending", text[: process.start()], process=process[1])
    if code := _PRINTED_EXIT.search(text, tail):
        return exited(int(code[1]), text[: code.start()])
    if _SHELL_GAVE_UP.search(text, tail):
        return exited(127 if "command not found" in text[tail:] else 1, text)
    return Result("ok", text)
