"""Whether a word that an error calls an unknown program or subcommand may be a password that went astray."""

import re

from analyzer.attempts import Difference
from analyzer.detect.failure import Failure
from analyzer.model import ToolFinding
from analyzer.safety import names, title_words
from analyzer.shell import vocabulary
from analyzer.shell.command import SUBCOMMAND, Command
from analyzer.shell.programs import INTERPRETERS, WELL_KNOWN

SHORTEST_PASSWORD = 8

_FAMILIAR = vocabulary.KNOWN | title_words.OF_WORK
_ONLY_PROGRAMS = WELL_KNOWN - vocabulary.KNOWN - {"."}  # `test` and `export` are subcommands too


def may_hold_one(finding: ToolFinding, failure: Failure, found: Difference | None) -> bool:
    """A command that a document taught holds none, and neither does the name of a well-known program's command."""
    command = failure.command
    if finding.teachers or not command:
        return False
    if command.name[0] in WELL_KNOWN - INTERPRETERS and "--" not in failure.head:  # a guest's words follow `--`
        return False
    if failure.blames == "program" and _is_the_rest_of_a_value(finding.word, failure.call.command):
        return True
    if failure.blames == "program" and _stands_before_a_whole_command(command):
        return len(finding.word) >= SHORTEST_PASSWORD
    # Even a short word is suspect if it was refused and no other subcommand took its place.
    was_replaced = found and found.kind == "subcommand" and found.new and finding.word not in found.working.text
    return any(
        len(word) >= SHORTEST_PASSWORD or (word == finding.word and not was_replaced)
        for word in _strange_subcommands(failure, finding.word)
    )


def _is_the_rest_of_a_value(word: str, line: str) -> bool:
    """Without quotes, the shell takes the end of `--pass tiger&lily` for a program."""
    return bool(re.search(rf"[^\s&|$][&;|(`]{re.escape(word)}", line))


def _stands_before_a_whole_command(command: Command) -> bool:
    """As in `tigerlily git push`, where something was pasted in front."""
    return not _ONLY_PROGRAMS.isdisjoint(command.argv[1:2])


def _strange_subcommands(failure: Failure, blamed: str) -> list[str]:
    """The words in a subcommand's place that are no familiar ones, and that the program's usage does not list."""
    words = [word for word in failure.head[1:] if word != blamed]
    if failure.blames in ("", "subcommand", "renamed"):  # any other error has said what else its word is
        words.append(blamed)
    usage = failure.call.output.lower().partition("usage:")[2][:300]
    unlisted = [word for word in words if SUBCOMMAND.fullmatch(word) and word not in usage]
    return [word for word in unlisted if _FAMILIAR.isdisjoint(names.parts(word))]
