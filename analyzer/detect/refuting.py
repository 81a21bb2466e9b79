"""What would show later that a lesson no longer holds."""

from analyzer.attempts import Difference
from analyzer.detect import signatures
from analyzer.detect.episode import Episode
from analyzer.project import manifests
from analyzer.project.paths import is_rooted, resolve
from analyzer.shell.programs import PACKAGE_OPTIONS


def failing_form(episode: Episode, word: str) -> str:
    """A way of calling whose working again would show that the lesson no longer holds."""
    failure, command = episode.failure, episode.failure.command
    if failure.blames == "path":
        return signatures.file(word)
    if not command:
        return f"{failure.call.tool} {word}" if failure.rule and failure.rule.parameter else ""
    if is_rooted(command.head[0]) and failure.blames != "option":
        return ""  # a path of this machine is not stored
    if failure.blames == "program":
        return failure.word if failure.word == command.words[0] else signatures.form(command, depth=1)
    if failure.blames == "option" and command.head == failure.head and not failure.through:
        return signatures.form(command, word)
    if failure.blames in ("script", "subcommand") and word in command.head:
        if failure.blames == "script" and episode.package != ".":
            return ""  # only the root's scripts are watched
        return signatures.form(command, depth=command.head.index(word) + 1)
    return ""


def working_form(found: Difference, episode: Episode) -> str:
    """A way of calling whose failing would show that the fix no longer holds."""
    command = found.working.command
    if found.kind == "path":
        inside = episode.place.relative(found.new[0])
        return signatures.file(inside) if inside else ""
    if found.kind == "tool" and episode.failure.rule and episode.failure.rule.parameter:
        return f"{found.working.call.tool} {found.new[0]}"
    if not command or not found.new or is_rooted(command.head[0]):
        return ""
    if found.kind == "option":
        return signatures.form(command, found.new[0])
    if found.kind == "subcommand" and found.working.folder != found.failed.folder:
        return ""  # a form names no folder, and another folder has other scripts
    if found.kind == "subcommand" and found.new[-1] in command.head:
        return signatures.form(command, depth=command.head.index(found.new[-1]) + 1)
    return signatures.form(command, depth=1) if found.kind == "program" and "/" not in command.head[0] else ""


def file_and_text(episode: Episode, word: str) -> list[str]:
    """A file of the project, with text in it, that would show the fact to be false in some checkout."""
    failure, place = episode.failure, episode.place
    if failure.blames == "path" and place.relative(resolve(failure.word, failure.attempt.folder)):
        return [word, ""]
    if failure.blames == "script" and failure.command and not set(PACKAGE_OPTIONS) & set(failure.command.flags):
        manifest = manifests.manifest_of(failure.command.program, failure.attempt.folder)
        if manifest and (inside := place.relative(str(manifest))):
            return [inside, manifests.definition(manifest, word)]
    return []
