"""The texts of an episode that show a value to be known to all, and so no secret."""

import re

from analyzer.attempts import Difference
from analyzer.clients.events import Call
from analyzer.detect import symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.teachers import Source
from analyzer.documents import section
from analyzer.project.paths import Place, resolve
from analyzer.safety.values import Witnesses
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

MOST_READ = 4000  # characters of an error

_HOLDS_SECRETS = re.compile(
    r"\.env(?!\.(?:example|sample|template))|\benv\b|printenv|secret|credential|rc\b|\.ssh|history"
)
_LISTS_CHOICES = re.compile(r"choose|one of|possible|available|valid|did you mean|similar|allowed|expected|usage")
_MAY_LEAD_OUTSIDE = re.compile(r"(?<![\w.])[/~][\w./-]{2,}|\.\./")


def gather(episode: Episode, found: Difference, teachers: list[Source]) -> Witnesses:
    between = [call for call in episode.until(found.working.call) if call.state in ("ok", "error")]
    helps = [call.output for call in between if any(command.is_probe for command in parse(call.command))]
    return Witnesses(
        episode.place,
        found.working.folder,
        listings="\n".join([*helps, _choices(episode)]),
        documents="\n".join(section.outside(source.text) for source in teachers),
        lookups="\n".join(call.output for call in between if teachers and _reads_the_project(call, episode.place)),
        usage="\n".join([episode.call.output[:MOST_READ], *helps]),
    )


def _reads_the_project(call: Call, place: Place) -> bool:
    """What a project's own files hold is known to all who work on it. What a service lists is not."""
    text = call.command or str(call.input)
    is_inside = all(
        path == "/dev/null" or "/plugins/cache/" in path or place.relative(resolve(path, call.cwd))
        for path in _MAY_LEAD_OUTSIDE.findall(text)
    )
    only_looks = all(one.program in BYSTANDERS or one.name == ("git", "ls-files") for one in parse(call.command))
    is_a_read = bool(call.command) or call.tool in ("Read", "Grep", "Glob")
    return is_a_read and only_looks and is_inside and not _HOLDS_SECRETS.search(text)


def _choices(episode: Episode) -> str:
    """The words that an error offers, where it says that it lists choices. Those of the call itself are only echoed."""
    call = episode.call
    if not _LISTS_CHOICES.search(call.output.lower()) or symptoms.is_guard(episode.failure.line):
        return ""
    own = call.command or str(call.input)
    return " ".join(word for word in re.findall(r"[\w.:@/-]+", call.output[:MOST_READ]) if word not in own)
