"""The remedy that a difference stands for, in words that may be told: names, and placeholders for values."""

from itertools import pairwise

from analyzer.attempts import Attempt, Difference
from analyzer.detect import compare
from analyzer.detect.failure import Failure
from analyzer.project.paths import resolve
from analyzer.safety import harmless, names, values
from analyzer.safety.values import Witnesses
from analyzer.safety.words import Unquotable, code, is_plain, plain
from analyzer.shell.command import Command, is_flag

ELIDED = "…"
_PART_OF_THE_JOB = ("--write", "--fix", "-w", "-d", "--build", "--noEmit")  # without these, a command does another


def remedy(failure: Failure, found: Difference, known: Witnesses) -> str:
    """A clause that follows the fact; empty where the fact says it all.

    It raises `Unquotable` where it would need a word that may not be told.
    """
    old, new, command = found.old, found.new, found.working.command
    if found.kind == "parameter" and command:  # the one parameter of the shell tool that is ever compared
        return "it finished with a longer `timeout`"
    if failure.blames == "value" and failure.word and not command:
        return ""
    if found.kind in ("launcher", "program") and command:
        return _launcher_or_program(failure, found, known)
    if found.kind in ("subcommand", "other") and command:
        kept = [*new, *(flag for flag in command.flags if names.overlap(" ".join(old), flag))]
        parts = [invocation(attempt, known, kept) for attempt in (found.working, *found.steps)]
        return f"{' and '.join(map(_span, parts))} worked{_where(found, known)}"
    if found.kind == "field" and failure.blames == "value" and not all(map(known.may_tell, new)):
        raise Unquotable  # it is a part of a value
    if found.kind in ("subcommand", "other", "tool", "field", "route"):
        return f"{code(*new)} worked" if new else "it worked without it"
    if found.kind == "path":
        return _path(found, known)
    if found.kind == "folder":
        return f"run it{_where(found, known)}"
    if found.kind == "variable":
        return _variable(found)
    if found.kind == "quoting":
        return "quote that argument"
    if found.kind == "host":
        return f"port {code(new[0][1:])} worked" if new[0].startswith(":") else "another host worked"
    if found.kind == "value" and old and new:
        return _value(found, known)
    if found.kind in ("value", "order") and command:
        if not new:
            raise Unquotable  # leaving an argument out is no remedy
        return f"{_span(_with_placeholders(command, known))} worked"
    return _option(failure, found, known)


def _launcher_or_program(failure: Failure, found: Difference, known: Witnesses) -> str:
    if not found.new:
        return f"it worked without {code(*found.old[:1])}"
    if start := new_start(failure, found, known):
        return f"{start} worked"
    started = _span(_start(found.working, known, with_script=False))
    return f"{started} worked in place of {code(*found.old[:2], found.failed.program)}"


def new_start(failure: Failure, found: Difference, known: Witnesses) -> str:
    """The launcher or program that worked, as a code span; empty where naming it alone would not say what changed."""
    old, new, command = found.old, found.new, found.working.command
    if found.kind not in ("launcher", "program") or not command or not new:
        return ""
    if found.kind == "launcher" and command.program != found.failed.program:
        return _behind_a_launcher(found)
    blames_the_launcher = found.kind == "launcher" and failure.word in old and failure.word != found.failed.program
    if blames_the_launcher:
        is_only_renamed = old[1:] == new[1:]  # as `python -m` and `python3 -m`
        return _span([_program(new[0], found.working, known)]) if is_only_renamed else ""
    return _span(_start(found.working, known, with_script=len(new) > len(command.wrapper) + 1))


def _where(found: Difference, known: Witnesses) -> str:
    if found.working.folder == found.failed.folder:
        return ""
    there = known.place.relative(found.working.folder)
    if not there:
        raise Unquotable
    return " in the project's root" if there == "." else f" in {code(f'{there}/')}"


def invocation(attempt: Attempt, known: Witnesses, also: list[str]) -> list[str]:
    """How a command is started and named, with those of its words that are in `also`."""
    command = attempt.command
    assert command
    if command.program in ("source", ".") and command.operands:
        return ["source", _program(command.operands[0], attempt, known)]
    start = _start(attempt, known, with_script=True)
    named = [word for word in command.argv[1:] if word in command.head[1:] or word in (*also, *_PART_OF_THE_JOB)]
    return [*start, *(plain(word) for word in named if "/" not in word and word not in start)]


def _with_placeholders(command: Command, known: Witnesses) -> list[str]:
    """A whole command, with a placeholder for each value."""
    if len(command.argv) > 12:
        raise Unquotable
    words = [plain(command.program)]
    for before, word in pairwise(command.argv):
        option = before if is_flag(before) else ""
        if word in command.head or is_flag(word) or word == "--":
            words.append(plain(word.partition("=")[0].rpartition("/")[2]))
        elif known.may_tell(word, option) and not word.isdigit():
            words.append(word)
        else:
            words.append(values.placeholder(option))
    return words


