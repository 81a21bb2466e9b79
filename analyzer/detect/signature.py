"""A cue for an error whose grammar is unknown. The hooks match on it; it is never shown to anyone."""

import re

from analyzer.safety.prose import scrub

_WORDS = re.compile(r"(?<![\w./-])[a-z][a-z'-]{0,11}(?: [a-z][a-z'-]{0,11}){1,3}(?![\w/-]|\.\w)", re.I)
_COMPLAINT = re.compile(r"error|fail|fatal|not\b|unable|invalid|must|missing|exclude|require", re.I)


def signature(output: str) -> str:
    """A few plain words of the line that complains; empty if there are none."""
    lines = [line[:300] for line in output[:3000].split("\n")]
    for line in sorted(lines, key=lambda line: not _COMPLAINT.search(line))[:4]:
        harmless = scrub(line)
        if len(words := max((run for run in _WORDS.findall(line) if run in harmless), key=len, default="")) > 7:
            return str(words).lower()
    return ""
