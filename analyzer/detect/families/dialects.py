"""Syntax that this machine's shell or system tools read otherwise than the agent expected."""

import re
from dataclasses import dataclass

from analyzer.clients.events import Call
from analyzer.detect import usage
from analyzer.detect.episode import Episode
from analyzer.detect.fault import SHELL, Fault, fixed, hints, suspects
from analyzer.model import Finding, Trigger
from analyzer.safety.words import is_plain
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

HINTS = hints(
    "(eval):|zsh:|\\!|character '\\'|token: \"\\\"|line continuation|sed: 1:|sed: can't|"
    ": echo|: curl|unexpected token `(|cd: c:|: cd|: invalid option|"
    "bad substitution|mapfile|statement separator|' is not recognized"
)


@dataclass(frozen=True)
class Quirk:
    error: str  # a pattern for the output; its first group, or else all of it, is fixed text
    form: str  # a pattern for the command line, which a fix no longer matches
    advice: str
    cue: str = ""  # literal text of the command line, for the hooks

    def shows_in(self, line: str) -> bool:
        return bool(re.search(self.form, line[:5000], re.M))


_ZSH = r"^(?:\(eval\)|zsh):(?:\w+:)* "
QUIRKS = {
    "equals": Quirk(
        rf"{_ZSH}=*(= not found)",
        r"(?:^|[;&|] *)echo +==",
        "In zsh, quote a word that starts with `=`: `echo '==='`.",
    ),
    "status": Quirk(
        rf"{_ZSH}(read-only variable: status)",
        r"(?<![\w-])status=|\b(?:for|read(?: -r)?)(?: \w+)* status\b",
        "In zsh, `status` is read-only: give the variable another name.",
    ),
    "path": Quirk(
        rf"{_ZSH}(command not found)",
        r"(?:^|[\s;])path=|\b(?:for|read(?: -r)?)(?: \w+)* path\b",
        "In zsh, setting `path` overwrites PATH: give the variable another name.",
        "$path",
    ),
    "expansion": Quirk(
        r"bad substitution",
        r"\$\{(?:\w+(?:,,?|\^\^?)|!\w+[^}]*)\}",
        "This shell lacks bash 4's `${x,,}`, `${x^^}` and `${!x}`: use `tr`, or a plain loop.",
    ),
    "arrays": Quirk(
        r"(declare: -A: invalid option|mapfile: command not found|command not found: mapfile)",
        r"declare -A|\bmapfile\b",
        "This shell lacks bash 4's `declare -A` and `mapfile`: use a `while read` loop.",
    ),
    "bang": Quirk(
        r"""(\\!|unexpected character '\\'|unrecognized token: "\\"|after line continuation character)""",
        r"\A(?![^!]*<<)(?!.*\\!)[^!]*!",
        "The shell tool turns `!` into `\\!`, even in quotes: write it without `!`, or use a quoted heredoc.",
        "!",
    ),
    "bsd-sed": Quirk(
        r"^(sed: 1: \").*(?:invalid command code|extra characters|undefined label|expects \\ foll|unterminated s)",
        r"\bsed (?:-E )?-i +(?!''|\"\")",
        "This machine has BSD `sed`: edit in place with `sed -i ''`.",
        "-i",
    ),
    "gnu-sed": Quirk(
        r"^sed: can't read",
        r"\bsed (?:-E )?-i +(?:''|\"\")",
        "This machine has GNU `sed`: edit in place with `sed -i`, with no `''` after it.",
        "-i ''",
    ),
    "printf": Quirk(
        r"(printf: -).?: invalid option",
        r"""\bprintf +["']-""",
        "`printf` reads a format that starts with `-` as an option: use `printf --` or `echo`.",
    ),
    "newlines": Quirk(
        r"^(?:head|tail|sleep|wc|sort|grep): (?:invalid time interval: )?(?:echo|curl|cd)(?=$|:)",
        r"\n(?:echo|curl|cd) ",
        "The shell tool here joins the lines of a command that has a pipe: chain them with `&&` or `;`.",
    ),
    "parentheses": Quirk(
        r"syntax error near unexpected token `\('",
        r" [\w./-]*/\(\w+\)/",
        "In the shell, quote a path that holds parentheses: `'app/(auth)/page.tsx'`.",
        "/(",
    ),
    "backslashes": Quirk(
        r"[A-Z]:\w{8,}.*(No such file or directory)",
        r" [A-Z]:\\\w",
        "In Git Bash, write Windows paths with forward slashes: `/c/Users/...`.",
        ":\\",
    ),
    "powershell-unix": Quirk(
        r"'(?:head|tail|grep|wc|sed)(' is not recognized)",
        r"\| *(?:head|tail|grep|wc|sed)\b",
        "In PowerShell, pipe to `Select-Object` or `Select-String`: it has no `head`, `tail` or `grep`.",
    ),
    "powershell-and": Quirk(
        r"is not a valid statement separator",
        r"&&|\|\|",
        "Windows PowerShell has no `&&` or `||`: separate commands with `;`.",
    ),
    "powershell-export": Quirk(
        r"'export' is not recognized",
        r"\bexport \w+=",
        "In PowerShell, set a variable with `$env:NAME = 'value'`, not `export`.",
    ),
}
_GLOB = re.compile(rf"{_ZSH}(?P<phrase>no matches found|bad pattern): (?P<word>.+)", re.M)
_GLOB_ADVICE = "In zsh, quote arguments that hold `*`, `?` or `[`: `--include='*.go'`, `'app/[id]'`, URLs."


