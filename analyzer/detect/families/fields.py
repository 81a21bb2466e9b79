"""A field, column or table that does not exist."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from analyzer.clients.events import Call
from analyzer.detect import meaning
from analyzer.detect.episode import Episode
from analyzer.detect.fault import WORK, Fault, fixed, grammar, hints, suspects, wording
from analyzer.model import DEFINITE, FUZZY, Finding, Swap
from analyzer.safety.words import code
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

HINTS = hints(
    "unknown field|unknown json|unknown column|unknown expression|unknown identifier|no such column|"
    "no such table|not exist|n't exist|cannot query|no column"
)

_REFUSALS = {
    "field": grammar(
        r"Unknown (?:JSON )?field:? TOKEN",
        r"Field TOKEN doesn't exist on type",
        r"Cannot query field \\?TOKEN",
    ),
    "column": grammar(
        r"(?:no such column:|has no column named|Unknown column) TOKEN",
        r"column \\?TOKEN(?P<table>\\?\"?(?: of relation \S+)?) does not exist",
        r"Unknown (?:expression )?identifier:? TOKEN",
    ),
    "table": grammar(r"no such table: TOKEN", r"(?:relation|Table) \\?TOKEN\\?\"? does(?: not|n't) exist"),
}
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_TABLE = re.compile(r"\b(?:from|join|into|update)\s+(?:\w+\.)?\\?\"?(\w+)", re.I)
_KEYWORD = re.compile(r"(?i)and|as|by|count|distinct|from|group|limit|not|null|or|order|select|substr|sum|where")


def recognise(call: Call, output: str) -> Fault | None:
    if call.state == "ok" and not call.command and "error" not in output[:200].lower():
        return None
    for kind, refusals in _REFUSALS.items():
        for match in filter(None, (refusal.search(output) for refusal in refusals)):
            token = match["token"].rpartition(".")[2]
            if token not in _IDENTIFIER.findall(call.command or str(call.input)):
                continue
            if not call.command:
                return Fault(call, kind, token, wording(match), stage=WORK)
            workers = [c for c in suspects(call) if c.program not in BYSTANDERS]
            holders = [c for c in workers if token in _IDENTIFIER.findall(" ".join(c.argv))]
            if command := next(iter(holders or (workers if "<<" in call.command else ())), None):
                return Fault(call, kind, token, wording(match), command, WORK)
    return None


def explain(episode: Episode) -> Finding | None:
    fault, name = episode.fault, episode.fault.token
    query = _text(fault.call, fault)
    tables = set(_TABLE.findall(query))
    if fault.kind == "field":
        owner, lack = " ".join(fault.key) or fault.call.tool, f"{fault.title} has no field {code(name)}"
    elif fault.kind == "table":
        owner, lack = "", f"The database has no table {code(name)}"
    elif len(tables) == 1:
        owner, lack = min(tables), f"The table {code(*tables)} has no column {code(name)}"
    else:
        return None  # in a join, it may only have been looked for in the wrong table
    shown = [*fault.names, name] if fault.kind == "field" else [*fault.names[:1], *filter(None, [owner]), name]
    finding = fault.unfixed(f"{fault.kind} {owner} {name}", f"{lack}.", shown=shown)
    finding.scope = "portable" if fault.kind == "field" and fault.key[:1] == ["gh"] else "project"
    old = _IDENTIFIER.findall(query)
    for call, text in _retries(episode):
        new = _IDENTIFIER.findall(text)
        if fault.kind != "field" and (not (read := set(_TABLE.findall(text))) or any(map(_is_catalogue, read))):
            continue
        if fault.kind == "column" and owner not in new:
            continue
        if re.search(rf"(?i)(?<!as )\b{name}\b", text):
            if new == old:
                return None  # the schema has changed since
            continue
        other, only_change = _replacement(old, new, name)
        relation = meaning.relation(name, other)
        if other and relation != "other":
            renamed = relation == "same" or fault.suggests(other)
            swap = (
                Swap("field" if only_change and renamed else "value", fault.names, name, other)
                if fault.command
                else None
            )
            advice = f"{lack}; {code(other)} worked."
            return fixed(finding, [call], advice, other, swap=swap, base=DEFINITE if renamed else FUZZY)
        if fault.kind != "table":
            return fixed(finding, [call], finding.advice, "", base=FUZZY, resolution="without it")
    api = (*fault.head[:1], "api")
    other_way = episode.workaround() if fault.kind == "field" and fault.command and fault.head[:2] != api else None
    if other_way and any(command.head[:2] == api for command in parse(other_way.command)):
        return fixed(finding, [other_way], f"{lack}; {code(*api)} worked.", " ".join(api), base=FUZZY)
    return finding


def _text(call: Call, fault: Fault) -> str:
    return (
        " ".join(fault.command.argv) if fault.command and "<<" not in call.command else call.command or str(call.input)
    )


def _retries(episode: Episode) -> list[tuple[Call, str]]:
    fault = episode.fault
    if not fault.command:
        return [(call, str(call.input)) for call in episode.successes(within=10) if call.tool == fault.call.tool]
    attempts = episode.attempts(within=10, holding=fault.command.program)
    return [
        (call, call.command if "<<" in call.command else " ".join(fix.argv))
        for call, fix in attempts
        if fault.names_command(fix) and not episode.fault_of(call)
    ]


def _is_catalogue(table: str) -> bool:
    return table.lower().startswith(("sqlite_", "pragma", "pg_")) or table.lower() in ("columns", "tables")


def _replacement(old: list[str], new: list[str], name: str) -> tuple[str, bool]:
    """The identifier that took a name's place, and whether nothing else changed."""
    old, new = old[:400], new[:400]
    aliases = {word for before, word in pairwise(new) if before.lower() == "as"}
    added = [word for word in dict.fromkeys(new) if word not in (*old, *aliases) and not _KEYWORD.fullmatch(word)]
    changes = [op for op in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if op[0] != "equal"]
    in_place = [new[b] for _, a, a_end, b, b_end in changes if old[a:a_end] == [name] and b_end - b == 1]
    alike = [word for word in added if meaning.alike(name, word)]
    candidates = [word for word in in_place if word in added] or alike[: len(alike) == 1]
    return (
        (candidates[0], [candidates[0] if word == name else word for word in old] == new) if candidates else ("", False)
    )
