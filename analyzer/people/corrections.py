"""A person's lasting corrections. A wrong one is worse than none, so only plainly worded rules count."""

import re

from analyzer.clients.events import Prompt
from analyzer.model import Finding, Session

LONGEST = 1000  # characters; a longer prompt is a specification or a paste, whose "always" is about the product
LONGEST_FIRST = 600
# Each form of a standing rule holds one of these, unless it objects. Nearly every prompt is dismissed by them.
_CUES = (
    "always|never|we use|we prefer| uses |don't|don\u2019t|dont|do not|avoid|before|after e|now on|going forward"
    "|future|next time|every time|as a rule|in this|in our|must|should use|should be using|should not|shouldn"
    "|s should|message should|title should|description should|not ma|not on|not direct"
)
_HINTS = _CUES.split("|")
_OBJECTING = re.compile(r"(?:no+|nope|wrong|stop|i (?:told you|said)|why (?:did|are|do) you)\b")


def find(prompt: Prompt, session: Session) -> Finding | None:
    """The first standing rule in a prompt that scrubbing leaves whole. Only that sentence is kept."""
    if len(prompt.text) > (LONGEST_FIRST if prompt.first else LONGEST):
        return None
    lower = prompt.text.lower()
    objecting = prompt.refusal or (not prompt.first and bool(_OBJECTING.match(lower)))
    if not (objecting or _hints(lower)):
        return None
    from analyzer.people import finding, rules

    for sentence in rules.sentences(prompt.text):
        if (objecting or _hints(sentence.lower())) and (rule := rules.standing(sentence, objecting=objecting)):
            found = finding.make(
                "correction",
                prompt.id,
                session.id,
                prompt.cwd or session.cwd,
                kind="preventable_by_instruction",
                rule=rule,
                problem="You had to refuse a call." if prompt.refusal else "You had to tell the agent a standing rule.",
                evidence=f"You wrote: {sentence}",
                at=prompt.at,
            )
            if found.details["class"] != finding.TRIAGE:
                found.project = session.project
                return found
    return None


def _hints(text: str) -> bool:
    return any(map(text.__contains__, _HINTS))
