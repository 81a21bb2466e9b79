"""A difference as a correction that may be stored: names stay, and a value stays only if it is known to all."""

import re
from dataclasses import replace
from posixpath import dirname

from analyzer.attempts import Difference
from analyzer.clients.events import Call
from analyzer.correction import Correction, Replacement, is_slot
from analyzer.detect import compare, options, symptoms
from analyzer.detect.episode import Episode
from analyzer.detect.request import request_of
from analyzer.detect.teachers import Source
from analyzer.detect.word_lists import shared_ends
from analyzer.documents import section
from analyzer.documents.name_sites import server_of
from analyzer.project.paths import Place, resolve
from analyzer.safety import harmless, values
from analyzer.safety.values import Witnesses
from analyzer.safety.words import SECRET_NAME, is_plain
from analyzer.shell.command import Command, is_flag
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS, SYSTEM, WELL_KNOWN, family

_HOLDS_SECRETS = re.compile(
    r"\.env(?!\.(?:example|sample|template))|\benv\b|printenv|secret|credential|rc\b|\.ssh|history"
)
_PARTS = re.compile(r"[,/\s()]")
_OPERATORS = ("&&", "|", ">", "<")
_NAMED_KINDS = ("subcommand", "tool", "parameter", "variable")


def witnesses(episode: Episode, found: Difference, teachers: list[Source]) -> Witnesses:
    between = [call for call in episode.until(found.working.call) if call.state in ("ok", "error")]
    helps = [call.output for call in between if any(command.is_probe for command in parse(call.command))]
    own = episode.call.command or str(episode.call.input)
    offered = " ".join(word for word in re.findall(r"[\w.:@/-]+", episode.call.output[:4000]) if word not in own)
    looks = [call.output for call in between if _reads_the_project(call, episode.place)]
    listings, lookups = (_without_secrets("\n".join(texts)) for texts in ([*helps, _choices(episode, offered)], looks))
    documents = "\n".join(section.outside(source.text) for source in teachers)
    usage = "\n".join([episode.call.output[:4000], *helps])
    return Witnesses(episode.place, found.working.folder, listings, documents, lookups, usage)


def _reads_the_project(call: Call, place: Place) -> bool:
    """What a project's own files hold is known to all who work on it. What a service lists is not."""
    text = call.command or str(call.input)
    paths = re.findall(r"(?<![\w.])[/~][\w./-]{2,}|\.\./", text)
    is_inside = all(
        path == "/dev/null" or "/plugins/cache/" in path or place.relative(resolve(path, call.cwd)) for path in paths
    )
    only_looks = all(one.program in BYSTANDERS or one.name == ("git", "ls-files") for one in parse(call.command))
    is_a_read = bool(call.command) or call.tool in ("Read", "Grep", "Glob")
    return is_a_read and only_looks and is_inside and not _HOLDS_SECRETS.search(text)


def _choices(episode: Episode, offered: str) -> str:
    """An error counts as a listing only where it says that it is one."""
    lists = re.search(
        r"(?i)choose|one of|possible|available|valid|did you mean|similar|allowed|expected|usage", episode.call.output
    )
    return offered if lists and not symptoms.is_guard(episode.failure.line) else ""


def _without_secrets(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not SECRET_NAME.search(line) and "://" not in line)


def draft(episode: Episode, found: Difference) -> Correction | None:
    """The correction in the calls' own words, to find the documents with. It must never be stored."""
    failure, place, failed = episode.failure, episode.place, found.failed.command
    folder = place.relative(found.failed.folder) or ""
    named = failed.head if failed and found.kind in ("step", "folder", "variable") else failure.head
    if failed and failure.blames == "nothing":
        named = failed.head
    command = [_by_its_end(word) for word in named]
    replacements, kind = found.replacements, found.kind
    if kind != "route":
        replacements = [_portable(one, place) for one in replacements]
    if kind in ("program", "launcher") and failed and replacements:
        command = command if len(replacements[0].old) > len(failed.wrapper) + 1 else command[:1]
        command = [failed.argv[0]] if not replacements[0].new[1:] and kind == "launcher" else command
    elif kind == "variable" and len(found.old) == len(found.new) == 1 and found.old != found.new:
        command, replacements = [], [Replacement(found.old, found.new)]
    elif kind in ("variable", "folder") and failed:
        replacements = _put_first(found, place, failed.words[0])
    elif kind == "path":
        command, replacements = [], [Replacement([place.spell(found.old[0])], [place.spell(found.new[0])])]
    elif kind in ("route", "host", "tool") or (kind == "value" and replacements and replacements[0].inside):
        command = []
    elif not failed:
        kind, command = "parameter", [failure.call.tool.rpartition("__")[2]]
    if not replacements:
        return None
    if failed and command and kind in ("option", "subcommand"):
        replacements = [*replacements, *_also_refused(episode, found)]
    if kind == "path" and (runners := _other_interpreter(found, place)):
        kind, command, replacements = "program", runners.old[:1], [runners]
    request = request_of(failure.call, failed) if kind == "route" else None
    whole = _all_that_changed(episode, found) if command and kind in ("option", "subcommand", "program") else None
    server = server_of(request.host) if request else ""
    return Correction(kind, command, replacements, whole and _portable(whole, place), found.context, folder, server)


