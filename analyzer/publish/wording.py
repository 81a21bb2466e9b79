"""The phrases that the logs, the patterns, the report and the commands share."""

import os
import re

from analyzer.model import TRANSCRIPT, Finding, Outcome, ToolFinding

HIDDEN = ("ignored", "forgotten")  # the statuses that no view shows

# Their failing call is known by a tool and a name, which make no command line together.
_NAME_THEIR_SUBJECT = (
    "field",
    "column",
    "unknown",
    "parameter",
    "missing",
    "module",
    "path",
    "prefix",
    "size",
    "route",
)


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: int) -> str:
    if seconds < 120:
        return f"{seconds} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def cost(calls: int, seconds: int) -> str:
    return f"{count(calls, 'call')} and {duration(seconds)}" if seconds else count(calls, "call")


def line(text: str) -> str:
    """Text on one line, with nothing that a terminal would act on."""
    return text if text.isprintable() else "".join(filter(str.isprintable, " ".join(text.split())))


def plain(text: str) -> str:
    """Text that Markdown shows as it is, with no link, image or HTML."""
    return re.sub(r"[\\`\[\]<]", r"\\\g<0>", line(text))


def code(text: str) -> str:
    return "`" + line(text).replace("`", "'") + "`"


def place(path: str, project: str = "") -> str:
    """A path as short as it can be said: from the project, else from the home folder."""
    if project and path.startswith(f"{project}/"):
        return path[len(project) + 1 :]
    home = os.path.expanduser("~")
    return f"~{path[len(home) :]}" if f"{path}/".startswith(f"{home}/") else path


def from_here(path: os.PathLike[str] | str) -> str:
    return place(os.fspath(path), os.getcwd())


def attempt(finding: Finding) -> str:
    """The call that failed, in Markdown."""
    if finding.source != TRANSCRIPT:
        return f"a finding from {code(finding.source)}"
    if re.split("[ -]", finding.cause)[0] in _NAME_THEIR_SUBJECT and " " in finding.problem:
        caller, _, name = finding.problem.rpartition(" ")
        return f"{code(caller)} with {code(name)}"
    return code(finding.problem)


def error(finding: Finding) -> str:
    """What the failure looked like, in Markdown."""
    if not finding.evidence or re.fullmatch(r"HTTP .+|exit code \S+|refused( as .+)?", finding.evidence):
        return plain(finding.evidence)
    return f"{code(finding.evidence)} in the output"


def failure(finding: Finding) -> str:
    return ", with ".join(filter(None, (attempt(finding), error(finding))))


def moment(at: str) -> str:
    return line(at[:16].replace("T", " "))


def recovery(finding: Finding) -> str:
    """What became of one failure, or what another source saw."""
    if not isinstance(finding, ToolFinding):
        return f"{finding.source}: {finding.evidence or finding.problem or finding.advice}"
    if finding.bypass:
        return "no safe fix seen"
    if not finding.fix:
        return "no fix seen"
    fixed = f"fixed after {cost(finding.fix.calls_lost, finding.fix.seconds_lost)}"
    return f"{fixed}, with the advice" if finding.advised else fixed


def outcome(counts: Outcome) -> list[str]:
    """What was measured of a lesson, a sentence to each count."""

    def repeats(made: int, chances: int) -> str:
        return f"repeated in {made} of {count(chances, 'later session')} that had the chance"

    before, after = "no later chance to repeat it", "no chance to repeat it yet"
    if counts.chances_before:
        before = repeats(counts.repeats_before, counts.chances_before)
    if counts.chances_after:
        after = repeats(counts.repeats_after, counts.chances_after)
    sentences = [f"Without the advice: {before}."]
    if counts.delivered:
        sentences.append(f"With the advice, first given on {counts.delivered[:10]}: {after}.")
    else:
        sentences.append("No session has been told yet.")
    if counts.calls_lost:
        sentences.append(f"Recovering took {cost(counts.calls_lost, counts.seconds_lost)} in all.")
    return sentences


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
