"""Whether two requests ask for the same thing by different routes."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from analyzer.detect import meaning
from analyzer.detect.request import Request

_VERSION = re.compile(r"v\d+\w{0,6}|api|rest|latest")
_PROBES = {"health", "healthz", "ping", "status", "version", "docs", "openapi.json"}


class Move(NamedTuple):
    old: str
    new: str
    certain: bool  # or it may be a guess at one file, or the agent moving on to something else


def move(failed: Request, fix: Request, seen: str) -> Move | None:
    """`seen` is the text of the later call and of its answer."""
    if (failed.method, failed.host) != (fix.method, fix.host):
        return None
    changes = [op for op in SequenceMatcher(None, failed.segments, fix.segments).get_opcodes() if op[0] != "equal"]
    start, end, new_end = changes[0][1], changes[-1][2], changes[-1][4]
    gone = {segment for _, at, to, _, _ in changes for segment in failed.segments[at:to]}
    came = {segment for _, _, _, at, to in changes for segment in fix.segments[at:to]}
    if any(map(failed.is_record, gone | came)):
        return _same_record(failed, fix, seen)
    versioned, one_for_one = all(map(_VERSION.fullmatch, gone ^ came)), len(gone) == len(came) == 1
    if one_for_one and not versioned and meaning.relation(min(gone), min(came)) == "other":
        return None
    after_collection = start > 0 and failed.segments[start - 1].endswith("s")  # as in /users/alice
    renamed = (
        one_for_one and not after_collection and _same_job(failed, fix, min(gone), min(came), failed.segments[end:])
    )
    certain = versioned or renamed or (bool(failed.body) and failed.body == fix.body and not after_collection)
    rearranged = came and set(failed.segments[start:]) & set(fix.segments[start:])
    if not certain and (came & _PROBES or not (rearranged or one_for_one)):
        return None

    if versioned or start in (end, new_end):  # show the change beside a segment that stays
        if end < len(failed.segments):
            end, new_end = end + 1, new_end + 1
        else:
            start = max(start - 1, 0)
    while start and _VERSION.fullmatch(failed.segments[start - 1]):
        start -= 1
    old, new = failed.route(start, end), fix.route(start, new_end)
    return None if "/" in (old, new) or old == new else Move(old, new, certain and "." not in new)


def _same_record(failed: Request, fix: Request, seen: str) -> Move | None:
    """If the record that was not found turns up by a route of another shape, it was the route that was wrong."""
    records = [segment for segment in failed.segments if failed.is_record(segment)]
    if not records or len(records[-1]) < 4 or records[-1] not in seen:
        return None
    first = min(at for request in (failed, fix) for at, s in enumerate(request.segments) if failed.is_record(s))
    start = max(first - 1, 0)
    old, new = failed.route(start, len(failed.segments)), fix.route(start, len(fix.segments))
    return Move(old, new, True) if old != new and failed.segments[: start + 1] == fix.segments[: start + 1] else None


def _same_job(failed: Request, fix: Request, old: str, new: str, rest: tuple[str, ...]) -> bool:
    """Whether a segment was renamed: it reads alike, or the request around it is too particular to be two."""
    particular = failed.method != "GET" or bool(rest) or (bool(failed.query) and failed.query == fix.query)
    relation = meaning.relation(old, new)
    return relation == "same" or (relation == "unknown" and particular and failed.body == fix.body)
