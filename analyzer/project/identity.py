"""A repository's identity: its remote, or else its first commit."""

from dataclasses import dataclass

from analyzer.hook import repository
from analyzer.project import history


@dataclass(frozen=True, slots=True)
class Identity:
    remote: str = ""
    first_commit: str = ""  # only of a repository with no remote
    birthmark: str = ""  # of one clone

    def is_same_repository(self, other: Identity) -> bool:
        if self.remote or other.remote:
            return self.remote == other.remote
        return bool(self.first_commit) and self.first_commit == other.first_commit

    def is_same_clone(self, other: Identity) -> bool:
        return bool(self.birthmark) and self.birthmark == other.birthmark


def of(folder: str, earlier: Identity | None = None) -> Identity:
    """`earlier` is what the folder was last time, which saves asking git."""
    remote, birthmark = repository.remote(folder), repository.birthmark(folder)
    if earlier and birthmark and (remote, birthmark) == (earlier.remote, earlier.birthmark):
        return earlier
    return Identity(remote, "" if remote else history.first_commit(folder), birthmark)
