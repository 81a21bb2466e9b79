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
        ("torchrun --nproc 2 train.py", "torchrun train.py"),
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
        "flock /tmp/lock shipit",
    ],
)
def test_a_guest_without_a_name_teaches_nothing(world, session, start, error):
    recover(session, start, error)
    assert world.learn() == []


@pytest.mark.parametrize("error", ["shipit: unknown flag: --target", f"usage: shipit [--env NAME]\n{REFUSAL}"])
def test_a_guest_that_signs_the_error_shows_an_unknown_host(session, error):
    recover(session, "boxer -q shipit", error)
    assert session.advice() == ["`boxer shipit push` has no `--target`; `--env` worked."]


def test_an_executable_file_shows_an_unknown_host(world, session):
    (world.project / "ship").touch(mode=0o755)
    skill = world.skill("ship", "Run `boxer ./ship push --target <a>`, then `boxer ./tell push --target <b>`.\n")
    session.load(skill)
    recover(session, "boxer ./ship")
    assert "`boxer ./ship push --env <a>`, then `boxer ./tell push --target <b>`" in mended(world, skill)


@pytest.mark.parametrize("arguments", ["./notes", "./folder", "--level error"])
def test_a_plain_argument_is_no_guest(world, session, arguments):
    (world.project / "notes").touch(mode=0o644)
    (world.project / "folder").mkdir()
    recover(session, f"boxer {arguments}", "error: unknown flag: --target")
    assert session.advice() == ["`boxer` has no `--target`; `--env` worked."]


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
    recover(session, "cargo run --bin api --", f"{REFUSAL}\n\nUsage: api push [OPTIONS]")
    assert "--bin api -- push --env a`\n\n`cargo run --bin web -- push --target a`" in mended(world, skill)


def test_a_strange_word_for_a_guest_is_not_stored(world, session):
    session.bash("cargo run -- tigerlilies --target qa", fails=REFUSAL)
    session.bash("cargo run -- tigerlilies --env qa", prints="in")
    assert world.learn() == []
