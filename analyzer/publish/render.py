"""The Jinja environment. It is made on first use, since most turns render nothing."""

import posixpath
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.changes import drafts
from analyzer.publish import names, wording

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals["say"] = wording
    environment.globals["can_apply"] = drafts.is_writable
    environment.filters |= {"code": wording.code, "plain": wording.plain, "line": wording.line}
    environment.filters |= {"name": names.project, "link": _link, "points": lambda points: f"{points / 10:.1f}"}
    return environment


def _link(target: str, origin: str) -> str:
    """The way to one view from another."""
    return posixpath.relpath(f"/{target}", f"/{posixpath.dirname(origin)}")
