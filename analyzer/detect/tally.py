"""What a transcript's calls, skills and prompts add to its session's counts."""

from collections.abc import Callable, Iterable

from analyzer.clients.events import Call, Prompt, SkillLoad
from analyzer.detect import friction, signatures
from analyzer.model import Session
from analyzer.safety.prose import title


class Tally:
    def __init__(self, session: Session, has_failed: Callable[[Call], object]) -> None:
        self.session, self.has_failed = session, has_failed
        self.first: dict[str, str] = {}  # by the text for a use, when it first occurred
        self.last: dict[str, str] = {}

    def calls(self, finished: Iterable[Call], in_order: list[Call], checkout: str) -> None:
        session, first, last = self.session, self.first, self.last
        retries = friction.retries(in_order)
        for call in finished:
            session.calls += 1
            if call.state != "ok" and (kind := friction.kind(call)):
                session.friction[kind] = session.friction.get(kind, 0) + 1
            if call.state in ("declined", "cancelled"):
                continue
            failed = call.state in ("error", "timeout") or bool(call.output and self.has_failed(call))
            session.errors += failed
            session.retries += call in retries
            for text in signatures.of_call(call, call.state == "ok" and not (failed or call.exit_unknown), checkout):
                first.setdefault(text, call.at)
                last[text] = call.at

    def skills(self, loads: Iterable[SkillLoad]) -> None:
        for skill in loads:
            self.session.skills[skill.folder] = skill.at
            for text in (signatures.loaded(skill.folder), signatures.loaded(skill.folder, signatures.edition(skill))):
                self.first.setdefault(text, skill.at)
                self.last[text] = skill.at

    def prompts(self, prompts: Iterable[Prompt]) -> None:
        titles = (title(prompt.text) for prompt in prompts if prompt.first)
        self.session.title = self.session.title or next(filter(None, titles), "")

    def uses(self) -> list[tuple[int, str, str]]:
        return [
            (signatures.signature(self.session.project, text), at, self.last[text]) for text, at in self.first.items()
        ]
