"""The English words that commands, options and fields are named with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words of one group can stand for each other. Words of different groups cannot.
GOALS = [
    _words(group)
    for group in (  # noqa: SIM905
        "test tests spec specs pytest jest vitest rspec phpunit nextest, check validate verify vet, "
        "lint eslint biome ruff clippy golangci flake8 rubocop vet, format fmt prettier gofmt black, "
        "typecheck types tsc mypy pyright, build compile bundle dist, start dev serve server up launch, "
        "deploy publish release push ship upload rollout, add create new set init, list ls, "
        "info status show view get describe inspect, remove rm delete del, update upgrade edit, "
        "generate gen codegen, install setup bootstrap sync, stop down, logs log history, pull fetch download, "
        "rollback revert undo, clean purge, coverage cov cover, plan dry dryrun preview simulate noop, "
        "reload restart, pause suspend, resume, cancel abort, destroy terminate kill drop, apply, run exec execute, "
        "backup dump export, restore import load, migrate, seed, reset, merge, squash, rebase, diff compare, "
        "lock, unlock, enable, disable, open, close, login, logout, search find query, watch, wait, scale, copy cp, "
        "move mv rename, send, approve, reject, attach, comment, resolve, assign, review, tag, "
        "target env environment stage to dest destination, from source src, include, exclude ignore, input in, "
        "output out, min, max, before until, after since, unit, e2e, integration, "
        "prod production prd live, staging canary, local, remote, public, private internal, "
        "name title label login, state status, url link href, id uuid, body content text description, "
        "author user owner, created inserted, updated modified, deleted"
    ).split(",")
]
KNOWN = frozenset().union(*GOALS)
# Words of different groups that some programs use for one job.
NEIGHBOURS = [
    _words(group)
    for group in ("migrate upgrade up", "sync update pull push", "deploy up", "run start", "lint check", "name user id")
]

LOOKS = _words("check diff doctor help info list log logs ls plan preview show status validate version whoami")
# A command that gains one of these does more, or does it elsewhere.
DRASTIC = _words(
    "all apply delete destroy down drop fix force global kill live prd prod production prune public purge "
    "recursive remote reset snapshot stop terminate undo wipe write yes"
)
# And so does one that loses one of these.
RESTRAINTS = _words("canary check dev draft dry dryrun local only plan preview sandbox staging status test")
DISPLAY = _words(
    "brief color colour compact debug detailed details files format human json line lines long name names no number "
    "numstat oneline only output patch plain porcelain pretty quiet raw short silent stat stats status summary table "
    "terse v verbose wide yaml"
)
