"""Which lessons are true for everyone who works on a project, and in what words."""

import re

from analyzer.model import Lesson, ToolFinding
from analyzer.safety import bypass, harmless, identifiers
from analyzer.safety.prose import GAP
from analyzer.shell.programs import SYSTEM

# Causes that lie in the project's own files and tools.
_OF_THE_PROJECT = frozenset(
    "argument column field folder missing option order path prefix route rule script step subcommand value".split()  # noqa: SIM905
)
# These say what one machine lacks. Only a fix that uses the project's own environment holds on the others.
_OF_ONE_MACHINE = ("program", "module")
# Rules whose lessons stay in their project, yet speak of what one person has installed.
RULES_OF_ONE_MACHINE = (
    "go-race-needs-cgo",
    "node-runs-no-typescript",
    "python-without-pip",
    "session-id-is-not-in-the-shell",
    "yarn-is-too-old",
)
# An absolute path, or one in a home folder. A URL's route looks the same, and is let through by its cause.
_OUTSIDE = re.compile(r"(?<![\w.>)/-])(?:/\w|[A-Za-z]:[\\/])")
_PRIVATE = re.compile(r"~/|\$\{?HOME|\.\./|/(?:home|Users|root|tmp|private|mnt|var)/|\.local\b|/worktrees/")
# A remedy that puts a launcher before the program: "`uv run pytest` worked", or "… worked in place of `py.test`".
_LAUNCHED = re.compile(r"`(?P<whole>(?P<launcher>.+) (?P<program>\S+))` worked(?: in place of `(?P<old>.+)`)?")
_SYSTEM_LAUNCHERS = ("python", "py ", "xcrun", "command")  # what these find depends on the machine


def wording(lesson: Lesson, reworded: bool) -> str:
    """The line for teammates; empty if the lesson is not confirmed, or may be true only here."""
    best = lesson.best
    if lesson.status != "confirmed" or not isinstance(best, ToolFinding) or _is_of_this_setup(best):
        return ""
    kind, text = best.cause.partition(" ")[0], lesson.advice
    is_a_general_tip = kind == "rule" and (best.scope != "project" or best.rule in RULES_OF_ONE_MACHINE)
    if (kind not in _OF_THE_PROJECT or is_a_general_tip) and not reworded:
        text = _in_the_projects_environment(best) if kind in _OF_ONE_MACHINE else ""
    is_private = _PRIVATE.search(text) or (kind != "route" and _OUTSIDE.search(text))
    is_incomplete = GAP in text or identifiers.hide(text, GAP) != text
    return "" if is_private or is_incomplete or bypass.in_text(text) else text


def _is_of_this_setup(finding: ToolFinding) -> bool:
    """The shell, the system's own programs, the client and its MCP servers all differ from person to person."""
    program = finding.problem.partition(" ")[0]
    is_of_the_system = program in SYSTEM and not finding.cause.startswith(("path ", "prefix "))
    return finding.scope == "machine" or bool(finding.client) or program.startswith("mcp__") or is_of_the_system


def _in_the_projects_environment(finding: ToolFinding) -> str:
    found = _LAUNCHED.fullmatch(finding.fix.remedy if finding.fix else "")
    if not found or not harmless.is_local(found["launcher"]) or found["launcher"].startswith(_SYSTEM_LAUNCHERS):
        return ""
    return f"Run `{found['old'] or found['program']}` as `{found['whole']}`."
