"""What is known of common programs. Any other is taken to have up to two levels of subcommands."""

from functools import lru_cache


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(pair.split()) for pair in text.split(","))


# Their options differ between GNU, BSD and BusyBox, so a refusal speaks of the machine.
SYSTEM = _names(
    "awk base64 basename cat cd chmod cmp comm cp cut date declare df diff dirname du echo egrep export file find "
    "grep head hexdump kill ln ls lsof md5 md5sum mkdir mktemp mv nc netstat nl od paste pgrep pkill printf ps pwd "
    "read readlink realpath rm rmdir sed seq set sha256sum shasum sleep sort source split stat tac tail tar tee "
    "test top touch tr tree true ugrep uniq unzip wc which xxd zip"
)
FLAT = _names(
    "ag black bsdtar curl eslint fd gcc gofmt http jest jq mypy mysql prettier psql pytest rg rsync scp sqlite3 ssh "
    "sshpass tsc wget yq htpasswd redis-cli mongosh mysqldump pg_dump xcodebuild swiftlint shellcheck"
)
ONE_LEVEL = _names(
    "biome brew bun bundle cargo composer deno docker dotnet git go golangci-lint gradle gradlew helm just kubectl "
    "make mise mix mvn npm pip playwright pnpm poetry rake ruff swift task terraform turbo uv vitest yarn"
)
TWO_LEVELS = _names("aws az gcloud gh glab")
# Subcommands of those that have a second level.
GROUPS = _pairs(
    "bun run, deno task, docker compose, docker container, docker image, docker network, docker volume, git remote, "
    "git stash, git submodule, git worktree, go mod, go tool, helm repo, kubectl config, kubectl rollout, mise run, "
    "npm run, pnpm run, turbo run, uv pip, uv tool, yarn run"
)
# Options that come before the subcommand and take a value.
GLOBAL_OPTIONS = _names(
    "-C -c -F -f -n -pl -w --context --cwd --dir --directory --filter --namespace --prefix --workspace"
)
TAKE_A_FOLDER = _names("bun git go make npm pnpm yarn")
FOLDER_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--directory")
PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "-w")
# What follows them is the project's own.
TASK_RUNNERS = _names("gradlew just make mise rake task turbo")
PACKAGE_MANAGERS = _names("bun npm pnpm yarn")
RUN_SCRIPTS = TASK_RUNNERS | PACKAGE_MANAGERS
LIST_SCRIPTS = (("run",), ("--list",), ("-l",), ("--list-all",), ("-T",), ("tasks",), ("tasks", "ls"))
CHANGE_FOLDER = ("cd", "pushd", "Set-Location")

INTERPRETERS = _names("bash node perl php pwsh python ruby sh ts-node tsx zsh")
# Like an interpreter, these run what their arguments name, and hand it the rest. So does any `exec` subcommand.
RUN_FILES = _pairs(
    "Rscript, accelerate launch, bun run, coverage run, dart run, deepspeed, deno run, dotnet, elixir, go run, groovy, "
    "java, julia, lua, mix run, mono, nodemon, py, spark-submit, torchrun, valgrind, wasmtime, wine"
)
# These run a program too, but their own options' values and operands look no different from it.
RUN_PROGRAMS = _pairs(
    "arch, bwrap, caffeinate, chroot, chrt, cross-env, dotenv, dotnet run, faketime, firejail, flock, gdb, ionice, "
    "ltrace, mpiexec, mpirun, numactl, perf record, perf stat, setsid, srun, stdbuf, strace, systemd-run, taskset, "
    "unshare, watch, xvfb-run"
)
RUN_ELSEWHERE = _pairs(
    "docker compose run, docker run, docker-compose run, nix develop, nix run, nix shell, podman run, ssh, swift run"
)
WRAPPERS = _names("bunx busybox doas env exec nice nohup npx pnpx sudo time timeout gtimeout uvx xargs xcrun")
RUNNERS = _pairs(
    "asdf exec, bun x, bundle exec, conda run, hatch run, mise exec, mise x, npm exec, pdm run, pipenv run, "
    "pipx run, pixi run, pnpm dlx, pnpm exec, poetry run, python -m, rye run, uv run, yarn dlx, yarn exec"
)
WRAPPER_OPTIONS = _names(
    "-I -P -n -p -u --directory --env-file --extra --from --group --package --project --python --with "
    "--with-requirements"
)
# They change how long or how quietly a command runs, and not what it does.
INCIDENTAL_WRAPPERS = _names("env exec gtimeout nice nohup time timeout xargs")
PROBES = _names("hash man type whereis which Get-Command Get-Help")
# They look at things or pass text on, and never do a task's work.
BYSTANDERS = _names(
    "awk cat cd cut echo export find grep head jq ls printf pwd rg sed set sleep sort source tail tee test tr tree "
    "true uniq wc . Select-Object Select-String Set-Location Write-Host"
)
# Programs that can do each other's job.
_STAND_INS = _pairs(
    "rg grep ag, npm pnpm yarn bun, npx bunx, node bun tsx ts-node, docker podman, python py, gradle gradlew, "
    "mvn mvnw, fd fdfind find, terraform tofu, make just task mise, sh bash zsh, poetry uv pipenv pdm pip"
)
WELL_KNOWN = SYSTEM | FLAT | ONE_LEVEL | TWO_LEVELS | INTERPRETERS | WRAPPERS


def stands_in(one: str, other: str) -> bool:
    return any(one in group and other in group for group in _STAND_INS)


@lru_cache(maxsize=4096)
def family(program: str) -> str:
    """`/usr/bin/python3.12` is `python`."""
    program = program.rpartition("/")[2]
    stem = program.rstrip("0123456789.")
    return stem if stem in ("python", "pip") else program
