"""What a failure is, apart from any fix: its cause, and the fact that it shows.

A cause is a structure of kinds and names, and never a sentence, so rewording a rule changes no lesson's id.
"""

import re
from posixpath import basename, dirname

from analyzer.attempts import Difference
from analyzer.detect import refuting, signatures, symptoms, triggers
from analyzer.detect.episode import Episode
from analyzer.detect.failure import Failure
from analyzer.detect.rulebook import BLANKS
from analyzer.model import UNFIXED, Forms, Scope, ToolFinding, short_id
from analyzer.project.paths import resolve
from analyzer.safety.values import Witnesses
from analyzer.safety.words import code, is_plain, plain
from analyzer.shell import sql
from analyzer.shell.command import is_flag
from analyzer.shell.programs import PACKAGE_MANAGERS, RUN_SCRIPTS, SYSTEM, WELL_KNOWN, family

# Where an unknown error names such a word that changed, it gets the cause that a rule would have given it.
_AS_IF_KNOWN = ("option", "subcommand", "parameter", "field")
# What a fact says in place of a blamed word that may not be stored.
_UNNAMED = {
    "module": "that it imports",
    "missing": "one more option",
    "variable": "a variable",
    "value": "one of the values given",
}
_PASSING_FILES = re.compile(
    r"\.(?:jsonl|log|txt|output|csv|diff|patch)$|\d{4}|(?:^|/)(?:\.claude|plans?|tmp|temp|\.cache|logs?)/"
)


def of_known(episode: Episode, found: Difference | None) -> ToolFinding:
    """The finding for an error that a rule knows. It raises `Unquotable` if it needs a word that may not be stored."""
    failure, rule = episode.failure, episode.failure.rule
    assert rule
    word = _blamed(episode, found)
    finding = _bare(episode, _cause(episode, word, found), word)
    finding.rule, finding.scope, finding.one_off = rule.id, _scope(failure), rule.needs_repeat
    finding.advice = _fact(episode, word)
    if failure.blames == "route" and found and found.kind in ("field", "value") and found.old:
        finding.advice = f"{finding.advice.removesuffix('.')} with {code(found.old[0])}."
        finding.cause += f" {found.old[0]}"
    if failure.blames == "nothing" and (folder := _own_package(episode)):
        finding.advice, finding.cause = f"In {code(folder)}: {finding.advice}", f"{finding.cause} {folder}"
    finding.evidence = " ".join(failure.phrase.lower().split())
    finding.trigger = triggers.of_known(failure, word, finding.evidence)
    finding.forms.failing = refuting.failing_form(episode, word)
    finding.missing = refuting.file_and_text(episode, word)
    finding.several = _several(episode, word, found)
    if failure.blames == "size" and (_PASSING_FILES.search(word) or "limit" in failure.call.input):
        finding.one_off = True
    return finding


def of_unknown(episode: Episode, found: Difference | None, is_named: bool) -> ToolFinding:
    """The finding for any other error. `is_named` says that the error holds the word that changed."""
    failure = episode.failure
    word = found.old[0] if found and found.old and found.kind in _AS_IF_KNOWN and is_plain(found.old[0]) else ""
    if found and word and is_named:
        finding = _bare(episode, f"{found.kind} {failure.key.removesuffix(f' {word}')} {word}", word)
    else:
        finding = _bare(episode, f"error {failure.key} {failure.fingerprint}", word)
    is_subcommand = bool(found and found.kind == "subcommand")
    if word and not is_subcommand:  # which the title holds already
        finding.advice = f"{failure.title} failed with {code(word)}."
    else:
        finding.advice = f"{failure.title} failed."
    finding.evidence = f"exit code {failure.call.exit}" if failure.call.exit else "refused"
    words = [basename(name).lower() for name in (*failure.names, word) if name]
    finding.trigger = triggers.of_unknown(failure, words)
    # A subcommand that prints its own usage exists. That it works with other words after it would refute nothing.
    exists = is_subcommand and " ".join(failure.names[-2:]) in symptoms.usage_line(failure.call.output)
    if failure.command and word and is_named and not exists:
        finding.forms.failing = signatures.form(failure.command, word if is_flag(word) else "")
    return finding


