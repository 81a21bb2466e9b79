"""An option that a script refuses is the script's, and not that of the interpreter or container which runs it."""

import pytest

from tests.test_patching import mended

REFUSAL = "Error: unknown flag: --target"


def recover(session, start, error=REFUSAL):
    session.bash(f"{start} push --target qa", fails=error)
    session.bash(f"{start} push --env qa", prints="pushed")


@pytest.mark.parametrize(
    ("start", "named"),
    [
        ("bash ./shipit", "bash ./shipit push"),
        ("sh -e deploy.sh", "sh deploy.sh push"),
        ("python3 -X dev -u tools/run.py", "python3 tools/run.py push"),
        ("node --no-warnings bin/cli", "node bin/cli push"),
        ("deno run -A cli.ts", "deno run cli.ts"),
        ("node -r dotenv/config cli.js", "node cli.js push"),
        ("pwsh -File ship.ps1", "pwsh ship.ps1 push"),
        ("Rscript ship.R", "Rscript ship.R"),
        ("cargo run -q --", "cargo run -- push"),
        ("vaultish run -- shipit", "vaultish run -- shipit push"),
    ],
)
def test_the_advice_names_the_guest(session, start, named):
    recover(session, start)
    assert session.advice() == [f"`{named}` has no `--target`; `--env` worked."]


@pytest.mark.parametrize("error", [REFUSAL, "error: --target is wrong for this command"])
@pytest.mark.parametrize(
    "start",
    [
        "python3 -c 'import a; a.main()'",
        "perl -e s/a/b/",
        "bash shipit",
        "envish exec . shipit",
        "docker run -v a/b:/c image",
    ],
)
def test_a_guest_without_a_name_teaches_nothing(world, session, start, error):
    recover(session, start, error)
    assert world.learn() == []


def test_an_error_that_the_host_signs_is_its_own(session):
    session.bash("docker run -v a:/b --detached image", fails="unknown flag: --detached\nSee 'docker run --help'.")
    session.bash("docker run -v a:/b --detach image", prints="started")
    assert [advice.partition(";")[0] for advice in session.advice()] == ["`docker run` has no `--detached`"]


def test_another_script_of_the_same_interpreter_keeps_its_option(world, session):
    skill = world.skill("ship", "Run `python3 -u ship.py push --target <a>`, then `python3 -u tell.py --target <b>`.\n")
    session.load(skill)
    recover(session, "python3 -u ship.py")
    assert "`python3 -u ship.py push --env <a>`, then `python3 -u tell.py --target <b>`" in mended(world, skill)


def test_the_hosts_own_option_of_that_name_stays(world, session):
    skill = world.skill(
        "ship", "Run `cargo run --target wasm -- push --target <a>` or `cargo run -- tell --target b`.\n"
    )
    session.load(skill)
    recover(session, "cargo run --")
    assert "`cargo run --target wasm -- push --env <a>` or `cargo run -- tell --target b`" in mended(world, skill)


def test_another_program_of_the_project_keeps_its_option(world, session):
    skill = world.skill(
        "ship", "`cargo run --bin api -- push --target a`\n\n`cargo run --bin web -- push --target a`\n"
    )
    session.load(skill)
    recover(session, "cargo run --bin api --")
    assert "--bin api -- push --env a`\n\n`cargo run --bin web -- push --target a`" in mended(world, skill)


def test_a_strange_word_for_a_guest_is_not_stored(world, session):
    session.bash("cargo run -- tigerlilies --target qa", fails=REFUSAL)
    session.bash("cargo run -- tigerlilies --env qa", prints="in")
    assert world.learn() == []
