"""Where each view lives in the data folder. Ids and paths come from transcripts, so none is used as it is."""

import posixpath
import re

from analyzer.model import Lesson, Session, short_id

TODO = "logs/TODO.md"


def log(session: Session) -> str:
    name = _slug(session.id, 64)
    if name != session.id:
        name = f"{name}-{short_id(session.id)}"
    return f"logs/post-mortem/{_slug(session.started[:10]) or 'undated'}-{name}.md"


def pattern(lesson: Lesson) -> str:
    folder = f"{_slug(project(lesson.project)) or 'project'}-{short_id(lesson.project)}"
    return f"patterns/{folder}/{_slug(lesson.best.cause) or 'lesson'}-{lesson.id}.md"


def project(path: str) -> str:
    """What a person calls a project."""
    return posixpath.basename(path) or path


def _slug(text: str, most: int = 48) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:most].rstrip("-")
