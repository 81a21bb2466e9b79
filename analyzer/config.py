"""The optional config.toml."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from analyzer.errors import UserError
from analyzer.hook import places


@dataclass(frozen=True)
class _Table:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}


@dataclass(frozen=True)
class Thresholds(_Table):
    """The least confidence for each action."""

    patch: float = 0.8
    pattern: float = 0.5
    log: float = 0.3

    def __post_init__(self) -> None:
        if not 0 <= self.log <= self.pattern <= self.patch <= 1:
            raise ValueError("must keep 0 <= log <= pattern <= patch <= 1")


@dataclass(frozen=True)
class Caps(_Table):
    """The most that one session may produce."""

    log_lines: int = 50
    patterns: int = 5
    patches: int = 3

    def __post_init__(self) -> None:
        if self.log_lines < 25 or min(self.patterns, self.patches) < 0:
            raise ValueError("log_lines must be 25 or more, and the others 0 or more")


@dataclass(frozen=True)
class Config(_Table):
    auto_patch: bool = True
    ignored_projects: tuple[str, ...] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    caps: Caps = field(default_factory=Caps)

    def ignored_patterns(self) -> list[str]:
        return [os.path.realpath(os.path.expanduser(p)) if p[0] in "/~" else p for p in self.ignored_projects if p]

    def ignores(self, project: str) -> bool:
        return bool(self.ignored_projects) and places.is_among(project, self.ignored_patterns())


def path() -> Path:
    return Path(places.home(), "config.toml")


def load() -> Config:
    if not path().exists():
        return Config()
    import tomllib

    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Config).validate_python(tomllib.loads(path().read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        cause = "is not a setting" if first["type"] == "unexpected_keyword_argument" else first["msg"]
        raise UserError(f"{path()}: `{'.'.join(map(str, first['loc']))}`: {cause}. Correct or remove it.") from None
    except ValueError as error:
        raise UserError(f"{path()} is not valid UTF-8 TOML: {error}. Correct or delete the file.") from None
