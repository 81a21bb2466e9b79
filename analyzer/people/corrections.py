"""A person's plainly worded corrections. The analyzer counts them unattended, so it stores none of their words."""

from dataclasses import replace

from analyzer.clients.events import Prompt
from analyzer.model import PersonFinding, Session, short_id
from analyzer.people import finding, sentences, similarity, transcripts
from analyzer.safety import bypass
from analyzer.safety.prose import scrub

LONGEST = 1000  # characters; a longer prompt is a specification or a paste, whose "always" is about the product
LONGEST_FIRST = 600  # a session's first prompt is more often one


def rule_in(prompt: Prompt) -> str:
    """The first standing rule in a prompt that scrubbing leaves as it is."""
    if len(prompt.text) > (LONGEST_FIRST if prompt.first else LONGEST):
        return ""
    rules = sentences.standing_rules(prompt.text, objecting=prompt.refusal)
    return next((rule for rule in rules if scrub(rule) == rule), "")


def find(prompt: Prompt, session: Session) -> PersonFinding | None:
    """A finding with a hash of the rule, by which a repeat is known, and the id of its prompt."""
    if not (rule := rule_in(prompt)):
        return None
    found = finding.make(
        "correction",
        prompt.id,
        session.id,
        prompt.cwd or session.cwd,
        problem="You corrected the agent.",
        evidence="Your words are not stored. `skillmend reflect` and `skillmend review` show them.",
        at=prompt.at,
        project=session.project,
        keys={"wording": short_id(similarity.rule_key(rule)), "id": evidence_id(prompt)},
    )
    return replace(found, bypass=bypass.in_text(rule))


def words_of(found: PersonFinding) -> str:
    """A correction's rule, read from its transcript; empty once that is gone."""
    if found.source != "correction" or not (path := transcripts.of_session(found.session)):
        return ""
    prompts = transcripts.read(path).prompts
    return next((rule_in(prompt) for prompt in prompts if evidence_id(prompt) == found.details.get("id")), "")


def evidence_id(prompt: Prompt) -> str:
    return f"prompt:{short_id(prompt.id)}"
