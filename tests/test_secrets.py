"""No secret reaches a file. The samples were written without sight of the rules."""

import json
import shutil
import string
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

CASES = json.loads((Path(__file__).parent / "fixtures" / "secrets.json").read_text(encoding="utf-8"))


def leaks(world, secret):
    files = [path for path in (*world.data.rglob("*"), *world.project.rglob("*")) if path.is_file()]
    assert files
    return [path.name for path in files if secret.lower().encode() in path.read_bytes().lower()]


def recover(session, options=""):
    session.bash(f"./shipit push --target prod {options}", fails=f"unknown flag: --target {options}")
    session.bash(f"./shipit push --env prod {options}", prints=f"pushed {options}")


@pytest.mark.parametrize("case", CASES, ids=[f"{case['kind']}-{number}" for number, case in enumerate(CASES)])
def test_a_secret_reaches_no_file(world, case):
    for _ in range(2):
        session = world.session()
        if "failed" in case:
            session.bash(case["failed"], fails=case["output"])
            session.bash(case["fixed"], prints="ok")
        elif case["kind"] == "correction":
            session.bash("make")
            session.prompt(case["text"])
        elif case["kind"] == "prompt":
            session.prompt(case["text"])
        recover(session)
    world.learn()
    if case["kind"] == "review":
        world.run(
            "feedback", "--feature=login", "--stage=review", "--validator=bot", "--iteration=1", "--", case["text"]
        )
    assert leaks(world, case["secret"]) == []


@pytest.mark.parametrize(
    ("failed", "error", "fixed"),
    [
        ("mysql app", "ERROR 1045: cannot open this database", "mysql -pswordfish app"),
        ("mysql -pswordfish app", "mysql: unknown option '-pswordfish'", "mysql app"),
        ("./sync", "There is no pw to sync with", "./sync --pw=swordfish"),
        ("vault login swordfish --fmt json", "unknown flag: --fmt", "vault login swordfish --format json"),
        ("ctl login --pass my swordfish", 'unknown command "swordfish" for "ctl login"', "ls"),
        ("export PASS=a; swordfish", "bash: swordfish: command not found", "ls"),
    ],
)
def test_a_password_of_plain_letters_reaches_no_file(world, failed, error, fixed):
    for _ in range(2):
        session = world.session()
        session.bash(failed, fails=error)
        session.bash(fixed, prints="ok")
    world.learn()
    assert leaks(world, "swordfish") == []


PLACES = [
    "--token {}",
    "-H 'Authorization: Bearer {}'",
    "-p{}",
    "--url https://user:{}@example.com/a",
    "--url 'https://example.com/a?key={}'",
    "&& PGPASSWORD={} psql",
    "#" + "x" * 5980 + " {}",
    "{}",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(secret=st.text(string.ascii_letters + string.digits, min_size=10, max_size=40), place=st.sampled_from(PLACES))
def test_a_planted_secret_reaches_no_file(world, secret, place):
    secret = f"z9Q{secret}"
    shutil.rmtree(world.data, ignore_errors=True)
    world.sessions.clear()
    recover(world.session(), place.format(secret))
    assert world.learn()
    assert leaks(world, secret) == []


def test_a_word_pasted_before_a_whole_command_is_not_kept(world, session):
    session.bash("pebblelantern npm ci", fails="bash: pebblelantern: command not found", code=127)
    session.bash("npm ci", prints="added 12 packages")
    world.learn()
    assert leaks(world, "pebblelantern") == []


def test_nothing_is_learned_once_the_work_is_called_confidential(world, session):
    recover(session, "")
    session.prompt("The next part is under NDA.")
    session.bash("make walrus-report", fails="make: *** No rule to make target 'walrus-report'.  Stop.")
    session.bash("make walrus_report", prints="done")
    assert len(world.learn()) == 1
    assert leaks(world, "walrus") == []


def test_a_short_word_that_was_refused_as_a_subcommand_is_not_kept(world, session):
    session.bash("vaultctl sesame", fails='Error: unknown command "sesame" for "vaultctl"')
    world.learn()
    assert leaks(world, "sesame") == []


def test_the_rest_of_an_unquoted_password_is_not_taken_for_a_program(world, session):
    session.bash("DB_PW=rock;heather ./report daily", fails="bash: heather: command not found", code=127)
    world.learn()
    assert leaks(world, "heather") == []


def test_a_variable_that_a_launcher_passes_on_keeps_its_name_and_not_its_value(world, session):
    session.load(world.skill("tables", "Run `psql -l`.\n"))
    session.bash("psql -l", fails="bash: psql: command not found", code=127)
    session.bash("docker exec -e PGPASSWORD=tigerlily acmeprod psql -l")
    world.learn()

    [change] = world.json("changes")["changes"]
    assert "+Run `docker exec -e PGPASSWORD=<value> <value> psql -l`." in change["diff"]
    assert leaks(world, "tigerlily") == leaks(world, "acmeprod") == []
