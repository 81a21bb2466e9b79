"""An issue for the maintainers of a skill that lives elsewhere. It holds no transcript text, path or identity."""

import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from analyzer.changes import diffs
from analyzer.correction import Correction
from analyzer.documents import disk
from analyzer.documents.catalog import Document
from analyzer.model import TRANSCRIPT, Lesson, short_id
from analyzer.people import github
from analyzer.people.programs import Failed
from analyzer.publish import wording
from analyzer.safety import harmless
from analyzer.safety.prose import GAP
from analyzer.shell import vocabulary
from analyzer.shell.command import is_flag
from analyzer.shell.programs import INTERPRETERS, PACKAGE_MANAGERS, RUN_SCRIPTS, family
from analyzer.store.changes import Change

MOST_FOLDERS = 200  # of a plugin, whose files' names are read
MOST_DEPTH = 5  # of a skill's file below its plugin's root

_WORD = re.compile(r"[^\W_]+")
_EVERYDAY = vocabulary.KNOWN | vocabulary.FILLERS | {"cd", "exec", "run"}
# A repository's address, by HTTPS or SSH. The group is `owner/name`.
_GITHUB = re.compile(
    r"(?:(?:git\+)?(?:https://|ssh://git@)github\.com/|git@github\.com:)(\w[\w-]*/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?"
    r"(?:/tree/[\w./-]+|/)?",
    re.I | re.ASCII,
)
# A path on someone's machine, or an e-mail address.
_PERSONAL = re.compile(r"(?<![\w.])(?:~|/home|/Users|/root|/tmp|/private|/var)/[^\s`]*|[\w.+-]+@[\w-]+\.[\w.]+")


class _Manifest(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")
    version: str = ""
    repository: str = Field("", validation_alias=AliasChoices(AliasPath("repository", "url"), "repository"))


@dataclass
class _Origin:
    skill: str  # its name, with its plugin's where that is known
    source: str  # its file and version, in words
    repository: str = ""
    obstacle: str = ""  # why the repository is not known


@dataclass(frozen=True)
class Draft:
    title: str
    body: str
    identity: str  # the same for the same request, whoever makes it
    repository: str  # empty if it is not known for sure
    obstacle: str  # why not


def draft(change: Change, lesson: Lesson) -> Draft:
    origin = _origin(Path(change.path))
    fields = _fields(change, lesson, origin.source)
    identity = f"skillmend-{short_id(origin.repository.lower(), origin.skill, fields['Proposed correction'])}"
    # Indented, the words are a code block: GitHub makes no mention, link or image of them.
    body = "".join(f"### {name}\n\n    {' '.join(text.split())}\n\n" for name, text in fields.items())
    fault = "a command that it teaches fails" if lesson.best.source == TRANSCRIPT else "a step is missing"
    title = f"Skill {origin.skill}: {fault}"
    return Draft(title, f"{body}Request: {identity}\n", identity, origin.repository, origin.obstacle)


def _origin(path: Path) -> _Origin:
    name = re.sub(r"[^\w.-]", "", path.parent.name)
    try:
        manifest, inside = _manifest(path)
    except Failed as cause:
        return _Origin(skill=name, source=name, obstacle=str(cause))
    version = manifest.version if re.fullmatch(r"[\w.+-]{1,40}", manifest.version) else "unknown"
    skill, source = f"{manifest.name}:{name}", f"{inside} of the plugin {manifest.name}, version {version}"
    if address := _GITHUB.fullmatch(manifest.repository):
        return _Origin(skill, source, repository=f"github.com/{address[1]}")
    return _Origin(skill, source, obstacle="the plugin's manifest names no GitHub repository")


def _fields(change: Change, lesson: Lesson, source: str) -> dict[str, str]:
    """The issue's sections, by their headings."""
    best, sessions = lesson.best, wording.count(lesson.sessions, "session")
    observed, expected = best.problem, "Following the skill is enough to avoid this."
    correction = f"Add this line: {change.edit.line or lesson.advice}"
    if change.edit.correction:
        correction = diffs.in_words(change.edit)
    if best.source == TRANSCRIPT:
        known = _shareable_words(change)
        observed = f"The skill teaches {_made_shareable(best.problem, known)}, which fails."
        expected, correction = (_with_code_made_shareable(text, known) for text in (best.advice, correction))
    fields = {
        "Observed behavior": observed,
        "Impact": f"Seen in {sessions}. The agent has to find its way around it each time.",
        "Expected behavior": expected,
        "Known skill source/version": source,
        "Proposed correction": correction,
    }
    return {name: _PERSONAL.sub(GAP, text.replace(lesson.project, ".")) for name, text in fields.items()}


def _shareable_words(change: Change) -> set[str]:
    """The words of the plugin's own file and of its files' names, and the names that a tool gives to its own parts."""
    path, correction = Path(change.path), change.edit.correction
    texts = [disk.read_or_empty(path)]
    if folder := Document(change.path).plugin_folder:
        texts += [
            folder,
            *(" ".join((*folders, *files)) for _, folders, files in islice(os.walk(folder), MOST_FOLDERS)),
        ]
    if correction and _is_the_tools_own(correction):
        texts.append(correction.new)
    return set(_WORD.findall(" ".join(texts).lower()))


def _is_the_tools_own(correction: Correction) -> bool:
    """Whether the new name is the same for all who use the tool. A package manager's script is the project's."""
    if correction.kind == "subcommand":
        return family(correction.command[0]) not in RUN_SCRIPTS
    return correction.kind in ("route", "parameter", "tool")


def _with_code_made_shareable(text: str, known: set[str]) -> str:
    return re.sub(r"`([^`]*)`", lambda span: f"`{_made_shareable(span[1], known)}`", text)


def _made_shareable(command: str, known: set[str]) -> str:
    """A command without the names that may be this project's own. Options and everyday words of the trade stay."""

    def is_shareable(word: str) -> bool:
        is_common = word in PACKAGE_MANAGERS or family(word) in INTERPRETERS or harmless.is_local(word)
        parts = _WORD.findall(word.lower())
        return is_flag(word) or is_common or all(part in known or part in _EVERYDAY for part in parts)

    return " ".join(word if is_shareable(word) else GAP for word in command.split())


def existing(draft: Draft) -> str:
    """The address of the issue that makes this request already; empty if there is none."""
    if draft.obstacle:
        raise Failed(draft.obstacle)
    return github.issue_holding(draft.repository, draft.identity)


def file(draft: Draft) -> str:
    """Create the issue, read it back, and return its address."""
    url = github.create_issue(draft.repository, draft.title, draft.body)
    if not re.fullmatch(rf"https://{re.escape(draft.repository)}/issues/\d+", url, re.I):
        raise Failed(f"`gh` did not answer with an issue in {draft.repository}")
    if (filed := github.issue(url)).url != url or filed.body.split() != draft.body.split():
        raise Failed(f"{url} does not read back as it was sent")
    return url


def _manifest(skill: Path) -> tuple[_Manifest, Path]:
    """The manifest of the plugin that holds a skill, and the skill's path inside the plugin."""
    if not skill.is_file():
        raise Failed("the skill's file is gone, so the fault may have been mended")
    for root in skill.parents[:MOST_DEPTH]:
        if root.name in (".claude", "cache"):  # a manifest beyond this belongs to something else
            break
        if (path := root / ".claude-plugin/plugin.json").is_file():
            try:
                return _Manifest.model_validate_json(path.read_text(encoding="utf-8-sig")), skill.relative_to(root)
            except ValueError:
                raise Failed("the plugin's manifest is not valid") from None
    raise Failed("the skill has no plugin manifest to say where it comes from")
