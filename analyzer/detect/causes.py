"""What a failure is, apart from any fix: its cause, the fact that it shows, and how to know it again.

A cause is a structure of kinds and names, and never a sentence, so rewording a rule changes no lesson's id.
"""

import re
from posixpath import basename, dirname

from analyzer.attempts import Difference
from analyzer.detect import usage
from analyzer.detect.episode import Episode
from analyzer.detect.failure import Failure
from analyzer.model import UNFIXED, Forms, Scope, ToolFinding, Trigger, short_id
from analyzer.project import manifests
from analyzer.project.paths import resolve
from analyzer.safety.values import Witnesses
from analyzer.safety.words import Unquotable, code, is_plain, plain
from analyzer.shell import sql
from analyzer.shell.command import is_flag
from analyzer.shell.programs import PACKAGE_MANAGERS, PACKAGE_OPTIONS, RUN_SCRIPTS, SYSTEM, WELL_KNOWN, family

# The kind of error that an unknown wording amounts to, once it has named the word that changed.
_AS_IF = {"option": "option", "subcommand": "subcommand", "parameter": "parameter", "field": "field"}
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
    finding.trigger = _trigger(failure, word, finding.evidence)
    finding.forms.failing = _failing_form(episode, word)
    finding.missing = _disproof(episode, word)
    finding.several = _several(episode, finding)
    if failure.blames == "size" and (_PASSING_FILES.search(word) or "limit" in failure.call.input):
        finding.one_off = True
    return finding


def of_unknown(episode: Episode, found: Difference | None, is_named: bool) -> ToolFinding:
    """The finding for any other error. `is_named` says that the error holds the word that changed."""
    failure = episode.failure
    word = found.old[0] if found and found.old and found.kind in _AS_IF and is_plain(found.old[0]) else ""
    if found and word and is_named:
        finding = _bare(episode, f"{_AS_IF[found.kind]} {failure.key.removesuffix(f' {word}')} {word}", word)
    else:
        finding = _bare(episode, f"error {failure.key} {failure.fingerprint}", word)
    is_subcommand = bool(found and found.kind == "subcommand")
    finding.advice = (
        f"{failure.title} failed with {code(word)}." if word and not is_subcommand else f"{failure.title} failed."
    )
    finding.evidence = f"exit code {failure.call.exit}" if failure.call.exit else "refused"
    words = [basename(name).lower() for name in (*failure.names, word) if name]
    finding.trigger = Trigger(failure.call.tool, words, [f"#{failure.fingerprint}"])
    if failure.command and word and is_named:
        finding.forms.failing = usage.form(failure.command, word if is_flag(word) else "")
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
        forms=Forms(subject=usage.subject(failure.command) if failure.command else failure.call.tool),
        checkout=episode.place.checkout,
    )


def _blamed(episode: Episode, found: Difference | None) -> str:
    """The blamed word as it may be stored. A value is left out, unless it is of those that anyone may be told."""
    failure = episode.failure
    word = failure.word
    if failure.blames in ("path", "size"):
        path = resolve(word, failure.attempt.folder)
        return plain(episode.place.relative(path) or basename(path))
    if failure.blames == "route" and found and found.kind == "route":
        return plain(found.old[0])
    if failure.blames == "nothing":
        return _as_a_folder(word) if failure.rule and "{word}" in failure.rule.advice else ""
    if failure.blames in ("value", "argument") and failure.command and not is_flag(word):
        return word if word and Witnesses(episode.place, "").may_tell(word, found.option if found else "") else ""
    if failure.blames == "variable":  # only a word of the agent's own calls may be told
        return plain(word) if found and word in found.new else ""
    if failure.blames == "missing":
        return plain(word) if found and word in found.new else ""
    if failure.blames == "module":
        is_the_agents = any(word in call.command for call in (failure.call, *episode.later[:4]))
        return plain(word) if is_the_agents else ""
    return plain(basename(word) if failure.blames == "program" and word[0] in "/~" else word) if word else ""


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
        return f"script {_runner(failure)} {_package(episode)} {word}"
    if blames == "program":
        return f"program {basename(word)}"
    if blames == "path":
        return _path_cause(episode, word, found)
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
        return f"{blames} {failure.key} {word or (found.option if found else '') or failure.rule.id}"
    return f"{blames} {failure.key} {word or short_id(failure.word)}"


def _path_cause(episode: Episode, word: str, found: Difference | None) -> str:
    """Paths that lack the same prefix are one lesson."""
    new = episode.place.relative(found.new[0]) if found and found.kind == "path" else None
    if new and "/" in word and new.endswith(f"/{word}"):
        return f"prefix {new.removesuffix(word)}"
    return f"path {word}"


def _launcher(failure: Failure) -> str:
    """A module is missing from an interpreter's environment, whichever script or test wants it."""
    assert failure.command
    return family(failure.command.words[0])


def _runner(failure: Failure) -> str:
    program = family(failure.head[0])
    return "npm" if program in PACKAGE_MANAGERS else program


def _package(episode: Episode) -> str:
    """The package or folder whose scripts the command meant."""
    command = episode.failure.command
    assert command
    chosen = next(filter(None, map(command.value_of, PACKAGE_OPTIONS)), None)
    folder = episode.place.relative(episode.failure.attempt.folder)
    if not (chosen or folder):
        raise Unquotable  # somewhere outside the project
    return plain(chosen or (folder if folder == "." else f"{folder}/"))


def _table(failure: Failure) -> str:
    tables = sql.tables(failure.call.command or str(failure.call.input))
    return tables[0] if len(tables) == 1 and is_plain(tables[0]) else ""


