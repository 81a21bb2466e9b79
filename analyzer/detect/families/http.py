"""A request that the server refused, whatever the client's exit status."""

import re
from difflib import SequenceMatcher

from analyzer.detect import meaning
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, suspects
from analyzer.detect.request import ANY_ID, Request, request_of, status_in
from analyzer.model import DOUBTFUL, Finding, Swap, Trigger
from analyzer.safety.words import code, plain
from analyzer.transcript.events import Call

HINTS = ()

_VERSION = re.compile(r"v\d+\w{0,6}|api|rest|latest")


def recognise(call: Call, output: str) -> Fault | None:
    line = call.command
    if line and not ("curl " in line or " api " in line or "wget " in line or line.startswith("http")):
        return None
    if not (refusal := status_in(call, output)):
        return None
    commands = [*suspects(call, or_any=("curl", "http", "https"))] if call.command else [None]
    requests = [(command, request) for command in commands if (request := request_of(call, command))]
    if len(requests) != 1:  # of several, any may have been refused
        return None
    return Fault(call, str(refusal[0]), "", refusal[1], requests[0][0], WORK)


def explain(episode: Episode) -> Finding | None:
    fault, status = episode.fault, int(episode.fault.kind)
    failed = request_of(fault.call, fault.command)
    assert failed
    retries = list(_retries(episode))
    if any(request == failed for _, request in retries) or status == 429:
        return None
    for call, request in retries:
        if found := _route(fault, failed, call, request) or _parts(fault, failed, call, request):
            found.bypass = f"goes around a {status}" if status in (401, 403) else ""
            found.subject = found.subject.split()[0]
            return found
    return None


def _retries(episode: Episode) -> list[tuple[Call, Request]]:
    if episode.fault.command:
        pairs = [(call, request_of(call, fix)) for call, fix in episode.attempts(within=10) if call.state == "ok"]
    else:
        pairs = [(call, request_of(call, None)) for call in episode.successes(within=10)]
    return [
        (call, request)
        for call, request in pairs
        if request and not episode.fault_of(call) and not status_in(call, call.output)
    ]


def _finding(fault: Fault, cause: str, words: list[str]) -> Finding:
    finding = fault.unfixed(f"http {cause}", "", shown=[*fault.names, *words], evidence=f"HTTP {fault.kind}")
    finding.trigger = Trigger(fault.call.tool, [word.lower() for word in words], [fault.phrase.lower()])
    return finding


def _route(fault: Fault, failed: Request, call: Call, fix: Request) -> Finding | None:
    """The same request, sent to another route."""
    if failed.segments == fix.segments or failed.method != fix.method or failed.host != fix.host:
        return None
    changes = [op for op in SequenceMatcher(None, failed.segments, fix.segments).get_opcodes() if op[0] != "equal"]
    start, end, new_end = changes[0][1], changes[-1][2], changes[-1][4]
    gone = {s for _, a, a_end, _, _ in changes for s in failed.segments[a:a_end]}
    came = {s for _, _, _, b, b_end in changes for s in fix.segments[b:b_end]}
    if any(map(failed.is_record, gone | came)) or fault.kind in ("400", "422"):
        return None  # another record, not another route
    versioned = all(map(_VERSION.fullmatch, gone ^ came))
    respelt = len(gone) == len(came) == 1 and (meaning.alike(*gone, *came) or meaning.same_goal(*gone, *came))
    same_body = bool(failed.body) and failed.body == fix.body
    kept = set(failed.segments[start:]) & set(fix.segments[start:])
    if not (versioned or respelt or same_body or (kept and came) or len(gone) == len(came) == 1):
        return None
    if versioned or start in (end, new_end):  # show the change beside a segment that stays
        start, end, new_end = (
            (start, end + 1, new_end + 1) if end < len(failed.segments) else (max(start - 1, 0), end, new_end)
        )
    while start and _VERSION.fullmatch(failed.segments[start - 1]):
        start -= 1
    old, new = failed.route(start, end), fix.route(start, new_end)
    if old in ("/", new) or new == "/":
        return None
    advice = f"{fault.title} gets HTTP {fault.kind} for {code(old)}{failed.server}; {code(new)} worked."
    finding = fixed(
        _finding(fault, f"{failed.server.strip()} {old}", [old.partition(ANY_ID)[0].rstrip("/")]), [call], advice, new
    )
    if ANY_ID not in old + new and fault.command:
        finding.swap = Swap(
            "route" if failed.query == fix.query and failed.body == fix.body else "value", fault.names[:1], old, new
        )
    if not (versioned or respelt or same_body) or "." in new or fault.call.tool == "WebFetch":
        finding.base, finding.one_off = DOUBTFUL, True
    return finding


def _parts(fault: Fault, failed: Request, call: Call, fix: Request) -> Finding | None:
    """The same route, with another method, parameter, field, header or host."""
    if failed.segments != fix.segments or not failed.segments:
        return None
    last = max(at for at, segment in enumerate(failed.segments) if at == 0 or not failed.is_record(segment))
    route = failed.route(max(last - (len(failed.segments[last]) < 4), 0), len(failed.segments))
    cue, refused = (
        route.partition(ANY_ID)[0].rstrip("/"),
        f"{fault.title} gets HTTP {fault.kind} for {code(route)}{failed.server}",
    )
    if failed.host != fix.host:
        finding = _finding(fault, f"{failed.server.strip()} {route}", [cue])
        return fixed(
            finding,
            [call],
            f"{refused}; it worked{fix.server or ' on another host'}.",
            fix.server,
            base=DOUBTFUL,
            one_off=True,
        )
    if failed.method != fix.method:
        if fix.method not in ("POST", "PUT", "PATCH") or (failed.method == "GET" and fault.kind != "405"):
            return None  # reading after a failed write, or creating what was not found
        finding = _finding(fault, f"{failed.server.strip()} {failed.method} {route}", [cue])
        advice = f"{refused} with {plain(failed.method)}; {plain(fix.method)} worked."
        return fixed(
            finding, [call], advice, fix.method, swap=Swap("method", fault.names[:1], failed.method, fix.method)
        )
    for noun, old, new in (
        ("parameter", set(failed.query), set(fix.query)),
        ("field", failed.fields, fix.fields),
        ("header", failed.headers, fix.headers),
    ):
        gone, came = sorted(old - new), sorted(new - old)
        if len(gone) > 1 or len(came) > 1 or not (gone or came) or (noun == "header" and gone):
            continue
        if not gone and came[0] not in ("Accept", "Content-Type") and came[0].lower() not in fault.call.output.lower():
            continue  # the server did not ask for it
        finding = _finding(fault, f"{failed.server.strip()} {route} {noun} {''.join(gone or came)}", [cue, *gone])
        if not gone:
            advice = f"{refused} without the {noun} {code(*came)}."
            return fixed(finding, [call], advice, came[0], note=advice)
        if fault.kind in ("400", "422") and re.sub(r"[\W_]", "", gone[0]).lower() != "dryrun":
            outcome = f"{code(*came)} worked" if came else "it worked without"
            swap = Swap("field" if came else "drop", fault.names[:1], gone[0], "".join(came))
            return fixed(
                finding, [call], f"{refused} with the {noun} {code(*gone)}; {outcome}.", "".join(came), swap=swap
            )
    return None
