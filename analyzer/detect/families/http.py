"""A request that the server refused, whatever the client's exit status."""

from dataclasses import dataclass
from typing import Literal

from analyzer.clients.events import Call
from analyzer.detect import meaning, routes
from analyzer.detect.episode import Episode
from analyzer.detect.fault import ANY_ERROR, WORK, Fault, fixed, hints, suspects
from analyzer.detect.request import ANY_ID, UNTOLD, Request, request_of, status_in
from analyzer.model import DEFINITE, FUZZY, Finding, Swap, Trigger
from analyzer.safety.bypass import GUARD
from analyzer.safety.words import code, plain

HINTS = (
    *hints('400|401|403|404|405|406|409|410|415|422|500|502|503|not found|not allowed|cannot |"loc"'),
    ANY_ERROR,
)

_CLIENTS = ("curl ", " api ", "wget ", "http ", "https ")


def recognise(call: Call, output: str) -> Fault | None:
    line, output = call.command, call.output
    terse = call.state == "error" and len(output) < 600 and "HTTP" in output  # an in-house client, perhaps
    if (line and not terse and not any(map(line.__contains__, _CLIENTS))) or not (refusal := status_in(call, output)):
        return None
    commands = [*suspects(call, or_any=("curl", "http", "https"))] if line else [None]
    requests = [command for command in commands if request_of(call, command)]
    if len({request.tail for command in requests if (request := request_of(call, command))}) != 1:
        return None  # of several routes, any may have been refused
    return Fault(call, refusal[0], "", refusal[1], requests[0], WORK)


def explain(episode: Episode) -> Finding | None:
    fault = episode.fault
    failed, retries = request_of(fault.call, fault.command), _retries(episode)
    if not failed or not failed.segments or fault.kind == "429" or any(request == failed for _, request in retries):
        return None
    refusal = _Refusal(fault, failed)
    for call, fix in retries:
        if fix.segments == failed.segments:
            found = (
                refusal.host(call, fix)
                or refusal.method(call, fix)
                or refusal.reading(call, fix)
                or refusal.part(call, fix)
            )
        else:
            found = refusal.route(call, fix)
        if found:
            found.bypass = f"goes around a {fault.kind}" if fault.kind in ("401", "403") else found.bypass
            return found
    if fault.kind == "404" and not fault.command and "github" in failed.host and (found := _with_gh(episode, failed)):
        return found
    if fault.kind not in ("404", "405", "410") or any(map(failed.is_record, failed.segments)):
        return None
    finding = refusal.finding(failed.tail)
    finding.one_off = True  # most are probes
    return finding


def _with_gh(episode: Episode, failed: Request) -> Finding | None:
    """GitHub shows a private repository only to a client that is signed in."""
    advice = f"{episode.fault.title} cannot see private GitHub repositories: use `gh`."
    for call in episode.successes(within=3):
        if call.command.startswith("gh ") and failed.segments[-1] in call.command and len(failed.segments) > 1:
            finding = episode.fault.unfixed("http private github", advice, shown=["github"], evidence="HTTP 404")
            return fixed(finding, [call], advice, "gh", base=FUZZY, scope="portable")
    return None


def _retries(episode: Episode) -> list[tuple[Call, Request]]:
    if episode.fault.command:
        pairs = [(call, request_of(call, fix)) for call, fix in episode.attempts(within=10) if call.state == "ok"]
    else:
        pairs = [(call, request_of(call, None)) for call in episode.successes(within=10)]
    return [(call, fix) for call, fix in pairs if fix and not status_in(call, call.output)]


def _kind(old: str, new: str) -> Literal["drop", "field", "value"]:
    return "drop" if not new else "value" if meaning.relation(old, new) == "other" else "field"


