"""Findings that an agent or a script hands in as JSON."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from analyzer.documents import steps
from analyzer.documents.errors import CannotEdit
from analyzer.documents.placement import How
from analyzer.errors import UserError
from analyzer.model import PersonFinding, short_id
from analyzer.people import citations, finding, recurrence, sentences, targets
from analyzer.safety.prose import is_whole, scrub
from analyzer.store import findings, lessons
from analyzer.store.database import Db

MOST_BYTES, MOST_FINDINGS = 1 << 20, 200

Text = Annotated[str, Field(max_length=2000)]
LessonId = Annotated[str, Field(pattern=r"^(?:[0-9a-f]{10})?$")]
_PLACES: tuple[How, ...] = ("before", "after", "replace")


class Submitted(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    problem: Annotated[Text, Field(min_length=1)]
    rule: Annotated[str, Field(max_length=280)] = ""
    kind: finding.Class | None = Field(None, alias="class")
    evidence: Text = ""
    root_cause: Text = ""
    file: Annotated[str, Field(max_length=300)] = ""
    skill: Annotated[str, Field(pattern=r"^(?:\w[\w:.-]{0,99})?$")] = ""
    scope: Literal["project", "user"] = "project"
    severity: Literal["P0", "P1", "P2", "P3"] = "P2"
    occasion: Annotated[str, Field(max_length=200)] = ""
    lesson: LessonId = ""  # the one that this judges or rewords
    repeats: LessonId = ""  # the one that this is a new occasion of
    cites: Annotated[list[Annotated[str, Field(pattern=citations.FORM)]], Field(max_length=200)] = []
    document: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")] = ""
    before: Text = ""
    after: Text = ""
    replace: Text = ""

    @property
    def how(self) -> How | None:
        return next((how for how in _PLACES if getattr(self, how)), None)

    @field_validator("file")
    @classmethod
    def _inside(cls, file: str) -> str:
        if file.startswith(("/", "~")) or ".." in PurePosixPath(file).parts:
            raise ValueError("must be a path inside the repository, relative to its root")
        return file

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind in finding.PROPOSED and not self.rule:
            raise ValueError("a preventable finding needs a `rule`")
        if self.kind == "preventable_by_skill" and not (self.skill or self.document):
            raise ValueError("this class needs a `skill`")
        if self.lesson and self.repeats:
            raise ValueError("give `lesson` or `repeats`, not both")
        if sum(bool(getattr(self, how)) for how in _PLACES) > 1:
            raise ValueError("give only one of `before`, `after` and `replace`")
        if self.how and not (self.rule and self.cites and (self.document or self.skill)):
            raise ValueError(f"`{self.how}` needs a `rule`, `cites`, and a `document` or a `skill`")
        if self.cites and not is_whole(kept := scrub(self.rule)):
            raise ValueError(f'part of the `rule` could be a secret, so reword it: "{kept}"')
        return self


@dataclass(frozen=True)
class Checked:
    finding: PersonFinding
    item: Submitted
    drafts: list[str]  # the lessons under which the cited evidence was recorded


def parse(raw: bytes) -> list[Submitted]:
    """One finding, a list of them, or that list under "findings". One bad finding refuses them all."""
    if len(raw) > MOST_BYTES:
        raise UserError("The input is over 1 MB. Send fewer findings at a time.")
    try:
        data = orjson.loads(raw.decode("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"The input is not valid UTF-8 JSON ({error}). `skillmend add -h` has an example.") from None
    data = data.get("findings", [data]) if isinstance(data, dict) else data
    if not isinstance(data, list) or not 0 < len(data) <= MOST_FINDINGS:
        raise UserError(f"Send a finding, or a list of 1 to {MOST_FINDINGS}. `skillmend add -h` has an example.")
    try:
        return TypeAdapter(list[Submitted]).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        number, *field = first["loc"]
        cause = "is not a field" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        if field[:1] == ["cites"]:
            cause = 'must be a list of ids from the evidence, such as ["prompt:0a1b2c3d4e"]'
        where = f"Finding {int(number) + 1}" + "".join(f", `{scrub(str(name), 40)}`" for name in field[:1])
        raise UserError(f"{where}: {cause}. Nothing was added; `skillmend add -h` lists the fields.") from None


def check(db: Db, items: list[Submitted], transcript: Path | None) -> list[Checked]:
    """Each as a finding, once its evidence is found and its edit is known to fit."""
    evidence, checked = citations.Evidence(db, transcript), []
    occasion = f"add-{short_id(transcript.stem if transcript else date.today().isoformat())}"
    for number, item in enumerate(items, 1):
        cited = []
        for key in item.cites:
            if not (found := evidence.find(key)):
                hint = "Cite an `id` that `reflect --json` or `retro --json` printed, for the same transcript"
                raise UserError(f"Finding {number}, `cites`: there is no {key}. {hint}. Nothing was added.")
            cited.append(found)
        try:
            made = _finding(item, cited[0].occasion if cited else occasion)
        except CannotEdit as error:
            raise UserError(f"Finding {number}: {error}. Nothing was added.") from None
        checked.append(Checked(made, item, [each.draft for each in cited if each.draft]))
    return checked


def record(db: Db, checked: Checked) -> PersonFinding:
    """Store a finding. It takes the place of the drafts that it cites, which then count towards its lesson."""
    found, item = checked.finding, checked.item
    if key := item.lesson or item.repeats:
        earlier = (recurrence.speaking_for(db, key) or lessons.find(db, key)).best
        if not isinstance(earlier, PersonFinding):
            raise UserError(f'Lesson {key} comes from tool calls. Put "lesson:{key}" in `cites` instead.')
        found = replace(found, cause=earlier.cause, project=earlier.project)
        if item.lesson:  # a judgement is no new occasion
            inherited = {name: earlier.details[name] for name in ("file", "cwd") if name in earlier.details}
            evidence = found.evidence or earlier.evidence
            found = replace(found, session=earlier.session, details=inherited | found.details, evidence=evidence)
        findings.add(db, [found])
    else:
        (found,) = recurrence.record(db, [found])
    for key in set(checked.drafts) - {found.lesson}:
        draft = lessons.find(db, key)
        if draft.status in ("waiting", "merged") and draft.best.source != "add":
            lessons.decide(db, key, "merged", found.lesson)
    return found


def _finding(item: Submitted, occasion: str) -> PersonFinding:
    if item.occasion:
        occasion = f"add-{short_id(item.occasion)}"
    rule = item.rule or ("" if item.kind else sentences.standing_rule(item.problem))
    skill, place = item.skill, {}
    if item.how in ("before", "after"):
        rule = steps.words_of(rule)  # the list gives it its number
    if item.document or item.how:
        path = targets.document(item.document, skill)
        place = targets.keys(path, item.how, getattr(item, item.how) if item.how else "", scrub(rule))
        if path.name.lower() == "skill.md":
            skill = skill or path.parent.name
    lesson = item.lesson or item.repeats
    return finding.make(
        "add",
        short_id(occasion, lesson, skill, item.scope, scrub(item.problem), scrub(item.rule), *place.values()),
        occasion,
        str(Path.cwd()),
        kind=item.kind,
        problem=item.problem,
        rule=rule,
        evidence=item.evidence,
        judged=bool(lesson or item.cites),
        details={
            "root_cause": item.root_cause,
            "file": item.file,
            "skill": skill,
            "scope": item.scope,
            "severity": item.severity,
        },
        keys={"cites": " ".join(item.cites)} | place,
    )
