"""Which occurrences the editor touches, and that it leaves every other byte."""

import pytest
from hypothesis import given, settings

from analyzer.correction import Correction, Replacement
from analyzer.documents import editor, sites
from analyzer.documents.edits import Edit
from analyzer.documents.errors import CannotEdit
from analyzer.documents.route_sites import server_of
from analyzer.documents.section import END, HEADING, START
from tests import skill_texts
from tests.skill_texts import DOCUMENT, LESSON, check, corrects

FLAG = corrects("option", "./shipit push", "--target", "--env")
NOTE = Edit(line="If `python` is not found, use `python3`.")


def patched(text, edit=FLAG):
    result = skill_texts.patch(text, edit)
    return result.text if result else text


@pytest.mark.parametrize(
    "text",
    [
        "Run `./shipit push --target <name>`.",
        "Run ./shipit push --target <name> to deploy.",
        "./shipit push --target staging",
        "```bash\n$ ./shipit push --target=<name>  # takes a minute\n```",
        "```\ncd app && CI=1 timeout 60 ./shipit push -v \\\n  --target $ENV | tee log\n```",
        "```\r\n./shipit push \\\r\n  --target x\r\n```\r\n",
        "```\r./shipit push \\\r  --target x\r```\r",
        "1. Deploy:\n\n   ```sh\n   ./shipit push [--target <name>]\n   ```",
        "Deploy:\n\n    shipit push <app> --target x",
        "> Use `./shipit push\n> --target x`",
        "| Deploy | `./shipit push --target x` |",
        "```\nurl=$(${CLAUDE_SKILL_DIR}/shipit push --target $1)\n```",
        "If the tests do not fail, run `./shipit push --target x`.",
        "Don't forget to run `./shipit push --target x`.",
        "Never push by hand. Run `./shipit push --target x`.",
        "Do not use git; use `./shipit push --target x`.",
        "```\n# It's quick\n./shipit push --target x\n# That's all\n```",
        "**./shipit push --target** <name>",
        "| Old | New |\n|---|---|\n| `a | b` | `./shipit push --target x` |",
        "```\n$ ./shipit push --target x\nPushed.\n$ ./shipit pull\nError: no such app\n```",
        "```\n./shipit push --target x\n# Error handling\ngrep error: log\n```",
        "<example>\n./shipit push --target x\n</example>",
    ],
)
def test_the_command_is_mended_however_it_is_written(text):
    assert patched(text) == text.replace("--target", "--env")


@pytest.mark.parametrize(
    "text",
    [
        "`./shipit pull --target x`",
        "`./shipit push logs --target x`",
        "`./shipit push && cargo build --target x`",
        "`./shipit push $(cargo metadata --target x)`",
        "`./shipit push -- make --target x`",
        "`./shipit push --target-dir x`",
        '`./shipit push --target" x`',
        '`./shipit push -m "the --target flag"`',
        "`echo ./shipit push --target x`",
        "`./shipit push --target x --env y`",
        "Run ./shipit push and then cargo build --target x.",
        "---\ndescription: ./shipit push --target x\n---\n",
        "\ufeff---\r\n# ./shipit push --target x\r\nname: a\r\n---\r\n",
        "Never run `./shipit push --target x`.",
        "Do not run ./shipit push --target x.",
        "Use `./shipit push --env x`, not `./shipit push --target x`.",
        "`./shipit push --target x` is deprecated.",
        "./shipit push --target x no longer works.",
        "~~`./shipit push --target x`~~",
        "Don't do this:\n\n```\n./shipit push --target x\n```",
        "Avoid:\n\n- `rm -r`\n- `./shipit push --target x`",
        "## Common mistakes\n\n`./shipit push --target x`",
        "```\n# Wrong\n./shipit push --target x\n```",
        "```\n./shipit push --target x  # fails\n```",
        "```diff\n- ./shipit push --target x\n```",
        "<!-- ./shipit push --target x -->",
        "| Wrong | Right |\n|---|---|\n| `./shipit push --target x` | `./shipit go` |",
        "Goal | **Don't**\r\n:-- | --\r\n`a | b` | ./shipit push --target x\r\n",
        *(
            f"| {word} | Now |\n|-|-|\n|`./shipit push --target x`|a|"
            for word in ("Bad", "Old", "Before", "Deprecated")
        ),
        "```\n$ ./shipit push --target x\nError: unknown flag: --target\n```",
        "```\n$ ./shipit push --target x\nConnecting\nshipit: unrecognized option\n```",
        "```\n./shipit push --target x\n# => error: bad usage\n```",
        "`../other/shipit push --target x`",
        "`legacy/shipit push --target x`",
    ],
)
def test_what_is_not_that_command_taught_stays(text):
    assert patched(text) == text
    assert patched(f"{text}\n\n# Next\n\n`./shipit push --target y`").endswith("`./shipit push --env y`")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Status: !`./shipit push --target x`", "the client itself runs"),
        ("```!\n./shipit push --target x\n```", "the client itself runs"),
        ("Run `./shipit push --target x`. The `--target` is a name.", "speaks of the old word"),
        ("`./shipit push --target x`, then `./shipit pull --target x`", "speaks of the old word"),
        ("`./shipit push --target x`, then `push --target y`", "speaks of the old word"),
        ("`./shipit push --target x` or `./shipit push --env x`", "shows the new form"),
    ],
)
def test_what_speaks_against_an_unseen_edit_is_named(text, doubt):
    assert doubt in sites.find(text, FLAG.correction, DOCUMENT).doubt


