"""The same command, launched another way: by another name or path, in a wrapper, with a variable or elsewhere."""

from dataclasses import replace

from analyzer.detect import usage
from analyzer.detect.episode import Episode
from analyzer.detect.fault import fixed
from analyzer.model import DOUBTFUL, Finding
from analyzer.safety.words import SECRET_NAME, code, is_plain, plain
from analyzer.shell.command import ASSIGNMENT, Command
from analyzer.shell.parse import parse
from analyzer.transcript.events import Call

_INCIDENTAL = ("time", "timeout", "xargs", "nohup", "env")


def relaunched(episode: Episode, finding: Finding, call: Call, fix: Command, why: str) -> Finding | None:
    """The finding with the way of launching that worked as its fix; None if the way was the same."""
    what = code(*episode.command.head)
    if not (change := difference(episode, call, fix)):
        return None
    how, remedy = change
    finding = replace(finding, avoid="", scope="project", note=f"If {what} fails, run it {how}.")
    return unless_strayed(episode, fixed(finding, [call], f"Run {what} {how}: {why}.", remedy))


def unless_strayed(episode: Episode, finding: Finding) -> Finding:
    """Coming back from a folder where an earlier `cd` had left the shell is most likely a one-off."""
    if finding.remedy.startswith("cd ") and episode.relative(".", episode.call, episode.command) != ".":
        return replace(finding, base=DOUBTFUL, one_off=True)
    return finding


def difference(episode: Episode, call: Call, fix: Command) -> tuple[str, str] | None:
    """How the fix was launched, as words for advice and as a remedy."""
    failed = episode.command
    if (launcher := spelling(episode, call, fix)) != spelling(episode, episode.call, failed):
        return f"as {code(*launcher)}", " ".join(launcher)
    tried = {setting.partition("=")[0]: setting for setting in _settings(episode.call, failed)}
    if settings := [s for s in _settings(call, fix) if tried.get(s.partition("=")[0]) != s]:
        shown = [_setting(episode, setting) for setting in settings[:2]]
        return f"with `{' '.join(shown)}`", " ".join(shown)
    before = parse(call.command)[: parse(call.command).index(fix)]
    for step in before:
        prepares = step.words[0] in ("source", ".") or step.words[1:2] in (("activate",), ("use",))
        if prepares and step.words not in episode.tried:
            words = ["source", _path(episode, call, step, step.words[-1])] if len(step.words) == 2 else step.words[:3]
            return f"after {code(*words)}", " ".join(words)
    there, here = episode.relative(".", call, fix), episode.relative(".", episode.call, failed)
    if there and there != here:
        return "from the project's root" if there == "." else f"from {code(f'{there}/')}", f"cd {there}"
    narrowing = [flag for flag in ("--filter", "--workspace", "-w", "--prefix", "-C") if flag in fix.flags]
    if narrowing and narrowing[0] not in failed.flags and (value := fix.value_of(narrowing[0])):
        return f"with {code(narrowing[0], value)}", f"{narrowing[0]} {value}"
    return None


def spelling(episode: Episode, call: Call, command: Command) -> list[str]:
    """The wrapper and program as advice would give them."""
    wrapper = () if command.wrapper[:1] and command.wrapper[0] in _INCIDENTAL else command.wrapper
    return [_path(episode, call, command, word) for word in (*wrapper, command.argv[0])]


def works_as(command: Command) -> str:
    return usage.form(command, depth=1)


def _path(episode: Episode, call: Call, command: Command, word: str) -> str:
    if word.startswith("/") and (inside := episode.relative(word, call, command)):
        return inside if "/" in inside else f"./{inside}"
    home, _, rest = word.removeprefix("/").partition("/")
    if word.startswith("/") and home in ("home", "Users"):
        return "~/" + rest.partition("/")[2]
    return word.replace("$HOME/", "~/")


def _settings(call: Call, command: Command) -> list[str]:
    before = parse(call.command)[: parse(call.command).index(command)]
    exported = [word for step in before if step.words[0] == "export" for word in step.words]
    return [word for word in (*exported, *command.env, *command.wrapper) if ASSIGNMENT.match(word)]


def _setting(episode: Episode, setting: str) -> str:
    """A variable, with its value only where that is a switch or a folder of the project."""
    name, _, value = setting.partition("=")
    value = value.replace(episode.project, ".").removeprefix("./")
    harmless = value in ("0", "1", "true", "false") or (name.endswith("PATH") and is_plain(value))
    return f"{plain(name)}={value if harmless and not SECRET_NAME.search(name) else '…'}"