def _own_package(episode: Episode) -> str:
    """The folder that a rule about the project is true of, where the command chose one below the root."""
    failure, command = episode.failure, episode.failure.command
    if not command or not command.folder or command.program in ("git", "gh") or not failure.rule:
        return ""
    folder = episode.place.relative(failure.attempt.folder)
    return f"{folder}/" if folder not in (None, ".") and failure.rule.scope == "project" else ""


def _bare(episode: Episode, cause: str, word: str) -> ToolFinding:
    failure = episode.failure
    shown = dict.fromkeys([*(failure.names or [failure.call.tool]), word])
    return ToolFinding(
        call=failure.call.id,
        cause=cause,
        project=episode.place.project,
        session="",
        at=failure.call.at,
        advice="",
        base=UNFIXED,
        problem=" ".join(plain(part) for part in shown if part),
        word=word,
        forms=Forms(subject=signatures.subject(failure.command) if failure.command else failure.call.tool),
        checkout=episode.place.checkout,
    )


def _blamed(episode: Episode, found: Difference | None) -> str:
    """The blamed word as it may be stored; empty where the fact is told without it."""
    failure, blames, word = episode.failure, episode.failure.blames, episode.failure.word
    if blames in ("path", "size"):
        path = resolve(word, failure.attempt.folder)
        return plain(episode.place.relative(path) or basename(path))
    if blames == "route" and found and found.kind == "route":
        return plain(found.old[0])
    if blames == "nothing":
        return _as_a_folder(word) if failure.rule and "{word}" in failure.rule.advice else ""
    if not word or not _may_be_told(episode, found):
        return ""
    return plain(basename(word) if blames == "program" and word.startswith(("/", "~")) else word)


def _may_be_told(episode: Episode, found: Difference | None) -> bool:
    """A value may if anyone may know it. A word that the error brought up may only once the agent has used it."""
    failure, word = episode.failure, episode.failure.word
    if failure.blames in ("value", "argument") and failure.command and not is_flag(word):
        return Witnesses(episode.place, "").may_tell(word, found.option if found else "")
    if failure.blames in ("variable", "missing"):
        return found is not None and word in found.new
    if failure.blames == "module":
        return any(word in call.command for call in (failure.call, *episode.later[:4]))
    return True


def _as_a_folder(path: str) -> str:
    """A dated or numbered file is one of many, so its folder is what lasts."""
    is_one_of_many = "/" in path and re.search(r"\d{4}", basename(path))
    return plain(f"{dirname(path)}/" if is_one_of_many else path)


def _cause(episode: Episode, word: str, found: Difference | None) -> str:
    failure, blames = episode.failure, episode.failure.blames
    assert failure.rule
    if blames == "nothing":
        is_of_one_tool = "{command}" in failure.rule.advice
        return f"rule {failure.rule.id} {failure.key if is_of_one_tool else word.rstrip('/')}".strip()
    if blames == "renamed":
        return f"{'option' if is_flag(word) else 'subcommand'} {failure.key} {word}"
    if blames == "script":
        return f"script {_runner(failure)} {episode.package} {word}"
    if blames == "program":
        return f"program {basename(word)}"
    if blames == "path":
        prefix = _missing_prefix(episode, word, found)
        return f"prefix {prefix}" if prefix else f"path {word}"
    if blames == "size":
        return f"size {dirname(word) or word}"
    if blames == "column":
        return f"column {_table(failure) or word}"
    if blames == "module":
        return f"module {_launcher(failure)}"
    if blames == "folder":
        return f"folder {failure.key} {episode.place.relative(failure.attempt.folder)}"
    if blames in ("tool", "table"):
        return f"{failure.rule.id} {word}"
    if blames in ("value", "argument"):
        option = found.option if found else ""
        return f"{blames} {failure.key} {word or option or failure.rule.id}"
    return f"{blames} {failure.key} {word or short_id(failure.word)}"


