"""The HTTP request that a call made, and the refusal in its answer."""

import re
from dataclasses import dataclass
from itertools import pairwise

from analyzer.clients.events import Call
from analyzer.correction import ANY_ID
from analyzer.safety.words import is_plain
from analyzer.shell.command import Command
from analyzer.shell.programs import BYSTANDERS

EXIT_ZERO = ("curl", "http", "https")  # whatever the server answers
FORBIDDEN = ("401", "403")
UNTOLD = "4xx or 5xx"  # all that a silent `curl -f` lets on

_URL = re.compile(
    r"(?:https?://(?:[^/@]*@)?([^/?#]+)|(localhost[:\d]*|127\.0\.0\.1[:\d]*|\$\{?\w+\}?)(?=/))([^?#]*)\??([^#]*)"
)
_BODY = ("-d", "--data", "--data-raw", "--data-binary", "--json", "-f", "-F", "--field", "--raw-field", "--input")
_CLIENTS = ("curl ", " api ", "wget ", "http ", "https ")
_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_TAKES_VALUE = ("-X", "--method", "--request", "-H", "--header", "-q", "--jq", "-t", "--template", "-e", "-x")
_STATUS = re.compile(
    r"(?:^(?:< )?HTTP/[\d.]+ |returned error: |\(HTTP |^HTTP(?:[ _]?(?:status|code))?:? ?|status(?: code)?:? |ERROR:? "
    r"""|^\{.{0,300}?"(?:status|statusCode|status_code|code)": ?"?)([1-5]\d\d)\b""",
    re.I | re.M,
)
_OF_A_SERVER = re.compile(r"HTTP|(?i:endpoint|route)")  # in the error of an in-house client, perhaps
_BODIES = {
    404: re.compile(
        r"""\A\s*(?:\{\s*"(?:detail|error|message)": ?")?(?:404 page )?(not found)(?:"|\s*\Z)|(cannot [A-Z]{3,6} /)"""
        r"|<title>[^<]{0,40}(404|not found)",
        re.I,
    ),
    405: re.compile(r"""\A\s*(?:\{\s*"(?:detail|error|message)": ?")?(method not allowed)""", re.I),
    422: re.compile(r"""\A\{"detail": ?\[\{.{0,80}("loc")|\A(Failed to deserialize) the"""),
}


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    segments: tuple[str, ...]

    @property
    def tail(self) -> str:
        """The end of its route, from the last segment that names something."""
        named = [at for at, segment in enumerate(self.segments) if len(segment) > 3 and not self.is_record(segment)]
        return self.route(named[-1] if named else 0, len(self.segments))

    @staticmethod
    def is_record(segment: str) -> bool:
        """Whether a part of a path picks one record, and is not part of the route."""
        return not is_plain(segment) or bool(
            re.search(r"^\d|\d{2}|[-_]\d+$", segment) and not re.fullmatch(r"v\d+", segment)
        )

    def route(self, start: int, end: int) -> str:
        return "/" + "/".join(ANY_ID if self.is_record(s) else s for s in self.segments[start:end])


def request_of(call: Call, command: Command | None) -> Request | None:
    """The request of one command, or of a tool that takes a `url`."""
    if not command:
        url = _URL.match(str(call.input.get("url", "")))
        return _request(str(call.input.get("method", "GET")), url) if url else None
    if command.program in BYSTANDERS or command.program == "git":
        return None
    pairs = list(pairwise(command.argv))
    with_body = [option for option in _BODY if option != "-f" or command.program != "curl"]
    free = [word for before, word in pairs if before not in (*with_body, *_TAKES_VALUE) and not word.startswith("-")]
    paths = free[1:2] if free[:1] == ["api"] else [w for w in free if w.startswith("/") and w not in command.head]
    paths = [] if command.program in ("curl", "wget") else [f"https://api/{path}" for path in paths]
    if not (url := next(filter(None, map(_URL.match, (*free, *paths))), None)):
        return None
    body = "\n".join(word for before, word in pairs if before in with_body)
    methods = (word.removeprefix("-X").upper() for word in command.argv)
    method = next((word for word in methods if word in _METHODS), "POST" if body else "GET")
    return _request(method, url)


def refusal_in(call: Call) -> tuple[str, str] | None:
    """The status of a refusal, with the text that shows it."""
    output = call.output
    is_terse = call.state == "error" and len(output) < 600 and _OF_A_SERVER.search(output)
    if call.command and not is_terse and not any(client in call.command for client in _CLIENTS):
        return None
    if call.state == "ok" and not call.command:
        output = output[:150]
    statuses = _STATUS.findall(output[:3000] + "\n" + output[-300:])
    if "http_code" in call.command:
        statuses += re.findall(r"(?<![\d.])([1-5]\d\d)\s*\Z", output[-20:])
    if statuses:
        return (statuses[-1], statuses[-1]) if statuses[-1] >= "400" else None
    for status, body in _BODIES.items():
        if match := body.search(output[:500]):
            return str(status), match[match.lastindex or 0]
    return (UNTOLD, "exit code 22") if call.exit == 22 and "curl " in call.command else None


def speaks_of_being_forbidden(call: Call) -> bool:
    """Whether any program, and not only a client that we know, passes such a status on."""
    return any(status in FORBIDDEN for status in re.findall(r"HTTP\S* (\d{3})\b", call.output[:500]))


def _request(method: str, url: re.Match[str]) -> Request:
    return Request(method.upper(), url[1] or url[2], tuple(filter(None, url[3].split("/")))[:20])