def _fact(episode: Episode, word: str) -> str:
    failure, rule = episode.failure, episode.failure.rule
    assert rule
    template = rule.advice or f"{rule.fact}."
    if failure.blames == "module" and failure.command:
        started_by = [basename(word) for word in failure.command.words[: 2 if "run" in failure.command.wrapper else 1]]
        template = template.replace("{command}", code(*started_by))
    if failure.through and failure.blames == "option":
        template = f"{{command}} runs through {code(failure.through)} here, which has no {{word}}."
    elif failure.blames == "option" and failure.key in SYSTEM:
        template = template.replace(".", " here.")
    unnamed = {
        "module": "that it imports",
        "missing": "one more option",
        "variable": "a variable",
        "value": "one of the values given",
    }
    if "{word}" in template and not word and failure.blames not in unnamed:
        template = "{command} refuses its arguments."
    filled = {
        "{command}": lambda: failure.title,
        "{word}": lambda: code(word) if word else unnamed[failure.blames],
        "{new}": lambda: failure.status or (code(failure.new) if failure.new else "{new}"),
        "{where}": lambda: _where(episode),
    }
    return re.sub("|".join(map(re.escape, filled)), lambda mark: filled[mark[0]](), template)


def _where(episode: Episode) -> str:
    failure = episode.failure
    if failure.blames == "column":
        return f" in {code(table)}" if (table := _table(failure)) else ""
    folder = _package(episode)
    if folder == ".":
        return " in the project's root" if failure.blames == "folder" else ""
    return f" in {code(folder)}"


def _several(episode: Episode, finding: ToolFinding) -> str:
    kind, _, where = finding.cause.partition(" ")
    if kind == "column" and _table(episode.failure):
        return f"The table {code(where)} has no column {{words}}."
    if kind == "module" and finding.word:
        return f"{finding.advice.partition(' cannot ')[0]} has no module {{words}}."
    if kind == "size":
        folder = code(f"{where}/")
        return f"In {folder}, files such as {{first}} are too large to Read whole: use `offset` and `limit`, or Grep."
    if kind == "prefix":
        return f"Paths such as {{first}} lie under {code(where)}."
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


def _trigger(failure: Failure, word: str, phrase: str) -> Trigger:
    assert failure.rule
    tool, lower = failure.call.tool, word.lower()
    if failure.blames == "nothing":
        cues = [failure.rule.cue] if failure.rule.cue else []
        if lower or not failure.command or not any(mark in failure.word for mark in "*?["):
            return Trigger(tool, cues, [phrase, *filter(None, [lower])])
        # A pattern that was meant for the program is told from one that merely matched no file by how it looks.
        marks = [": -"] if failure.word.startswith("-") else [mark for mark in "[?" if mark in failure.word][:1]
        return Trigger(tool, [] if marks else [failure.command.program, "-name"], [phrase, *marks])
    if failure.blames == "path":
        return Trigger("", [lower], ["does not exist|no such file|not found|cannot find"])
    if failure.blames == "route":
        return Trigger(tool, [part.lower() for part in word.split("/") if part and "<" not in part], [phrase])
    output, line = failure.call.output.lower(), (failure.call.command or str(failure.call.input)).lower()
    words = [] if failure.blames in ("module", "tool") else [basename(name).lower() for name in failure.names]
    if failure.blames == "module" and failure.command:
        words, lower = [failure.command.words[0].lower()], lower if lower in line else ""
    words += [lower] if lower and lower in line and lower not in words else []
    named = [lower.strip("-")] if lower and lower.strip("-") in output else []
    return Trigger(tool, words, [phrase, *named])


def _failing_form(episode: Episode, word: str) -> str:
    """A way of calling whose working again would show that the lesson no longer holds."""
    failure, command = episode.failure, episode.failure.command
    if failure.blames == "path":
        return usage.file(word)
    if not command:
        return f"{failure.call.tool} {word}" if failure.rule and failure.rule.parameter else ""
    if command.head[0].startswith(("/", "~", "$")) and failure.blames != "option":
        return ""  # a path of this machine is not stored
    if failure.blames == "program":
        return failure.word if failure.word == command.words[0] else usage.form(command, depth=1)
    if failure.blames == "option" and command.head == failure.head and not failure.through:
        return usage.form(command, word)
    if failure.blames in ("script", "subcommand") and word in command.head:
        is_at_root = failure.blames == "subcommand" or _package(episode) == "."
        return usage.form(command, depth=command.head.index(word) + 1) if is_at_root else ""
    return ""


def working_form(found: Difference, episode: Episode) -> str:
    """A way of calling whose failing would show that the fix no longer holds."""
    command = found.working.command
    if found.kind == "path":
        inside = episode.place.relative(found.new[0])
        return usage.file(inside) if inside else ""
    if found.kind == "tool" and episode.failure.rule and episode.failure.rule.parameter:
        return f"{found.working.call.tool} {found.new[0]}"
    if not command or not found.new or command.head[0].startswith(("/", "~", "$")):
        return ""
    if found.kind == "option":
        return usage.form(command, found.new[0])
    if found.kind == "subcommand" and found.new[-1] in command.head:
        return usage.form(command, depth=command.head.index(found.new[-1]) + 1)
    return usage.form(command, depth=1) if found.kind == "program" and "/" not in command.head[0] else ""


def _disproof(episode: Episode, word: str) -> list[str]:
    """A file of the project, with text in it, that would show the fact to be false in some checkout."""
    failure, place = episode.failure, episode.place
    if failure.blames == "path" and place.relative(resolve(failure.word, failure.attempt.folder)):
        return [word, ""]
    if failure.blames == "script" and failure.command and not set(PACKAGE_OPTIONS) & set(failure.command.flags):
        manifest = manifests.manifest_of(failure.command.program, failure.attempt.folder)
        if manifest and (inside := place.relative(str(manifest))):
            return [inside, manifests.definition(manifest, word)]
    return []
