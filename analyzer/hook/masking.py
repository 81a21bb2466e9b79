"""Which command lines can fail and still exit 0."""

_MARKS = ("|", ";", "\n", "$(", "`", "curl", "http")


def may_hide_failure(command: str) -> bool:
    return any(map(command.__contains__, _MARKS))
