"""Whether a failure will happen again, or belongs to its moment, and how much one occurrence of it is worth."""

import re
from posixpath import splitext

from analyzer.attempts import Difference
from analyzer.detect import guests, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.failure import Failure
from analyzer.detect.settling import Settled
from analyzer.model import CANDIDATE, DEFINITE, DOUBTFUL, FUZZY, ToolFinding
from analyzer.project.paths import is_rooted, resolve
from analyzer.safety import names
from analyzer.shell import vocabulary
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, PACKAGE_OPTIONS, WELL_KNOWN

LONGEST_REFUSAL = 3000  # characters; a longer output is a report on the work

_OF_ONE_TASK = ("timeout", "size", "column", "table")  # such a mistake is a habit only if it recurs
_OFTEN_GUESSED = ("path", "route")
_DOUBLED = re.compile(r"(?:^|/)((?:[^/]+/){1,4})\1")  # `web/web/`: a path from the root, used after a `cd`
_NO_SUCH_ROUTE = ("404", "405", "410")
_DOES_NOT_KNOW = re.compile(r"(?i)\bno\b|not|unknown|invalid|unsupported|unable|n't|failed to connect")
_NOISE = re.compile(r"(?i)debug|log|verbose|trace|port")
_OWN_TOOLS = ("Edit", "MultiEdit", "Write", "Read", "NotebookEdit", "TaskOutput", "TaskStop", "WebFetch", "WebSearch")
# With one of these, a command asks for something else, for less, or only for other output.
_EVASIVE = (
    vocabulary.NARROWING | vocabulary.NEGATIONS | {"k", "t", "x", "update", "fix", "write", "abort", "retry", "web"}
)
# In these kinds of error the program itself says that it has no such thing.
_NO_SUCH_THING = (
    "option",
    "script",
    "subcommand",
    "program",
    "field",
    "column",
    "table",
    "tool",
    "parameter",
    "renamed",
)


def may_last(episode: Episode) -> bool:
    """What can be told before any fix is looked for."""
    failure, call = episode.failure, episode.call
    if not failure.rule:
        return bool(call.command) or (call.tool not in _OWN_TOOLS and len(call.output) < LONGEST_REFUSAL)
    if failure.blames in ("path", "size"):
        path = resolve(failure.word, failure.attempt.folder)
        if not episode.place.relative(path) and failure.blames == "size":
            return False
        has_strayed = not is_rooted(failure.word) and episode.place.relative(call.cwd) != "."
        return not has_strayed and not _DOUBLED.search(episode.place.relative(path) or "")
    if failure.blames == "missing" and not call.command:  # the agent knows its own tools, and only slipped
        return call.tool.startswith("mcp__") and bool(call.input)
    if failure.blames == "nothing" and failure.rule.scope == "project" and failure.command:
        names_another_repository = {"-R", "--repo"} & set(failure.command.flags)
        return not names_another_repository and bool(episode.place.relative(failure.attempt.folder))
    if failure.blames == "script" and episode.was_a_visit:
        return False
    is_an_outage = failure.status in ("409", "429") or failure.status.startswith("5")
    return not is_an_outage


def may_be_a_refusal(failure: Failure) -> bool:
    """Whether an error that no rule knows may be about how the command was called, and not about the moment."""
    if not _is_short_and_lasting(failure):
        return False
    if not failure.command:
        return not failure.call.command
    return failure.command.program not in (*BYSTANDERS, "git")


def says_what_is_wrong(failure: Failure) -> bool:
    return _is_short_and_lasting(failure) and symptoms.is_telling(failure.line)


def _is_short_and_lasting(failure: Failure) -> bool:
    is_short = 0 < len(failure.call.output.strip()) < LONGEST_REFUSAL
    return is_short and bool(failure.fingerprint) and not symptoms.is_transient(failure.line)


def _is_inline_code(failure: Failure) -> bool:
    return bool(failure.command and failure.command.name[0] in INTERPRETERS and len(failure.command.head) == 1)


def _is_about_a_guest(failure: Failure, found: Difference) -> bool:
    """Then a lesson would blame `docker run` for an option of the program in the container."""
    if not failure.command or found.kind not in ("option", "subcommand"):
        return False
    return bool(found.old) and guests.is_for_a_guest(failure.command, found.old[0], failure.call)