def _span(words: list[str]) -> str:
    return f"`{' '.join(words)}`"


def _start(attempt: Attempt, known: Witnesses, *, with_script: bool) -> list[str]:
    """A launcher and its program. Of a launcher that reaches elsewhere, only its own name is kept."""
    command = attempt.command
    assert command
    runs_a_script = (
        with_script and len(command.head) > 1 and "." in command.head[1] and command.argv[1] == command.head[1]
    )
    program = [_program(word, attempt, known) for word in command.head[: 2 if runs_a_script else 1]]
    wrapper = [word for word in command.wrapper if "=" not in word or is_flag(word)]
    if command.program == "py" and command.argv[1:2] == ("-3",):
        program.append("-3")
    if not wrapper or harmless.is_local(" ".join(wrapper)):
        return [*(_program(word, attempt, known) for word in wrapper), *program]
    named = [word for word in wrapper[:2] if word.isalpha()]
    options = [word.partition("=")[0] for word in wrapper if word.startswith("--") and is_plain(word.partition("=")[0])]
    return [*named, *options[:1], *([ELIDED] if len(wrapper) > len(named) else []), *program]


def _program(word: str, attempt: Attempt, known: Witnesses) -> str:
    if "/" not in word:
        return plain(word)
    path = resolve(word, attempt.folder)
    if "/worktrees/" in attempt.folder and "/worktrees/" not in path and known.place.relative(path):
        raise Unquotable  # it is the main checkout's, and a relative path would name the worktree's own
    if inside := known.place.relative(path):
        return plain(inside if "/" in inside and not word.startswith("./") else f"./{inside}")
    if usual := values.usual_place(path):
        return plain(usual)
    raise Unquotable  # only this machine has it there


def _behind_a_launcher(found: Difference) -> str:
    """For a launcher that the shell parser does not know, whose arguments are never stored."""
    command, program = found.working.command, found.failed.program
    assert command
    if harmless.is_local(" ".join(found.new)):
        return code(*found.new, program)
    named = [word for word in found.new[:3] if word.isalpha()][:2]
    named = [plain(word) for word in named if word in command.head]
    rest = [ELIDED] if len(found.new) > len(named) else []
    return _span([*named, *rest, plain(program)])


def _path(found: Difference, known: Witnesses) -> str:
    old, new = (known.place.spell(words[0]) for words in (found.old, found.new))
    if not known.place.relative(found.new[0]):
        return f"{code(new.rpartition('/')[2])} is in another folder"
    folder, _, name = new.rpartition("/")
    return f"it is {code(name)} in that folder" if folder and folder == old.rpartition("/")[0] else f"it is {code(new)}"


def _variable(found: Difference) -> str:
    if found.new == ["PATH"]:
        folders = [part for part in compare.environment(found.working)["PATH"].split(":") if "PATH" not in part]
        usual = values.usual_place(resolve(folders[0], "/")) if len(folders) == 1 else ""
        if not usual:
            return "it worked with its folder added to `PATH`"
        return f'it worked after `export PATH="{usual.replace("~", "$HOME")}:$PATH"`'
    if not found.new:
        return f"it worked without {code(*found.old[:1])}"
    instead = f", not {code(found.old[0])}" if found.old and found.old[0] not in found.new else ""
    return f"it worked with {' and '.join(map(code, found.new[:3]))} set{instead}"


def _value(found: Difference, known: Witnesses) -> str:
    new, option = found.new[0], found.option
    is_shell = bool(found.working.command)
    if known.may_tell(new, option):
        if not is_shell:
            return f"{code(new)} worked as {code(option)}"
        return f"{code(option, new) if option else code(new)} worked"
    shape = values.shape(new) if values.shape(new) != values.shape(found.old[0]) else ""
    if not option:
        raise Unquotable
    return f"{code(option)} worked with {shape or 'another value'}"


def _option(failure: Failure, found: Difference, known: Witnesses) -> str:
    old, new, command = found.old, found.new, found.working.command
    if new[:1] == ["--"]:
        return f"{_span([*failure.names, *map(plain, new[:2])])} worked"
    if not new:
        if not found.exact and not command:
            raise Unquotable  # another parameter may have taken its place
        if found.kept_value is not None and command and harmless.only_labels_its_value(old[0]):
            return f"pass its value as an argument: {_span([*failure.names, values.placeholder(old[0])])}"
        return "it worked without it" if old[:1] == [failure.word] else f"it worked without {code(*old[:1])}"
    words = [plain(new[0])]
    if new[1:]:
        words.append(new[1] if known.may_tell(new[1], new[0]) else values.placeholder(new[0]))
    if failure.blames == "missing":
        if old:
            return f"it takes the place of {code(old[0])}"
        return f"{_span(words)} worked" if new[1:] else ""
    if old[:1] == [failure.word]:
        return f"{_span(words)} worked"
    return f"it worked with {_span(words)}" + (f" in place of {code(old[0])}" if old else "")
