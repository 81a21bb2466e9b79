"""Commands and files of an unusual shape."""

import time

import pytest

from analyzer.project import manifests


@pytest.mark.parametrize(
    ("failed", "error", "working"),
    [
        ('"" x; shipit push', "bash: shipit: command not found", "uv run shipit push"),
        ('env "" shipit push --target web', "unknown flag: --target", "shipit push --env web"),
        ("shipit push --depth -1", "error: invalid value '-1' for '--depth'", "shipit push"),
    ],
)
def test_an_odd_word_does_not_cost_the_transcript(session, failed, error, working):
    session.bash(failed, fails=error)
    session.bash(working, prints="pushed")
    session.bash("pytest -q", fails="pytest: command not found")
    session.bash("uv run pytest -q", prints="3 passed")
    assert "Run `pytest` as `uv run pytest`: it is not on PATH." in session.advice()


def test_an_empty_argument_is_not_the_refused_option(session):
    session.bash('shipit list --label ""', fails="error: the following arguments are required: --title")
    session.bash('shipit list --label "" --title x', prints="listed")
    (lesson,) = session.world.learn()
    assert lesson.fix and lesson.fix.kind == "option"


def test_the_end_of_an_options_path_is_no_name(session):
    session.bash("shipit list --from=/srv/acme/merger web", fails="error: unrecognized arguments: web")
    session.bash("shipit list web --from=/srv/acme/merger", prints="listed")
    (lesson,) = session.world.learn()
    assert "--from" in lesson.fix.advice and "merger" not in lesson.fix.advice


def test_force_that_was_there_before_hides_no_later_bypass(session):
    session.bash("cp -f --parents notes.md archive/", fails="cp: unrecognized option '--parents'")
    session.bash("cp -f a b", prints="")
    session.bash("sudo cp -f notes.md archive/", prints="")
    (lesson,) = session.world.learn()
    assert lesson.best.bypass == "runs as root"


def test_a_makefile_line_of_many_words_is_read_at_once():
    started = time.process_time()
    text = "include" + " part.mk" * 28 + "\nlint: deps\n\truff check\nship env='qa':\n\t./ship\n"
    assert list(manifests.scripts("make", text)) == ["lint", "ship"]
    assert time.process_time() - started < 1
