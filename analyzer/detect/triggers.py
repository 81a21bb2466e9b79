"""How a hook knows a failure again, where a rule knows its error."""

from posixpath import basename

from analyzer.detect.failure import Failure
from analyzer.model import Trigger

_NO_SUCH_FILE = "does not exist|no such file|not found|cannot find"


def of_known(failure: Failure, word: str, phrase: str) -> Trigger:
    """`word` is the blamed word as it may be stored, and `phrase` the error's fixed words."""
    tool, word = failure.call.tool, word.lower()
    phrase = max(phrase.split("|"), key=len).strip()  # a hook takes `|` for a choice, and an empty one fits any error
    if failure.blames == "nothing":
        return _by_the_rule(failure, word, phrase)
    if failure.blames == "path":
        return Trigger("", [word], [_NO_SUCH_FILE])  # any tool may ask for the file
    if failure.blames == "route":
        return Trigger(tool, [part for part in word.split("/") if part and "<" not in part], [phrase])

    is_in_the_call = word in (failure.call.command or str(failure.call.input)).lower()
    if failure.blames == "module" and failure.command:  # any script or test of that interpreter may import it
        in_the_call = [failure.command.words[0].lower()]
        word = word if is_in_the_call else ""
    elif failure.blames in ("module", "tool"):
        in_the_call = []
    else:
        in_the_call = [basename(name).lower() for name in failure.names]
    in_the_error = [phrase]
    if word and is_in_the_call and word not in in_the_call:
        in_the_call.append(word)
    if word and word.strip("-") in failure.call.output.lower():
        in_the_error.append(word.strip("-"))
    return Trigger(tool, in_the_call, in_the_error)


def _by_the_rule(failure: Failure, word: str, phrase: str) -> Trigger:
    assert failure.rule
    tool, pattern = failure.call.tool, failure.word
    if word or not failure.command or not any(mark in pattern for mark in "*?["):
        cues = [failure.rule.cue] if failure.rule.cue else []
        return Trigger(tool, cues, [phrase, word] if word else [phrase])

    # The shell refused a pattern. One that was meant for the program is told from one that merely matched no file
    # by how it looks: it is an option, has a bracket or a question mark, or is given to `-name`.
    if pattern.startswith("-"):
        return Trigger(tool, [], [phrase, ": -"])
    if mark := next((mark for mark in "[?" if mark in pattern), ""):
        return Trigger(tool, [], [phrase, mark])
    return Trigger(tool, [failure.command.program, "-name"], [phrase])
