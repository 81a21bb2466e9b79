"""The records that every stage shares. Times are UTC in ISO 8601, and so sort as text."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal, Self

Json = dict[str, Any]

# Base scores, in whole points out of ten.
DEFINITE, FUZZY, UNFIXED, DOUBTFUL = 9, 7, 5, 3

TRANSCRIPT = "transcript"  # the source of findings that come from tool calls; every other source is free text

Category = Literal["doc-fix", "new-pattern", "regression", "false-pattern"]
Status = Literal[
    "confirmed",  # advised in the brief and at a failure
    "unconfirmed",  # advised only at a failure, and marked
    "logged",  # too weak to advise
    "ignored",  # too weak to log
    "waiting",  # needs a person's approval
    "approved",  # free text that a person accepted
    "withheld",  # a bypass, or the evidence disagrees
    "withdrawn",  # a false pattern
    "dormant",  # its program is no longer in use
    "merged",  # another lesson says the same
    "forgotten",
]
ADVISED: tuple[Status, ...] = ("confirmed", "unconfirmed", "dormant")
REFUTED: tuple[Status, ...] = ("withdrawn", "withheld")
RETIRED: tuple[Status, ...] = (*REFUTED, "forgotten", "merged")


def short_id(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(slots=True)
class Trigger:
    """How a hook knows the failure: by literal, lower-case pieces that must all be there."""

    tool: str  # empty for any
    words: list[str]  # in the command, or in the tool's input
    errors: list[str]  # in the result; `a|b` is either, and `!a` must be absent


@dataclass(slots=True)
class Swap:
    """What a document that teaches the failing command should say instead."""

    kind: Literal["flag", "subcommand", "script", "field", "route", "value", "method", "path", "drop"]
    command: list[str]  # the words that name the command, such as ["./shipit", "push"] or ["curl"]
    old: str  # a whole word; a field may be one of a comma list, and a route is whole segments of a URL's path
    new: str  # empty for "drop"


@dataclass(slots=True)
class Finding:
    """One piece of evidence. Its text is already redacted and holds no tool output beyond a known phrase."""

    call: str  # the failed call's tool-use id; for other sources, any key that is the same on a second run
    cause: str  # what all findings of one lesson share
    project: str
    session: str
    at: str
    advice: str
    source: str = TRANSCRIPT
    family: str = ""  # the rule that found it
    base: int = DOUBTFUL
    problem: str = ""
    evidence: str = ""
    resolution: str = ""
    fixes: list[str] = field(default_factory=list)  # tool-use ids
    remedy: str = ""  # equal for findings that were fixed the same way
    one_off: bool = False  # may be chance, until another session repeats both the mistake and the remedy
    subject: str = ""  # the command or tool concerned: each use of it is a chance to repeat the mistake
    avoid: str = ""  # the failing form, where its working again would refute the lesson
    use: str = ""  # the working form, where its failing would
    hold: str = ""  # why it needs approval
    bypass: str = ""  # the safeguard that the fix skipped
    scope: Literal["project", "portable", "dialect"] = "project"  # only "project" advice holds text from the project
    trigger: Trigger | None = None
    swap: Swap | None = None
    note: str = ""  # one line for a skill that is true on every machine, where no swap would be
    skill: str = ""  # folder of the loaded skill that taught the failing command, links unresolved
    skill_name: str = ""  # as it was invoked: `deploy`, or `plugin:deploy`
    skill_loaded: str = ""  # when
    during: str = ""  # folder of the skill that was in use, whether or not it taught the command
    advised: bool = False  # the agent had been handed this lesson before it made the fix
    calls_lost: int = 0
    seconds_lost: int = 0
    details: dict[str, str] = field(default_factory=dict)  # what only one source knows

    @property
    def lesson(self) -> str:
        return short_id(self.project, self.cause)

    def doubted(self) -> Self:
        """The same finding, with a fix that may be a one-off."""
        return replace(self, base=DOUBTFUL, one_off=True)

    @classmethod
    def load(cls, data: Json) -> Self:
        trigger, swap = data.pop("trigger"), data.pop("swap")
        return cls(**data, trigger=trigger and Trigger(**trigger), swap=swap and Swap(**swap))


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
    points: int
    sessions: int  # independent ones
    first_seen: str
    last_seen: str
    best: Finding  # the finding whose advice and swap speak for the lesson
    score: list[tuple[str, int]]  # each reason with its points
    outcome: Outcome
    triggers: list[Trigger]  # each way that the failure has shown itself
    reason: str = ""  # why it has its status, where the score does not say
    rank: float = 0  # how likely the next session is to need it

    @property
    def advice(self) -> str:
        return self.best.advice

    @property
    def confidence(self) -> float:
        return self.points / 10

    @classmethod
    def load(cls, data: Json) -> Self:
        score = [(reason, points) for reason, points in data["score"]]
        nested: Json = {"best": Finding.load(data["best"]), "outcome": Outcome(**data["outcome"]), "score": score}
        nested["triggers"] = [Trigger(**trigger) for trigger in data["triggers"]]
        return cls(**data | nested)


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
