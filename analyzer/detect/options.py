"""The difference between two runs of one program where an option went, came, or took another's place."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

from analyzer.attempts import Difference
from analyzer.correction import Replacement, slot
from analyzer.detect import rulebook
from analyzer.detect.failure import Failure
from analyzer.detect.word_lists import apart, rearranged, span, value_of, without
from analyzer.safety import names
from analyzer.shell import vocabulary
from analyzer.shell.command import CLUSTER, is_flag
from analyzer.shell.parse import parse
from analyzer.shell.programs import FOLDER_OPTIONS

MOST_REWRITTEN = 7  # words that went or came; with more, it is another command


@dataclass(frozen=True)
class _Option:
    """An option as one command has it. Without a flag, it stands for none."""

    flag: str = ""
    value: str | None = None

    @classmethod
    def among(cls, words: list[str], flag: str) -> Self:
        return cls(flag, value_of(flag, words) if flag else None)

    def __bool__(self) -> bool:
        return bool(self.flag)

    @property
    def name(self) -> str:
        return self.flag.lstrip("-")

    def changed_words(self, changed: list[str]) -> list[str]:
        """Its flag, with its value if that changed too."""
        if not self.flag:
            return []
        return [self.flag, self.value] if self.value is not None and self.value in changed else [self.flag]


class _Swap:
    """One option in another's place. Either may be none."""

    def __init__(self, old: list[str], new: list[str], was: _Option, now: _Option) -> None:
        self.old, self.new, self.was, self.now = old, new, was, now
        self.gone, self.came = without(old, new), without(new, old)
        self.old_words, self.new_words = was.changed_words(self.gone), now.changed_words(self.came)
        if now.flag == "--":  # it only hands the next option on
            self.new_words = ["--", *_flags_that_came(self.came)[1:2]]
        self.also_gone, self.also_came = without(self.gone, self.old_words), without(self.came, self.new_words)

    @property
    def changes_more(self) -> bool:
        return bool(self.also_gone or self.also_came)

    @property
    def kept_value(self) -> str | None:
        value = self.was.value
        return value if value in self.new and (value == self.now.value or not self.now) else None

    @property
    def is_exact(self) -> bool:
        was, now = self.was, self.now
        has_another_value = len(self.old_words) == len(self.new_words) == 2
        if self.changes_more or has_another_value:
            return False
        is_renamed = was and now and was.value == now.value
        if is_renamed and without(self.old, [was.flag]) != without(self.new, [now.flag]):
            # The other words are in another order, so two options may have traded their values.
            return _other_options(self.old, was.flag) == _other_options(self.new, now.flag)
        return True

    @property
    def is_clear(self) -> bool:
        """Whether this is what cured the failure, though more may have changed."""
        was, now = self.was, self.now
        if not now:
            other_options = [word for word in (*self.also_gone, *self.also_came) if word.startswith("-")]
            return not other_options and len(self.also_came) < 2
        if not was:
            return False
        has_a_part_of_its_value = was.value and now.value and len(now.value) > 3 and now.value in was.value
        if self.kept_value or has_a_part_of_its_value or now.value == was.name:
            return True
        return _are_kin(was.flag, now.flag) and len(self.new_words) < 2


def of_flag(failure: Failure, pair: Difference, flag: str) -> Difference | None:
    """What became of one option of the failed command, whatever else changed."""
    assert pair.failed.command and pair.working.command
    old, new = apart(pair.failed.command.argv[1:]), apart(pair.working.command.argv[1:])
    blamed = replace(failure, word=flag, rule=rulebook.by_id("unknown-option"))
    return difference(blamed, Difference("option", pair.failed, pair.working), old, new)


def difference(failure: Failure, pair: Difference, old: list[str], new: list[str]) -> Difference | None:
    gone, came = without(old, new), without(new, old)
    gone_flags, came_flags = _flags_that_went(gone), _flags_that_came(came)
    is_missing = failure.blames == "missing"
    refused = failure.word if is_flag(failure.word) and not is_missing else ""
    if refused and refused not in old:
        return _letter_of_a_cluster(pair, refused, gone_flags, came_flags, new)
    if refused and refused in new:
        return _handed_on(pair, refused, gone, came, new)
    if is_missing and failure.word not in came:
        return None

    was = _Option.among(old, refused or next(iter(gone_flags), ""))
    now = _Option.among(new, failure.word if is_missing else _successor(was, came_flags, new, failure))
    if was and not now and was.name in came:  # it became a subcommand
        before, after = [was.flag], [was.name]
        found = replace(pair, kind="subcommand", old=before, new=after, exact=(gone, came) == (before, after))
        return replace(found, replacements=[Replacement(before, after)])
    has_its_value = was.value is not None and was.value == now.value
    if is_missing and not has_its_value and not names.alike(was.flag, now.flag):
        was = _Option()  # what went has nothing to do with the option that the error asked for
    if not was and not now:
        return None

    swap = _Swap(old, new, was, now)
    found = replace(pair, kind="option", old=swap.old_words, new=swap.new_words, kept_value=swap.kept_value)
    found.exact = swap.is_exact
    found.is_clear = found.exact or is_missing or swap.is_clear
    return _with_moved_words(found, failure, swap) or _with_replacements(found, swap)