def test_another_programs_option_of_the_same_name_raises_no_doubt():
    found = sites.find("`cargo build --target x`, then `./shipit push --target y`", FLAG.correction, DOCUMENT)
    assert (len(found.all), found.doubt) == (1, "")


@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [
        (
            corrects("subcommand", "./shipit", "push", "release"),
            "`./shipit push x`, `git push`, `./shipit log push`",
            "`./shipit release x`, `git push`, `./shipit log push`",
        ),
        (
            corrects("subcommand", "npm run", "check", "lint"),
            "To check, `npm run check -- a`, then `npm run check:types`",
            "To check, `npm run lint -- a`, then `npm run check:types`",
        ),
        (
            corrects("option", "python tools/gen.py", "--out", "--output"),
            "`uv run python3 tools/gen.py --out a`, `python docs/gen.py --out a`",
            "`uv run python3 tools/gen.py --output a`, `python docs/gen.py --out a`",
        ),
        (
            corrects("field", "gh pr view", "merged", "mergedAt", inside=True),
            "`gh pr view --json id,merged -q .merged`, `gh pr view --json merged,mergedAt` `gh pr view merged`",
            "`gh pr view --json id,mergedAt -q .mergedAt`, `gh pr view --json merged,mergedAt` `gh pr view merged`",
        ),
        (
            corrects("field", "curl", "name", "title", inside=True, context=["/items"]),
            """`curl $API/items -d '{"name": "<name>"}'`, `curl $API/users -d '{"name": 1}'`""",
            """`curl $API/items -d '{"title": "<name>"}'`, `curl $API/users -d '{"name": 1}'`""",
        ),
        (
            corrects("route", "", "/items", "/api/items", server=server_of("a.example.com")),
            "`curl https://a.example.com/items/<id>` `curl $A/api/items` `curl $A/items2` `curl https://b.example.com/items`",
            "`curl https://a.example.com/api/items/<id>` `curl $A/api/items` `curl $A/items2` `curl https://b.example.com/items`",
        ),
        (
            corrects("route", "", "/v1/items", "/v2/items"),
            "`gh api v1/items`",
            "`gh api v2/items`",
        ),
        (
            corrects("value", "curl", "POST", "PUT", context=["/items"]),
            "`curl -XPOST $A/items`, `curl -X POST $A/users`",
            "`curl -XPUT $A/items`, `curl -X POST $A/users`",
        ),
        (
            corrects("option", "tool", "--fast", ""),
            "`tool --fast -v`, `tool --fast=<n>`, `tool --fast <file>`",
            "`tool -v`, `tool`, `tool <file>`",
        ),
        (
            corrects("option", "tool", "--jobs <1>", ""),
            "`tool --jobs 4 -v`, `tool --jobs=<n> <file>`",
            "`tool -v`, `tool <file>`",
        ),
        (corrects("path", "", "ci.yml", "ci.yaml"), "Edit `ci.yml`, `my-ci.yml`.", "Edit `ci.yaml`, `my-ci.yml`."),
    ],
    ids=lambda value: value.correction.kind if isinstance(value, Edit) else "",
)
def test_each_kind_of_correction(edit, before, after):
    assert patched(before, edit) == after
    assert patched(after, edit) == after
    assert skill_texts.check(before, edit)


@pytest.mark.parametrize(
    ("command", "elsewhere"),
    [
        ("npm run", "`cd api && npm run test`"),
        ("npm run", "`npm run test -w api`"),
        ("npm run", "`npm run test --workspace=api`"),
        ("npm run", "`npm --prefix web run test`"),
        ("npm run", "```\ncd web\nnpm ci\nnpm run test\n```"),
        ("npm run", "First `cd web`, and `npm run test` there."),
        ("make", "`make -C x test`"),
        ("pnpm", "`pnpm --filter x test`"),
    ],
)
def test_another_folder_or_package_keeps_its_scripts(command, elsewhere):
    edit = corrects("subcommand", command, "test", "check")
    text = f"{elsewhere}\n\n```\n{command} {{}} -- -w\ncd docs\n```"
    assert patched(text.format("test"), edit) == text.format("check")


