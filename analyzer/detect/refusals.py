"""The standing refusals of well-known tools and services, each with the command that gets its job done."""

from typing import NamedTuple


class Policy(NamedTuple):
    failing: str  # a pattern for the refused command, as words joined by spaces
    working: str  # and one for the command that does its job
    advice: str  # FIX in it stands for the group that `working` matched
    cue: str = ""  # a lower-case pattern for fixed text of the command, for the hooks, if the error has other causes
    local: bool = False  # it is true of this project only
    sure: bool = True  # or else it takes a second session


_OTHER_WORKTREE = Policy(
    r"^git\b.* (?:checkout|switch) (?:main|master)$",
    r"^git\b.* (?:checkout|switch) .*origin/(?:main|master)",
    "The main branch is checked out in another worktree: fetch, and branch from its `origin/` ref.",
)
_TYPED_FIELDS = Policy(
    r"^gh api\b.* -f ",
    r"^gh api\b.* (?:-F|--field|--input) ",
    "`gh api -f` sends every value as a string: pass numbers and booleans with `-F`.",
)
_FROM_NPM = r"^(?:(?:npx|bunx|pnpm|yarn|bun|exec|-\S+) )*(?:\S*/)?"
_TSC_FILES = Policy(
    rf"{_FROM_NPM}tsc\b.* \S+\.[cm]?tsx?(?: |$)",
    rf"{_FROM_NPM}tsc\b(?!.* \S+\.[cm]?tsx?(?: |$))(?!.* --ignoreConfig)",
    "`tsc` ignores `tsconfig.json` when it is given files: check the whole project.",
    r"\.[cm]?tsx?\b",
)
_NO_SIMULATOR = Policy(
    r"^xcodebuild\b.* -destination \S+ Simulator",
    r"^xcodebuild\b.* -destination \S*(?:.* Simulator|id=)",
    "Simulators differ by machine: pick the `-destination` from `xcrun simctl list devices available`.",
    "simulator",
)
_COMMIT = r"^git\b.* commit\b"
_COMMIT_RULES = {
    "type may not be empty [": "start the subject with a type, as in `fix: ...`",
    "type must be one of [": "use one of the types that its config lists",
    "scope must be one of [": "use one of the scopes that its config lists",
    "scope may not be empty [": "give the type a scope, as in `fix(api): ...`",
    "subject must not be sentence-case": "start the subject in lower case",
    " [header-max-length]": "keep the first line short",
    " [body-max-line-length]": "wrap the lines of the body",
    " [footer-max-line-length]": "wrap the lines of the footer",
}
# By a lower-case piece of the error.
POLICIES = {
    "externally-managed-environment": Policy(
        r"\bpip3? install\b",
        r"^(?:uvx?|pipx) |-m venv\b|env/bin/",
        "The system Python refuses `pip install`: use a virtual environment.",
    ),
    "projects (classic) is being deprecated": Policy(
        r"^gh (?:pr|issue) (?:view|edit)\b",
        r"^gh api\b|^gh (?:pr|issue) view\b.* --json",
        "This `gh` fails on a Projects (classic) query: view with `--json`, and edit with `gh api`.",
    ),
    "your own pull request": Policy(
        r"^gh (?:pr review|api)\b",
        r"^gh pr (?:comment|review\b.* (?:--comment|-c))\b|^gh api\b.*COMMENT",
        "GitHub refuses a verdict on your own pull request: review it with `--comment`.",
    ),
    "is not a tty": Policy(
        r"^(?:docker|podman)\b",
        r"^(?:docker|podman)\b(?!.* -(?:it|ti|t)\b).* (?:exec|run)\b",
        "The shell tool has no terminal: leave `-t` out of `docker exec` and `run`, and give Compose `-T`.",
    ),
    "' is already used by worktree": _OTHER_WORKTREE,
    "' is already checked out at": _OTHER_WORKTREE,
    "build constraints exclude all go files": Policy(
        r"^go (?:test|build|vet)\b(?!.* -?-tags)",
        r"^go (?:test|build|vet)\b.* -?-tags",
        "Some Go packages here build only with their tag: pass `-tags`, as their `//go:build` line says.",
    ),
    "top-level await is currently not supported": Policy(
        r"\btsx\b",
        r"\btsx\b",
        "`tsx` compiles inline code as CommonJS, without top-level `await`: wrap it in an async function.",
    ),
    "including look-ahead and look-behind": Policy(
        r"^rg\b",
        r"^(?:rg|grep|perl)\b",
        "`rg` has no look-around unless it is given `-P`.",
    ),
    '\\" is not a number': _TYPED_FIELDS,
    '\\" is not an integer': _TYPED_FIELDS,
    '\\" is not a boolean': _TYPED_FIELDS,
    "illegal line count": Policy(
        r"^head\b.* -n ?-\d",
        r"^(?:sed|awk)\b",
        "This machine's `head` takes no negative count: use `sed '$d'` or `awk`.",
    ),
    "terminal is dumb": Policy(
        r"^git\b",
        r"GIT_EDITOR=|core\.editor=|--no-edit",
        "The shell tool has no editor: run git with `GIT_EDITOR=true`.",
    ),
    "are not allowed on this repository": Policy(
        r"^gh pr merge\b",
        r"^gh pr merge\b(?!.* --admin).* (--squash|--rebase|--merge)\b",
        "This repository limits how pull requests are merged: give `gh pr merge` the option `FIX`.",
        local=True,
    ),
    "could not add label: ": Policy(
        r"^gh (?:issue|pr) (?:create|edit)\b",
        r"^gh (?:issue|pr) (?:create|edit)\b",
        "`gh` refuses a label that the repository does not have: check `gh label list` first.",
    ),
    "`--jq` without specifying `--json`": Policy(
        r"^gh\b",
        r"^gh\b.* --json\b.* (?:--jq|-q)\b",
        "`gh` takes `--jq` only together with `--json` and its fields.",
    ),
    "`--slurp` option is not supported with": Policy(
        r"^gh api\b",
        r"^gh api\b.* --paginate\b",
        "`gh api` does not take `--slurp` with `--jq`: pipe its output to `jq`.",
    ),
    "unexpected //, expecting '}'": Policy(
        r"^jq\b",
        r"^jq\b",
        "In an object, this `jq` needs parentheses around `//`: `{a: (.b // .c)}`.",
    ),
    'literal "\\n" is not allowed in a regex': Policy(
        r"^rg\b",
        r"^rg\b.* (?:-\w*U|--multiline)",
        "`rg` matches across lines only with `-U`.",
    ),
    "'--time <field>'": Policy(
        r"^ls\b",
        r"^(?:(?:/usr)?/bin/|command )ls\b",
        "`ls` is `eza` here, whose `-t` takes a value: use `command ls`.",
    ),
    "awk: syntax error at source line": Policy(
        r"^awk\b.*\bmatch\([^,]+, ?/.*/, ?\w+\)",
        r"^(?:awk|sed|perl)\b",
        "This machine has BSD `awk`, whose `match()` takes no array: use `substr` with `RSTART`, or `sed`.",
        r"match\(",
    ),
    "...: no such file or directory": Policy(
        r"^(?:gofmt|goimports)\b.*/\.\.\.",
        r"^(?:gofmt|goimports)\b(?!.*/\.\.\.)",
        "`gofmt` and `goimports` take folders, not `./...` patterns.",
        "gofmt|goimports",
    ),
    "multiple packages to non-directory": Policy(
        r"^go build\b.*/\.\.\.",
        r"^go build\b(?!.*/\.\.\.).* -o\b",
        "`go build -o FILE` builds one package: name its folder, without `/...`.",
    ),
    ": no module named pip": Policy(
        r" -m pip\b",
        r"^uv (?:pip|add)\b",
        "This Python has no `pip`: use `uv pip` or `uv add`.",
        "-m pip",
        local=True,
    ),
    "require is not defined in es module scope": Policy(
        r"^node\b(?!.*\.mjs|.* --input-type)",
        r"^node\b",
        "`node` runs scripts here as ES modules: use `import`, or a `.cjs` file.",
        local=True,
        sure=False,
    ),
    "relative import with no known parent package": Policy(
        r"\bpython[\d.]* \S+\.py\b",
        r"\bpython[\d.]* -m (?!pytest|pip)\w+\.",
        "A Python file with relative imports runs only as a module: `python -m package.module`.",
        r"python[\d.]*",
    ),
    "'charmap' codec can't encode": Policy(
        r"\bpy",
        r"PYTHONIOENCODING=|PYTHONUTF8=|-X ?utf8",
        "Python's output is not UTF-8 on this machine: run it with `PYTHONUTF8=1`.",
    ),
    "invalid argument/option - '": Policy(
        r"^task(?:kill|list)\b.* /\w",
        r"^task(?:kill|list)\b.* //\w",
        "Git Bash turns `/F` into a path: double the slash of a Windows option, as in `taskkill //F`.",
    ),
    "invalid project directory provided": Policy(
        r"\bnext lint(?: --[\w=-]+)*$",
        rf"{_FROM_NPM}eslint\b",
        "This version of Next.js has no `next lint`: run `eslint` directly.",
        "next lint",
        local=True,
    ),
    "error msb1011:": Policy(
        r"^dotnet\b",
        r"^dotnet\b.*\.(?:slnx?|[cf]sproj)\b",
        "This folder holds several projects or solutions: name one to `dotnet`.",
        local=True,
    ),
    "unable to find a device matching": _NO_SIMULATOR,
    "unable to find a destination matching": _NO_SIMULATOR,
    **{f"error ts{number}:": _TSC_FILES for number in (1259, 5112, 6142, 17004, 18028)},
    **{
        phrase: Policy(_COMMIT, _COMMIT, f"commitlint checks commit messages here: {how}.", local=True)
        for phrase, how in _COMMIT_RULES.items()
    },
    **{
        f"project is configured to use {name}": Policy(
            rf"^(?!{name}\b)(?:npm|pnpm|yarn)\b",
            rf"^{name}\b",
            f"This project's package manager is `{name}`: it refuses the others.",
            local=True,
        )
        for name in ("bun", "npm", "pnpm", "yarn")
    },
}
