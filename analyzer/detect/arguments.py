"""The difference between the arguments of two runs of one program."""

import os
import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

from analyzer.attempts import Difference
from analyzer.correction import Replacement, slot
from analyzer.detect import pieces, rulebook
from analyzer.detect.failure import Failure
from analyzer.project.paths import resolve
from analyzer.safety import names
from analyzer.shell import vocabulary
from analyzer.shell.command import SUBCOMMAND, is_flag
from analyzer.shell.parse import parse
from analyzer.shell.programs import FOLDER_OPTIONS

LONGEST_SPAN = 10  # words that one edit of a line may rearrange

_CLUSTER = re.compile(r"-[A-Za-z]{2,8}")
_LOOKS_LIKE_A_PATH = re.compile(r"[.~$]?[\w.{}$-]*/[^\s:]*|[\w.-]+\.[a-z]{1,5}")


def compare(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    old, new = _apart(old), _apart(new)
    gone, came = _without(old, new), _without(new, old)
    word = failure.word
    if not gone and not came:
        return _rearranged(replace(pair, kind="order", old=old, new=new), failure, old, new)
    is_script = failure.blames in ("script", "subcommand") or (failure.blames == "renamed" and not is_flag(word))
    if failure.blames == "script" and word in new and any(map(is_flag, came)):  # the same script, of another package
        return _option(replace(failure, word=""), pair, old, new)
    if is_script or _verbs(failure, old) != _verbs(failure, new)[: len(_verbs(failure, old))]:
        return (
            _subcommand(failure, pair, old, new)
            if is_script or not failure.rule or failure.blames == "renamed"
            else None
        )
    if failure.blames == "route" or any(map(pieces.is_url, gone)):
        found = pieces.of_request(pair, gone, came)
        is_same_address = not any(map(pieces.is_url, gone)) and all(map(is_flag, gone))
        return found or (_option(replace(failure, word=""), pair, old, new) if is_same_address else None)
    holder = next((one for one in gone if word and not is_flag(one) and pieces.holds(one, word)), "")
    if holder or (not is_flag(word) and not any(map(is_flag, gone + came))):
        if _verbs(failure, old) != _verbs(failure, new) and not gone:
            return _subcommand(failure, pair, old, new)
        return _argument(failure, pair, old, new, holder or next(iter(gone), ""))
    return _option(failure, pair, old, new)


def of_option(failure: Failure, pair: Difference, option: str) -> Difference | None:
    """What became of one option of the failed command, whatever else changed."""
    assert pair.failed.command and pair.working.command
    old, new = _apart(list(pair.failed.command.argv[1:])), _apart(list(pair.working.command.argv[1:]))
    blamed = replace(failure, word=option, rule=rulebook.by_id("unknown-option"))
    return _option(blamed, Difference("option", pair.failed, pair.working), old, new)


def quoting(pair: Difference) -> Difference | None:
    failed, working = pair.failed.command, pair.working.command
    assert failed and working
    for before, after in zip(failed.typed[::-1], working.typed[::-1], strict=False):
        if before != after and before == re.sub("['\"\\\\]", "", after):
            name, _, value = before.partition("=") if is_flag(before) else ("", "", before)
            words = [name, value] if name and value else [before]
            return replace(pair, kind="quoting", old=[before], new=[after], replacements=[Replacement(words, words)])
    return None


def path(pair: Difference, old: str, new: str) -> Difference:
    """Both paths are made absolute, but for one that starts with a variable which nothing had set."""
    (was, _, rest), (now, _, new_rest) = old.partition("/"), new.partition("/")
    if was[:1] == now[:1] == "$" and rest == new_rest and "HOME" not in (was.strip("${}"), now.strip("${}")):
        return replace(pair, kind="variable", old=[was.strip("${}")], new=[now.strip("${}")])
    gone, came = resolve(old, pair.failed.folder), resolve(new, pair.working.folder)
    gone = old if "$" in gone else gone
    return replace(pair, kind="path", old=[gone], new=[came], replacements=[Replacement([gone], [came])])


def _apart(words: list[str]) -> list[str]:
    """`--name=value` is two words."""
    return [part for word in words for part in (word.split("=", 1) if is_flag(word) else [word])]


def _without(words: list[str], others: list[str]) -> list[str]:
    left = Counter(others)
    kept = []
    for word in words:
        left[word] -= 1
        kept += [word] if left[word] < 0 else []
    return kept


def _verbs(failure: Failure, words: list[str]) -> list[str]:
    """The subcommands that a run of the failed program begins with, as deep as the failed one's name goes."""
    depth = len([word for word in failure.head[1:] if SUBCOMMAND.fullmatch(word)])
    plain = [word for before, word in zip(["", *words], words, strict=False) if not _is_global(before, word, failure)]
    return list(takewhile(SUBCOMMAND.fullmatch, plain))[:depth]


def _is_global(before: str, word: str, failure: Failure) -> bool:
    """Whether a word is an option or its value, which may stand before a subcommand."""
    return word.startswith("-") or (before.startswith("-") and word not in failure.head)


def _subcommand(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    start, _ = pieces.shared_ends(old, new)
    if failure.word in old[start:] and old.index(failure.word) > start and failure.word not in new:
        start = old.index(failure.word) if old[start].startswith("-") else start
    was, now = (list(takewhile(_may_be_a_subcommand, words[start:])) for words in (old, new))
    while len(was) > 1 and now and was[-1] == now[-1] and was[-1] != failure.word:
        was, now = was[:-1], now[:-1]
    if failure.word in was[:-1] and len(was) > len(now) > 0 and was[-1] not in now:
        was = was[: max(was.index(failure.word) + 1, len(now))] if failure.blames == "script" else was
    is_exact = old[start + len(was) :] == new[start + len(now) :]
    came = new[start + len(now) :]
    if now and not old[start + len(was) :] and len(came) == 1 and names.overlap(" ".join(was), came[0]):
        now, is_exact = [*now, *came], True  # a part of its name has become an option
    if not now and failure.blames == "script" and was == [failure.word]:
        return _script_of_a_package(pair, failure, old, new)
    if not now and new[start:] and is_flag(new[start]) and was == [failure.word]:  # it became an option
        now, is_exact = new[start : start + 1], old[start + 1 :] == new[start + 1 :]
    if not was and now and start:  # another word came after the last of its name
        was, now = [old[start - 1]], [old[start - 1], *now]
    if not was or was == now or (failure.blames == "script" and not now):
        return None
    return replace(pair, kind="subcommand", old=was, new=now, exact=is_exact, replacements=[Replacement(was, now)])


def _script_of_a_package(pair: Difference, failure: Failure, old: list[str], new: list[str]) -> Difference | None:
    """Options now say whose script it is: `build:web` may have become `--filter web build`."""
    _, was, now = _span(old, new)
    job = " ".join(word for word in now if not is_flag(word))
    if was != [failure.word] or not names.overlap(failure.word, job):
        return None
    return replace(
        pair, kind="subcommand", old=was, new=[job], exact=False, is_clear=False, replacements=[Replacement(was, now)]
    )


def _may_be_a_subcommand(word: str) -> bool:
    return bool(re.fullmatch(r"[:+]?[A-Za-z][\w:.-]{0,50}", word)) and not re.search(r"\.[a-z]{1,5}$", word)


def _value_of(flag: str, words: list[str]) -> str | None:
    following = words[words.index(flag) + 1 :][:1]
    return following[0] if following and not following[0].startswith("-") else None


def _option(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    """One option went, came, or took another's place."""
    gone, came = _without(old, new), _without(new, old)
    gone_flags = [word for word in gone if is_flag(word) or (word == "--" and gone[1:2] and is_flag(gone[1]))]
    came_flags = [word for word in came if is_flag(word) or word == "--"]
    blamed = failure.word if is_flag(failure.word) and failure.blames != "missing" else ""
    if blamed and blamed not in old:
        return _letter_of_a_cluster(pair, blamed, gone_flags, came_flags, new)
    if blamed in new:
        moved_behind = "--" in came and new.index("--") < new.index(blamed)
        found = replace(pair, kind="option", new=["--", blamed], exact=came == ["--"] and not gone)
        return replace(found, replacements=[Replacement([blamed], ["--", blamed])]) if moved_behind else None
    if failure.blames == "missing" and failure.word not in came:
        return None
    was = blamed or next(iter(gone_flags), "")
    value = _value_of(was, old) if was else None
    now = failure.word if failure.blames == "missing" else _successor(was, value, came_flags, new, failure)
    new_value = _value_of(now, new) if now else None
    if was and not now and was.lstrip("-") in came:  # it became a subcommand
        verb = [was.lstrip("-")]
        exact = (gone, came) == ([was], verb)
        return replace(
            pair, kind="subcommand", old=[was], new=verb, exact=exact, replacements=[Replacement([was], verb)]
        )
    if failure.blames == "missing" and was and (value is None or value != new_value) and not names.alike(was, now):
        was, value = "", None
    if not was and not now:
        return None
    old_words = [was, *([value] if value in gone else [])] if was else []
    new_words = [now, *([new_value] if new_value in came else [])] if now else []
    if now == "--":  # it only hands the next option on
        new_words = ["--", *came_flags[1:2]]
    rest_gone, rest_came = _without(gone, old_words), _without(came, new_words)
    kept = value if value is not None and value in new and (value == new_value or not now) else None
    found = replace(pair, kind="option", old=old_words, new=new_words, kept_value=kept)
    found.exact = not rest_gone and not rest_came and (len(old_words) < 2 or len(new_words) < 2)
    if was and now and value == new_value and _without(old, [was]) != _without(new, [now]):
        found.exact = found.exact and Counter(_pairs(old, was)) == Counter(_pairs(new, now))
    has_its_value = bool(kept) or bool(value and new_value and len(new_value) > 3 and new_value in value)
    is_kin = bool(was and now) and (
        has_its_value or new_value == was.lstrip("-") or (_are_kin(was, now) and len(new_words) < 2)
    )
    other_options = [word for word in (*rest_gone, *rest_came) if word.startswith("-")]
    found.is_clear = found.exact or is_kin or failure.blames == "missing" or not (other_options or now or rest_came[1:])
    takes_an_argument = bool(now) and not was and new_value in old and new_value not in (*came, *failure.head)
    has_moved = bool(kept) and not now and _without(old, [was]) != new and not rest_gone and not rest_came
    is_rewritten = was and (rest_gone or rest_came) and len(gone + came) < 8 and not failure.rule
    if takes_an_argument or has_moved or (is_rewritten and _is_one_stretch(old, new)):
        return _rearranged(found, failure, old, new, drop=[] if is_rewritten else rest_gone, add=not takes_an_argument)
    found.replacements = _option_replacements(old_words, new_words)
    if not was and (placed := _in_its_place(new_words, pair, new)):
        found.replacements = [placed]
    if was and not now and value and (taker := _taken_over_by(pair, value)):
        return replace(found, is_clear=False, replacements=[Replacement([was, slot(0)], [*taker, slot(0)])])
    return found


def _in_its_place(added: list[str], pair: Difference, new: list[str]) -> Replacement | None:
    """An added option goes where the agent put it, if a fixed word comes before it there. Else it goes at the end."""
    command = pair.working.command
    assert command
    at = new.index(added[0])
    start = next((word for word in reversed(command.head) if word not in new), "")
    before = [start, *new][at]
    is_fixed = (before in command.head and "/" not in before) or is_flag(before)
    return Replacement([before], [before, *added]) if is_fixed and new[at + len(added) :] else None


def _taken_over_by(pair: Difference, value: str) -> list[str]:
    """The pipe or redirection that now gets a dropped option's value: `--jq X` may have become `| jq X`."""
    command, line = pair.working.command, pair.working.call.command
    assert command
    following = parse(line)[command.position + 1 :][:1]
    if command.then == "|" and following and following[0].words[-1] == value:
        return ["|", *following[0].words[:-1]]
    redirected = re.search(rf"[^2<]([<>]) ?['\"]?{re.escape(value)}", line)
    return [redirected[1]] if redirected else []


def _are_kin(one: str, other: str) -> bool:
    both_show = names.only_shows(one) and names.only_shows(other) and min(len(one), len(other)) > 2
    return both_show or (min(len(one), len(other)) > 2 and (names.alike(one, other) or names.overlap(one, other)))


def _pairs(words: list[str], but: str) -> list[tuple[str, str | None]]:
    return [(word, _value_of(word, words)) for word in words if is_flag(word) and word != but]


def _successor(was: str, value: str | None, came: list[str], new: list[str], failure: Failure) -> str:
    """The new option that stands for the old one: the one that has its value, else its kin, else the only one."""
    if not was:
        return next((flag for flag in came if flag in failure.call.output), next(iter(came), ""))
    came = [flag for flag in came if flag not in FOLDER_OPTIONS or len(came) == 1]
    with_its_value = (flag for flag in came if value is not None and _value_of(flag, new) == value)
    kin = (flag for flag in came if _are_kin(was, flag))
    takes_its_name = (flag for flag in came if _value_of(flag, new) == was.lstrip("-"))
    only = came if len(came) == 1 else []
    return next(iter([*with_its_value, *takes_its_name, *kin, *only]), "")


def _option_replacements(old: list[str], new: list[str]) -> list[Replacement]:
    """An option that is dropped takes its value with it, and one that is added brings its value."""
    if len(old) == len(new) == 2:
        changes_unit = set(names.parts(f"{old[0]} {new[0]}")) & vocabulary.UNITS
        value = [Replacement(old, [old[0], new[1]])] if changes_unit or names.alike(old[1], new[1]) else []
        return [Replacement(old[:1], new[:1]), *value]
    return [Replacement([old[0], slot(0)] if len(old) == 2 else old, new)]


def _letter_of_a_cluster(
    pair: Difference, blamed: str, gone: list[str], came: list[str], new: list[str]
) -> Difference | None:
    letter = blamed[1:]
    assert pair.failed.command and pair.working.command
    has_same_arguments = pair.failed.command.operands == pair.working.command.operands
    if any(word == blamed or (_CLUSTER.fullmatch(word) and letter in word) for word in new):
        return None
    was = next((flag for flag in gone if letter in flag), "")
    letters = [one for flag in came if not flag.startswith("--") for one in flag[1:] if one not in "".join(gone)]
    now = [f"-{letters[0]}"] if len(letters) == 1 else []
    whole = [Replacement([was], came)] if was and len(gone) == 1 and len(came) <= 1 else []
    found = replace(pair, kind="option", old=[blamed], new=now, exact=False, replacements=whole)
    return replace(found, is_clear=bool(whole) and has_same_arguments)


def _argument(failure: Failure, pair: Difference, old: list[str], new: list[str], was: str) -> Difference | None:
    """A value, a path or a name inside an argument changed, or a whole argument went or came."""
    gone, came = _without(old, new), _without(new, old)
    before = old[old.index(was) - 1] if was in old[1:] else ""
    option = before if is_flag(before) else ""
    if option and option not in new and _value_of(option, old) == was:
        return _option(replace(failure, word=option), pair, old, new)
    plain = [word for word in came if not is_flag(word)]
    now = _value_of(option, new) if option else pieces.likeliest(was, plain, old, new)
    if not was or not now or now not in came:
        if failure.blames in ("field", "column", "table", "path"):
            return None
        if any(map(is_flag, came)) and not gone:
            return _option(failure, pair, old, new)
        return _rearranged(replace(pair, kind="value", old=gone, new=came, exact=False), failure, old, new)
    pair = replace(pair, option=option, exact=(gone, came) == ([was], [now]))
    if " " in was and (literal := pieces.literals(was, now, failure.call.output)):
        if failure.blames == "path":
            return path(pair, *literal)
        gone, came = [literal[0]], [literal[1]]
        return replace(pair, kind="value", old=gone, new=came, option="", replacements=[Replacement(gone, came, True)])
    if failure.blames == "path" or (not failure.rule and _is_a_path(was, now, pair)):
        return path(pair, was, now)
    blames_a_name = failure.blames in ("field", "column", "table")
    if blames_a_name or (failure.word and was != failure.word):
        inside = pieces.of_text(pair, was, now, failure.word)
        if inside or blames_a_name:
            return inside
    anchor = [option] if option else []
    whole = [Replacement([*anchor, was], [*anchor, now])]
    return replace(pair, kind="value", old=[was], new=[now], replacements=whole)


def _is_a_path(was: str, now: str, pair: Difference) -> bool:
    is_shaped = _LOOKS_LIKE_A_PATH.fullmatch(was) and _LOOKS_LIKE_A_PATH.fullmatch(now)
    has_same_name = os.path.basename(was.rstrip("/")) == os.path.basename(now.rstrip("/"))
    return bool(is_shaped) and (has_same_name or os.path.lexists(resolve(now, pair.working.folder)))


def _span(old: list[str], new: list[str]) -> tuple[int, list[str], list[str]]:
    """Where two lists begin to differ, and what each has from there up to their common end."""
    start, end = pieces.shared_ends(old, new)
    return start, old[start : len(old) - end], new[start : len(new) - end]


def _is_one_stretch(old: list[str], new: list[str]) -> bool:
    _, was, now = _span(old, new)
    return not set(was) & set(now)


def _rearranged(
    found: Difference, failure: Failure, old: list[str], new: list[str], drop: list[str] | None = None, add: bool = True
) -> Difference:
    """The stretch of words that changed, with a slot for each argument that only moved."""
    assert found.working.command
    old = _without(old, drop or [])
    new = new if add else _without(new, _without(_without(new, old), found.new))
    start, was, now = _span(old, new)
    named = {*failure.head, *found.working.command.head}
    moved = [word for word in was if word in now and not word.startswith("-") and word not in named]
    slots = {word: slot(number) for number, word in enumerate(moved)}
    if (was[0] in slots) if was else start < len(old):  # the edit needs a fixed word to find its place by
        earlier = [failure.head[-1], *old[:start]]
        anchor = max(at for at, word in enumerate(earlier) if at == 0 or word in named or is_flag(word))
        lead = [earlier[anchor], *(slot(len(slots) + at) for at in range(len(earlier) - anchor - 1))]
        was, now = [*lead, *was], [*lead, *now]
    if max(len(was), len(now)) > LONGEST_SPAN:
        return found
    was, now = ([slots.get(word, word) for word in side] for side in (was, now))
    return replace(found, replacements=[Replacement(was, now)])