def _all_that_changed(episode: Episode, found: Difference) -> Replacement | None:
    """Where the agent had to read the help or was refused again, its other changes were needed too.

    An option that it only added is left out, unless a second refusal shows that something was missing.
    """
    between = episode.until(found.working.call)
    was_refused_again = any(map(episode.failure_of, between))
    read_the_help = any(command.is_probe for call in between for command in parse(call.command))
    if found.exact or found.steps or found.kind == "path" or not (was_refused_again or read_the_help):
        return None
    rewritten = compare.rewritten(episode.failure, found.working)
    if not rewritten:
        return None
    (whole,) = rewritten.replacements
    added = [word for word in whole.new if is_flag(word) and word not in (*whole.old, *found.new)]
    dropped = [word for word in whole.old if is_flag(word) and word not in (*whole.new, *found.old)]
    holds_the_old_word = bool(set(found.old) & set(whole.new))  # as in `--type choice` for the subcommand `choice`
    if len(added) > len(dropped) and not (was_refused_again or holds_the_old_word):
        return None
    start, end = shared_ends(whole.old, whole.new)
    while start and (is_slot(whole.old[min(start, len(whole.old) - 1)]) or start + end >= len(whole.old)):
        start -= 1  # the edit needs a fixed word to find its place by
    return Replacement(whole.old[start : len(whole.old) - end], whole.new[start : len(whole.new) - end])


def _also_refused(episode: Episode, found: Difference) -> list[Replacement]:
    """What became of the other options that an error named on the way. Any other change may be only for this run."""
    failed, working = found.failed.command, found.working.command
    assert failed and working
    failures = filter(None, map(episode.failure_of, episode.until(found.working.call)))
    errors = "\n".join(failure.line for failure in (episode.failure, *failures) if failure.blames)
    gone = [flag for flag in failed.flags if flag not in (*working.flags, *found.old) and symptoms.names(errors, flag)]
    changes = filter(None, (options.of_flag(episode.failure, found, flag) for flag in gone))
    return [one for change in changes for one in change.replacements]


def _other_interpreter(found: Difference, place: Place) -> Replacement | None:
    """A script that moved may also need another interpreter."""
    failed, working = found.failed.command, found.working.command
    if not failed or not working:
        return None
    runs_by_itself, is_run_by = "/" in failed.argv[0], working.name[0]
    has_an_interpreter = is_run_by in INTERPRETERS or is_run_by == "bun"
    is_another = failed.name[0] in INTERPRETERS and failed.name[0] != is_run_by and len(failed.head) > 1
    if not (is_another or (runs_by_itself and has_an_interpreter)):
        return None
    old = [_by_its_end(word) for word in failed.argv[: 2 if is_another else 1]]
    return Replacement(old, [*working.head[: 1 if has_an_interpreter else 0], place.spell(found.new[0])])


def _portable(one: Replacement, place: Place) -> Replacement:
    """The same words with no path of this machine: a new one from the project's root or the home folder."""
    old = [_by_its_end(word) for word in one.old]
    new = [old[one.old.index(word)] if word in one.old else _from_a_root(word, place) for word in one.new]
    return replace(one, old=old, new=new) if not one.inside else one


def _from_a_root(word: str, place: Place) -> str:
    spelled = place.spell(resolve(word, "/")) if word.startswith(("/", "$HOME/")) and word.count("/") > 2 else word
    return f"./{spelled}" if "/" in word and "/" not in spelled else spelled


def _by_its_end(word: str) -> str:
    """A script that a call named by its absolute path goes by the end of that path."""
    return "/".join(word.split("/")[-3:]) if word.startswith(("/", "~", "$")) and word.count("/") > 2 else word


def _put_first(found: Difference, place: Place, first: str) -> list[Replacement]:
    if found.kind == "folder":
        there = place.relative(found.working.folder)
        return [Replacement([first], ["cd", there, "&&", first])] if there and there != "." else []
    settings = [f"{name}=<value>" for name in found.new]
    return [Replacement([first], [*settings, first])] if not found.old and "PATH" not in found.new else []


def is_true_only_here(episode: Episode, found: Difference) -> bool:
    """Whether a fix depends on this machine, so that a document's own line must stay for the others."""
    failure, failed = episode.failure, found.failed.command
    if found.kind == "quoting" or not failed:
        return False
    if failure.rule and failure.rule.scope == "machine":
        return True
    if found.kind in ("program", "launcher") and found.new:
        old, new = family(found.old[-1]) if found.old else "", found.new
        return new[0] == "py" or new[-1] == f"g{old}" or "timeout" in found.old or failed.program in BYSTANDERS
    return failed.program in SYSTEM and found.kind == "option"


