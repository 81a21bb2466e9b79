"""Odd skill files, and what must hold for any edit of one. The property tests and the fuzzer share both."""

from hypothesis import strategies as st

from analyzer.changes import diffs, editor
from analyzer.documents import section
from analyzer.documents.errors import CannotEdit
from analyzer.model import Swap
from analyzer.safety import inert
from analyzer.store.changes import Edit

LESSON = "0123456789"
SECRET = "swordfish"
SWAPS = [
    Swap("flag", ["./shipit", "push"], "--target", "--env"),
    Swap("drop", ["./shipit", "push"], "--target", ""),
    Swap("subcommand", ["./shipit"], "push", "release push"),
    Swap("script", ["npm", "run"], "check", "lint"),
    Swap("field", ["gh", "pr", "view"], "merged", "mergedAt"),
    Swap("route", ["curl"], "/v1/items", "/v2/items"),
    Swap("method", ["curl"], "POST", "PUT"),
    Swap("path", [], "conf.yml", "conf.yaml"),
    Swap("value", ["./shipit", "push"], "staging", "@stage"),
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
edits = st.one_of(st.sampled_from(SWAPS).map(Edit), notes)


def patch(text, edit):
    try:
        return editor.patch(text, edit, LESSON)
    except CannotEdit:
        return None


def check(text, edit):
    """Returns whether the edit was made."""
    if not (patched := patch(text, edit)):
        return False
    assert patched.text != text
    assert editor.unpatch(patched.text, edit, LESSON, patched.marks) == text
    assert [part[0] for part in inert.live(patched.text)] == [part[0] for part in inert.live(text)]
    assert SECRET not in diffs.stored("SKILL.md", edit, LESSON, text, patched.text) + repr(patched.marks)
    if not edit.swap:  # one insertion
        same = next(
            (at for at, pair in enumerate(zip(text, patched.text, strict=False)) if len(set(pair)) > 1), len(text)
        )
        assert patched.text.endswith(text[same:])
    elif edit.swap.new:
        old, new = edit.swap.old.lstrip("/"), edit.swap.new.lstrip("/")
        assert patched.text.replace(new, old) == text.replace(new, old)
    return True
