"""A person's lasting corrections."""

from analyzer.model import Finding, Session
from analyzer.transcript.events import Prompt


def find(prompt: Prompt, session: Session) -> Finding | None:
    return None
