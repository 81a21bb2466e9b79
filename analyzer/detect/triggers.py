"""How a hook knows a failure again."""

from posixpath import basename

from analyzer.detect import steps
from analyzer.detect.failure import Failure
from analyzer.detect.rulebook import Rule
from analyzer.model import Trigger
from analyzer.shell.command import Command

_NO_SUCH_FILE = "does not exist|no such file|not found|cannot find"
_OTHER_FINDINGS = "! lint/|error ts| problems ("  # beside these, formatting is not what the agent must mend


def of_unknown(failure: Failure, words: list[str]) -> Trigger:
    """`words` are those of the call that may be stored."""
    return Trigger(failure.call.tool, words, [_by_its_fingerprint(failure)])


def of_step(failure: Failure, goal: Command, rule: Rule | None, phrase: str) -> Trigger:
    """`goal` is the command that needs a step before it, and `phrase` the error's fixed words, if a rule knows it."""
    tool, error = failure.call.tool, _literally(phrase) if phrase else _by_its_fingerprint(failure)
    if rule and rule.id == steps.FORMATTING and phrase:  # any command may run the formatter's check
        return Trigger(tool, [], [error, _OTHER_FINDINGS])
    if rule and rule.id == steps.INSTALLING:  # every script of the program needs the packages
        return Trigger(tool, [goal.name[0]], [error])
    return Trigger(tool, list(goal.name[:3]), [error])


def of_known(failure: Failure, word: str, phrase: str) -> Trigger:
    """`word` is the blamed word as it may be stored, and `phrase` the error's fixed words."""
    tool, word, phrase = failure.call.tool, word.lower(), _literally(phrase)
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
    if word or not failure.command or not any(character in pattern for character in "*?["):
        cues = [failure.rule.cue] if failure.rule.cue else []
        return Trigger(tool, cues, [phrase, word] if word else [phrase])

    # The shell refused a pattern. One that was meant for the program is told from one that merely matched no file
    # by how it looks: it is an option, has a bracket or a question mark, or is given to `-name`.
    if pattern.startswith("-"):
        return Trigger(tool, [], [phrase, ": -"])
    if character := next((character for character in "[?" if character in pattern), ""):
        return Trigger(tool, [], [phrase, character])
    return Trigger(tool, [failure.command.program, "-name"], [phrase])


def _literally(phrase: str) -> str:
    """As much of a phrase as a hook takes for plain text. To a hook, `|` and a leading `!` or `#` mean more."""
    return max(phrase.split("|"), key=len).lstrip("!# ").rstrip()


def _by_its_fingerprint(failure: Failure) -> str:
    return f"#{failure.fingerprint}"
