"""Our hooks in a client's settings file. All three clients give hooks the same shape. Everything else stays."""

import errno
import json
import stat
from dataclasses import dataclass
from pathlib import Path

from analyzer import files
from analyzer.clients import hook_command, json_text
from analyzer.errors import UserError
from analyzer.model import Json

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM, errno.EBUSY)  # the last is a file mounted into a container


class LeftToTheUser(UserError):
    """The file is sound, but not ours to write."""


@dataclass
class HookFile:
    path: Path
    groups: dict[str, Json]  # what we register, by event
    launcher: hook_command.Launcher | None = None  # the script that the hooks run, if they need one
    comments: bool = False  # the client allows them in this file

    @property
    def backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.before-skillmend")

    def load(self) -> Json:
        return self._parse(_read(self.path))

    def registered(self) -> dict[str, list[Json]]:
        """The groups that hold a hook of ours, by event, without their other hooks."""
        return _ours(self.load())

    def commands(self) -> list[str]:
        groups = (group for groups in self.registered().values() for group in groups)
        return sorted({hook["command"] for group in groups for hook in group["hooks"]})

    def outdated(self) -> list[str]:
        """The events whose hook is missing, or does not match the tools that this version needs."""
        found = {event: [group.get("matcher") for group in groups] for event, groups in self.registered().items()}
        return [event for event, group in self.groups.items() if found.get(event) != [group.get("matcher")]]

    def to_add(self) -> str:
        return json.dumps({"hooks": {event: [group] for event, group in self.groups.items()}}, indent=2)

    def register(self) -> bool:
        """Merge our hooks in, or bring them up to date. False if they were there."""
        before = _read(self.path)
        settings = self._parse(before)
        if self.launcher:
            self.launcher.write()
        known = _ours(settings)
        if known == {event: [group] for event, group in self.groups.items()}:
            return False
        settings["hooks"] = _with_groups(settings.get("hooks") or {}, self.groups)
        self._write(self._render(settings, before), before, back_up=bool(before) and not known)
        return True

    def unregister(self) -> bool:
        """Take our hooks out. If nothing else has changed since the backup, the file gets its very bytes back."""
        before = _read(self.path)
        settings = self._parse(before)
        if self.launcher:
            self.launcher.path.unlink(missing_ok=True)
        if not _ours(settings):
            return False
        settings["hooks"] = _with_groups(settings["hooks"], {})
        if not settings["hooks"]:
            del settings["hooks"]
        content, original = self._render(settings, before), _read(self.backup)
        unchanged = bool(original) and self._is_only_ours_added(original, before, settings)
        self._write(original if unchanged else content, before, back_up=False)
        if unchanged:
            self.backup.unlink()
        return True

    def _is_only_ours_added(self, original: bytes, now: bytes, without_ours: Json) -> bool:
        try:
            same_settings = {"hooks": {}} | self._parse(original) == {"hooks": {}} | without_ours
        except UserError:
            return False
        return same_settings and json_text.comments_in(original) == json_text.comments_in(now)

    def _parse(self, raw: bytes) -> Json:
        settings = json_text.parse(self.path, raw, comments=self.comments)
        hooks = settings.get("hooks") or {}
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event) or [], list) for event in self.groups):
            raise UserError(f'In {self.path}, "hooks" must map each event to a list. Correct it first.')
        return settings

    def _render(self, settings: Json, like: bytes) -> bytes:
        try:
            return json_text.render(settings, like, "hooks")
        except json_text.CommentsInTheWay:
            raise LeftToTheUser(f"{self.path} has comments that a change to its hooks would lose.") from None

    def _write(self, content: bytes, before: bytes, *, back_up: bool) -> None:
        real = self.path.resolve()
        mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o600
        read_only = LeftToTheUser(f"{self.path} is read-only.")
        if not mode & stat.S_IWUSR:
            raise read_only
        if _read(real) != before:
            raise UserError(f"{self.path} was saved by another program just now. Try again.")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if back_up:
                files.replace(self.backup, before, durable=True)
            files.replace(real, content, mode, durable=True)
        except OSError as error:
            if error.errno in _READ_ONLY:
                raise read_only from None
            raise


def group(command: str, timeout: int, matcher: str = "", **more: str) -> Json:
    hooks = {"hooks": [{"type": "command", "command": command, "timeout": timeout, **more}]}
    return {"matcher": matcher, **hooks} if matcher else hooks


def hooks_of(group: object) -> list[Json]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).endswith(hook_command.SILENCER)


def _ours(settings: Json) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    for event, groups in (settings.get("hooks") or {}).items():
        for group in groups if isinstance(groups, list) else ():
            if ours := list(filter(is_ours, hooks_of(group))):
                found.setdefault(event, []).append(group | {"hooks": ours})
    return found


def _with_groups(hooks: Json, wanted: dict[str, Json]) -> Json:
    """The hooks with these groups as our only ones. Ours keeps its place, since Codex trusts a hook by its place."""
    merged = dict(hooks)
    for event in dict.fromkeys([*wanted, *_ours({"hooks": hooks})]):
        groups, unplaced = [], wanted.get(event)
        for group in hooks.get(event) or []:
            others = [hook for hook in hooks_of(group) if not is_ours(hook)]
            if others == hooks_of(group):
                groups.append(group)
            elif others:
                groups.append(group | {"hooks": others})
            elif unplaced:
                groups.append(unplaced)
                unplaced = None
        merged[event] = [*groups, unplaced] if unplaced else groups
        if not merged[event]:
            del merged[event]
    return merged


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""