def is_a_candidate(episode: Episode, found: Difference | None) -> bool:
    failure = episode.failure
    if not may_be_a_refusal(failure) or not says_what_is_wrong(failure):
        return False
    if _is_inline_code(failure):  # code written for one call teaches nothing, but for a name in it that is gone
        return bool(found and found.replacements and found.replacements[0].inside)
    if found and _is_about_a_guest(failure, found):
        return False
    is_report = symptoms.is_report(failure.call.output)
    if not found:
        return not is_report and "Traceback" not in failure.call.output
    if found.kind == "variable":
        return not all(map(_NOISE.search, found.new))
    if found.kind in ("launcher", "program"):
        return not is_report  # tests that fail under one interpreter may pass under another for any reason
    if found.kind in ("value", "path", "field"):  # another test file or another number is only other work
        return not is_report and not (found.old and found.old[0].isdigit())
    return not (is_evasive(found) and (is_report or names.only_shows(found.new[0])))


def is_evasive(found: Difference) -> bool:
    """Whether an added option only asks for less, or for other output. `--run` asks for no watching."""
    if found.kind != "option" or found.old or found.new == ["--run"]:
        return False
    return bool(set(names.parts(found.new[0])) & _EVASIVE) or names.only_shows(found.new[0])


def names_the_change(episode: Episode, found: Difference | None) -> bool:
    """Whether the error speaks of the word that went, or asks for the one that came."""
    if not found or found.kind == "folder":
        return False
    if not found.failed.command and found.option:
        words = [found.option, *found.old[:1]]
    elif found.kind in ("value", "path", "field", "host"):
        if not _DOES_NOT_KNOW.search(episode.failure.line):
            return False  # an error repeats a value for many reasons
        words = [found.old[0].lstrip(":")] if found.old else found.new[:1]
    elif found.kind in ("launcher", "program", "order"):
        words = found.new[:1]  # any error may begin with the old program's name
    elif found.kind == "option" and not found.old and len(found.new[0]) > 5:
        words = [found.new[0], found.new[0].lstrip("-")]
    else:
        words = [*found.old[:1], *found.new[:1]]
    error = symptoms.without_echoes(episode.call.output)
    return any(symptoms.mentions(error, word) for word in words)


def is_chance(episode: Episode, found: Difference) -> bool:
    """Whether the fix did less than the job, or only made up for the shell having strayed into another folder."""
    if episode.failure.blames == "timeout" and is_evasive(found):
        return True
    if found.kind != "folder":
        return False
    here, there = (episode.place.relative(attempt.folder) for attempt in (found.failed, found.working))
    was_chosen = bool(found.failed.command and found.failed.command.folder)
    return not here or not there or (here != "." and not was_chosen)


def weighed(finding: ToolFinding, episode: Episode, settled: Settled | None) -> ToolFinding | None:
    """The finding with its base score, and whether it may be a one-off; None if it is worth nothing."""
    failure, found = episode.failure, settled.difference if settled else None
    if finding.bypass:
        return finding
    if settled and found and found.kind == "step":
        finding.base = FUZZY
        finding.one_off = not (settled.is_sure or _is_left_out_of_a_document(finding, failure, found))
    elif not finding.rule:
        if found and is_evasive(found) and not _is_taught(finding, failure):
            return None
        finding.base = FUZZY if finding.fix else CANDIDATE
        finding.one_off = not _is_borne_out(finding, episode, found)
    else:
        if not finding.fix and not _stands_without_a_fix(episode, finding):
            return None
        finding.one_off = (finding.one_off or _may_be_a_slip(episode, found)) and not _is_taught(finding, failure)
        if finding.fix and settled:
            finding.base = DEFINITE if _is_definite(finding, failure, settled) else FUZZY
    if finding.fix and finding.fix.proof and finding.rule:
        finding.base, finding.one_off = DEFINITE, False
    if finding.one_off:
        mark_as_one_off(finding)
    return finding


def mark_as_one_off(finding: ToolFinding) -> None:
    finding.one_off = True
    finding.base = min(finding.base, DOUBTFUL if finding.fix else CANDIDATE)


def _mends_a_document(finding: ToolFinding) -> bool:
    return bool(finding.teachers and finding.fix and finding.fix.correction)


