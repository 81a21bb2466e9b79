"""The parts of the pack that `--json` hands to an agent to judge. Their text is cut to size, and never stored."""

from bisect import bisect_right

from analyzer.changes import owner
from analyzer.clients.events import Call
from analyzer.model import TRANSCRIPT, Json, Lesson, short_id
from analyzer.people import corrections, outcome, recurrence, transcripts
from analyzer.people.finding import has_rule
from analyzer.people.transcripts import Conversation
from analyzer.publish import wording
from analyzer.safety.prose import excerpt
from analyzer.store import findings, lessons
from analyzer.store.database import Db

# In characters. The client shows about 30,000 of a command's output.
ROOM_FOR_TEXTS, SHORTEST_TEXT, LONGEST_TEXT = 14_000, 200, 1500
COMMAND, ERROR = 160, 240
MOST_FAILED_CALLS, MOST_UNEXPLAINED, MOST_RULES = 8, 8, 30
CALLS_AFTER = 3  # shown after a failed one


def share(texts: int) -> int:
    """How long each of so many texts may be."""
    return min(max(ROOM_FOR_TEXTS // max(texts, 1), SHORTEST_TEXT), LONGEST_TEXT)


def prompts(conversation: Conversation) -> list[Json]:
    """Everything that the person typed, each with the call that it may be an answer to."""
    most, calls = share(len(conversation.prompts)), conversation.calls
    entries = []
    for prompt in conversation.prompts:
        entry = {"id": corrections.evidence_id(prompt), "text": excerpt(prompt.text, most)}
        finished_by_then = bisect_right(calls, prompt.offset, key=lambda call: call.result_offset)
        if finished_by_then:
            last_call = _call(calls[finished_by_then - 1], min(most // 3, COMMAND))
            entry["refused" if prompt.refusal else "after"] = last_call
        entries.append(entry)
    return entries


def failed_calls(conversation: Conversation) -> list[Json]:
    """The latest shell commands that failed."""
    failed = [at for at, call in enumerate(conversation.calls) if call.command and call.state == "error"]
    return [failure(conversation.calls, at) for at in failed[-MOST_FAILED_CALLS:]]


def failure(calls: list[Call], at: int) -> Json:
    """A failed call, and what the agent did next."""
    call = calls[at]
    then = [f"{later.state}: {_call(later, COMMAND)}" for later in calls[at + 1 : at + 1 + CALLS_AFTER]]
    return {"id": call_id(call), "call": _call(call, COMMAND), "error": excerpt(call.output, ERROR), "then": then}


def call_id(call: Call) -> str:
    return f"call:{short_id(call.id)}"


def unexplained(db: Db, project: str) -> list[Json]:
    """The failures that several sessions met, for which neither the detector nor anyone since has named a fix."""
    cited = {key for found in recurrence.earlier(db, project) for key in found.details.get("cites", "").split()}
    recurring = [
        lesson
        for lesson in lessons.select(db, project=project, statuses=("ignored", "logged", "unconfirmed"))
        if lesson.best.source == TRANSCRIPT and not lesson.fix and lesson.sessions >= 2
        if f"lesson:{lesson.id}" not in cited
    ]
    recurring.sort(key=lambda lesson: -lesson.sessions)
    return [
        {
            "id": f"lesson:{lesson.id}",
            "failure": wording.failure(lesson.best),
            "sessions": lesson.sessions,
            "example": _example(db, lesson),
        }
        for lesson in recurring[:MOST_UNEXPLAINED]
    ]


def documents(cwd: str, conversation: Conversation | None) -> Json:
    """Where a rule could go."""
    loaded = conversation.skills if conversation else {}
    checkout = owner.checkout_at(cwd)
    return {
        "instruction_files": [wording.from_here(path) for path in owner.instruction_files(checkout)],
        "loaded_skills": [
            {"name": name, "path": wording.from_here(owner.skill_at(folder, name, checkout).path)}
            for folder, name in loaded.items()
        ],
    }


def known_rules(db: Db, project: str) -> list[Json]:
    """The latest rules of this project, whatever became of them."""
    worded = sorted(filter(has_rule, recurrence.earlier(db, project)), key=lambda found: found.at)
    latest = list({found.lesson: found for found in worded}.values())[-MOST_RULES:]
    ends = {end.lesson: end for found in latest if (end := outcome.of(db, found)).rule}
    return [
        {"lesson": end.lesson, "rule": end.rule, "action": end.action, "occasions": end.occasions}
        for end in ends.values()
    ]


def _example(db: Db, lesson: Lesson) -> Json | None:
    """The failure as it last happened, if that transcript is still there."""
    latest = max(findings.of_lesson(db, lesson.id), key=lambda found: found.at)
    path = transcripts.of_session(latest.session)
    calls = transcripts.read(path).calls if path else []
    for at, call in enumerate(calls):
        if call.at == latest.at:
            return {name: value for name, value in failure(calls, at).items() if name != "id"}
    return None


def _call(call: Call, most: int) -> str:
    text = call.command or " ".join([call.tool, *map(str, call.input.values())])
    return excerpt(text.replace(f"{call.cwd}/", "") if call.cwd else text, most)
