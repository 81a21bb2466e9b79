"""The little that is read of a query inside a command."""

import re

_TABLE = re.compile(r"\b(?:from|join|into|update)\s+(?:\w+\.)?\\?\"?(\w+)", re.I)


def tables(query: str) -> list[str]:
    return list(dict.fromkeys(_TABLE.findall(query)))
