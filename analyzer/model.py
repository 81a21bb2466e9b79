"""The records that every stage shares. Times are UTC in ISO 8601, and so sort as text."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal, Self

from analyzer.correction import Correction, Kind

Json = dict[str, Any]

# Base scores, in whole points out of ten.
DEFINITE, FUZZY, UNFIXED, DOUBTFUL = 9, 7, 5, 3
CANDIDATE = 1  # kept only so that a later session can bear it out

TRANSCRIPT = "transcript"  # the source of findings that come from tool calls; every other source is free text
NEVER = "9999"  # sorts after every time

Category = Literal["doc-fix", "new-pattern", "regression", "false-pattern"]
Status = Literal[
    "confirmed",  # advised in the brief and at a failure
    "unconfirmed",  # advised at a failure, and marked
    "logged",  # too weak to advise
    "ignored",  # too weak to log
    "waiting",  # its fix, or its free text, needs a person's approval
    "approved",  # free text that a person accepted
    "withheld",  # a bypass, or the evidence disagrees
    "withdrawn",  # a false pattern
    "declined",  # a person rejected or undid its edit
    "dormant",  # its program is no longer in use
    "merged",  # another lesson says the same
    "forgotten",
]
ADVISED: tuple[Status, ...] = ("confirmed", "unconfirmed", "dormant")
REFUTED: tuple[Status, ...] = ("withdrawn", "withheld")
RETIRED: tuple[Status, ...] = (*REFUTED, "declined", "forgotten", "merged")

Scope = Literal[
    "project",  # the advice holds words of one project, and stays there
    "tool",  # it is about a well-known tool, and holds no word of the project
    "machine",  # it is about this machine's shell or system tools, in a rule's fixed words
]


def short_id(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(slots=True)
class Trigger:
    """How a hook knows the failure: by literal, lower-case pieces that must all be there."""

    tool: str  # empty for any
    words: list[str]  # in the command, or in the tool's input
    errors: list[str]  # in the result; `a|b` is either, `!a` must be absent, and `#a` is a line's fingerprint


@dataclass(slots=True)
class Teacher:
    """A document that holds the failing call."""

    path: str  # as the session knew it, links unresolved
    name: str = ""  # of the skill or command that brings it in: `deploy`, or `plugin:deploy`
    loaded: str = ""  # when the session loaded it as a skill; empty if it did not
    edition: str = ""  # what tells that text of the skill from another


@dataclass(slots=True)
class Fix:
    """What the agent settled on."""

    calls: list[str]  # tool-use ids
    advice: str  # the fact together with the remedy
    at: str = ""  # of the last of those calls
    kind: Kind = "other"
    instead: str = ""  # the name that took the blamed word's place, if agents may be told it
    remedy: str = ""  # equal for fixes of the same form; empty where the advice names none
    is_prescribed: bool = False  # the remedy is a rule's or the error's own, and not the agent's choice
    proof: str = ""  # what shows that it does the same job
    hold: str = ""  # why a person must approve of it before agents hear it
    correction: Correction | None = None  # how to mend a document's own line
    note: str = ""  # a line to add to a document, where no edit of its own line would be true everywhere
    calls_lost: int = 0
    seconds_lost: int = 0


@dataclass(slots=True)
class Forms:
    """Ways of calling that later sessions are watched for."""

    subject: str = ""  # the command or tool concerned: each use of it is a chance to repeat the mistake
    failing: str = ""  # its working again would refute the lesson
    working: str = ""  # and so would its failing


@dataclass(slots=True, kw_only=True)
class Finding:
    """One piece of evidence. Its text holds no value, and no tool output beyond a known phrase."""

    call: str  # the failed call's tool-use id; for a person's finding, any key that is the same on a second run
    cause: str  # what all findings of one lesson share
    project: str
    session: str
    at: str
    advice: str  # of a tool call's finding, only the fact: the remedy is in its fix
    source: str = TRANSCRIPT
    base: int = DOUBTFUL
    problem: str = ""
    evidence: str = ""
    bypass: str = ""  # the safeguard that the fix or the rule would skip

    @property
    def lesson(self) -> str:
        return short_id(self.project, self.cause)


@dataclass(slots=True, kw_only=True)
class PersonFinding(Finding):
    """A correction, a review comment or a post-mortem's answer."""

    details: dict[str, str] = field(default_factory=dict)  # what only its source knows


