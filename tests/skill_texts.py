"""Odd skill files, and what must hold for any edit of one. The property tests and the fuzzer share both."""

import re
from collections import Counter

from hypothesis import strategies as st

from analyzer.changes import diffs
from analyzer.correction import Correction, Replacement
from analyzer.documents import editor, section
from analyzer.documents.catalog import Document
from analyzer.documents.edits import Edit
from analyzer.documents.errors import CannotEdit
from analyzer.safety import inert

LESSON = "0123456789"
SECRET = "swordfish"
DOCUMENT = Document("/app/.claude/skills/deploy/SKILL.md", "/app")


def corrects(kind, command, old, new, *, inside=False, **fields):
    """An edit that puts some words of a command in the place of others."""
    return Edit(Correction(kind, command.split(), [Replacement(old.split(), new.split(), inside)], **fields))


CORRECTIONS = [
    corrects("option", "./shipit push", "--target", "--env"),
    corrects("option", "./shipit push", "--target <1>", ""),
    corrects("option", "./shipit push", "--target <1>", "<1>"),
    corrects("option", "./shipit push", "", "--wait"),
    corrects("subcommand", "./shipit", "push", "release push"),
    corrects("subcommand", "npm run", "check", "lint"),
    corrects("field", "gh pr view", "merged", "mergedAt", inside=True),
    corrects("route", "", "/v1/items", "/v2/items"),
    corrects("value", "curl", "POST", "PUT"),
    corrects("path", "", "conf.yml", "conf.yaml"),
    corrects("value", "./shipit push", "staging", "@stage"),
    corrects("launcher", "gh", "gh", "mise exec -- gh"),
]
COMMANDS = [
    "./shipit push --target <name>",
    "./shipit push --target",
    f"./shipit push --target=staging --token {SECRET} conf.yml",
    "./shipit push --env staging",
    "./shipit pull --target x",
    "npm run check",
    "gh pr view --json merged,title",
    f"curl -X POST -u me:{SECRET} https://api.example.com/v1/items?key={SECRET}",
]
PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        " ",
        "    ",
        "\t",
        "`",
        "`",
        "``",
        "\n```\n",
        "\n```bash\n",
        "```!",
        "~~~",
    ),
    *("---\n", "> ", "- ", "# ", "|", "\\\n", "'", '"', "(", ")", "$(", " && ", "!", " !`", " @", "@a.txt", "$1", "$"),
    *("$ARGUMENTS", "\ufeff", "\udce9", "\u2028", "\x0c", "é", "Run ", "Never ", ". ", "<!--", "-->", "<div>", SECRET),
    *("C:\\Users", "\\1", "arguments:", section.START, section.END, section.HEADING, "\n<<<<<<< HEAD\n"),
]

_framed = st.builds(
    str.format, st.sampled_from(["{}", "`{}`", "\n{}\n", "\n```\n{}\n```\n"]), st.sampled_from(COMMANDS)
)
texts = st.lists(st.one_of(st.sampled_from(PIECES), _framed, _framed, st.text(max_size=3)), max_size=25).map("".join)
notes = st.lists(st.sampled_from([piece for piece in PIECES if SECRET not in piece]), max_size=5).map(
    lambda pieces: Edit(line=f"Use {''.join(pieces)}")
)
edits = st.one_of(st.sampled_from(CORRECTIONS), notes)


def patch(text, edit):
    try:
        return editor.patch(text, edit, LESSON, DOCUMENT)
    except CannotEdit:
        return None


def check(text, edit):
    """Returns whether the edit was made."""
    if not (patched := patch(text, edit)):
        return False
    assert patched.text != text
    assert editor.unpatch(patched.text, edit, LESSON, patched.marks) == text
    before, after = ([part[0] for part in inert.live(one)] for one in (text, patched.text))
    if edit.correction:  # what the client ran or attached may be corrected, but it does nothing more
        assert Counter(part[0] for part in after) <= Counter(part[0] for part in before)
    else:
        assert after == before
    assert SECRET not in diffs.stored("SKILL.md", edit, LESSON, text, patched.text)
    # An undo must put a dropped value back, so only a word that has left the file may be kept for it.
    assert repr(patched.marks).count(SECRET) <= text.count(SECRET) - patched.text.count(SECRET)
    if not edit.correction:  # one insertion
        same = next(
            (at for at, pair in enumerate(zip(text, patched.text, strict=False)) if len(set(pair)) > 1), len(text)
        )
        assert patched.text.endswith(text[same:])
    elif len(edit.correction.old.split()) == 1 and edit.correction.new:
        old, new = edit.correction.old.lstrip("/"), edit.correction.new.lstrip("/")
        unquoted = (one.replace(f"'{new}'", new) for one in (patched.text, text))  # an `@name` gains quotes
        added = new.removesuffix(f" {old}")
        if edit.correction.kind == "subcommand" and added != new:
            # The added word goes before the space that led to the old one, which may be any white space.
            assert len({re.sub(rf" {added}(?=[\s\\]+{old})", "", one) for one in unquoted}) == 1
        else:
            assert len({one.replace(new, old) for one in unquoted}) == 1
    return True
