"""The English words that commands, options and fields are named with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[frozenset[str]]:
    return [_words(group) for group in text.split(",")]


# Words of one group can stand for each other. Words of different groups cannot.
READING_JOBS = _groups(
    "list ls, info status show view get describe inspect peek, logs log history, diff compare, search find query, "
    "plan dry dryrun preview simulate noop, help, version, whoami, doctor, count stats"
)
CHECKING_JOBS = _groups(
    "test tests spec specs pytest jest vitest rspec phpunit nextest, check checks validate verify vet, "
    "lint eslint biome ruff clippy golangci flake8 pyflakes rubocop vet swiftlint stylelint markdownlint, "
    "format fmt prettier gofmt gofumpt goimports black isort rustfmt swiftformat spotless, "
    "typecheck types tsc mypy pyright, coverage cov cover, scan audit"
)
BUILDING_JOBS = _groups("build compile bundle dist, generate gen codegen")
OTHER_JOBS = _groups(
    "start dev serve server up launch, deploy publish release push ship upload rollout, add create new set init, "
    "remove rm delete del erase, update upgrade edit, install setup bootstrap sync, stop down, pull fetch download, "
    "rollback revert undo, clean purge, reload restart, pause suspend, resume, cancel abort, "
    "destroy terminate kill drop, apply, run exec execute, backup dump export, restore import load, migrate, seed, "
    "reset, merge, squash, rebase, lock, unlock, enable, disable, open, close, login, logout, watch, wait, scale, "
    "copy cp, move mv rename, send, approve, reject, attach, comment, resolve, assign, review, tag, commit, archive, "
    "replace, pop, put post insert append save write"
)
ENVIRONMENTS = _groups("prod production prd live, staging stage canary, qa, uat, sandbox, local, remote")
THINGS = _groups(
    "target env environment stage, to dest destination, from source src, include, exclude ignore, input in infile, "
    "output out outfile outdir, min, max, before until, after since, unit, e2e, integration, smoke, "
    "public, private internal, name title label login, state status, url link href uri endpoint, id uuid, "
    "body content text description message msg, author user owner username, created inserted, updated modified, "
    "deleted, dir directory folder, file filename path filepath, config conf cfg configuration settings, "
    "format fmt, lang language locale, db database dbname, repo repository, ns namespace, limit count, "
    "pattern glob, major, minor, patch, eu, us"
)
JOBS = READING_JOBS + CHECKING_JOBS + BUILDING_JOBS + OTHER_JOBS
GROUPS = JOBS + ENVIRONMENTS + THINGS
KNOWN = frozenset().union(*GROUPS)
JOB_WORDS = frozenset().union(*JOBS)
READING = frozenset().union(*READING_JOBS)
HARMLESS = frozenset().union(*READING_JOBS, *CHECKING_JOBS, *BUILDING_JOBS)
ENVIRONMENT_WORDS = frozenset().union(*ENVIRONMENTS)
# Words of different groups that some programs use for one job.
NEIGHBOURS = _groups(
    "migrate upgrade up, sync update pull push, deploy up, run start, lint check, test check, test unit, name user id, "
    "dev watch live start serve preview, setup init install seed, check typecheck types, generate build, run apply, "
    "install add, get list ls search show, get fetch download, run test"
)

OPPOSITES = _groups(
    "input output, in out, from to, source dest, src dest, include exclude, min max, before after, since until, "
    "public private, created updated, add remove, get set, read write"
)

# A command that gains one of these does more, or does it elsewhere.
DRASTIC = _words(
    "all apply confirm delete destroy down drop erase fix force fresh global hard kill overwrite prd prod "
    "production prune public purge recursive remote reset snapshot stop terminate undo wipe write yes"
)
# And so does one that loses one of these.
RESTRAINTS = _words(
    "canary check dev draft dry dryrun local only plan preview qa safe sandbox soft stage staging status temp test tmp"
)
NEGATIONS = _words("no not non skip without except exclude disable ignore omit deny")
UNITS = _words(
    "ns us ms millis milliseconds s sec secs second seconds min mins minute minutes hour hours day days week weeks "
    "month months year years bytes kb mb gb kib mib gib cents percent pct mm cm px"
)
# A name that gains or loses one of these says the same at another length: `--config` and `--config-file`.
FILLERS = _words("file path dir directory folder name id url type string value list to")
# An option of these words governs only what is printed.
DISPLAY = _words(
    "brief color colour compact debug detailed details files format full human jq json line lines long name names no "
    "number numstat oneline only out output pager patch plain porcelain pretty q quiet raw reporter short silent stat "
    "stats status summary table terse v verbose wide yaml"
)
# An option of these words says where a command acts, or as whom.
PLACES = _words(
    "account addr address branch bucket cluster context database db endpoint env environment host kubeconfig "
    "namespace org owner port profile project region registry remote repo role server site stack stage subscription "
    "target team tenant url user workspace zone"
)
# An option of these words makes a command do less of its job.
NARROWING = _words(
    "async background collect continue detach doc exclude filter grep ignore lf lib limit list offline only run skip "
    "shard short since tests testnamepattern wait"
)