def _missing_prefix(episode: Episode, word: str, found: Difference | None) -> str:
    """The folders that a path lacked at its start. Paths that lack the same ones are one lesson."""
    new = episode.place.relative(found.new[0]) if found and found.kind == "path" else None
    return new.removesuffix(word) if new and "/" in word and new.endswith(f"/{word}") else ""


def _launcher(failure: Failure) -> str:
    """A module is missing from an interpreter's environment, whichever script or test wants it."""
    assert failure.command
    return family(failure.command.words[0])


def _runner(failure: Failure) -> str:
    program = family(failure.head[0])
    return "npm" if program in PACKAGE_MANAGERS else program


def _table(failure: Failure) -> str:
    tables = sql.tables(failure.call.command or str(failure.call.input))
    return tables[0] if len(tables) == 1 and is_plain(tables[0]) else ""


def _fact(episode: Episode, word: str) -> str:
    template = _template(episode.failure, word)
    return re.sub("|".join(map(re.escape, BLANKS)), lambda blank: _filling(blank[0], episode, word), template)


def _template(failure: Failure, word: str) -> str:
    assert failure.rule
    template = failure.rule.advice or f"{failure.rule.fact}."
    if failure.blames == "option" and failure.through:
        template = f"{{command}} runs through {code(failure.through)} here, which has no {{word}}."
    elif failure.blames == "option" and failure.key in SYSTEM:  # on another machine it may have the option
        template = template.replace(".", " here.")
    if "{word}" in template and not word and failure.blames not in _UNNAMED:
        return "{command} refuses its arguments."
    return template


def _filling(blank: str, episode: Episode, word: str) -> str:
    failure = episode.failure
    if blank == "{command}":
        return _interpreter(failure) if failure.blames == "module" else failure.title
    if blank == "{word}":
        return code(word) if word else _UNNAMED[failure.blames]
    if blank == "{where}":
        return _where(episode)
    if failure.status:
        return failure.status
    return code(failure.new) if failure.new else blank  # the fix may yet fill it in


def _interpreter(failure: Failure) -> str:
    """What started the code that lacks a module, as advice names it: `python3`, or `uv run`."""
    if not (command := failure.command):
        return failure.title
    return code(*map(basename, command.words[: 2 if "run" in command.wrapper else 1]))


def _where(episode: Episode) -> str:
    failure = episode.failure
    if failure.blames == "column":
        return f" in {code(table)}" if (table := _table(failure)) else ""
    folder = episode.package
    if folder == ".":
        return " in the project's root" if failure.blames == "folder" else ""
    return f" in {code(folder)}"


def _several(episode: Episode, word: str, found: Difference | None) -> str:
    """The advice for a cause that several words share; empty for a cause that has only one."""
    failure = episode.failure
    if failure.blames == "column" and (table := _table(failure)):
        return f"The table {code(table)} has no column {{words}}."
    if failure.blames == "module" and word:
        return f"{_interpreter(failure)} has no module {{words}}."
    if failure.blames == "size":
        folder = code(f"{dirname(word) or word}/")
        return f"In {folder}, files such as {{first}} are too large to Read whole: use `offset` and `limit`, or Grep."
    if failure.blames == "path" and (prefix := _missing_prefix(episode, word, found)):
        return f"Paths such as {{first}} lie under {code(prefix)}."
    return ""


def _scope(failure: Failure) -> Scope:
    """Advice leaves its project only if it holds no word of it."""
    assert failure.rule
    if failure.blames == "nothing" or not failure.command:
        return failure.rule.scope
    command = failure.command
    is_the_projects = command.wrapper or command.program in RUN_SCRIPTS or "run" in failure.head
    is_well_known = (
        failure.head[0] in WELL_KNOWN and not is_the_projects and not re.search(r"[/.]", "".join(failure.head))
    )
    return "tool" if is_well_known and failure.blames in ("option", "field", "argument") else "project"
