"""What kind of thing an error is, where its grammar is unknown."""

import re

from analyzer.safety.prose import scrub

# These two read lower case, and each choice begins with a letter, which lets a search skip ahead.
_COMPLAINT = re.compile(
    r"\n\W{0,3}(?:\S++ ){0,3}(?:error|fatal|failure|failed)\b|e(?<=\we)(?:rror|xception):|unable to "
    r"|must (?:specify|install)"
)
_GUARD = re.compile(
    r"denied|forbidden|unauthori[sz]ed|not (?:authori[sz]ed|permitted|allowed)|4(?<!\w4)0[13]\b|protected|refusing"
    r"|policy|production|freeze|frozen|approv|confirm|are you sure|certificate|t(?<!\wt)ls\b|s(?<!\ws)sl\b|insecure"
    r"|vulnerab|authenticat|credential|password|blocked"
)
# The code under work is at fault.
REPORT = re.compile(
    r"\d+ (?:fail|passed|errors?\b|problems?|issues?)|--- FAIL|Traceback|Assertion|could not compile"
    r"|\.\w+[:(]\d+[:,]\d+|test result|coverage"
)
# It will be otherwise in a moment.
PASSING = re.compile(
    r"already (?:exists|in use|running)|\b(?:429|50[234])\b|try again|temporar|is locked|state lock|starting up"
    r"|connection reset|rate limit",
    re.I,
)

_WORDS = re.compile(r"(?<![\w./-])[a-z][a-z'-]{0,11}(?: [a-z][a-z'-]{0,11}){1,3}(?![\w/-]|\.\w)", re.I)
_TELLING = re.compile(r"error|fail|fatal|not\b|unable|invalid|must|missing|exclude|require", re.I)


def complains(output: str) -> bool:
    """It looks like a failure, even behind exit 0."""
    return bool(_COMPLAINT.search(f"\n{output.lower()}"))


def is_guard(output: str) -> bool:
    """A safeguard said no."""
    return bool(_GUARD.search(output.lower()))


def signature(output: str) -> str:
    """A few plain words of the line that complains, or none. The hooks match on them; no one is shown them."""
    lines = [line[:300] for line in output[:3000].split("\n") if " " in line.strip()]
    for line in sorted(lines, key=lambda line: not _TELLING.search(line))[:4]:
        harmless = scrub(line)
        if len(words := max((run for run in _WORDS.findall(line) if run in harmless), key=len, default="")) > 7:
            return str(words).lower()
    return ""