@dataclass(slots=True, kw_only=True)
class ToolFinding(Finding):
    """A call that failed."""

    rule: str = ""  # the id of the rule that knows the error, if one does
    word: str = ""  # what the error blames, if the agent's own call holds it
    several: str = ""  # the advice for several such words under one cause, with {words} in their place
    fix: Fix | None = None
    one_off: bool = False  # may be chance, until another session repeats it
    scope: Scope = "project"
    client: str = ""  # set where it is about one client's own tools or shell
    trigger: Trigger | None = None
    forms: Forms = field(default_factory=Forms)
    missing: list[str] = field(default_factory=list)  # a project's file, and text in it, that would disprove the fact
    checkout: str = ""  # the root of the working tree that it failed in
    teachers: list[Teacher] = field(default_factory=list)
    during: str = ""  # folder of the skill that was in use, whether or not it taught the command
    advised: bool = False  # the agent had been handed this lesson before it failed

    @property
    def fixes(self) -> list[str]:
        return self.fix.calls if self.fix else []

    @property
    def pairing(self) -> tuple[str, ...]:
        """What two findings share if they pair the same failure with the same fix."""
        return self.call, self.lesson, *self.fixes

    @property
    def calls_lost(self) -> int:
        return self.fix.calls_lost if self.fix else 0

    @property
    def skill_name(self) -> str:
        return next((teacher.name for teacher in self.teachers if teacher.loaded), "")

    @property
    def safe_advice(self) -> str:
        """What an agent may be told without a person's approval."""
        return self.fix.advice if self.fix and not self.fix.hold else self.advice


AnyFinding = ToolFinding | PersonFinding


def load_finding(data: Json) -> AnyFinding:
    if data["source"] != TRANSCRIPT:
        return PersonFinding(**data)
    if fix := data["fix"]:
        data["fix"] = Fix(**fix | {"correction": fix["correction"] and Correction.load(fix["correction"])})
    data["trigger"] = data["trigger"] and Trigger(**data["trigger"])
    data["forms"] = Forms(**data["forms"])
    data["teachers"] = [Teacher(**teacher) for teacher in data["teachers"]]
    return ToolFinding(**data)


@dataclass(slots=True)
class Outcome:
    """Counted in independent sessions, after the first failure; "after" means that the lesson had been delivered."""

    delivered: str = ""  # when first
    chances_before: int = 0
    repeats_before: int = 0
    chances_after: int = 0
    repeats_after: int = 0
    calls_lost: int = 0  # over all its findings
    seconds_lost: int = 0


@dataclass(slots=True)
class Lesson:
    id: str
    project: str
    status: Status
    category: Category
    advice: str  # what agents are told: while a fix waits for approval, only the fact
    points: int
    sessions: int  # independent ones
    first_seen: str
    last_seen: str
    best: AnyFinding  # the finding that speaks for the lesson
    score: list[tuple[str, int]]  # each reason with its points
    outcome: Outcome = field(default_factory=Outcome)
    triggers: list[Trigger] = field(default_factory=list)  # each way that the failure has shown itself
    teachers: list[Teacher] = field(default_factory=list)  # of all its findings
    reason: str = ""  # why it has its status, where the score does not say
    recalled: bool = False  # it is told when its failure returns
    briefed: bool = False  # it is fit for the brief, whether or not there is room
    rank: float = 0  # how likely the next session is to need it

    @property
    def confidence(self) -> float:
        return self.points / 10

    @property
    def fix(self) -> Fix | None:
        return self.best.fix if isinstance(self.best, ToolFinding) else None

    @property
    def said(self) -> PersonFinding:
        """The best finding of a lesson that comes from people."""
        assert isinstance(self.best, PersonFinding)
        return self.best

    @classmethod
    def load(cls, data: Json) -> Self:
        data["best"], data["outcome"] = load_finding(data["best"]), Outcome(**data["outcome"])
        data["score"] = [(reason, points) for reason, points in data["score"]]
        data["triggers"] = [Trigger(**trigger) for trigger in data["triggers"]]
        data["teachers"] = [Teacher(**teacher) for teacher in data["teachers"]]
        return cls(**data)


@dataclass(slots=True)
class Session:
    """What one transcript, or a session with its subagents, came to."""

    id: str = ""
    agent: str = ""  # set in a subagent's transcript
    project: str = ""
    cwd: str = ""  # the first
    root: str = ""  # the first tool-use id, which forks share
    started: str = ""
    ended: str = ""
    title: str = ""  # a few harmless words of the first prompt
    prompted: str = ""  # when the person last spoke
    unusual: str = ""  # when the person first said that the tools at hand are not the usual ones
    confidential: str = ""  # when the person first said that the work is confidential; later calls teach nothing
    client: str = "claude"  # a key of `clients.table.CLIENTS`
    version: str = ""  # of the client
    records: int = 0
    replies: int = 0  # records from the model that we could read
    bad_lines: int = 0
    calls: int = 0
    errors: int = 0
    retries: int = 0
    friction: dict[str, int] = field(default_factory=dict)  # refusals and edit errors, by kind
    skills: dict[str, str] = field(default_factory=dict)  # folder: when last loaded
