"""Findings that an agent or a script hands in as JSON."""

from dataclasses import replace
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from analyzer.errors import UserError
from analyzer.model import FUZZY, TRANSCRIPT, Finding, short_id
from analyzer.people import finding, judging, latest, recurrence
from analyzer.safety.prose import scrub
from analyzer.store import findings, lessons
from analyzer.store.database import Db

MOST_BYTES, MOST_FINDINGS = 1 << 20, 200

Text = Annotated[str, Field(max_length=2000)]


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
    lesson: Annotated[str, Field(pattern=r"^(?:[0-9a-f]{10})?$")] = ""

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
        if self.kind == "preventable_by_skill" and not self.skill:
            raise ValueError("this class needs a `skill`")
        return self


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
        where = f"Finding {int(number) + 1}" + "".join(f", `{scrub(str(name), 40)}`" for name in field[:1])
        raise UserError(f"{where}: {cause}. Nothing was added; `skillmend add -h` lists the fields.") from None


def findings_of(items: list[Submitted]) -> list[tuple[Finding, str]]:
    """Each as a finding, with the lesson that it judges, if any."""
    transcript = latest.transcript()
    default = transcript.stem if transcript else date.today().isoformat()
    return [(_finding(item, f"add-{short_id(item.occasion or default)}"), item.lesson) for item in items]


def record(db: Db, found: Finding, judges: str) -> Finding:
    """A judgement of an earlier finding speaks for its lesson, and is no new occasion."""
    if not judges:
        return recurrence.record(db, [found])[0]
    earlier = lessons.find(db, judges).best
    if earlier.source == TRANSCRIPT:
        raise UserError(f"Lesson {judges} comes from tool calls, and needs no triage. Leave `lesson` out.")
    inherited = {name: earlier.details[name] for name in ("file", "cwd") if name in earlier.details}
    found = replace(found, cause=earlier.cause, project=earlier.project, session=earlier.session, base=FUZZY)
    found = replace(found, details=inherited | found.details, evidence=found.evidence or earlier.evidence)
    findings.add(db, [found])
    return found


def _finding(item: Submitted, occasion: str) -> Finding:
    verdict = judging.judge(item.problem, advice=True)
    skill = item.skill or ("" if item.rule or item.kind else verdict.skill)
    return finding.make(
        "add",
        short_id(occasion, item.lesson, skill, item.scope, scrub(item.problem), scrub(item.rule)),
        occasion,
        str(Path.cwd()),
        kind=item.kind or (finding.preventable(skill) if item.rule or verdict.rule else verdict.kind),
        problem=item.problem,
        rule=item.rule or ("" if item.kind else verdict.rule),
        evidence=item.evidence,
        root_cause=item.root_cause,
        file=item.file,
        skill=skill,
        scope=item.scope,
        severity=item.severity,
    )