@dataclass
class _Refusal:
    """The ways in which a later request may differ from the refused one."""

    fault: Fault
    failed: Request

    def finding(self, route: str, detail: str = "", *cues: str) -> Finding:
        fault, words = self.fault, [route.partition(ANY_ID)[0].rstrip("/") or self.failed.method, *cues]
        cause, advice = f"http{self.failed.server} {route} {detail}", f"{self.says(route)}."
        finding = fault.unfixed(cause, advice, shown=[*fault.names, *words], evidence=f"HTTP {fault.kind}")
        finding.trigger = Trigger(fault.call.tool, [word.lower() for word in words], [fault.phrase.lower()])
        return finding

    def says(self, route: str) -> str:
        return f"{self.fault.title} gets HTTP {self.fault.kind} for {code(route)}{self.failed.server}"

    def route(self, call: Call, fix: Request) -> Finding | None:
        fault, failed = self.fault, self.failed
        if fault.kind in ("400", "422") or not (move := routes.move(failed, fix, f"{call.command} {call.output}")):
            return None
        advice = f"{self.says(move.old)}; {code(move.new)} worked."
        base = FUZZY if fault.kind == UNTOLD or ANY_ID in move.old else DEFINITE
        finding = fixed(self.finding(move.old), [call], advice, move.new, base=base)
        if ANY_ID not in move.old + move.new and fault.command:
            only_route = (failed.query, failed.body) == (fix.query, fix.body)
            finding.swap = Swap("route" if only_route else "value", fault.names[:1], move.old, move.new)
        return finding if move.certain and fault.call.tool != "WebFetch" else finding.doubted()

    def host(self, call: Call, fix: Request) -> Finding | None:
        if self.failed.host == fix.host:
            return None
        advice = f"{self.says(self.failed.tail)}; it worked{fix.server or ' on another host'}."
        return fixed(self.finding(self.failed.tail), [call], advice, fix.server.strip()).doubted()

    def method(self, call: Call, fix: Request) -> Finding | None:
        old, new, route = self.failed.method, fix.method, self.failed.tail
        if old == new or new not in ("POST", "PUT", "PATCH") or (old == "GET" and self.fault.kind != "405"):
            return None  # reading after a failed write, or creating what was not found
        advice = f"{self.says(route)} with {plain(old)}; {new} worked."
        return fixed(self.finding(route, old), [call], advice, new, swap=Swap("method", self.fault.names[:1], old, new))

    def reading(self, call: Call, fix: Request) -> Finding | None:
        fault, fields = self.fault, self.failed.names("field")
        unmeant = fault.key == ["gh", "api"] and self.failed.method == "POST" and "POST" not in fault.call.command
        if not (unmeant and fix.method == "GET" and fields and fields <= fix.names("field") | fix.names("parameter")):
            return None
        advice = "`gh api` sends a POST once it is given `-f` or `-F`: to read, add `-X GET`."
        finding = self.finding(self.failed.tail, "", min(fields))  # recalled only here: elsewhere a POST may be meant
        return fixed(finding, [call], advice, "-X GET", cause="http gh post")

    def part(self, call: Call, fix: Request) -> Finding | None:
        failed, route = self.failed, self.failed.tail
        for noun in ("parameter", "field", "header") if failed.method == fix.method else ():
            gone, came = sorted(failed.names(noun) - fix.names(noun)), sorted(fix.names(noun) - failed.names(noun))
            if len(came) == 1 and not gone and self._asked_for(came[0]):
                advice = f"{self.says(route)} without the {noun} {code(*came)}."
                return fixed(self.finding(route, f"{noun} {came[0]}"), [call], advice, came[0], note=advice)
            if len(gone) != 1 or len(came) > 1 or noun == "header" or self.fault.kind not in ("400", "422"):
                continue
            outcome = f"{code(*came)} worked" if came else "it worked without"
            advice = f"{self.says(route)} with the {noun} {code(*gone)}; {outcome}."
            swap = Swap(_kind(gone[0], "".join(came)), self.fault.names[:1], gone[0], "".join(came))
            finding = fixed(self.finding(route, f"{noun} {gone[0]}", *gone), [call], advice, "".join(came), swap=swap)
            finding.bypass = "drops a guard" if GUARD.fullmatch(f"--{gone[0].replace('_', '-')}") else ""
            return finding
        return None

    def _asked_for(self, name: str) -> bool:
        return name in ("Accept", "Content-Type") or name.lower() in self.fault.call.output.lower()
