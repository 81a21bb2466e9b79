"""The places where a document writes a route that has moved, with or without a host before it."""

import re
from dataclasses import replace

from analyzer.correction import ANY_ID, Correction
from analyzer.documents import examples
from analyzer.documents.splices import Sites, Splice
from analyzer.model import short_id

# What may come before a route: a quote or bracket, then a host, an address, or a variable or placeholder for one.
_ORIGIN = re.compile(
    r"""["'<(\[]?(?:https?://(?:[^/@\s]*@)?(?P<host>[^/\s]*)|localhost[:\d]*|[\d.:]{7,}|\$\{?\w+\}?|<[^>]*>)?"""
)
# Before a match, this shows that the word is a file or an assignment, and no route: `@body/v1`, `./v1`, `DIR=api/v1`.
_NO_ROUTE = re.compile(r"^/[@.~]|[=:]")


def server_of(host: str) -> str:
    """What tells one host from another, without naming it. Empty for a local one, which differs by project."""
    name = host.partition(":")[0].lower()
    return short_id(name) if "." in name and not name.startswith("127.") and not re.search(r"[$<{]", name) else ""


def find(text: str, correction: Correction) -> Sites:
    """The route that failed is taught. Other routes, which only the wider replacements fit, count as mentions."""
    wider = (replace(correction, replacements=[one], context=[]) for one in correction.replacements[1:])
    taught = _splices(text, correction)
    last_segment = len(correction.old.rpartition("/")[2]) + 1  # with its slash
    ends = {splice.end for splice in taught} | {splice.end - last_segment for splice in taught}
    return Sites(taught, [one for other in wider for one in _splices(text, other) if one.end not in ends])


def is_of_another_server(written: str, correction: Correction) -> bool:
    """Whether a URL names a host, and another than the one that refused the route."""
    return bool(correction.server) and server_of(_origin(written)["host"] or "") not in ("", correction.server)


def _splices(text: str, correction: Correction) -> list[Splice]:
    """Where the first replacement fits. `<id>` in a route stands for whatever the document writes in that segment."""
    pattern = re.compile(re.escape(correction.old).replace(ANY_ID, "([^/]+)") + "(?=/|$)")
    longest_fixed_part = max(correction.old.split(ANY_ID), key=len).strip("/")
    words = examples.taught_words(text, longest_fixed_part)
    prefixes = dict(found for word, _ in words if (found := _in_word(word, pattern, correction)))
    if len(set(prefixes.values())) == 1:
        return list(prefixes)
    # Routes such as `/users/list` and `/admin/users/list` end alike. Only the whole one is surely the one that failed.
    return [splice for splice, prefix in prefixes.items() if prefix in ("", *correction.context)]


def _in_word(word: re.Match[str], pattern: re.Pattern[str], correction: Correction) -> tuple[Splice, str] | None:
    """The splice for the old route in one word, and the part of the URL's path that comes before it."""
    url = _without_a_name(word[0])
    path_start = _origin(url).end()
    written = _path_at_the_start(url[path_start:])
    path = written if written.startswith("/") else f"/{written}"  # `gh api repos/…` has no first slash
    if "/" not in written or not (hit := pattern.search(path)):
        return None
    prefix, new = path[: hit.start()], _with_its_ids(correction.new, hit.groups(), word.string)
    # A new route that holds the old one, as `/v2/users` holds `/users`, would otherwise be mended again and again.
    is_mended = f"{new}/" in f"{path}/" and correction.new not in correction.old
    if is_mended or is_of_another_server(url, correction) or _NO_ROUTE.search(prefix):
        return None
    url_start = word.end() - len(url)
    path_end = url_start + path_start + len(written)  # measured from the end, since the path may have gained a slash
    start = path_end - len(path) + hit.start()
    return Splice(start + 1, hit[0][1:], new[1:]), prefix  # without the first slash, which may not be written


def _without_a_name(word: str) -> str:
    """The URL in `URL=http://…` or `--url="http://…"`. Any other word stays whole."""
    is_assigned = "=http" in word.replace('"', "")
    return word[word.find("http") :] if is_assigned else word


def _origin(url: str) -> re.Match[str]:
    origin = _ORIGIN.match(url)
    assert origin, "every part of the pattern may be absent"
    return origin


def _path_at_the_start(rest: str) -> str:
    """Up to a query, a fragment or a quote, and without the punctuation or Markdown that follows it."""
    path = re.split(r"""[?#"'\s]""", rest)[0].rstrip(".,)]*")
    return path.removesuffix(">") if path.count(">") > path.count("<") else path


def _with_its_ids(route: str, own: tuple[str, ...], text: str) -> str:
    """A route with the document's own placeholders: those of this line, or else one that it uses after that segment."""
    if route.count(ANY_ID) == len(own):
        return route.replace(ANY_ID, "{}").format(*own)

    def usual(slot: re.Match[str]) -> str:
        elsewhere = re.search(rf"{re.escape(slot[1])}([<{{$][^/\s\"'`]+)", text)
        return slot[1] + elsewhere[1] if elsewhere else slot[0]

    return re.sub(rf"([\w-]+/){ANY_ID}", usual, route)
