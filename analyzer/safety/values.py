"""Which words of a call may be kept. Names may. A value becomes a placeholder unless it is shown to be no secret."""

import os
import re
from dataclasses import dataclass

from analyzer.project.paths import Place, below, from_home, resolve
from analyzer.safety import names
from analyzer.safety.words import SECRET_NAME, holds_word, is_plain
from analyzer.shell import vocabulary

# The value of an option of these words is one of a few that everyone in the project knows.
_DESCRIPTIVE = frozenset(
    "arch bin browser channel color configuration driver edition encoding engine env environment extra feature "  # noqa: SIM905
    "features field fields filter format glob group include json kind lang language level method mode model module "
    "package platform preset provider region reporter runner scheme scope sort state status strategy tags target "
    "template toolchain type variant version workspace x".split()
)
_COMMON = frozenset(
    "all auto csv false get head html json jsonl latest main markdown master md none origin patch post put text "  # noqa: SIM905
    "true tsv xml yaml yml".split()
)
_PEOPLE = frozenset(("as", "assignee", "author", "client", "customer", "email", "from", "name", "to"))
_ROUTE_WORDS = frozenset(("api", "comments", "issues", "owner", "pulls", "repo", "repos"))
_NUMBER = re.compile(r"v?\d{1,3}(?:\.\d{1,3}){0,2}[a-z]{0,2}|[1-9]\d{0,2}0{2,4}|\.")
_USUAL_PLACE = re.compile(
    r"(?:/usr(?:/local)?(?:/go)?|/opt/(?:homebrew(?:/opt/[\w@.-]+)?|local|go)|/Library/TeX/texbin|"
    r"/c/Program Files/\w+|~/go|"
    r"~/\.(?:local|cargo|bun|deno|dotnet|volta|foundry|pyenv|rbenv|asdf))?(?:/s?bin|/shims|/tools)?(?:/[\w.+-]{1,30})?"
)
_SHAPES = {
    "a UUID": re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "an absolute path": re.compile(r"/[^\n]*"),
    "a full URL": re.compile(r"https?://\S+"),
}
_DATE_STAMP = re.compile(r"(?<=[a-z\d])-20[23]\d-?[01]\d-?[0-3]\d\b")  # as at the end of a model's name
_PORT = re.compile(r"\d{4,5}")
_PIECES = re.compile(r"[^\s,;=()!<>|&{}\"']+")


@dataclass(frozen=True, slots=True)
class Witnesses:
    """Texts that a value may be found in. What they hold is known to all, and so no secret."""

    place: Place
    folder: str  # where the call ran
    listings: str = ""  # what the tool itself offers: its help, and the words of its error that the call did not have
    documents: str = ""  # those that taught the call
    lookups: str = ""  # what the agent read of the project on the way; it counts only for a proposal
    usage: str = ""  # the tool's error and help

    def placeholder(self, option: str) -> str:
        """The tool's own word for an option's value, or else one made of the option's name."""
        shown = re.search(rf"{re.escape(option)}[ =](<[a-z-]{{2,15}}>)", self.usage) if option else None
        return shown[1] if shown else placeholder(option)

    def may_tell(self, value: str, option: str = "") -> bool:
        """Whether advice may hold a value: a number, a common word, or a choice that the tool lists."""
        if SECRET_NAME.search(option) or not is_plain(value):
            return False
        if _is_a_number(value, option):
            return True
        words = set(names.parts(value))
        return words <= _COMMON | vocabulary.KNOWN or (_shows(self.listings, value) and not _says_where(option))

    def may_propose(self, value: str, option: str = "") -> bool:
        """Whether a proposed edit may hold a value. One made of pieces, such as a list, is judged piece by piece."""
        pieces = [piece for piece in _PIECES.findall(re.sub(r"<\d+>", "", value)) if piece.strip("$@/")]
        return len(value) <= 160 and all(self._may_propose_piece(piece, option) for piece in pieces)

    def _may_propose_piece(self, piece: str, option: str) -> bool:
        if SECRET_NAME.search(option):
            return False
        if holds_word(self.documents, piece):
            return is_plain(piece.replace("$", "").replace("://", "/"))
        if _says_where(option) and not set(names.parts(piece)) <= _COMMON | vocabulary.KNOWN:
            return _is_a_number(piece, option)  # the name of a host, account or bucket is private, whoever lists it
        if self.may_tell(piece, option):
            return True
        if not is_plain(piece) or not self.documents:
            return False
        parts = [part for part in piece.strip("@").split("/") if part]
        if parts != [piece]:  # a route, or a path, of words that are known one by one
            return (
                all(part in _ROUTE_WORDS or self._may_propose_piece(part, option) for part in parts)
                or self._is_in_project(piece)
                or _shows(self.lookups, piece)
                or holds_word(self.documents, piece.strip("@"))
            )
        is_described = bool(option) and set(names.parts(option)) <= _DESCRIPTIVE
        return is_described or _shows(self.lookups, piece) or self._is_in_project(piece)

    def _is_in_project(self, word: str) -> bool:
        path = resolve(word, self.folder)
        return bool(self.place.relative(path)) and not word.startswith("/") and os.path.lexists(path)


def _shows(output: str, value: str) -> bool:
    """Whether an output holds a value, on a line that neither names a secret nor has an address."""
    lines = (line for line in output.split("\n") if holds_word(line, value))
    return any(not SECRET_NAME.search(line) and "://" not in line for line in lines)


def _is_a_number(value: str, option: str) -> bool:
    return bool(_NUMBER.fullmatch(value) or (_PORT.fullmatch(value) and "port" in names.parts(option)))


def _says_where(option: str) -> bool:
    """Whether an option names a place or a person. An environment or a region is one of a few that all know."""
    return bool((set(names.parts(option)) - _DESCRIPTIVE) & (vocabulary.PLACES | _PEOPLE))


def may_keep_path(path: str, place: Place, shared_folders: list[str]) -> bool:
    """Whether an absolute path is one that every user of a document has: in the project, or beside the document."""
    is_shared = place.relative(path) or any(below(path, folder) for folder in shared_folders)
    return bool(is_shared) and all(map(is_plain, filter(None, place.spell(path).split("/")[-3:])))


def usual_place(path: str) -> str:
    """An absolute path where programs are installed on many machines, with `~` for the home; empty for any other."""
    spelled = from_home(path)
    return spelled if _USUAL_PLACE.fullmatch(spelled) else ""


def is_its_successor(old: str, new: str) -> bool:
    """Whether a value is a document's own with only its version changed, as in `heron-4-mini` and `heron-5-mini`."""
    new = _DATE_STAMP.sub("", new)
    words = {part for part in names.parts(new) if part.isalpha()}
    return is_plain(new) and bool(words) and words <= set(names.parts(old)) and not re.search(r"\d{4}", new)


def shape(value: str) -> str:
    """What kind of thing a value is, where that can be told from its form alone."""
    return next((name for name, pattern in _SHAPES.items() if pattern.fullmatch(value)), "")


def placeholder(option: str = "") -> str:
    name = "-".join(names.parts(option))
    return f"<{name}>" if len(name) > 2 else "<value>"


def may_keep_for_undo(text: str) -> bool:
    """Whether the words that an edit takes out of a document may be stored."""
    text = _DATE_STAMP.sub("", text)
    words = _PIECES.findall(re.sub(r"[%*]|<[^<>\n]*>|\$\{?\w+\}?|https?://|\\\s", " ", text))
    has_secret_value = any(SECRET_NAME.search(word) and word[0] == "-" for word in words[:-1])
    return not has_secret_value and all(is_plain(part) for word in words for part in word.split("/") if part)
