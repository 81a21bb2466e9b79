"""What may be kept of people's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.safety.prose import GAP, excerpt, scrub, title
from tests.people import SECRET, stored
from tests.stories import wrong_flag

# Each identifier, and the part of it that must be in no file.
IDENTIFIERS = [
    ("someone@example.com", "someone"),
    ("<some.one+tag@example.co.uk>", "some.one"),
    ("s\u00f6meone@example.com", "meone"),
    ("someone@163.example", "someone"),
    ("someone\u200b@example.com", "someone"),
    ("someone [at] example [dot] com", "someone"),
    ("someone at example dot com", "someone"),
    ("someone @ example.com", "someone"),
    ("@someone", "someone"),
    ("/home/someone/app", "someone"),
    ("C:\\Users\\someone\\app", "someone"),
    ("4111 1111 1111 1111", "1111 1111"),
    ("4111-1111-1111-1111", "1111-1111"),
    ("4111\u00a01111\u00a01111\u00a01111", "1111 1111"),
    ("3782 822463 10005", " 10005"),
    ("+1 (415) 555-0132", "555-0132"),
    ("415.555.0132", "555.0132"),
    ("555\u20130132", "\u20130132"),
    ("01 99 00 12 34", "99 00 12"),
    ("020 7946\n0958", "020 7946"),
    ("078-05-1120", "078-05"),
    ("GB29 NWBK 6016 1331 9268 19", "NWBK"),
    ("QQ 12 34 56 C", "12 34 56"),
    ("203.0.113.7", "203.0.113"),
    ("12 Example Street, Sampletown", "Sampletown"),
    ("date of birth 1990-01-31", "1990-01"),
]


@pytest.mark.parametrize(("identifier", "part"), IDENTIFIERS)
def test_a_personal_identifier_is_cut(identifier, part):
    text = f"Always bill {identifier} for it"
    assert part not in scrub(text) and part not in excerpt(text, 200) and part not in title(text)
    assert scrub(text).startswith("Always bill") and GAP in scrub(text)


@given(st.lists(st.text("0123456789", min_size=2, max_size=4), min_size=4, max_size=6), st.sampled_from(" -./"))
def test_no_digit_of_a_grouped_number_is_kept(groups, between):
    assert not any(map(str.isdigit, scrub(f"Call {between.join(groups)} today")))


@pytest.mark.parametrize(
    "text",
    [
        "Pin pnpm@9.1.0 and react@latest.",
        "Install `@types/node` and read @docs/api.md.",
        "Mark it with `@override`.",
        "Since 2026-03-05 it needs Python 3.11 or 3.12.",
        "Serve on 127.0.0.1:8080, and retry 3 times at most.",
    ],
)
def test_what_only_looks_like_an_identifier_stays(text):
    assert scrub(text) == text


@pytest.mark.parametrize("command", ["mkdir -p build", "git push -u origin HEAD", "cargo test -p core", "ls -a docs"])
def test_an_everyday_short_option_is_not_taken_for_a_credential(command):
    assert scrub(f"Run `{command}` first.") == f"Run `{command}` first."


@pytest.mark.parametrize(
    "command", ["mysql -p walrus", "mkdir -p db && mysql -p walrus", "cargo run -- -p walrus", "redis-cli -a walrus"]
)
def test_a_short_option_of_any_other_command_is(command):
    assert "walrus" not in scrub(f"Run `{command}` first.")


def test_no_source_stores_an_identifier(world):
    text = "Always bill " + " or ".join(identifier for identifier, _ in IDENTIFIERS[:1] + IDENTIFIERS[11:16])
    for _ in range(2):
        session = world.session()
        session.prompt(text)
        wrong_flag(session)
        session.prompt(text)
    world.learn()
    world.run("feedback", "--feature", text, "--stage=a", "--validator=b", "--iteration=1", "--prevention", text, text)
    world.run("close", stdin=f"1h\nok\n{text}\n{text}\n{text}\n{text}\n")
    world.run("add", stdin=f'{{"problem": "{text}", "rule": "{text}", "evidence": "{text}"}}')
    assert [part for _, part in IDENTIFIERS if part.encode() in stored(world)] == []


@pytest.mark.parametrize(
    "typed",
    ["Open the vault with walrus kettle meadow", "walrus kettle meadow", "Always say walrus kettle meadow at the gate"],
)
def test_a_secret_of_ordinary_words_is_not_stored_unattended(world, typed):
    for _ in range(2):
        session = world.session()
        session.prompt(typed)
        wrong_flag(session)
        session.prompt(typed)
    assert world.learn()
    assert [word for word in (b"walrus", b"kettl", b"meadow") if word in stored(world)] == []


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Review the open pull request. Then merge it", "Review the open pull request"),
        ("Fix the failing tests in walrus", "Fix the failing tests"),
        ("Implement this plan:\n\n# Add an export command\n", "Add an export command"),
        ("Fix the walrus", ""),
        ("", ""),
    ],
)
def test_a_title_holds_only_known_words_and_is_its_own_title(prompt, expected):
    assert title(prompt) == expected == title(expected)


def test_an_excerpt_keeps_code_and_both_ends_but_nothing_random():
    text = f"The login fails:\n```py\nlog.error(cause)\n```\n{SECRET} {'and so on ' * 5000}never do that"
    cut = excerpt(text, 150)
    assert cut.startswith(f"The login fails: ```py log.error(cause) ``` {GAP}") and cut.endswith("never do that")
    assert len(cut) < 160
