"""Which part of a command line a usage error speaks of."""

import re
from collections.abc import Callable
from posixpath import basename

from analyzer.clients.events import Call
from analyzer.detect.fault import Fault, suspects
from analyzer.shell.command import Command, Words
from analyzer.shell.programs import BYSTANDERS, SYSTEM

_USAGE = re.compile(r"^\s*usage:\s+(\S.{0,400}(?:\n {8,}\S.{0,400}){0,6})", re.I | re.M)
_MADE_UP = re.compile(r"bogus|invalid|unknown|non-?exist|not-?(?:a|real)|nope|nonsense|\b(?:foo|xyz)", re.I)  # a test
_SPEAKER = re.compile(r"^(?:\S*/)?([\w.-]{1,40}): ", re.M)


def blame(call: Call, kind: str, phrase: str, token_in: Callable[[Command], str]) -> Fault | None:
    """The fault of the command in which `token_in` finds the blamed token."""
    held = [(command, token) for command in suspects(call) if (token := token_in(command))]
    if not held or _MADE_UP.search(held[0][1]):
        return None
    output = call.output
    usage = _USAGE.search(output)
    named = {basename(word) for word in usage[1].split()[:4]} if usage else set(_SPEAKER.findall(output))
    command, token = max(held, key=lambda it: (len(named.intersection(it[0].name)), it[0].program not in BYSTANDERS))
    if command.program in BYSTANDERS and command.program not in output and call.state == "ok":
        return None  # it only printed someone else's error
    head = _head(command, token, usage[1] if usage else "")
    wrapped = [
        word for word in command.argv[1:3] if word in SYSTEM and word != token and f"\n{word}: " in f"\n{output}"
    ]
    fault = Fault(call, kind, token, phrase, command, head=tuple(wrapped[:1]) or head)
    first, second = [*usage[1].split(), ""][:2] if usage else ("", "")
    if second == command.words[0] and re.fullmatch(r"[a-z]{2,12}", first):
        fault.through = first
    return fault


def _head(command: Command, token: str, usage: str) -> Words:
    """The words that name the command. Its usage line, where it prints one, tells subcommands from arguments."""
    head = command.head[: command.head.index(token, 1)] if token in command.head[1:] else command.head
    if len(head) > 1 and token in command.argv[: command.argv.index(head[1])]:
        return head[:1]  # an option of the program, not of its subcommand
    if head == ("go", "run") and command.operands and "." in command.operands[0]:
        return (*head, command.operands[0])
    listed = [basename(word) for word in re.findall(r"[\w./:-]+", usage)]
    start = next((at + 1 for at, word in reversed(list(enumerate(head))) if "." in word), 1)
    if basename(head[start - 1]) not in listed[:2] or re.search(r"[<\[]?COMMAND|<command>|\[command\]", usage):
        return head
    named = list(head[:start])
    for word in (word for word in command.argv[start:] if word in head or not word.startswith("-")):
        if word not in listed or word == token:
            break
        named.append(word)
    return tuple(named)
