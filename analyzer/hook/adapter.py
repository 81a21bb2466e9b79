"""What a hook run needs to know of a client. Only the type checker imports this."""

from typing import Protocol


class Adapter(Protocol):
    SHOWN: tuple[str, ...]  # the client's events at which its terminal prints a message for the user

    def events(self, payload: dict[str, object]) -> list[dict[str, object]]:
        """What the client sent, as the events that Claude Code would have sent."""

    def as_text(self, context: str, event: object) -> str:
        """The advice in a form that the client passes on as it is, and does not act on."""

    def is_headless(self, payload: dict[str, object]) -> bool:
        """Whether nobody may be there to see a message."""

    def count(self, lines: list[bytes], tally: dict[str, int]) -> None:
        """Add these lines of a transcript to the tally's calls, results, errors and retries."""

    def has_subagents(self, transcript: str, chunk: bytes) -> bool:
        """Whether the session may have done its work in other transcripts. `chunk` is its newest part."""
