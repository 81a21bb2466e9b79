"""Our hooks in Gemini CLI's settings.json, and the switches that stop them."""

import os
import sys
from pathlib import Path

from analyzer.clients import json_text
from analyzer.clients.gemini import locate
from analyzer.clients.hook_command import Launcher
from analyzer.clients.hook_file import HookFile, group

EVENTS = ("SessionStart", "AfterTool", "AfterAgent", "SessionEnd")
MATCHERS = {"AfterTool": "run_shell_command|activate_skill|read_file|mcp_.*"}
TIMEOUT = 10_000  # milliseconds
NAME = "skillmend"  # what the terminal shows while a hook runs

_SYSTEM = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


def hook_file() -> HookFile:
    """The client fills in each `$NAME` in its settings, so the command that needs one lives in a launcher."""
    launcher = Launcher(locate.folder(), "gemini")
    groups = {event: group(launcher.command(), TIMEOUT, MATCHERS.get(event, ""), name=NAME) for event in EVENTS}
    return HookFile(locate.folder() / "settings.json", groups, launcher, comments=True)


def obstacle() -> str:
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
    switched_on = False  # by a file that outranks those still to come
    for file in (system, Path.cwd() / ".gemini/settings.json", hook_file().path):
        switches = json_text.peek(file, comments=True).get("hooksConfig")
        if not isinstance(switches, dict):
            continue
        if switches.get("enabled") is False and not switched_on:
            return f'"hooksConfig.enabled" is false in {file}, so no hook runs. Remove it.'
        if isinstance(disabled := switches.get("disabled"), list) and NAME in disabled:
            return f'"hooksConfig.disabled" names {NAME} in {file}. Run `/hooks enable {NAME}` in Gemini CLI.'
        switched_on = switched_on or switches.get("enabled") is True
    return ""
