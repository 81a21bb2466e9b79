"""Checking that the evidence which a finding cites exists."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from analyzer.hook.places import project_of
from analyzer.model import TRANSCRIPT
from analyzer.people import corrections, evidence, git, recurrence, transcripts
from analyzer.store import lessons
from analyzer.store.database import Db

FORM = r"^(?:prompt|call|commit|thread|lesson):[0-9a-f]{7,64}$"


@dataclass(frozen=True)
class Cited:
    occasion: str  # the session, branch, task or feature that it comes from
    draft: str = ""  # the lesson under which a command recorded it, before anyone had judged it


class Evidence:
    """What can be cited from the current folder."""

    def __init__(self, db: Db, transcript: Path | None) -> None:
        self.db, self.transcript = db, transcript
        self.project = project_of(str(Path.cwd()))
        self.recorded = {f.details["id"]: f for f in recurrence.earlier(db, self.project) if "id" in f.details}

    def find(self, key: str) -> Cited | None:
        kind, _, name = key.partition(":")
        if kind == "commit":
            if not (commit := git.commit_named(name)):
                return None
            key = git.evidence_id(commit)
        if found := self.recorded.get(key):
            return Cited(found.session, found.lesson)
        if kind == "commit":
            return Cited(git.occasion())
        if kind == "lesson":
            lesson = lessons.get(self.db, name)
            if not lesson or lesson.project != self.project:
                return None
            return Cited(lesson.best.session, "" if lesson.best.source == TRANSCRIPT else lesson.id)
        return self._in_session.get(key)

    @cached_property
    def _in_session(self) -> dict[str, Cited]:
        if not self.transcript:
            return {}
        conversation = transcripts.read(self.transcript)
        keys = [*map(corrections.evidence_id, conversation.prompts), *map(evidence.call_id, conversation.calls)]
        return dict.fromkeys(keys, Cited(conversation.session.id))
