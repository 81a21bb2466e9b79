"""A file or folder that agents keep looking for where it is not. One wrong guess is chance; the same twice is not."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from analyzer.clients.events import Call
from analyzer.detect import meaning, usage
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, hints, suspects
from analyzer.model import Finding, Swap, Trigger
from analyzer.safety.words import code
from analyzer.shell.parse import parse

HINTS = hints("does not exist|no such file")

_ABSENT = re.compile(r"does not exist|no such file or directory", re.I)
_BETWEEN_NAMES = re.compile("[\\s'\"`\u2018\u2019:]+")


def recognise(call: Call, output: str) -> Fault | None:
    if not call.command:
        path, absent = _named(call), _ABSENT.search(output, 0, 60)
        return Fault(call, "path", path, absent[0], stage=WORK) if path and absent and call.state == "error" else None
    lines = {line for line in output.split("\n") if _ABSENT.search(line)}
    named = set(_BETWEEN_NAMES.split(lines.pop())) if len(lines) == 1 else set()  # several at once is a search
    for command in suspects(call) if named else ():
        for word in (*command.operands, command.argv[0]):
            if word in named and "*" not in word and (word != command.argv[0] or "/" in word):
                return Fault(call, "path", word, "no such file or directory", command, WORK)
    return None


def explain(episode: Episode) -> Finding | None:
    fault = episode.fault
    wrong = episode.relative(fault.token, fault.call, fault.command)
    strayed = not fault.token.startswith("/") and episode.relative(".", fault.call) != "."
    if not wrong or strayed:
        return None
    finding = fault.unfixed(f"path {wrong}", "", shown=[wrong], subject="", avoid=usage.file(wrong))
    finding.trigger = Trigger("", [wrong.lower()], ["does not exist|no such file"])
    used = list(_paths_used(episode))
    if any(path == wrong for _, path in used):
        return None
    for call, path in used:
        if _could_be_meant(wrong, path, call, episode):
            same_folder = dirname(path) == dirname(wrong)
            advice = f"There is no {code(wrong)}; it is {code(basename(path) if same_folder else path)}"
            advice += " in that folder." if same_folder and dirname(path) else "."
            swap = Swap("path", [], wrong, path)
            return fixed(finding, [call], advice, path, swap=swap, use=usage.file(path)).doubted()
    for call, path in used:
        searched_again = call.tool == fault.call.tool == "Grep" and call.input.get("pattern") == fault.call.input.get(
            "pattern"
        )
        if searched_again and (path == "." or wrong.startswith(f"{path}/")):
            where = code(f"{dirname(wrong)}/") if dirname(wrong) else "the project's root"
            advice = f"There is no {code(wrong)}; search from {where} or above."
            return fixed(finding, [call], advice, "a wider search").doubted()
    return None


def _named(call: Call) -> str:
    path = call.input.get("file_path") or call.input.get("path")
    return path if isinstance(path, str) and call.tool in ("Read", "Grep", "Glob", "Edit", "Write") else ""


def _paths_used(episode: Episode) -> Iterator[tuple[Call, str]]:
    for call in episode.successes(within=6):
        named = [(word, c) for c in parse(call.command) if not c.quiet for word in (c.argv[0], *c.operands[:6])]
        for word, command in named if call.command else [(_named(call) or "." * (call.tool == "Grep"), None)]:
            if word and "*" not in word and (path := episode.relative(word, call, command)):
                yield call, path


def _could_be_meant(wrong: str, path: str, call: Call, episode: Episode) -> bool:
    if call.tool == "Write" or basename(path).startswith(".env"):
        return False
    if basename(wrong) == basename(path):
        return True
    if dirname(wrong) != dirname(path) or (call.command and not episode.fault.command):
        return False
    (stem, suffix), (other, other_suffix) = splitext(basename(wrong)), splitext(basename(path))
    if stem == other or (suffix == other_suffix and meaning.alike(stem, other)):
        return True
    return (
        suffix == other_suffix and len(meaning.parts(stem)) > 1 and meaning.parts(stem)[:2] == meaning.parts(other)[:2]
    )
