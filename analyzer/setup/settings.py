"""Our hooks in Claude Code's settings.json. Everything else in the file stays."""

import json
import os
import re
import shlex
import stat
import sys
from pathlib import Path

from analyzer import files
from analyzer.errors import UserError
from analyzer.hook import dispatch, places
from analyzer.model import Json

SILENCER = " 2>/dev/null || true # skillmend"  # ends each of our commands, and so marks it
EVENTS = (*dispatch.ADVISED, *dispatch.STOPS)
MATCHERS = {"PostToolUse": "Bash|PowerShell|WebFetch|Skill|mcp__.*"}
TIMEOUT = 10  # seconds

ENTRY = Path(dispatch.__file__).with_name("entry.py")


def path() -> Path:
    return Path(places.claude_folder(), "settings.json")


def backup_path() -> Path:
    return path().with_name("settings.json.before-skillmend")


def command() -> str:
    """A shell command that is silent and exits 0 even with Python or the script gone: exit 2 would block the agent."""
    home = shlex.quote(places.home())
    where = f"SKILLMEND_HOME=${{SKILLMEND_HOME:-{home}}} " if os.environ.get("SKILLMEND_HOME") else ""
    return f"{where}{shlex.join([sys.executable, '-I', '-S', str(ENTRY)])}{SILENCER}"


def load() -> Json:
    return _parse(_read(path()))


def registered(settings: Json) -> dict[str, list[str]]:
    """Our commands, by event."""
    found = {
        event: [hook["command"] for group in groups for hook in _hooks(group) if _is_ours(hook)]
        for event, groups in (settings.get("hooks") or {}).items()
        if isinstance(groups, list)
    }
    return {event: commands for event, commands in found.items() if commands}


def register() -> bool:
    """Merge our hooks in. False if they were there."""
    before = _read(path())
    settings = _parse(before)
    known = registered(settings)
    if known == {event: [command()] for event in EVENTS}:
        return False
    if before and not known:
        files.replace(backup_path(), before, durable=True)
    hooks = settings["hooks"] = _without_ours(settings.get("hooks") or {})
    for event in EVENTS:
        matcher = {"matcher": MATCHERS[event]} if event in MATCHERS else {}
        group = {**matcher, "hooks": [{"type": "command", "command": command(), "timeout": TIMEOUT}]}
        hooks[event] = [*(hooks.get(event) or []), group]
    _write(_render(settings, before), before)
    return True


def unregister() -> bool:
    """Take our hooks out. If nothing else has changed since the backup, the file gets its very bytes back."""
    before = _read(path())
    settings = _parse(before)
    if not registered(settings):
        return False
    settings["hooks"] = _without_ours(settings["hooks"])
    if not settings["hooks"]:
        del settings["hooks"]
    original = _read(backup_path())
    try:
        unchanged = bool(original) and {"hooks": {}} | _parse(original) == {"hooks": {}} | settings
    except UserError:
        unchanged = False
    _write(original if unchanged else _render(settings, before), before)
    if unchanged:
        backup_path().unlink()
    return True


def _hooks(group: object) -> list[Json]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).endswith(SILENCER)


def _without_ours(hooks: Json) -> Json:
    """A group or an event goes only if it held nothing else."""
    kept = dict(hooks)
    for event in registered({"hooks": hooks}):
        kept[event] = []
        for group in hooks[event]:
            others = [hook for hook in _hooks(group) if not _is_ours(hook)]
            if others == _hooks(group):
                kept[event].append(group)
            elif others:
                kept[event].append(group | {"hooks": others})
        if not kept[event]:
            del kept[event]
    return kept


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _parse(raw: bytes) -> Json:
    try:
        settings = json.loads(raw.decode("utf-8-sig").rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise UserError(f"{path()}, line {error.lineno}: not valid JSON ({error.msg}). Correct it first.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path()}, line {line}: not UTF-8, which Claude Code reads. Save it as UTF-8.") from None
    hooks = settings.get("hooks") or {} if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event) or [], list) for event in EVENTS):
        raise UserError(f'{path()} must be an object whose "hooks" maps each event to a list. Correct it first.')
    return dict(settings)


def _render(settings: Json, like: bytes) -> bytes:
    """JSON with the indent, line ends and BOM that the file had."""
    indent = re.search(rb'\n([ \t]+)"', like)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    text = "\ufeff" * like.startswith(b"\xef\xbb\xbf") + (text.replace("\n", "\r\n") if b"\r\n" in like else text)
    return text.encode(errors="backslashreplace")


def _write(content: bytes, before: bytes) -> None:
    real = path().resolve()
    mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o600
    if not mode & stat.S_IWUSR:
        raise UserError(f"{real} is read-only. Make it writable (chmod u+w), then try again.")
    if _read(real) != before:
        raise UserError(f"{path()} was saved by another program just now. Try again.")
    path().parent.mkdir(parents=True, exist_ok=True)
    files.replace(real, content, mode, durable=True)
