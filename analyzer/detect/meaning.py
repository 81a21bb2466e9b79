"""Whether two names stand for the same goal."""

import re
from difflib import SequenceMatcher

_GOALS = [
    "test tests spec specs unit pytest jest vitest rspec phpunit",
    "check validate verify vet",
    "lint eslint biome ruff clippy golangci flake8 rubocop vet",
    "format fmt prettier gofmt black",
    "typecheck types type tsc mypy pyright",
    "build compile bundle dist",
    "start dev serve server up",
    "deploy publish release push ship upload rollout",
    "add create new set init",
    "list ls",
    "info status show view get describe inspect",
    "remove rm delete del",
    "update upgrade edit",
    "generate gen codegen",
    "install setup bootstrap sync",
    "stop down",
    "logs log history",
    "pull fetch download",
    "rollback revert undo",
    "clean purge",
    "coverage cov cover",
]
_SYNONYMS = [frozenset(goal.split()) for goal in _GOALS]
_KNOWN = frozenset().union(*_SYNONYMS)
_LOOKS = ("diff", "doctor", "help", "info", "list", "log", "logs", "ls", "show", "status", "version", "whoami")
_OPPOSITE = re.compile(r"^(?:no|un|de|dis|non|skip)-?")


def parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)]


def alike(one: str, other: str) -> bool:
    """Two spellings of one name: `typecheck` and `type-check`, `--conf` and `--config`, `title` and `full_title`."""
    a, b = "".join(parts(one[:100])), "".join(parts(other[:100]))
    if not a or not b or (a != b and _OPPOSITE.sub("", max(a, b, key=len)) == min(a, b, key=len)):
        return False
    mine, theirs = set(parts(one[:100])), set(parts(other[:100]))
    if mine <= theirs or theirs <= mine or (min(len(a), len(b)) >= 3 and (a.startswith(b) or b.startswith(a))):
        return True
    misspelt = len(mine) == len(theirs) and not (mine - theirs <= _KNOWN and theirs - mine <= _KNOWN)
    odd = ("".join(sorted(mine - theirs)), "".join(sorted(theirs - mine)))
    return a == b or (misspelt and SequenceMatcher(None, *odd).ratio() >= 0.75)


def synonyms(name: str) -> set[str]:
    words = {*parts(name), "".join(parts(name))}
    return words.union(*(goal for goal in _SYNONYMS if goal & words))


def overlap(one: str, other: str) -> bool:
    return bool(set(parts(one)) & synonyms(other))


def same_goal(one: str, other: str) -> bool:
    """`format` and `fmt`, but not `test:unit` and `test:e2e`."""
    mine, theirs = set(parts(one)), set(parts(other))
    return bool(mine - theirs) and all(synonyms(word) & (theirs - mine) for word in mine - theirs)


def only_looks(name: str) -> bool:
    return name in _LOOKS


def is_known(name: str) -> bool:
    return bool(_KNOWN.intersection(parts(name)))