def kept(correction: Correction, found: Difference, known: Witnesses, teachers: list[Source]) -> Correction | None:
    """The correction with only the words that may be stored; None if it is nothing without the others."""
    shared = [folder for source in teachers for folder in _folders_of(source)]
    if correction.kind == "path":
        is_kept = values.may_keep_path(found.new[0], known.place, shared)
        return correction if is_kept and values.may_keep_for_undo(correction.old) else None
    replacements = [_kept(one, correction, found, known, shared) for one in correction.replacements]
    if not replacements[0] or not all(map(is_plain, correction.command)):
        return None
    context = [word for word in correction.context if is_plain(word)]
    whole = correction.whole and _kept(correction.whole, correction, found, known, shared)
    return replace(correction, replacements=[one for one in replacements if one], whole=whole, context=context)


def _folders_of(source: Source) -> list[str]:
    document = source.document
    client_folder = re.match(r".*/\.(?:claude|agents|codex|gemini)(?=/)", document.path)
    return [
        folder
        for folder in (document.skill_folder, document.plugin_folder, client_folder and client_folder[0])
        if folder
    ]


def _kept(
    one: Replacement, correction: Correction, found: Difference, known: Witnesses, shared: list[str]
) -> Replacement | None:
    if not all(is_slot(word) or values.may_keep_for_undo(word) for word in one.old):
        return None
    if one.inside and correction.kind == "value":
        return one if _is_known(one.new[0], "", found, known) else None
    if one.inside or correction.kind in ("route", "tool") or (correction.kind == "parameter" and not found.option):
        fresh = {part for word in one.new for part in _PARTS.split(word) if part} - {*_PARTS.split(" ".join(one.old))}
        is_name = all(map(is_plain, fresh))
        return one if is_name else None
    if correction.kind == "host":
        has_the_same_owner = one.old[0].split(".")[-2:-1] == one.new[0].split(".")[-2:-1] != []
        is_announced = has_the_same_owner and one.new[0] in found.failed.call.output
        option = "port" if one.new[0][0] == ":" else ""
        return one if is_announced or known.may_propose(one.new[0].lstrip(":"), option) else None
    commands = [attempt.command for attempt in (found.working, *found.steps) if attempt.command]
    named = {"cd", "--", *one.old, *(word for command in commands for word in command.head)}
    named |= {*found.new} if correction.kind in _NAMED_KINDS else set()
    named |= {word for command in commands for word in command.wrapper if _names_a_launcher(word, command)}
    new: list[str] = []
    for before, word in zip(["", *one.new], one.new, strict=False):
        option = before if is_flag(before) else found.option
        option = "--package" if option == "-p" and "npx" in one.new else option
        is_name = word in named or is_flag(word) or (before == "|" and word in WELL_KNOWN)
        starts_it = not new and correction.kind in ("program", "launcher", "other", "step")
        is_run = is_name or starts_it or before == "cd" or before in INTERPRETERS or word.startswith("~/")
        if is_slot(word) or word in one.old or word in _OPERATORS or word.endswith("=<value>"):
            new.append(word)
        elif is_run and "/" in word and word[0] != "@" and (path := _path(word, found, known, shared)):
            new.append(path)
        elif option and option not in found.failed.text and not is_flag(word) and _varies(word, known):
            new.append(known.placeholder(option))
        elif (is_name and is_plain(word) and not {"/", "="} & set(word)) or _is_known(word, option, found, known):
            new.append(word)
        elif is_name or not new or correction.kind in ("value", "parameter"):
            return None
        else:
            new.append(known.placeholder(option))
    return replace(one, new=new)


def _is_known(value: str, option: str, found: Difference, known: Witnesses) -> bool:
    is_a_successor = found.kind == "value" and bool(found.old) and values.is_its_successor(found.old[0], value)
    return is_a_successor or known.may_propose(value, option)


def _varies(value: str, known: Witnesses) -> bool:
    """Whether a value picks one record of many, such as a ticket, and so will differ next time."""
    return bool(re.search(r"\d{3}", value)) and not value.isdigit() and value not in known.documents


def _names_a_launcher(word: str, command: Command) -> bool:
    """A launcher's own name is a name. Its arguments are values, unless it only enters the project's environment."""
    return harmless.is_local(" ".join(command.wrapper)) or (word in command.wrapper[:2] and word.isalpha())


def _path(word: str, found: Difference, known: Witnesses, shared: list[str]) -> str:
    """A program or script by a path that all users of the document have; empty for any other."""
    path = resolve(word, known.place.checkout if found.kind in ("folder", "path") else found.working.folder)
    if "://" in word or not values.may_keep_path(path, known.place, shared):
        return ""
    spelled = known.place.spell(path)
    is_bare = not dirname(spelled) or word.startswith("./")
    return word if word[0] not in "/~$" else f"./{spelled}" if is_bare else spelled
