"""What to tell the agent: the brief at its start, and a known fix at a failure."""


def context(event: dict[str, object]) -> str:
    return ""
