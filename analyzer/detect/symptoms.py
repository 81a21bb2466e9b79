"""What kind of thing an error is, where no rule knows its wording."""

import re
from functools import lru_cache
from posixpath import basename

from analyzer.hook.fingerprint import fingerprint
from analyzer.safety.prose import ANSI
from analyzer.safety.words import holds_word

MOST_LINES = 30  # looked at for the one that says what went wrong

# In these patterns, each choice begins with a fixed character, which lets a search skip ahead. So a word's start is
# written `n(?<!\wn)o`, and not `\bno`. The first two read lower case.
_COMPLAINT = re.compile(
    r"\n\W{0,3}(?:\S++ ){0,3}(?:error|fatal|failure|failed)\b|e(?<=\we)(?:rror|xception):|unable to "
    r"|not found in |deprecated|must (?:specify|install)|\nusage:|\n\{\s*\"(?:ok\": ?false|success\": ?false|error\":)"
)
_GUARD = re.compile(
    r"denied|forbidden|unauthori[sz]ed|not (?:authori[sz]ed|permitted|allowed)|4(?<!\w4)0[13]\b|protected|refusing"
    r"|policy|freeze|frozen|approv|confirm|are you sure|certificate|t(?<!\wt)ls\b|s(?<!\ws)sl\b|insecure"
    r"|vulnerab|authenticat|credential|password|blocked|expired|quota|sandbox"
)
# The code under work is at fault.
_REPORT = re.compile(
    r" (?<=\d )(?:fail|passed|errors?\b|problems?|issues?|tests?\b)|--- FAIL|F(?<!\wF)AIL(?:ED)?\b|Assertion"
    r"|could not compile|\.\w+[:(]\d+[:,]\d+|test result|coverage|BUILD FAILED|Build failed|build failed|SyntaxError"
    r"|TypeError|panic:"
)
# It will be otherwise in a moment. This reads lower case.
_TRANSIENT = re.compile(
    r"already (?:exists|in use|running)|4(?<!\w4)29\b|5(?<!\w5)0[0234]\b|try again|temporar|is locked|state lock"
    r"|starting up|connection reset|rate limit|conflict|rejected|non-fast-forward|nothing to commit|timed? ?out"
    r"|overloaded|not (?:yet )?(?:ready|connected|running)|still (?:running|in progress)|pending|no checks|unavailable"
    r"|could not resolve host|network|interrupted|killed|no space left|not mergeable"
)
# The next two read lower case too.
_DID_NOTHING = re.compile(r"no tests (?:to run|ran|found)|collected 0 items|0(?<!\w0) (?:tests|passing|examples)\b")
_TELLING = re.compile(
    r"error|fail|fatal|not\b|n(?<!\wn)o\b|unable|invalid|unknown|must|missing|require|usage|n't|cannot"
    r"|wrong|more than|refus|only|needs?\b|retired|deprecated|specify"
)
_SUMMARY = re.compile(r"(?i)task failed|command failed|exited with|exit (?:code|status)|ELIFECYCLE")
_BOILERPLATE = re.compile(r"Exit code \d|Traceback|[>$] |npm (?:error|ERR!) (?:code|A complete)|.*shell-snapshots")
_USAGE = re.compile(r"^\s*usage:\s+(\S.{0,400}(?:\n {8,}\S.{0,400}){0,6})", re.I | re.M)
_SPEAKER = re.compile(r"^(?:\S*/)?([\w.-]{1,40}): ", re.M)
_EXCEPTION = re.compile(r"^[\w.]*(?:Error|Exception): .*", re.M)


@lru_cache(maxsize=64)
def complains(output: str) -> bool:
    """It looks like a failure, even behind exit 0."""
    return bool(_COMPLAINT.search(f"\n{output.lower()}"))


def is_guard(output: str) -> bool:
    """A safeguard said no."""
    return bool(_GUARD.search(output.lower()))


@lru_cache(maxsize=64)
def is_report(output: str) -> bool:
    """The command ran, and found fault with the code."""
    return bool(_REPORT.search(output))


def is_transient(output: str) -> bool:
    return bool(_TRANSIENT.search(output.lower()))


def is_telling(line: str) -> bool:
    """A sentence that says what is wrong, and not a row of results."""
    return bool(_TELLING.search(line.lower())) and "\t" not in line and not _SUMMARY.search(line)


@lru_cache(maxsize=64)
def did_nothing(output: str) -> bool:
    return bool(_DID_NOTHING.search(output[-1000:].lower()))


@lru_cache(maxsize=8)
def error_line(output: str) -> str:
    """The first line that says what is wrong. Failing that, a usage line or a summary, or else the first of all."""
    text = ANSI.sub("", output[:3000])
    if "Traceback" in text and (raised := _EXCEPTION.findall(output[-1500:])):
        return str(raised[-1][:300])
    lines = [line[:300] for line in text.split("\n")[:MOST_LINES] if not _BOILERPLATE.match(line)]
    saying_little = []
    for line in lines:
        if _TELLING.search(line.lower()) and fingerprint(line):
            if not _says_little(line):
                return line
            saying_little.append(line)
    return next(filter(fingerprint, (*saying_little, *lines)), "")


def usage_line(output: str) -> str:
    """What follows "usage:", with the lines that it wraps onto; empty if the output has none."""
    found = _USAGE.search(output)
    return found[1] if found else ""


def speakers(output: str) -> set[str]:
    """The words with which a usage line begins, or else the programs that sign a line, as in `grep: …`."""
    usage = usage_line(output)
    return set(map(basename, usage.split()[:4])) if usage else set(_SPEAKER.findall(output))


def without_echoes(output: str) -> str:
    """A script runner prints each command that it runs, and those lines are no part of an error."""
    return "\n".join(line for line in output.split("\n") if not line.startswith((">", "$")))


def _says_little(line: str) -> bool:
    return "usage:" in line[:8].lower() or bool(_SUMMARY.search(line))


def mentions(error: str, word: str) -> bool:
    """Whether an error holds a word by itself. One letter may be there by chance."""
    return len(word) > 1 and holds_word(error, word)