def _is_taught(finding: ToolFinding, failure: Failure) -> bool:
    """A document may name a path or route only to have it looked for, so for those it must have a line to mend."""
    return _mends_a_document(finding) if failure.blames in _OFTEN_GUESSED else bool(finding.teachers)


def _is_borne_out(finding: ToolFinding, episode: Episode, found: Difference | None) -> bool:
    """Whether one session is enough for an error that no rule knows: a document taught it, or it names the change."""
    if not found:
        return False
    only_added_until_it_passed = not found.old and symptoms.is_report(episode.call.output)
    if _mends_a_document(finding) and not only_added_until_it_passed:
        return True
    is_a_value = found.failed.command and found.kind in ("value", "path", "field", "host", "order")
    return not is_a_value and names_the_change(episode, found)


def _is_definite(finding: ToolFinding, failure: Failure, settled: Settled) -> bool:
    """Whether a known refusal was followed by the same job, in a way that can be told or carried onto a document."""
    found, fix = settled.difference, finding.fix
    if failure.blames in _OF_ONE_TASK or (failure.blames in _OFTEN_GUESSED and not _mends_a_document(finding)):
        return False
    if not fix or not (fix.remedy or fix.correction):
        return False
    if found:
        return settled.is_sure or found.kind in ("option", "parameter", "field")
    return settled.is_sure and failure.blames == "nothing"


def _is_left_out_of_a_document(finding: ToolFinding, failure: Failure, found: Difference) -> bool:
    """A document that teaches a command without the step that prepares it will mislead again."""
    program = found.failed.program
    is_its_own = found.steps[0].program == program and program not in WELL_KNOWN
    return bool(finding.teachers) and (failure.blames in ("variable", "program", "module") or is_its_own)


def _stands_without_a_fix(episode: Episode, finding: ToolFinding) -> bool:
    failure = episode.failure
    if failure.blames == "route":
        return failure.status in _NO_SUCH_ROUTE and "<" not in failure.word
    if failure.blames == "nothing":
        names_files = "*" in failure.word and not failure.word.startswith("-")  # a pattern that merely matched no file
        waits_for_a_name = "{new}" in finding.advice  # which only a fix can fill in
        is_of_one_input = failure.rule and failure.rule.tool and failure.rule.line
        return not (names_files or waits_for_a_name or is_of_one_input)
    if failure.blames == "tool" and failure.word == failure.call.tool and "__" not in failure.word:
        return False  # the client's own tools come and go with its mode
    if failure.blames == "program" and failure.command and len(failure.command.words) == 1:
        return finding.word in WELL_KNOWN or bool(finding.teachers)  # a lone word may be a password, typed astray
    return bool(finding.word) and failure.blames in (*_NO_SUCH_THING, "module", "path", "size")


def _is_a_usual_name(episode: Episode, found: Difference) -> bool:
    """Any agent would look for a project's settings under their usual name, so the next one will do it too."""
    old, new = (episode.place.relative(words[0]) or "" for words in (found.old, found.new))
    is_at_the_top = "/" not in old or (old.startswith(".") and old.count("/") == 1)
    return bool(old) and is_at_the_top and old != new and splitext(old)[0] == splitext(new)[0]


def _may_be_a_slip(episode: Episode, found: Difference | None) -> bool:
    """A wrong guess at a path or route, a typing error, or the project's own program being tested with bad input."""
    failure = episode.failure
    if failure.blames == "path":
        return not (found and found.kind == "path" and _is_a_usual_name(episode, found))
    if failure.blames == "route" or (failure.blames == "value" and not found):
        return True
    if failure.blames == "value" and failure.command and found and found.kind == "value":
        return not found.option
    if failure.blames == "script" and failure.command and not failure.command.folder:
        is_chosen = any(flag in PACKAGE_OPTIONS for flag in failure.command.flags)
        if episode.place.relative(episode.call.cwd) != "." and not is_chosen:
            return True  # the shell was left in another folder
    if not found:
        return bool(failure.command and failure.command.argv[0].startswith("/") and failure.blames != "nothing")
    old, new = "".join(found.old), "".join(found.new)
    has_swapped_letters = old != new and old.isalpha() and sorted(old) == sorted(new)
    return has_swapped_letters and found.kind in ("subcommand", "option", "program")
