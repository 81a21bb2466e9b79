"""The difference inside one argument: a part of a URL, or a name in a list, a filter or a query."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from analyzer.attempts import Difference
from analyzer.correction import Replacement
from analyzer.detect import symptoms
from analyzer.detect.request import Request, request_of
from analyzer.detect.word_lists import shared_ends, span
from analyzer.safety import names, values
from analyzer.shell import sql

LONGEST_CLAUSE = 160  # characters of a query that one edit may replace
MOST_TOKENS = 400  # of one argument

_TOKEN = re.compile(r"[A-Za-z_][\w-]*|\d+|\s+|.")
_LITERAL = re.compile(r"""(?<=['"])([\w./@~-]{4,200})(?=['"])""")
_KEYWORD = re.compile(r"(?i)and|as|by|count|distinct|from|group|limit|not|null|or|order|select|substr|sum|where")
_VERSIONED_NAME = re.compile(r"(?<![\w.-])[a-z]{3,}(?:-[a-z]+)*-\d(?:[\w.-]*\w)?")
_VERSION = re.compile(r"v\d{1,3}")


def is_url(word: str) -> bool:
    return word.startswith(("http://", "https://", "localhost:", "127.0.0.1:"))


def holds(argument: str, word: str) -> bool:
    return argument == word or symptoms.mentions(argument, word)


def likeliest(was: str, candidates: list[str], old: list[str], new: list[str]) -> str:
    """Of the new arguments, the one in the old one's place, or else the one most like it."""
    if len(old) == len(new) and was in old and new[old.index(was)] in candidates:
        return new[old.index(was)]
    return max(candidates, key=lambda now: SequenceMatcher(None, was[:300], now[:300]).quick_ratio(), default="")


def literals(was: str, now: str, error: str) -> tuple[str, str] | None:
    """The one quoted string that differs between two pieces of code, if the error names it."""
    old, new = _LITERAL.split(was), _LITERAL.split(now)
    changed = [at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other]
    if len(old) != len(new) or len(changed) != 1 or changed[0] % 2 == 0:
        return None
    return (old[changed[0]], new[changed[0]]) if symptoms.mentions(error, old[changed[0]]) else None


def of_a_retired_name(pair: Difference, gone: list[str], came: list[str]) -> Difference | None:
    """A name with a version in it, such as a model's, that the error names and that gave way to its successor.

    It means the same in any command or piece of code, so it is replaced wherever it stands.
    """
    before, after = (set(_VERSIONED_NAME.findall(" ".join(words))) for words in (gone, came))
    old, new = list(before - after), list(after - before)
    if len(old) != 1 or len(new) != 1 or [word.replace(old[0], new[0]) for word in gone] != came:
        return None
    if not symptoms.mentions(pair.failed.call.output, old[0]) or not values.is_its_successor(old[0], new[0]):
        return None
    if any("/" in word and " " not in word for word in gone):
        return None  # it is a part of a path
    return replace(pair, kind="value", old=old, new=new, replacements=[Replacement(old, new, inside=True)])


def of_text(pair: Difference, was: str, now: str, blamed: str) -> Difference | None:
    """Names that gave way to others. The blamed one comes first, and must be among them if there is one."""
    old, new = (_TOKEN.findall(text)[:MOST_TOKENS] for text in (was, now))
    if len(old) < 2 or (blamed and (blamed in new or blamed not in old)):
        return None
    if " " in was and len({*old} & {*new}) * 2 < len({*old}):
        return None  # it is another query, such as one that only looks the columns up
    if "," in was and re.fullmatch(r"[\w,-]+", was + now):
        changes = _in_a_list(was.split(","), now.split(","))
    else:
        hunks = [hunk for hunk in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if hunk[0] != "equal"]
        changes = [_in_a_query(old[i:j], new[k:m], blamed, set(old)) for _, i, j, k, m in hunks]
    changes.sort(key=lambda change: not holds(change[0], blamed))
    if not changes or not changes[0][0]:
        return None
    gone, came = changes[0]
    if not blamed and (len(changes) > 1 or len(old) != len(new) or len(gone + came) > len(was)):
        return None  # it is another value, and not the same one with a name changed

    is_swap = bool(re.fullmatch(r"[\w-]+", gone) and came)
    if "," in was and " " not in was:
        replacements = _edits_of_a_list(was, changes)
    elif is_swap or not blamed:
        replacements = [Replacement([gone], [came], inside=True)]
    else:  # more than the blamed name changed, so all of it is one edit
        _, before, after = span(old, new)
        replacements, changes = [Replacement(["".join(before)], ["".join(after)], inside=True)], changes[:1]
    is_small = len(changes) <= 3 and len(replacements[0].old[0]) < LONGEST_CLAUSE
    found = replace(pair, old=[gone], new=[came]) if is_swap else replace(pair, old=[blamed or gone], new=[])
    return replace(
        found,
        kind="field",
        replacements=replacements if is_small else [],
        context=sql.tables(was),
        exact=pair.exact and len(changes) == 1,
    )


def _edits_of_a_list(listed: str, changes: list[tuple[str, str]]) -> list[Replacement]:
    """The first change, and each other name that has a successor. A name that only goes takes a comma with it."""
    (gone, came), *others = changes
    if not came:
        gone = f",{gone}" if f",{gone}" in listed else f"{gone},"
    renamed = [(was, now) for was, now in others if was and now]
    return [Replacement([was], [now], inside=True) for was, now in ((gone, came), *renamed)]


def _in_a_list(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Each name that went, with its kin among those that came, or else with the one that took its place."""
    gone, came = [name for name in old if name not in new], [name for name in new if name not in old]
    pairs = {}
    for name in gone:
        akin = [other for other in came if names.alike(name, other) or names.overlap(name, other)]
        # Where more names came than went, one that looks like kin may only be another thing that was wanted.
        if akin and len(came) <= len(gone):
            kin = min(akin, key=len)
            pairs[name] = kin
            came.remove(kin)
    unpaired = [name for name in gone if name not in pairs]
    if len(unpaired) == len(came):
        pairs |= dict(zip(unpaired, came, strict=True))
    return [(name, pairs.get(name, "")) for name in gone]


def _in_a_query(old: list[str], new: list[str], blamed: str, known: set[str]) -> tuple[str, str]:
    fresh = [word for word in new if word.isidentifier() and word not in known and not _KEYWORD.fullmatch(word)]
    if blamed in old and fresh:
        kin = next((word for word in fresh if names.alike(blamed, word) or names.overlap(blamed, word)), "")
        if kin or len(old) == len(new) == 1:
            return blamed, kin or fresh[0]
    return "".join(old), "".join(new)


def of_request(pair: Difference, gone: list[str], came: list[str]) -> Difference | None:
    """Another route, host or port, or another name in the query or the body."""
    before, after = (request_of(one.call, one.command) for one in (pair.failed, pair.working))
    if not before or not after:
        return None
    pair = replace(pair, exact=len(gone) == len(came) == 1)
    if before.segments != after.segments:
        pair = replace(pair, exact=pair.exact and gone[0].partition("?")[2] == came[0].partition("?")[2])
        is_same_request = before.host == after.host and before.method == after.method
        asks_the_same = "?" not in " ".join(gone) or "?" in pair.working.text or _has_its_values(gone, came)
        return _route(pair, before, after) if is_same_request and asks_the_same else None
    if before.host != after.host:
        old, new = before.host, after.host
        (old_name, _, old_port), (new_name, _, new_port) = old.partition(":"), new.partition(":")
        if old_name == new_name and old_port and new_port:
            old, new = f":{old_port}", f":{new_port}"
        return replace(pair, kind="host", old=[old], new=[new], replacements=[Replacement([old], [new])])
    if before.method != after.method:
        old, new = before.method, after.method
        found = replace(
            pair, kind="value", old=[old], new=[new], option="--method", context=[before.tail.split("/")[1]]
        )
        return replace(found, replacements=[Replacement([old], [new])]) if old in gone else None
    return of_text(pair, gone[0], came[0], "") if pair.exact and not gone[0].startswith("-") else None


def _has_its_values(gone: list[str], came: list[str]) -> bool:
    """Whether what a query asked for has moved elsewhere in the request."""
    return any(value in " ".join(came) for value in re.findall(r"=([^&\s]{2,})", " ".join(gone)))


def _route(pair: Difference, before: Request, after: Request) -> Difference | None:
    """The segments that changed, with a neighbour that places them. Another record of one route is no other route."""
    old, new = before.segments, after.segments
    if before.route(0, len(old)) == after.route(0, len(new)):
        return None
    start, end = shared_ends(old, new)  # how many segments the two begin with alike, and end with alike
    changed = old[start : len(old) - end], new[start : len(new) - end]
    if not start and not end:  # with nothing in common, only `/health` and `/status` can be one route
        is_one_segment = len(old) <= 1 and len(new) <= 1
        return _routes(pair, before, after, 0, 0) if is_one_segment else None
    end_after_a_neighbour = max(end - 1, 0)
    is_version = all(len(side) == 1 and _VERSION.fullmatch(side[0]) for side in changed)
    if is_version:  # `/v1/users` is what failed, and other routes below `/v1` may be stale too
        found = _routes(pair, before, after, start, end_after_a_neighbour)
        wider = Replacement([before.route(0, start + 1)], [after.route(0, start + 1)])
        return replace(found, replacements=[*found.replacements, wider] if found.replacements else [])
    # The edit must begin with a fixed segment that both routes have room for.
    while start and (start == len(old) - end or start == len(new) - end or before.is_record(old[start])):
        start -= 1
    only_grew_or_shrank = not all(changed)
    needs_its_end = not start or any(before.is_record(segment) for side in changed for segment in side)
    return _routes(pair, before, after, start, end_after_a_neighbour if only_grew_or_shrank and needs_its_end else end)


def _routes(pair: Difference, before: Request, after: Request, start: int, end: int) -> Difference:
    """The difference between two routes, less `start` segments at the front and `end` at the back."""
    old, new = (request.route(start, len(request.segments) - end) for request in (before, after))
    replacements = [Replacement([old], [new])] if "/" not in (old, new) else []
    return replace(
        pair, kind="route", old=[old], new=[new], replacements=replacements, context=[before.route(0, start)]
    )
