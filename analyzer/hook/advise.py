"""What to tell the agent: the brief at its start, a known fix at a failure, a skill's errata as it loads."""

import os

from . import index, masking, places

MOST_RECALLED = 3

_TIMED_OUT = "did not complete within"  # the words by which a trigger knows any timeout

Event = dict[str, object]


def context(event: Event) -> str:
    name, cwd = event.get("hook_event_name"), str(event.get("cwd") or "")
    start = os.environ.get("CLAUDE_PROJECT_DIR") or cwd
    client = str(event.get("client"))
    if not (entries := index.entries(places.clone_of(cwd, start), client)):
        return ""
    if name in ("SessionStart", "SubagentStart"):
        from .brief import brief

        return brief(entries, client, start, places.checkout_of(cwd) or start)
    if skill := _skill_loaded(event):
        kind, heading = "errata", f"Corrections to the skill {skill}, from earlier sessions:"
        found = [entry for entry in entries if skill in entry[index.SKILLS]]
    else:
        kind, heading = "recall", "An earlier session met this failure:"
        calls = _calls(event)
        found = [entry for entry in entries if any(_fires(t, *call) for call in calls for t in entry[index.TRIGGERS])]
    if not found:
        return ""
    from . import checkout

    root = places.checkout_of(cwd) or start
    found = [entry for entry in found if not checkout.contradicts(entry, root)]
    return _once(event, kind, heading, [entry for entry in found if not (skill and checkout.is_mended(entry, root))])


def _skill_loaded(event: Event) -> str:
    response = event.get("tool_response")
    if event.get("tool_name") == "Skill" and isinstance(response, dict):
        return str(response.get("commandName") or "")
    return str(event.get("command_name") or "")


def _calls(event: Event) -> list[tuple[str, str, str]]:
    """The tool, input and output, in lower case, of each call in the event that may have failed."""
    batch = event.get("tool_calls")
    if isinstance(batch, list):  # only the errors that fire no hook of their own
        calls = [call for call in batch if str(call.get("tool_response")).startswith("<tool_use_error>")]
    else:
        calls = [] if event.get("is_interrupt") else [event]
    found = []
    for call in calls:
        arguments, output = call.get("tool_input"), call.get("error") or call.get("tool_response") or ""
        command = str(arguments.get("command") or "") if isinstance(arguments, dict) else ""
        if isinstance(output, dict) and "stdout" in output:
            if output.get("timedOutAfterMs"):
                output = _TIMED_OUT
            elif not masking.may_hide_failure(command):
                continue  # its exit status was heard, and was 0
            else:
                output = f"{output['stdout']}\n{output.get('stderr')}"
        elif "Command timed out after" in str(output)[:100]:  # the client killed it, rather than let it run on
            output = f"{_TIMED_OUT}\n{output}"
        found.append((str(call.get("tool_name")), _ends(command or str(arguments)), _ends(str(output))))
    return found


def _ends(text: str) -> str:
    return (text if len(text) <= 12_000 else f"{text[:6000]}\n{text[-6000:]}").lower()


def _fires(trigger: index.Trigger, tool: str, call: str, output: str) -> bool:
    wanted, words, errors = trigger
    if wanted not in (tool, "") or not all(word in call for word in words):
        return False
    shown = all(_shows(output, error) for error in errors)
    # A call such as `grep` that holds the error's own words prints them without having failed.
    searched_for = len(errors[0]) > 8 and errors[0] in call
    return shown and not searched_for and all(_has_word(call, word) for word in words if word)


def _shows(output: str, error: str) -> bool:
    """`a|b` asks for either piece, `!a|b` for neither, and `#a` for a line with that fingerprint."""
    if error.startswith("#"):
        from .fingerprint import fingerprint

        return error[1:] in map(fingerprint, output.split("\n"))
    found = any(piece in output for piece in error.removeprefix("!").split("|"))
    return not found if error.startswith("!") else found


def _has_word(text: str, word: str) -> bool:
    """`--stat` is not in `--status`."""
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        before, after = text[at - 1 : at] if at else "", text[at + len(word) :][:1]
        if not (_joins(before) and _joins(word[0])) and not (_joins(after) and _joins(word[-1])):
            return True
    return False


def _joins(character: str) -> bool:
    return character.isalnum() or character in ("-", "_")


def _once(event: Event, kind: str, heading: str, entries: list[index.Entry]) -> str:
    """The entries that this agent has not been handed before. Making a file claims one, even among parallel hooks."""
    agent = "".join(filter(str.isalnum, f"{event.get('session_id')}{event.get('agent_id') or ''}"))[:150]
    lines: list[str] = []
    for entry in entries:
        try:
            claim = os.path.join(places.data_folder(places.ADVISED), f"{agent}.{kind}.{entry[index.ID]}")
            os.close(os.open(claim, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError:
            continue
        lines.append(entry[index.LINE])
        if len(lines) == MOST_RECALLED:
            break
    return "\n".join([f"skillmend: {heading}", *lines]) if lines else ""
