"""What the repository in the current folder knows of a branch and a task."""

from dataclasses import dataclass

from analyzer.model import short_id
from analyzer.people.programs import Failed, run

_DEFAULTS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")


@dataclass(frozen=True)
class Commit:
    hash: str
    written: str  # the author's time, which a rebase keeps
    subject: str
    files: frozenset[str]


def checkout() -> str:
    if not (top := _maybe("rev-parse", "--show-toplevel")):
        run("git", "--version")  # this fails in its own words if git is missing
        raise Failed("this folder is in no git repository")
    return top


def occasion() -> str:
    """What the findings of this branch share; on a detached HEAD, those of this commit."""
    return f"branch-{short_id(_maybe('branch', '--show-current') or _maybe('rev-parse', '--short', 'HEAD'))}"


def evidence_id(commit: str) -> str:
    return f"commit:{commit[:10]}"


def commits_since(base: str | None) -> list[Commit]:
    """The commits that the branch has and its base lacks, oldest first. The base defaults to the default branch."""
    if not commit_named("HEAD"):
        raise Failed("this repository has no commits yet")
    names = [base] if base else [*_DEFAULTS, _maybe("config", "init.defaultBranch")]
    if not (start := next(filter(None, map(commit_named, names)), "")):
        raise Failed("--base names no commit" if base else "no default branch was found (name one with --base)")
    # Two NULs begin a commit, and one ends its header and each file's name.
    layout = ["--no-merges", "--no-show-signature", "--reverse", "--name-only", "-z", "--format=%x00%x00%H %at %s"]
    commits = []
    for entry in filter(None, run("git", "log", *layout, f"{start}..HEAD", "--").split("\0\0")):
        header, *files = entry.strip("\0").split("\0")
        full_hash, written, subject = header.split(" ", 2)
        commits.append(Commit(full_hash, written, subject, frozenset(file.lstrip("\n") for file in files)))
    return commits


def changed_since(time: str) -> list[str]:
    """The files that were added or changed since then, committed or not, relative to the checkout."""
    listings = [
        ("log", f"--since={time}", "--no-show-signature", "--diff-filter=AM", "--name-only", "--format="),
        ("diff", "HEAD", "--diff-filter=AM", "--name-only"),
        ("ls-files", "--others", "--exclude-standard", "--full-name"),
    ]
    return sorted({file for listing in listings for file in _maybe(*listing, "-z", "--", ":/").split("\0")} - {""})


def commit_named(name: str) -> str:
    return _maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def _maybe(*arguments: str) -> str:
    try:
        return run("git", *arguments).rstrip("\n")
    except Failed:
        return ""