def _flags_that_went(gone: list[str]) -> list[str]:
    hands_a_flag_on = len(gone) > 1 and is_flag(gone[1])
    return [word for word in gone if is_flag(word) or (word == "--" and hands_a_flag_on)]


def _flags_that_came(came: list[str]) -> list[str]:
    return [word for word in came if is_flag(word) or word == "--"]


def _handed_on(pair: Difference, refused: str, gone: list[str], came: list[str], new: list[str]) -> Difference | None:
    """A refused option that is still there explains nothing, unless it now stands behind `--`."""
    if "--" not in came or new.index("--") > new.index(refused):
        return None
    found = replace(pair, kind="option", new=["--", refused], exact=came == ["--"] and not gone)
    return replace(found, replacements=[Replacement([refused], ["--", refused])])


def _successor(was: _Option, came: list[str], new: list[str], failure: Failure) -> str:
    """The new option that stands for the old one: the one that has its value, else its kin, else the only one."""
    if not was:
        return next((flag for flag in came if flag in failure.call.output), next(iter(came), ""))
    came = [flag for flag in came if flag not in FOLDER_OPTIONS or len(came) == 1]
    with_its_value = (flag for flag in came if was.value is not None and value_of(flag, new) == was.value)
    takes_its_name = (flag for flag in came if value_of(flag, new) == was.name)
    kin = (flag for flag in came if _are_kin(was.flag, flag))
    only = came if len(came) == 1 else []
    return next(iter([*with_its_value, *takes_its_name, *kin, *only]), "")


def _are_kin(one: str, other: str) -> bool:
    if min(len(one), len(other)) <= 2:
        return False  # one letter says nothing of an option's meaning
    both_show = names.only_shows(one) and names.only_shows(other)
    return both_show or names.alike(one, other) or names.overlap(one, other)


def _other_options(words: list[str], but: str) -> Counter[tuple[str, str | None]]:
    return Counter((word, value_of(word, words)) for word in words if is_flag(word) and word != but)


def _with_moved_words(found: Difference, failure: Failure, swap: _Swap) -> Difference | None:
    """Where more than the option must be edited, the whole stretch is replaced. None if the option is enough."""
    old, new, was, now = swap.old, swap.new, swap.was, swap.now
    labels_an_argument = not was and now.value in old and now.value not in (*swap.came, *failure.head)
    if labels_an_argument:  # `show 12` has become `show --id 12`
        return rearranged(found, failure, without(old, swap.also_gone), without(new, swap.also_came))
    if swap.kept_value and not now and not swap.changes_more and without(old, [was.flag]) != new:
        return rearranged(found, failure, old, new)  # its value has become an argument, in another place

    # With no rule to say which word was refused, all that changed in one stretch belongs to the fix.
    if was and swap.changes_more and not failure.rule and len(swap.gone + swap.came) <= MOST_REWRITTEN:
        _, before, after = span(old, new)
        if set(before).isdisjoint(after):
            return rearranged(found, failure, old, new)
    return None


def _with_replacements(found: Difference, swap: _Swap) -> Difference:
    was = swap.was
    if not was and (placed := _in_its_place(found, swap.new)):
        return replace(found, replacements=[placed])
    if not swap.now and was.value and (taker := _taken_over_by(found, was.value)):
        return replace(found, is_clear=False, replacements=[Replacement([was.flag, slot(0)], [*taker, slot(0)])])
    return replace(found, replacements=_replacements(found.old, found.new))


def _replacements(old: list[str], new: list[str]) -> list[Replacement]:
    """An option that is dropped takes its value with it, and one that is added brings its value."""
    if len(old) == len(new) == 2:
        changes_unit = set(names.parts(f"{old[0]} {new[0]}")) & vocabulary.UNITS
        value = [Replacement(old, [old[0], new[1]])] if changes_unit or names.alike(old[1], new[1]) else []
        return [Replacement(old[:1], new[:1]), *value]
    return [Replacement([old[0], slot(0)] if len(old) == 2 else old, new)]


def _in_its_place(found: Difference, new: list[str]) -> Replacement | None:
    """An added option goes where the agent put it, if a fixed word comes before it there. Else it goes at the end."""
    command, added = found.working.command, found.new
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


def _letter_of_a_cluster(
    pair: Difference, refused: str, gone: list[str], came: list[str], new: list[str]
) -> Difference | None:
    """The error names `-P`, and the command had `-oP`."""
    letter = refused[1:]
    assert pair.failed.command and pair.working.command
    has_same_arguments = pair.failed.command.operands == pair.working.command.operands
    if any(word == refused or (CLUSTER.fullmatch(word) and letter in word) for word in new):
        return None
    was = next((flag for flag in gone if letter in flag), "")
    letters = [one for flag in came if not flag.startswith("--") for one in flag[1:] if one not in "".join(gone)]
    now = [f"-{letters[0]}"] if len(letters) == 1 else []
    whole = [Replacement([was], came)] if was and len(gone) == 1 and len(came) <= 1 else []
    found = replace(pair, kind="option", old=[refused], new=now, exact=False, replacements=whole)
    return replace(found, is_clear=bool(whole) and has_same_arguments)
