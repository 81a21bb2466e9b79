"""A command that was run outside the folder that holds its manifest."""

from analyzer.clients.events import Call
from analyzer.detect import launch
from analyzer.detect.episode import Episode
from analyzer.detect.fault import LAUNCH, Fault, fixed, grammar, hints, suspects, wording
from analyzer.model import Finding
from analyzer.safety.words import code
from analyzer.shell.programs import BYSTANDERS

HINTS = hints(
    "read package.json|no package.json|find a package.json|enoent enoent|find `cargo.toml|go.mod file not|"
    "main module|no `pyproject|find a pyproject|no makefile|no justfile|locate gemfile|is no pom|"
    "find a composer|no configuration file"
)

_MESSAGES = grammar(
    r"Could not read package\.json|No package\.json(?: \(or|found)",
    r"Couldn't find a package\.json|could not find a package\.json",
    r"npm (?:ERR!|error) enoent ENOENT(?=.*package\.json)",
    r"could not find `Cargo\.toml`",
    r"go\.mod file not found|does not contain main module|cannot find main module",
    r"No `pyproject\.toml` found|could not find a pyproject\.toml",
    r"no makefile found|No justfile found|Could not locate Gemfile|there is no POM|could not find a composer\.json",
    r"no configuration file provided",
)


def recognise(call: Call, output: str) -> Fault | None:
    match = next(filter(None, (message.search(output) for message in _MESSAGES)), None)
    command = next((c for c in suspects(call) if c.program not in BYSTANDERS and c.program != "git"), None)
    return Fault(call, "folder", "", wording(match), command, LAUNCH, command.head[:1]) if match and command else None


def explain(episode: Episode) -> Finding | None:
    fault, failed = episode.fault, episode.command
    here = episode.relative(".", episode.call, failed)
    for call, fix in episode.attempts(within=8, holding=failed.program):
        if fix.name != failed.name or not here:
            continue
        if not (change := launch.difference(episode, call, fix)):
            return None
        where = "the project's root" if here == "." else code(f"{here}/")
        advice = f"Run {fault.title} {change.how}: it finds no manifest in {where}."
        finding = fixed(
            fault.unfixed(f"folder {failed.program} {here}", ""), [call], advice, change.remedy, note=advice
        )
        finding.subject = failed.name[0]
        return launch.unless_strayed(episode, finding)
    return None
