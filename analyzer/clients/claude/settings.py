"""Claude Code's settings: our hooks in them, our plugin, and the switches that stop either."""

import os
import sys
from pathlib import Path

from analyzer.clients import hook_command, json_text
from analyzer.clients.claude import locate
from analyzer.clients.hook_file import HookFile, group
from analyzer.hook import dispatch, places
from analyzer.model import Json

EVENTS = (*dispatch.ADVISED, *dispatch.STOPS)
MATCHERS = {"PostToolUse": "WebFetch|Skill|mcp__.*"}  # shell calls come with PostToolBatch, which always fires
TIMEOUT = 10  # seconds

MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")


def path() -> Path:
    return locate.folder() / "settings.json"


def hook_file() -> HookFile:
    command = hook_command.direct("claude")
    return HookFile(path(), {event: group(command, TIMEOUT, MATCHERS.get(event, "")) for event in EVENTS})


def plugin_is_enabled() -> bool:
    for file in _by_precedence():
        plugins = json_text.peek(file).get("enabledPlugins")
        if isinstance(plugins, dict) and (
            ours := [on for name, on in plugins.items() if name.startswith("skillmend@")]
        ):
            return any(ours)
    return False


def runs_from_plugin() -> bool:
    """Whether this program is the one that the plugin built, which goes when the plugin goes."""
    return Path(sys.prefix).resolve().is_relative_to((locate.folder() / "plugins" / "data").resolve())


def obstacle() -> str:
    managed = _managed()
    file, value = _deciding("disableAllHooks", _by_precedence())
    if value:
        fix = "Ask your administrator to allow hooks." if file in managed else "Remove it."
        return f'"disableAllHooks" is set in {file}, so no hook runs. {fix}'
    file, value = _deciding("allowManagedHooksOnly", managed)
    if value and not any(HookFile(one, {}).commands() for one in managed if json_text.peek(one)):
        return (
            f'"allowManagedHooksOnly" is set in {file}, so your own hooks do not run. Ask your administrator to add '
            "them there, or run `skillmend replay` now and then."
        )
    file, value = _deciding("strictPluginOnlyCustomization", managed)
    if (value is True or (isinstance(value, list) and "hooks" in value)) and hook_file().registered():
        return (
            f'"strictPluginOnlyCustomization" is set in {file}, so only a plugin\'s hooks run. '
            "Run `skillmend uninstall --client claude`, and install skillmend as a plugin."
        )
    return ""


def _deciding(key: str, files: list[Path]) -> tuple[Path | None, object]:
    """The first file that has a setting, with its value."""
    for file in files:
        settings: Json = json_text.peek(file)
        if key in settings:
            return file, settings[key]
    return None, None


def _managed() -> list[Path]:
    drop_ins = sorted(MANAGED.glob("managed-settings.d/*.json"), reverse=True)
    return [locate.folder() / "remote-settings.json", *drop_ins, MANAGED / "managed-settings.json"]


def _by_precedence() -> list[Path]:
    """The files that hold for a session in the current folder, the strongest first."""
    folders = dict.fromkeys([os.getcwd(), places.checkout_of(os.getcwd()) or os.getcwd()])
    project = [Path(one, ".claude", name) for one in folders for name in ("settings.local.json", "settings.json")]
    return [*_managed(), *project, path()]
