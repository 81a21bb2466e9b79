"""Gemini CLI's side of a hook run."""

from . import gemini_output

SHOWN: tuple[str, ...] = ("SessionStart", "AfterTool", "AfterAgent")

_BRACKETS = str.maketrans("<>", "\u2039\u203a")
_BRACKETS_NOTE = "(Type \u2039 and \u203a as the ASCII less-than and greater-than signs.)"


def events(payload: dict[str, object]) -> list[dict[str, object]]:
    name = payload.get("hook_event_name")
    if name == "AfterAgent":
        return [payload | {"hook_event_name": "Stop"}]
    if name == "AfterTool":
        return [payload | {"hook_event_name": "PostToolUse"} | _call(payload)]
    return [payload]


def _call(payload: dict[str, object]) -> dict[str, object]:
    """The fields in which a call differs from Claude Code's."""
    tool, arguments, response = payload.get("tool_name"), payload.get("tool_input"), payload.get("tool_response")
    if not isinstance(arguments, dict) or not isinstance(response, dict):
        return {}
    text = gemini_output.unwrap(str(response.get("llmContent") or ""))
    failure = {"hook_event_name": "PostToolUseFailure"}
    if tool == "run_shell_command":
        output, code = gemini_output.shell_result(text)
        if code:
            return {**failure, "tool_name": "Bash", "error": f"Exit code {code}\n{output}"}
        timed_out = text.startswith(gemini_output.TIMED_OUT)
        return {"tool_name": "Bash", "tool_response": {"stdout": output, "stderr": "", "timedOutAfterMs": timed_out}}
    if response.get("error"):
        return {**failure, "tool_name": gemini_output.tool_name(str(tool)), "error": text}
    if tool == "activate_skill":
        return {"tool_name": "Skill", "tool_response": {"commandName": arguments.get("name")}}
    return {"tool_name": gemini_output.tool_name(str(tool)), "tool_response": "" if tool == "read_file" else text}


def as_text(context: str, event: object) -> str:
    """Gemini CLI turns angle brackets into HTML entities, and at a session's start it attaches each `@path`."""
    first, *rest = context.split("<")
    text = first + "".join(map(_after_bracket, rest))
    if "<" in text or ">" in text:
        text = f"{text.translate(_BRACKETS)}\n{_BRACKETS_NOTE}"
    if event == "SessionStart":
        text = text.replace("\\@", "@").replace("@", "\\@")
    return text


def _after_bracket(text: str) -> str:
    """The placeholder `<name>` is written `NAME`. Any other bracket is put back."""
    name, closed, after = text.partition(">")
    if closed and name.replace("-", "_").isidentifier():
        return name.upper() + after
    return f"<{text}"


def is_headless(payload: dict[str, object]) -> bool:
    return False  # a headless run prints the message on standard error


def count(lines: list[bytes], tally: dict[str, int]) -> None:
    """A model's message is written again at each change, so this counts the results, which are written once."""
    for line in lines:
        if b'"type":"user"' in line[:200]:
            results = line.count(b'{"functionResponse":')
            tally["calls"] += results
            tally["results"] += results
            failures = (b"\\nExit Code: ", b'"response":{"error":', gemini_output.TIMED_OUT.encode())
            tally["errors"] += sum(map(line.count, failures))


def has_subagents(transcript: str, chunk: bytes) -> bool:
    return b'"name":"invoke_agent"' in chunk