@pytest.mark.parametrize(("eol", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\r\n", ""), ("\r", "\r")])
def test_a_note_keeps_the_files_line_ends(eol, last):
    body = f"\ufeff---{eol}# a comment{eol}name: a{eol}---{eol}Run it."
    result = patched(body + last, Edit(line=r"Use `C:\Users\1`."))
    assert result == eol.join([body, "", START, HEADING, rf"- Use `C:\Users\1`. [{LESSON}]", END]) + last


def test_notes_come_out_in_any_order_and_the_section_has_a_limit():
    text, notes = "Run it.\n", [Edit(line=f"Note {number}.") for number in range(7)]
    for note in notes:
        text = patched(text, note)
    assert text[text.index(START) :].count("\n") == 10
    with pytest.raises(CannotEdit, match="full"):
        editor.patch(text, NOTE, LESSON, DOCUMENT)
    for note in notes:
        text = editor.unpatch(text, note, LESSON, [])
    assert text == "Run it.\n"


@pytest.mark.parametrize("edit", [FLAG, NOTE], ids=["correction", "note"])
@pytest.mark.parametrize(
    "damage",
    [
        START,
        END,
        f"{END}\n{START}",
        f"{START}\n{END}\n{START}\n{END}",
        f"```\n{START}\n{END}\n```",
        f"> {START}\n> {END}",
        f"`{START}` and `{END}`",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other",
    ],
)
def test_a_file_in_doubt_is_refused(damage, edit):
    with pytest.raises(CannotEdit, match=r"markers|conflict"):
        editor.patch(f"`./shipit push --target x`\n\n{damage}\n", edit, LESSON, DOCUMENT)


@pytest.mark.parametrize(
    ("text", "old", "new", "mended"),
    [
        ("Run tool --color=on first.", "--color", "", "Run tool first."),
        ("Run tool --color=on --all.", "--all", "--every", "Run tool --color=on --every."),
        ("`tool --size=>10 -v`", "--size", "", "`tool -v`"),
        ("`tool --color= -v`", "--color <1>", "--color never", "`tool --color=never -v`"),
    ],
)
def test_a_joined_value_belongs_to_its_option_whatever_it_looks_like(text, old, new, mended):
    assert patched(text, corrects("option", "tool", old, new)) == mended


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_files_last_word_is_no_parameter_unless_it_is_set_off(end):
    text = f"Call `search` with `query` to run a query{end}"
    assert patched(text, corrects("parameter", "search", "query", "q")) == text.replace("`query`", "`q`")


def test_a_redirection_is_no_command():
    text = "```\n<./shipit push\n```"
    assert patched(text, corrects("option", "./shipit push", "", "--wait")) == text


def test_a_persons_trailing_spaces_stay_on_their_line():
    text = f"{START}\n- Mine.  \n{END}"
    assert "- Mine.  \n- If" in patched(text, NOTE)
    assert skill_texts.check(text, NOTE)


def test_a_note_is_not_added_inside_an_open_fence():
    with pytest.raises(CannotEdit, match="never closed"):
        editor.patch("```\npython x\n", NOTE, LESSON, DOCUMENT)


@pytest.mark.parametrize(
    ("edited", "restored"),
    [
        ("New.\n\n`./shipit push --env b`\n\n`./shipit push --env a`\n", "New.\n\n{b}\n\n`./shipit push --target a`\n"),
        (
            "First `./shipit push --env a -v`\n\n`./shipit push --env b`\n",
            "First `./shipit push --target a -v`\n\n{b}\n",
        ),
        ("`./shipit push --env a`\r\n\r\n`./shipit push --env b`\r\n", "`./shipit push --target a`\r\n\r\n{b}\r\n"),
        ("`./shipit push --env b`\n", "{b}\n"),
        ("`other --env a`\n\n`./shipit push --env b`\n", "`other --env a`\n\n{b}\n"),
        ("`./shipit push --stage a`\n\n`./shipit push --env b`\n", "`./shipit push --stage a`\n\n{b}\n"),
    ],
)
def test_undo_takes_back_only_what_is_still_ours(edited, restored):
    marks = editor.patch("`./shipit push --target a`\n\n`./shipit push --env b`\n", FLAG, LESSON, DOCUMENT).marks
    assert editor.unpatch(edited, FLAG, LESSON, marks) == restored.format(b="`./shipit push --env b`")


def test_two_patches_of_one_line_come_out_in_either_order():
    text, other = "`./shipit push --target a --quick`\n", corrects("option", "./shipit push", "--quick", "--fast")
    first = editor.patch(text, FLAG, LESSON, DOCUMENT)
    second = editor.patch(first.text, other, LESSON, DOCUMENT)
    halfway = editor.unpatch(second.text, FLAG, LESSON, first.marks)
    assert halfway == "`./shipit push --target a --fast`\n"
    assert editor.unpatch(halfway, other, LESSON, second.marks) == text


@settings(max_examples=300)
@given(skill_texts.texts, skill_texts.edits)
def test_any_patch_is_inert_keeps_other_bytes_stores_no_secret_and_undoes_exactly(text, edit):
    skill_texts.check(text, edit)


def test_two_options_that_were_dropped_side_by_side_come_back_in_their_order():
    dropped = Edit(Correction("option", ["./shipit", "push"], [Replacement(["--target", "<1>"], [])]))
    assert check("`./shipit push --target web --target api`\n", dropped)
