"""A branch's retrospective: its fix-up commits, its session's fix rounds and its review threads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from analyzer.changes import person_edits
from analyzer.model import Finding, short_id
from analyzer.people import finding, git, github, judging, latest, recurrence, rounds, themes
from analyzer.people.judging import Verdict
from analyzer.people.programs import Failed
from analyzer.store import findings
from analyzer.store.database import Db

_AMENDS = re.compile(r"(?:(?:fixup|squash|amend)! )+", re.I)
_TYPE = re.compile(r"^(\w+)(?:\([^)]*\))?!?: ")
_AFTERTHOUGHT = re.compile(
    r"\b(?:(?:address|apply|after|per|from)\w* (?:\w+ ){0,2}(?:review|feedback|comments|suggestions)|forgot|oops"
    r"|(?:review|pr) (?:fixes|feedback|comments)|add\w* missing|fix\w* (?:the )?ci)\b",
    re.I,
)


@dataclass
class Retro:
    cwd: str
    occasion: str = ""
    found: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be read, and why
    commits: int = 0
    fixups: int = 0
    sources: int = 0  # how many of the three could be read

    def add(self, key: str, verdict: Verdict, evidence: str, **details: str) -> None:
        details |= {"root_cause": verdict.root_cause, "skill": verdict.skill}
        problem = verdict.sentence or "A comment with no words of its own."
        words = {"problem": problem, "rule": verdict.rule, "evidence": evidence}
        self.found.append(finding.make("retro", key, self.occasion, self.cwd, kind=verdict.kind, **words | details))


def gather(base: str | None, transcript: Path | None) -> Retro:
    """Read each source that can be read."""
    retro, transcript = Retro(str(Path.cwd())), latest.transcript(transcript)
    try:
        retro.cwd, retro.occasion = git.checkout(), f"branch-{short_id(git.branch())}"
    except Failed as cause:
        retro.notes.append(f"No commits or review threads were read: {cause}.")
        retro.occasion = f"retro-{short_id(transcript.stem if transcript else '')}"
    else:
        _read_commits(retro, base)
        _read_threads(retro)
    if transcript:
        _read_rounds(retro, transcript)
    else:
        retro.notes.append("No fix rounds were read: this project has no session.")
    return retro


def record(db: Db, found: list[Finding]) -> list[Finding]:
    """Store the findings. Each keeps the recurrence that it had when it was first seen."""
    known = {f.call: f for f in findings.of_source(db, "retro", found[0].project)} if found else {}
    new = {f.call: recurrence.match(db, f) for f in found if f.call not in known}
    findings.add(db, new.values())  # they count towards their own recurrence
    states = {f.lesson: _state(db, f) for f in {f.lesson: f for f in new.values()}.values()}
    new = {call: replace(f, details=f.details | {"recurrence": states[f.lesson]}) for call, f in new.items()}
    findings.add(db, new.values())
    return [known.get(f.call) or new[f.call] for f in found]


def _state(db: Db, found: Finding) -> str:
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
    retro.sources, retro.commits = retro.sources + 1, len(commits)
    if not commits:
        retro.notes.append("This branch has no commits of its own. Check out the reviewed one, or pass --base.")
    for commit, verdict in _fixups(commits):
        retro.fixups += 1
        key = short_id(*(part for c in (commits[0], commit) for part in (c.written, c.subject, *sorted(c.files))))
        retro.add(key, verdict, f"Fix-up commit: {commit.subject}", origin="commit")


def _fixups(commits: list[git.Commit]) -> Iterator[tuple[git.Commit, Verdict]]:
    """The commits that mend the branch's own work. Its first commit is that work, whatever it is called."""
    touched = set(commits[0].files) if commits else set()
    for commit in commits[1:]:
        subject = _TYPE.sub(lambda typed: "fix " * (typed[1].lower() == "fix"), commit.subject, count=1)
        theme, commit = themes.of(subject), replace(commit, subject=_TYPE.sub(r"\1: ", commit.subject, count=1))
        if _AMENDS.match(commit.subject):  # the rest of its subject is another commit's
            yield commit, Verdict(finding.TRIAGE, commit.subject)
        elif theme and (_AFTERTHOUGHT.search(subject) or not re.match(r"(?i)add|write|update", subject)):
            yield commit, replace(judging.judge(subject), sentence=commit.subject)
        elif _AFTERTHOUGHT.search(subject) or (re.match(r"(?i)fix|revert", subject) and commit.files & touched):
            yield commit, Verdict(finding.TRIAGE, commit.subject)
        touched |= commit.files


def _read_threads(retro: Retro) -> None:
    try:
        pull = github.pull_request()
        for thread in github.review_threads(pull):
            verdict = judging.judge(thread.body)
            if verdict.rule and (path := Path(thread.path)).name == "SKILL.md":
                verdict = replace(verdict, kind="preventable_by_skill", skill=path.parent.name)
            evidence = f"{'Resolved' if thread.resolved else 'Open'} review thread of pull request {pull.number}"
            retro.add(short_id(pull.url, thread.id), verdict, evidence, origin="review", file=thread.path)
    except Failed as cause:
        some = any(found.details["origin"] == "review" for found in retro.found)
        retro.notes.append(f"{'Not all' if some else 'No'} review threads were read: {cause}.")
    else:
        retro.sources += 1


def _read_rounds(retro: Retro, transcript: Path) -> None:
    retro.sources += 1
    for seen in rounds.of(transcript):
        theme, name = themes.THEMES[seen.check], seen.check.title()
        if seen.late:
            verdict = Verdict("preventable_by_instruction", f"{name} failed after a commit.", theme.rule)
            verdict = replace(verdict, root_cause=theme.root_cause)
        elif seen.count > 1:
            verdict = Verdict(finding.TRIAGE, f"{name} failed again and again.")
        else:
            verdict = Verdict("not_preventable", f"{name} failed.", root_cause="The check caught a fault in time.")
        evidence = f"{seen.count} fix round{'s' * (seen.count > 1)} in the session"
        retro.add(seen.call, verdict, evidence, origin="session")
