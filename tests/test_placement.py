"""A step or a replacement at a place in a document."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.documents import placement
from analyzer.documents.errors import CannotEdit

STEP = "Run the tests."


def edit(text, how, quoted, new=STEP):
    place = placement.locate(text, how, quoted)
    edited = placement.apply(text, place, new)
    assert placement.is_applied(edited, place, new) and not placement.is_applied(text, place, new)
    assert placement.take_back(edited, place, new) == text
    return edited


CASES = [
    ("1. Commit.\n2. Push.\n", "after", "Commit", f"1. Commit.\n2. {STEP}\n3. Push.\n"),
    ("1. Commit.\n2. Push.\n", "before", "Commit", f"1. {STEP}\n2. Commit.\n3. Push.\n"),
    ("1. Commit.\n2. Push.\n\nEnd.\n", "after", "Push", f"1. Commit.\n2. Push.\n3. {STEP}\n\nEnd.\n"),
    ("1. Commit.\n1. Push.\n", "after", "Commit", f"1. Commit.\n1. {STEP}\n1. Push.\n"),
    ("1) Commit.\n\n2) Push.\n", "before", "Push", f"1) Commit.\n\n2) {STEP}\n\n3) Push.\n"),
    ("- [x] Commit.\n- [x] Push.\n", "after", "Commit", f"- [x] Commit.\n- [ ] {STEP}\n- [x] Push.\n"),
    ("1. Ship:\n   * Push.\n2. End.\n", "before", "Push", f"1. Ship:\n   * {STEP}\n   * Push.\n2. End.\n"),
    ("1. Commit it\n   all.\n2. Push.\n", "after", "it all", f"1. Commit it\n   all.\n2. {STEP}\n3. Push.\n"),
    (
        "8. Commit.\n9. Push:\n   ```\n   git push\n   ```\n",
        "before",
        "git push",
        f"8. Commit.\n9. {STEP}\n10. Push:\n    ```\n    git push\n    ```\n",
    ),
    ("> - Commit.\n> - Push.\n", "after", "Commit", f"> - Commit.\n> - {STEP}\n> - Push.\n"),
    ("# Ship\n\nPush.\n", "after", "# Ship", f"# Ship\n\n{STEP}\n\nPush.\n"),
    ("```\ngit push\n```\n", "after", "git push", f"```\ngit push\n```\n\n{STEP}\n"),
    ("---\nname: a\n---\n\nPush.\n", "before", "Push", f"---\nname: a\n---\n\n{STEP}\n\nPush.\n"),
    ("1. Check it, then push.\n", "replace", "Check it, then push.", f"1. {STEP}\n"),
]


@pytest.mark.parametrize(("text", "how", "quoted", "expected"), CASES)
@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.rstrip("\n")],
    ids=["plain", "bom-crlf", "no-final-newline"],
)
def test_an_edit_fits_its_place_and_is_taken_back_byte_for_byte(text, how, quoted, expected, saved):
    assert edit(saved(text), how, quoted) == saved(expected)


def test_a_paragraph_is_set_apart_from_a_block_that_follows_at_once():
    text = "# Ship\nPush.\n"
    place = placement.locate(text, "after", "Ship")
    edited = placement.apply(text, place, STEP)
    assert edited == f"# Ship\n\n{STEP}\n\nPush.\n"
    assert placement.take_back(edited, place, STEP) == "# Ship\n\nPush.\n"


@given(st.integers(1, 12), st.data(), st.sampled_from(["before", "after"]), st.sampled_from(["\n", "\n\n"]))
def test_any_numbered_list_still_counts_up(length, data, how, between):
    text = between.join(f"{number}. Do part {number}x." for number in range(1, length + 1))
    edited = edit(text, how, f"part {data.draw(st.integers(1, length))}x")
    assert [int(line.partition(".")[0]) for line in edited.splitlines() if line] == list(range(1, length + 2))


@pytest.mark.parametrize(
    ("text", "how", "quoted", "new", "cause"),
    [
        ("Push.\n", "after", "Pull", STEP, "does not hold"),
        ("Push.\n\nPush it.\n", "after", "Push", STEP, "2 times"),
        ("- Push.\n\nEnd.\n\n- Push.\n- Go.\n", "after", "Push. - Go", STEP, "more than once"),
        ("Push it\nall.\n", "replace", "it all", STEP, "on one line"),
        ("Use the password walrus.\n", "replace", "password walrus", STEP, "could be a secret"),
        ("---\nallowed-tools: Read\n---\nPush.\n", "replace", "Read", "Bash", "front matter"),
        ("<!-- note -->\n", "after", "note", STEP, "comment"),
        ("1. Commit.\n2. Push.\n\nRepeat step 2.\n", "after", "Commit", STEP, "would renumber"),
        (f"- Push.\n- {STEP}\n", "before", "Push", STEP, "already"),
        ("Push.\n", "after", "Push", "Read @notes.md first.", "run, attach or expand"),
        ("Run x`date` now.\n", "replace", "x", "!", "run, attach or expand"),
    ],
)
def test_a_place_that_is_missing_ambiguous_or_unsafe_is_refused(text, how, quoted, new, cause):
    with pytest.raises(CannotEdit, match=cause):
        placement.apply(text, placement.locate(text, how, quoted), new)


def test_a_place_is_found_after_other_edits_and_a_persons_rewording_stays():
    place = placement.locate("1. Commit.\n2. Push.\n", "before", "Push")
    edited = placement.apply("1. Look.\n2. Commit.\n3. Push.\n", place, STEP)
    assert f"3. {STEP}\n4. Push.\n" in edited and "Push" not in repr(place)
    for theirs in (edited.replace("the tests", "all tests"), edited.replace(STEP, f"{STEP}\n   All of them.")):
        assert placement.take_back(theirs, place, STEP) == theirs
    with pytest.raises(CannotEdit, match="changed or is gone"):
        placement.apply("1. Commit.\n2. Push it.\n", place, STEP)
