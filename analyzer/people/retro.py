"""A branch's retrospective: its fix-up commits, its session's fix rounds and its review threads."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from analyzer.changes import person_edits
from analyzer.model import Json, PersonFinding, short_id
from analyzer.people import evidence, finding, fix_rounds, git, github, recurrence, sentences, transcripts
from analyzer.people.programs import Failed
from analyzer.people.transcripts import Conversation
from analyzer.publish import wording
from analyzer.safety.prose import excerpt
from analyzer.store import findings
from analyzer.store.database import Db

MOST_FILES = 6  # shown for a commit

_SCOPE = re.compile(r"^(\w+)\([^)]*\)!?:")  # as in `fix(api): …`
# A subject that marks a fix-up by itself, and one that does only if the branch has touched the same files before.
_AFTERTHOUGHT = re.compile(r"^(?:fixup|squash|amend)! |\b(?:address\w*|feedback|forgot|oops|missing)\b", re.I)
_MENDS = re.compile(r"\b(?:fix(?:e[sd])?|revert|review|typo)\b|^(?:\w+: )?(?:lint|format|fmt)\W*$", re.I)


@dataclass
class Retro:
    cwd: str
    occasion: str = ""
    conversation: Conversation | None = None
    found: list[PersonFinding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be read, and why
    sources: int = 0  # how many of the three could be read
    # The evidence for an agent, which is not stored.
    commits: list[Json] = field(default_factory=list)
    threads: list[Json] = field(default_factory=list)
    rounds: list[Json] = field(default_factory=list)

    @property
    def fixups(self) -> int:
        return sum(commit["fixup"] for commit in self.commits)

    def add(self, key: str, cited_as: str, *, problem: str, evidence: str, rule: str = "", **details: str) -> None:
        found = finding.make(
            "retro",
            key,
            self.occasion,
            self.cwd,
            problem=problem,
            rule=rule,
            evidence=evidence,
            details=details,
            keys={"id": cited_as},
        )
        self.found.append(found)


def gather(base: str | None, transcript: Path | None) -> Retro:
    """Read each source that can be read."""
    retro, transcript = Retro(str(Path.cwd())), transcripts.choose(transcript)
    try:
        retro.cwd, retro.occasion = git.checkout(), git.occasion()
    except Failed as cause:
        retro.notes.append(f"No commits or review threads were read: {cause}.")
        retro.occasion = f"retro-{short_id(transcript.stem if transcript else '')}"
    else:
        _read_commits(retro, base)
        _read_threads(retro)
    if transcript:
        _read_rounds(retro, transcripts.read(transcript))
    else:
        retro.notes.append("No fix rounds were read: this project has no session.")
    return retro


def record(db: Db, found: list[PersonFinding]) -> list[PersonFinding]:
    """Store the findings. One that was seen before keeps its lesson and its recurrence, and takes its present id."""
    known = {old.call: old for old in findings.of_source(db, "retro", found[0].project)}
    new = recurrence.record(db, [f for f in found if f.call not in known])  # they count towards their own recurrence
    one_of_each_lesson = {f.lesson: f for f in new}
    states = {lesson: _recurrence(db, f) for lesson, f in one_of_each_lesson.items()}
    known |= {f.call: replace(f, details=f.details | {"recurrence": states[f.lesson]}) for f in new}
    stored = [replace(known[f.call], details=known[f.call].details | {"id": f.details["id"]}) for f in found]
    findings.add(db, stored)
    return stored


def _recurrence(db: Db, found: PersonFinding) -> str:
    if person_edits.came_back(db, found.lesson):
        return person_edits.DID_NOT_HOLD
    is_first = all(other.session == found.session for other in findings.of_lesson(db, found.lesson))
    return person_edits.FIRST if is_first else person_edits.UNADDRESSED


def _read_commits(retro: Retro, base: str | None) -> None:
    try:
        commits = git.commits_since(base)
    except Failed as cause:
        retro.notes.append(f"No commits were read: {cause}.")
        return
    retro.sources += 1
    if not commits:
        retro.notes.append("This branch has no commits of its own. Check out the reviewed one, or pass --base.")
    touched: set[str] = set()
    for commit in commits:
        subject, cited_as = _SCOPE.sub(r"\1:", commit.subject), git.evidence_id(commit.hash)
        mends_own_work = _AFTERTHOUGHT.search(subject) or (_MENDS.search(subject) and commit.files & touched)
        is_fixup = bool(mends_own_work) and commit is not commits[0]  # the first is the work, whatever it is called
        entry = {"id": cited_as, "subject": excerpt(commit.subject, 200), "fixup": is_fixup}
        if is_fixup:
            key = short_id(*_kept_by_a_rebase(commits[0]), *_kept_by_a_rebase(commit))
            retro.add(key, cited_as, problem=subject, evidence="A fix-up commit", origin="commit")
            entry["files"] = sorted(commit.files)[:MOST_FILES]
        retro.commits.append(entry)
        touched |= commit.files


def _kept_by_a_rebase(commit: git.Commit) -> list[str]:
    return [commit.written, commit.subject, *sorted(commit.files)]


def _read_threads(retro: Retro) -> None:
    threads = []
    try:
        pull = github.pull_request()
        for thread in github.review_threads(pull):
            if remark := next(filter(None, map(sentences.remark, thread.bodies)), ""):
                threads.append((_add_thread(retro, pull, thread, remark), thread))
    except Failed as cause:
        retro.notes.append(f"{'Not all' if threads else 'No'} review threads were read: {cause}.")
    else:
        retro.sources += 1
    most = evidence.share(sum(len(thread.bodies) for _, thread in threads))
    for cited_as, thread in threads:
        comments = [excerpt(body, most) for body in thread.bodies]
        retro.threads.append({"id": cited_as, "file": thread.path, "resolved": thread.resolved, "comments": comments})


def _add_thread(retro: Retro, pull: github.PullRequest, thread: github.Thread, remark: str) -> str:
    key, path = short_id(pull.url, thread.id), Path(thread.path)
    retro.add(
        key,
        f"thread:{key}",
        problem=remark,
        rule=sentences.standing_rule(thread.bodies[0]),
        evidence=f"{'Resolved' if thread.resolved else 'Open'} review thread of pull request {pull.number}",
        origin="review",
        file=thread.path,
        skill=path.parent.name if path.name == "SKILL.md" else "",
    )
    return f"thread:{key}"


def _read_rounds(retro: Retro, conversation: Conversation) -> None:
    retro.sources, retro.conversation = retro.sources + 1, conversation
    for rounds in fix_rounds.among(conversation.calls):
        entry = evidence.failure(conversation.calls, conversation.calls.index(rounds.first_failure))
        retro.rounds.append(entry | {"rounds": rounds.count, "after_a_commit": rounds.late})
        if rounds.late or rounds.count > 1:  # else the check did its job
            retro.add(
                rounds.first_failure.id,
                entry["id"],
                problem=f"`{rounds.check}` failed {'after a commit' if rounds.late else 'again and again'}.",
                evidence=f"{wording.count(rounds.count, 'fix round')} in the session",
                origin="session",
            )
