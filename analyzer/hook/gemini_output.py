"""How Gemini CLI names its tools and words their results. Its hook and the reader of its chats both need this."""

_OPENING, _CLOSING = "<untrusted_context>\n", "\n</untrusted_context>"
_TRAILERS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")

TIMED_OUT = "Command was automatically cancelled"

_TOOLS = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "replace": "Edit",
    "write_file": "Write",
    "activate_skill": "Skill",
    "invoke_agent": "Agent",
}


def tool_name(name: str) -> str:
    """What the rest of skillmend calls a tool: `mcp_server_tool` is `mcp__server__tool`."""
    if name.startswith("mcp_"):
        return name.replace("_", "__", 2)
    return _TOOLS.get(name, name)


def unwrap(text: str) -> str:
    """What the tool said, without the client's tags or what hooks added."""
    if _CLOSING in text:
        return text.rpartition(_CLOSING)[0].removeprefix(_OPENING)
    return text.partition("\n\n<hook_context>")[0]


def shell_result(text: str) -> tuple[str, int]:
    """A command's output and exit code. Only the last lines tell the code: the output may hold the same words."""
    fields = {}
    for name in reversed(_TRAILERS):
        before, _, last = text.rpartition("\n")
        if last.startswith(f"{name}: ") and (name != "Error" or last == "Error: (none)"):
            text, fields[name] = before, last.partition(": ")[2]
    if text.startswith("Command: "):  # older versions begin with the command and its folder
        text = text.partition("\nDirectory: ")[2].partition("\n")[2]
    output = text.removeprefix("Output: ")
    code, signal = _number(fields.get("Exit Code", "")), _number(fields.get("Signal", ""))
    if signal and not code:
        code = 128 + signal
    return ("" if output == "(empty)" else output), code


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0