def recognise(call: Call, output: str) -> Fault | None:
    if not (commands := suspects(call)) and not (call.command and call.state == "error"):
        return None
    if glob := _GLOB.search(output):
        command = next((c for c in parse(call.command) if _bare(glob["word"]) in map(_bare, c.typed)), None)
        return Fault(call, "glob", glob["word"], glob["phrase"], command, SHELL) if command else None
    for kind, quirk in QUIRKS.items():
        if (error := re.search(quirk.error, output, re.M)) and quirk.shows_in(call.command):
            holder = next((c for c in commands if quirk.shows_in(" ".join(c.typed))), None)
            return Fault(call, kind, "", error[error.re.groups], holder, SHELL)
    return None


def explain(episode: Episode) -> Finding | None:
    fault = episode.fault
    if fault.kind == "glob":
        return _glob(episode)
    quirk = QUIRKS[fault.kind]
    finding = _finding(fault, quirk.advice, [quirk.cue], [])
    for call in episode.successes(within=8):
        if call.command and not quirk.shows_in(call.command) and _same_job(episode, call):
            return fixed(finding, [call], quirk.advice, fault.kind, resolution="rewritten for this shell")
    return finding


def _glob(episode: Episode) -> Finding | None:
    """A pattern meant for the program needs quotes. One that merely matched no file is no lesson."""
    fault, word = episode.fault, episode.fault.token
    names_files = "-name" not in episode.command.argv and not word.startswith("-") and "*" in word
    cues = [] if names_files else [": -"] if word.startswith("-") else [mark for mark in "[?*" if mark in word][:1]
    finding = _finding(fault, _GLOB_ADVICE, [] if cues and cues != ["*"] else [episode.command.program], cues)
    core = _bare(word.partition("=")[0] if word.startswith("-") else word)
    for call, fix in episode.attempts(within=8):
        if any(core in _bare(typed) and re.search(r"""['"\\]""", typed) for typed in fix.typed):
            return fixed(finding, [call], _GLOB_ADVICE, "glob", resolution="with the argument quoted")
    if names_files:
        return None
    other = episode.workaround()
    return fixed(finding, [other], _GLOB_ADVICE, "glob", resolution="without the bare pattern") if other else finding


def _finding(fault: Fault, advice: str, words: list[str], errors: list[str]) -> Finding:
    finding = Fault(fault.call, fault.kind, "", fault.phrase).unfixed(f"dialect {fault.kind}", advice, shown=[])
    finding.scope, finding.subject = "dialect", usage.SHELL
    finding.problem = next(filter(is_plain, fault.names[:1]), usage.SHELL)
    finding.note = advice if advice.startswith("In ") else ""  # it names the shell, so it is true on any machine
    finding.trigger = Trigger(fault.call.tool, list(filter(None, words)), [finding.evidence, *errors])
    return finding


def _same_job(episode: Episode, call: Call) -> bool:
    """Whether a call is the failed line rewritten, or runs its programs again."""
    if _bare(call.command) == _bare(episode.call.command):
        return True
    before, after = ({c.program for c in parse(line.command)} - {"cd"} for line in (episode.call, call))
    culprit = episode.fault.command
    if culprit and culprit.program in after and culprit.program not in BYSTANDERS - {"awk", "jq", "sed"}:
        return episode.same_target(call) or len(episode.until(call)) < 2
    return episode.resembles(call) or (len(before & after) * 2 >= len(before) and not episode.until(call))


def _bare(word: str) -> str:
    return re.sub(r"""['"\\]|^~|^/(?:Users|home)/[^/]+""", "", word)
