"""The difference between two calls of tools other than the shell."""

from dataclasses import replace

from analyzer.attempts import Attempt, Difference
from analyzer.correction import Replacement
from analyzer.detect import pieces, symptoms
from analyzer.detect.failure import Failure
from analyzer.safety import names

_SETTINGS = ("model", "run_in_background", "team_name", "isolation", "mode")  # many tasks share these
LONGEST_VALUE = 200  # a longer one is the call's content, and not a setting


def calls(failure: Failure, later: Attempt) -> Difference | None:
    """None if the later call is no other form of the failed one. The same call again has the kind `none`."""
    pair = Difference("none", failure.attempt, later)
    if failure.blames == "tool":
        return _name(failure, pair)
    if later.command:
        return None if failure.rule else _in_the_shell(failure, pair)
    if later.call.tool != failure.call.tool:
        return None
    old, new = failure.call.input, later.call.input
    gone, came = [key for key in old if key not in new], [key for key in new if key not in old]
    changed = [key for key in old if key in new and old[key] != new[key]]
    if not (gone or came or changed):
        return pair
    if failure.blames == "route" or (not failure.rule and changed == ["url"]):
        return pieces.of_request(pair, [str(old.get("url"))], [str(new.get("url"))])
    if failure.blames in ("field", "column", "table"):
        key = next((key for key in changed if pieces.holds(str(old[key]), failure.word)), "")
        return pieces.of_text(pair, str(old[key]), str(new[key]), failure.word) if key else None
    unchanged = len(old) - len(gone) - len(changed)
    is_same_request = unchanged > 0 or not changed
    if failure.blames == "value" or not (gone or came):
        return _value(failure, pair, changed, is_same_request)
    if is_same_request or failure.rule:
        return _parameter(failure, replace(pair, exact=not changed), gone, came)
    return None


def _in_the_shell(failure: Failure, pair: Difference) -> Difference | None:
    """A search that a built-in tool could not do, and that a program then did."""
    pattern = str(failure.call.input.get("pattern", "")).rpartition("/")[2]
    is_a_search = failure.call.tool in ("Grep", "Glob") and pair.working.program in ("grep", "rg", "find", "fd")
    if not is_a_search or not pattern or pattern not in pair.working.call.command:
        return None
    return replace(pair, kind="tool", old=[failure.call.tool], new=[pair.working.program], exact=False)


def _parameter(failure: Failure, pair: Difference, gone: list[str], came: list[str]) -> Difference | None:
    old, new, word = failure.call.input, pair.working.call.input, failure.word
    if failure.blames in ("parameter", "missing", "renamed") and word not in gone + came:
        return None
    pairs = [(was, now) for was in gone for now in came if old[was] == new[now] or names.alike(was, now)]
    if not pairs and len(gone) == len(came) == 1 and failure.blames == "missing":
        pairs = [(gone[0], came[0])]
    pairs += [(was, "") for was in gone if was not in dict(pairs)]
    pairs += [("", now) for now in came if all(now != paired for _, paired in pairs)]
    # The change that counts is the blamed parameter's. Where none is blamed, it is the first rename.
    foremost = [one for one in pairs if word in one] if word else [one for one in pairs if all(one)]
    pairs.sort(key=lambda one: one not in foremost)
    was, now = pairs[0]
    kept = str(old[was]) if was and now and old[was] == new[now] else None
    renames = [Replacement([one], [other]) for one, other in pairs if one and (other or one == was)] if was else []
    found = replace(pair, kind="parameter", old=[was] if was else [], new=[now] if now else [], kept_value=kept)
    return replace(found, exact=pair.exact and len(pairs) == 1, replacements=renames)


def _value(failure: Failure, pair: Difference, changed: list[str], is_same_request: bool) -> Difference | None:
    old, new = failure.call.input, pair.working.call.input
    if failure.word:
        return replace(pair, kind="value", option=failure.word, exact=False) if failure.word in changed else None
    short = [key for key in changed if len(str(old[key])) < LONGEST_VALUE]
    named = [key for key in short if any(symptoms.mentions(failure.call.output, word) for word in (key, str(old[key])))]
    keys = named or (short if is_same_request else [])
    if len(keys) != 1:
        return None
    was, now = str(old[keys[0]]), str(new[keys[0]])
    found = replace(pair, kind="value", old=[was], new=[now], option=keys[0], exact=len(changed) == 1)
    return replace(found, replacements=[Replacement([was], [now])])


def _name(failure: Failure, pair: Difference) -> Difference | None:
    """Another tool, skill or agent type for the same task, or the command that a missing skill was named after."""
    assert failure.rule
    failed, later, parameter, was = failure.call, pair.working.call, failure.rule.parameter, failure.word
    if command := pair.working.command:
        return _command_of_that_name(pair, was, parameter, list(command.name))
    now = str(later.input.get("skill") or later.input.get("subagent_type") or "") if parameter else later.tool
    if now == was and later.tool == failed.tool:
        return pair
    if not now or now == was or (not parameter and not (now.startswith("mcp__") or names.alike(was, now))):
        return None
    others = {key: value for key, value in failed.input.items() if key != parameter}
    is_same_task = any(later.input.get(key) == value for key, value in others.items() if key not in _SETTINGS)
    if parameter == "subagent_type" and not (is_same_task or _short(was) == _short(now)):
        return None
    if not (is_same_task or names.overlap(_short(was), _short(now)) or names.alike(_short(was), _short(now))):
        return None
    is_exact = others == {key: value for key, value in later.input.items() if key != parameter}
    return replace(pair, kind="tool", old=[was], new=[now], exact=is_exact, replacements=_spellings(was, now))


def _command_of_that_name(pair: Difference, was: str, parameter: str, command: list[str]) -> Difference | None:
    """`gh issue list` for a missing tool `issue_list`, or `make lint` for a missing skill `lint`."""
    name = _short(was)
    if not parameter and len(names.parts(name)) > 1 and set(names.parts(name)) == set(command[1:]):
        whole = [Replacement([was], [" ".join(command)])]
        return replace(pair, kind="tool", old=[was], new=command, exact=False, replacements=whole)
    if parameter == "skill" and name in command[1:]:
        return replace(pair, kind="other", old=[name], new=command[: command.index(name) + 1])
    return None


def _spellings(was: str, now: str) -> list[Replacement]:
    """A document may name an MCP tool in full, or only by the part that changed: its own name, or its server's."""
    old_server, new_server = was.rpartition("__")[0], now.rpartition("__")[0]
    if old_server and old_server == new_server:
        return [Replacement([was], [now]), Replacement([_short(was)], [_short(now)])]
    if old_server and new_server and _short(was) == _short(now):
        alone = Replacement([old_server.removeprefix("mcp__")], [new_server.removeprefix("mcp__")])
        return [Replacement([f"{old_server}__"], [f"{new_server}__"]), alone]
    return [Replacement([was], [now])]


def _short(name: str) -> str:
    return name.rpartition(":")[2].rpartition("__")[2]
