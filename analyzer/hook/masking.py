"""Which command lines can fail and still exit 0."""

_SIGNS = ("|", ";", "\n", "$(", "`", "curl", "http", "--filter")  # a filter that matches no package is no error


def may_hide_failure(command: str) -> bool:
    return any(map(command.__contains__, _SIGNS))
