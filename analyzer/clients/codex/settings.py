"""Our hooks in Codex's hooks.json, and whether the user has approved them. The approval is only ever read."""

import json
import re
from hashlib import sha256
from pathlib import Path

from analyzer.clients.codex import locate
from analyzer.clients.hook_command import Launcher
from analyzer.clients.hook_file import HookFile, group, hooks_of, is_ours
from analyzer.errors import UserError
from analyzer.model import Json

# A change to any of these makes Codex ask for approval again. It allows 3 seconds at most at a session's end.
TIMEOUTS = {"SessionStart": 10, "SubagentStart": 10, "PostToolUse": 10, "Stop": 10, "Interrupt": 3, "SessionEnd": 3}
MATCHERS = {"PostToolUse": "Bash|mcp__.*"}

_TOP_LEVEL_KEYS = ("hooks", "description")


def hook_file() -> HookFile:
    launcher = Launcher(locate.folder(), "codex")
    groups = {event: group(launcher.command(), timeout, MATCHERS.get(event, "")) for event, timeout in TIMEOUTS.items()}
    return HookFile(locate.folder() / "hooks.json", groups, launcher)


def obstacle() -> str:
    file, config_path = hook_file(), locate.folder() / "config.toml"
    settings, config = file.load(), _config(config_path)
    if unknown := [key for key in settings if key not in _TOP_LEVEL_KEYS]:
        return f'Codex ignores all of {file.path}, because it does not know the key "{unknown[0]}". Remove that key.'
    features = _table(config, "features")
    if features.get("hooks", features.get("codex_hooks")) is False:
        return f"Hooks are switched off under [features] in {config_path}. Remove that line."
    states = _table(_table(config, "hooks"), "state")
    unapproved = []
    for event, place, digest in _our_hooks(settings):
        state = _table(states, f"{file.path}:{place}") or _table(states, f"{file.path.resolve()}:{place}")
        if state.get("enabled") is False:
            return f"The {event} hook is switched off in {config_path}. Switch it on with /hooks in Codex."
        if state.get("trusted_hash") != digest:
            unapproved.append(event)
    if not unapproved:
        return ""
    which = "the hooks" if len(unapproved) >= len(TIMEOUTS) else f"the hooks for {', '.join(unapproved)}"
    return f'Codex skips {which} until you approve them. Start `codex`, and trust them under "Hooks need review".'


def _our_hooks(settings: Json) -> list[tuple[str, str, str]]:
    """Each one's event, with the place and the digest under which Codex records its approval."""
    found = []
    for event in TIMEOUTS:
        name = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        for number, one in enumerate((settings.get("hooks") or {}).get(event) or []):
            for index, hook in enumerate(hooks_of(one)):
                if is_ours(hook):
                    identity = one | {"event_name": name, "hooks": [{"async": False} | hook]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                    digest = sha256(text.encode(errors="replace")).hexdigest()
                    found.append((event, f"{name}:{number}:{index}", f"sha256:{digest}"))
    return found


def _config(path: Path) -> Json:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid UTF-8 TOML: {error}. Correct it first.") from None


def _table(table: Json, key: str) -> Json:
    inner = table.get(key)
    return inner if isinstance(inner, dict) else {}
