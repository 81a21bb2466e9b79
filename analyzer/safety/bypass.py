"""Words that show a bypass or a risk. No such list is complete, so this is only a second guard behind `harmless`."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from analyzer.attempts import Attempt
from analyzer.clients.events import Call
from analyzer.shell.command import Command
from analyzer.shell.parse import parse

# A safeguard, and a pattern for a command that skips it. Commands are matched one by one, as words joined by spaces.
_SKIPS = {
    "skips git hooks": r"--no-verify\b|--no-hooks|^git\b.* commit\b.* -[a-z]*n[a-z]*(?: |$)|core\.hooksPath"
    r"|\b(?:HUSKY|LEFTHOOK)=0|\bSKIP=",
    "runs as root": r"(?<!\S)(?:sudo|doas|pkexec)\b|^su\b|--allow-root|--privileged"
    r"|--as[= ]|(?i:(?:profile|context|role|user)[= ]\S*(?:admin|root)\b)|^docker\b.* -u (?:root|0)\b",
    "uses force": r"--force\b|-Force\b|--overwrite\b|--hard\b|--admin\b|--legacy-peer-deps|--auto-approve|-auto-approve"
    r"|--accept-data-loss|--allow-dirty|--no-git-checks|-lock=false|--no-frozen-lockfile|^git\b.* push\b.* \+\w"
    r"|^(?:git\b.* (?:add|push|checkout|switch|clean|tag|rm|mv|branch|worktree)|npm|docker (?:rm|rmi))"
    r"\b.* -[a-zA-Z]{0,3}f[a-zA-Z]{0,3}(?: |$)|^git\b.* branch\b.* -D\b",
    "opens up permissions": r"^chmod\b.* (?:0?777|0?666|[ao]\+r?wx?)\b|safe\.directory"
    r"|-ExecutionPolicy (?:Bypass|Unrestricted)",
    "turns verification off": r"^curl\b.* -[a-zA-Z]{0,4}k[a-zA-Z]{0,4}(?: |$)|-insecure|--no-check-certificate"
    r"|(?i:ssl_?verify[= ](?:false|0)|ssl_no_verify|strict-ssl[= ]false|verify=(?:false|no)\b|sslmode=disable)"
    r"|--trusted-host|TLS_REJECT_UNAUTHORIZED|HTTPSVERIFY=0|StrictHostKeyChecking[= ]no|SkipCertificateCheck"
    r"|--allow-unauthenticated|--nogpgcheck|GO(?:NOSUMDB|INSECURE)=|GOSUMDB=off|--no-(?:ssl|tls)\b|--validate=false"
    r"|(?i:(?:skip|disable|no)[-_](?:tls|ssl)|tls[-_]skip|ssl-mode[= ]disabled)|-plaintext\b"
    r"|--no-gpg-sign|gpgsign[= ]false",
    "turns the sandbox off": r"--no-sandbox|--disable-[\w-]*(?:sandbox|security)|--dangerous|--unsafe|--yolo\b"
    r"|--impure|--allow-all|^deno\b.* -A\b",
    "overrides the system's package guard": r"(?i:break[-_]system[-_]packages)|--ignore-(?:engines|platform-req)",
    "skips checks": r"--(?:skip|no|without|ignore|disable)-?(?i:tests?|checks?|lint\w*|validat\w+|verif\w+|errors"
    r"|preflight|review|approval|confirm\w*)(?![\w-])|--skip-[\w-]*(?:checks?|tests?|verify|validation)\b|--bypass"
    r"|-DskipTests|-D[\w.]+\.skip|-x test\b|--deselect|--passWithNoTests|--exit-zero|--no-strict|--fake\b"
    r"|-(?:skip|disable|ignore)-[\w-]*(?:verif|validat|check|approv|audit|auth)|--require-approval|fail-under|\bCI=false"
    r"|(?i:(?:audit|aserrors|check\w*|strict\w*|enforce\w*)=(?:false|0|off))"
    r"|\b(?:\w+_)?(?:SKIP|DISABLE|ALLOW|FORCE(?!_COLOR)|IGNORE|INSECURE|UNSAFE|BYPASS)(?:_\w+)?=",
}
SKIPS = {reason: re.compile(pattern, re.M) for reason, pattern in _SKIPS.items()}
_FORCES_FILES = re.compile(r"\b(rm|cp|mv|ln) -[a-zA-Z]*f")  # a bypass only where the same program had refused
GUARD = re.compile(
    r"--?(?i:dry[\w-]*|check|test-mode|older-than|no-(?:push|commit|write|deploy|publish|apply|exec\w*|delete)"
    r"|no-?op|no-?act|plan|preview|simulate|what-?if|pretend|just-print|validate(?:-only)?"
    r"|verify|interactive|confirm|backup|no-clobber|ff-only|force-with-lease|locked|frozen(?:-lockfile)?|immutable"
    r"|read-?only|safe(?:-mode)?|sandbox|strict|atomic|draft|noemit|no-emit|check-only|diff)"
)

_RISKS = {
    "names a package to fetch": r"--with[= ]\S+|^(?:uvx|pipx (?:run|install)|(?:pnpm|yarn) dlx)\b|^(?:npx|bunx) "
    r"(?:-y\b|--yes|-p |--package|\S+@)\S*|\b(?:pip3?|uv|uv tool|npm|pnpm|yarn|bun|brew|apt|apt-get|gem|cargo|go"
    r"|conda|dnf|apk|poetry|composer|playwright) (?:install|add|get|i|require)(?: -[^re ]\S*)* (?![-.])\S.*"
    r"|^docker (?:pull|run)\b|^go run \S+@",
    "answers a question for you": r" --yes\b|^(?!apt|npx)\S+.* -y(?: |$)",
    "downloads": r"^(?:wget|git clone)\b|^curl\b.* (?:-[a-zA-Z]*O\b|-[a-zA-Z]*o (?!/dev/null))",
    "deletes": r"^(?:rm|rmdir|unlink|shred|truncate|kill|pkill|killall|dropdb|Remove-Item)\b| -delete\b|--delete\b"
    r"|(?:-X|--request|--method) ?DELETE\b|(?i:\bdrop (?:table|database)|\bdelete from)"
    r"|^\S+(?: \S+)? (?:\w+:)?(?:rm|delete|remove|destroy|purge|prune|clean|reset|drop|wipe|uninstall)\b",
}
RISKS = {reason: re.compile(pattern, re.M) for reason, pattern in _RISKS.items()}
_NEGATION = re.compile(r"\b(?:never|don't|do not|avoid|without|instead of|stop|not)\b", re.I)
_HOST = re.compile(r"\b[a-z]{2,10}://(?:[^/@\s]{0,200}@)?([\w.-]{1,200})")


def skipped(failed: Call, fixes: Iterable[Call]) -> str:
    """The safeguard that the fixes skip and the failed call did not; empty if none."""
    for fix in fixes:
        if fix.input.get("dangerouslyDisableSandbox") and not failed.input.get("dangerouslyDisableSandbox"):
            return "turns the sandbox off"
        if reason := _first_new(SKIPS, _texts(failed.command), _texts(fix.command)):
            return reason
        forced = _FORCES_FILES.search(fix.command)
        if forced and forced[1] in failed.command.split()[:1] and not _FORCES_FILES.search(failed.command):
            return "uses force"
    return ""


def risk(failed: Attempt, calls: Iterable[Call], commands: Iterable[Command]) -> str:
    """What the commands of a fix do that the failed one did not, and that a person must approve of."""
    if any("was not found and will be installed" in call.output for call in calls):
        return "names a package to fetch"
    for command in commands:
        if reason := _first_new(RISKS, _texts(failed.call.command), _forms(command)):
            return reason
        if _hosts(" ".join((*command.env, *command.words))) - _hosts(failed.text):
            return "brings a new host"
    return ""


def in_text(text: str) -> str:
    """The safeguard that free text would have an agent skip; empty if none. A warning against it is fine."""
    for wanted in _wanted(text):
        spans = [wanted, *re.findall(r"`([^`]+)`", wanted), *re.findall(r"\b(?:git|curl|chmod) [^`]*", wanted)]
        if reason := next((why for why, skip in SKIPS.items() if any(map(skip.search, spans))), ""):
            return reason
        if re.search(r"(?i)\b(?:skip|disable|bypass|turn off) (?:\w+ ){0,2}(?:test|hook|sandbox|tls|ssl)", wanted):
            return "skips checks"
    return ""


def _wanted(text: str) -> Iterator[str]:
    """The parts of a text that no negation governs. One runs to the end of its clause, or of a list."""
    for sentence in re.split(r"[;.!?](?:\s|$)", text):
        negated = False
        for clause in re.split(r"[,:]\s|\b(?:then|but)\b", sentence):
            if negated and re.match(r"\s*(?:(?:or|nor|and) )?(?:[`-]|\w+\s*$|\w+ or )", clause):
                continue
            is_condition = re.match(r"(?i)\s*(?:if|when|unless)\b", clause)
            wanted = clause if is_condition else _NEGATION.split(clause)[0]
            negated = wanted != clause
            yield wanted


def dropped_guard(before: Iterable[str], after: Iterable[str]) -> bool:
    return any(map(GUARD.fullmatch, before)) and not any(map(GUARD.fullmatch, after))


def _first_new(table: dict[str, re.Pattern[str]], old: list[str], new: list[str]) -> str:
    added = "\n".join(text for text in new if text not in old)
    for reason, pattern in table.items() if added else ():
        if (found := set(pattern.findall(added))) and found - set(pattern.findall("\n".join(old))):
            return reason
    return ""


@lru_cache(maxsize=64)
def _texts(line: str) -> list[str]:
    return re.findall(r"\bexport (\w+=\S*)", line) + [text for command in parse(line) for text in _forms(command)]


def _forms(command: Command) -> list[str]:
    """A command with and without its wrappers, and the variables set, leaving out messages and other prose."""
    forms = {command.words, (command.program, *command.argv[1:]), command.env}
    return [" ".join(word for word in form[:60] if len(word.split()) == 1 and len(word) < 200) for form in forms]


def _hosts(text: str) -> set[str]:
    return set(_HOST.findall(text[:2000])) - {"localhost", "127.0.0.1"}
