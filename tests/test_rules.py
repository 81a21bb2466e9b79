"""Every rule against its own examples, and what a malformed rule is told."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from analyzer.detect import rulebook, steps, templates
from analyzer.detect.recognition import recognise
from analyzer.hook import advise
from analyzer.shell.parse import parse
from tests.reading import read

RULES = rulebook.checked(rulebook.FOLDER)
EXAMPLES = [(rule, example) for rule in RULES for example in rule.examples]
COUNTEREXAMPLES = [(rule, example) for rule in RULES for example in rule.counterexamples]
STEPS = [(rule, example) for rule, example in EXAMPLES if rule.blames == "step" and "fix" in example]
REMEDIES = [(rule, example) for rule, example in EXAMPLES if rule.blames == "nothing" and "fix" in example]
PROJECT = "/home/dev/app"


def each(cases):
    return pytest.mark.parametrize(("rule", "example"), cases, ids=[rule.id for rule, _ in cases])


def fail(session, example):
    if "tool" in example:
        session.result(session.use(example["tool"], example.get("input", {})), example["output"], error=True)
    elif code := example.get("exit", 1):
        session.bash(example["command"], fails=example["output"], code=code)
    else:
        session.bash(example["command"], prints=example["output"])


def succeed(session, call):
    if isinstance(call, str):
        session.bash(call, prints="Done.")
    else:
        session.result(session.use(call["tool"], call.get("input", {})), "Done.")


def failure_of(world, example):
    session = world.session(PROJECT)
    fail(session, example)
    [call] = read(session.path).calls.values()
    return recognise(call)


def knows(world, rule, example):
    """A step's signs count beside whichever rule has the error, since only the next calls can tell."""
    if rule.blames == "step":
        return rule.id in {seen.rule.id for seen in rulebook.sightings(example["output"])}
    failure = failure_of(world, example)
    return bool(failure and failure.rule and failure.rule.id == rule.id)


@each(EXAMPLES)
def test_an_example_is_recognised(world, rule, example):
    assert knows(world, rule, example), failure_of(world, example)
    for key in example.keys() & {"word", "new"}:
        assert getattr(failure_of(world, example), key) == example[key]


@each(COUNTEREXAMPLES)
def test_a_counterexample_is_not(world, rule, example):
    assert not knows(world, rule, example)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_every_template_has_an_example(rule):
    def is_shown(template):
        patterns = [wording.pattern for wording in templates.wordings(template)]
        return any(pattern.search(example["output"]) for pattern in patterns for example in rule.examples)

    assert [template for template in rule.errors if not is_shown(template)] == []


def test_every_example_says_where_it_came_from():
    known = re.compile(r"corpus$|run: \S.* \d|source: \S|https://")
    assert [example["source"] for _, example in EXAMPLES if not known.match(example["source"])] == []


def test_every_remedy_has_an_example():
    shown = {rule.id for rule, _ in (*STEPS, *REMEDIES)}
    assert [rule.id for rule in RULES if rule.working and rule.id not in shown] == []


@each(STEPS)
def test_a_step_is_known_and_the_check_is_not_taken_for_it(rule, example):
    assert steps.rule_for(parse(example["fix"])[0]).id == rule.id
    assert getattr(steps.rule_for(parse(example["command"])[0]), "id", "") != rule.id


@each(REMEDIES)
def test_a_remedy_is_learned_and_recalled(world, rule, example):
    for _ in range(2):
        session = world.session(PROJECT)
        fail(session, example)
        succeed(session, example["fix"])
    [lesson] = world.learn()
    advice = lesson.advice
    assert lesson.fix
    assert re.fullmatch(".+".join(map(re.escape, re.split(r"\{[a-z]+\}", rule.advice))), advice)
    arguments = {"command": example["command"]} if "command" in example else example["input"]
    call = {"tool_name": example.get("tool", "Bash"), "tool_input": arguments, "error": example["output"]}
    assert advice in advise.context({**call, "client": "claude", "cwd": PROJECT})


@each([(rule, example) for rule, example in REMEDIES if "command" in example])
def test_the_same_command_working_later_is_no_remedy(world, rule, example):
    for _ in range(2):
        session = world.session(PROJECT)
        fail(session, example)
        succeed(session, example["command"])
    assert [lesson.advice for lesson in world.learn() if lesson.fix] == []


@pytest.mark.parametrize("before", ["\udce9", "\u0130" * 900], ids=["half a character", "longer in lower case"])
def test_odd_characters_hide_no_error(before):
    assert next(rulebook.sightings(f"{before}\nunknown flag: --stat")).named("word") == "--stat"


def test_a_run_loads_the_same_rules_without_their_examples():
    def bare(rules):
        return {rule.id: vars(replace(rule, examples=[], counterexamples=[])) for rule in rules}

    assert bare(rulebook.rules()) == bare(RULES)
    assert rulebook.by_id("unknown-option").examples == []


SOUND = """[[rule]]
id = "no-colour"
blames = "option"
fact = "{command} has no {word}"
errors = ["never heard of <word>"]
examples = [{ command = "paint --red", output = "never heard of --red", source = "run: paint 1.0" }]
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[[rule]]", "[rule]", "each rule must begin with [[rule]]"),
        ('"option"', "option", "Invalid value (at line 3"),
        ('id = "no-colour"', "", "rule 1: `id` is missing"),
        ("examples =", "counterexamples =", "rule no-colour: `examples` is missing"),
        ("examples =", "examples = []\ncounterexamples =", "`examples` is missing or empty"),
        ("fact =", "facts =", "`facts` is no key of a rule"),
        ("fact =", "advice =", "`fact` is missing or empty"),
        ('"option"', '"flag"', "`blames` must be one of nothing, renamed"),
        ("fact =", 'scope = "world"\nfact =', "`scope` must be one of"),
        ('["never heard of <word>"]', '"never heard of"', "`errors` must be a list"),
        ("fact =", 'command = "("\nfact =', "`command` is no regular expression"),
        ("{word}", "{flag}", "`fact` has the unknown blank {flag}"),
        ("<word>", "<flag>", "has the unknown wildcard <flag>"),
        ("<word>", "<word> or <word>", "names the blamed word or the new one twice"),
        ("never heard of <word>", "<word>", "needs 2 characters of plain text"),
        ("command = ", "cmd = ", "either `command` or `tool`"),
        ("output =", "prints =", "`prints` is no key of an example"),
        (', source = "run: paint 1.0"', "", "an example lacks `source`"),
        ("[[rule]]", f"{SOUND}[[rule]]", "rule no-colour: its id is taken"),
    ],
)
def test_a_malformed_rule_is_told_what_to_mend(tmp_path, old, new, message):
    (tmp_path / "paint.toml").write_text(SOUND.replace(old, new))
    with pytest.raises(rulebook.MalformedRule, match=f"^paint.toml: .*{re.escape(message)}"):
        rulebook.checked(tmp_path)


GUIDE = Path(__file__).parents[1] / "docs" / "rules.md"


@pytest.fixture
def rule_of_the_guide(tmp_path, monkeypatch):
    folder = shutil.copytree(rulebook.FOLDER, tmp_path / "rules")
    how_to = GUIDE.with_name("architecture.md").read_text(encoding="utf-8")
    (folder / "guide.toml").write_text(re.search(r"```toml\n(.*?)```", how_to, re.S)[1])
    monkeypatch.setattr(rulebook, "FOLDER", folder)
    rulebook.forget()
    [rule] = (rule for rule in rulebook.checked(folder) if rule.id not in {known.id for known in RULES})
    yield rule
    rulebook.forget()


def test_the_rule_of_the_guide_works_with_no_python(world, session, rule_of_the_guide):
    [example], [counterexample] = rule_of_the_guide.examples, rule_of_the_guide.counterexamples
    fail(session, example)
    succeed(session, example["fix"])
    assert session.advice() == [rule_of_the_guide.advice]
    assert not knows(world, rule_of_the_guide, counterexample)


def test_the_guide_names_every_key_kind_and_mark():
    names = [*vars(RULES[0]), *{rule.blames for rule in RULES}, *templates.WILDCARDS]
    names += {key for _, example in EXAMPLES for key in example}
    assert [name for name in names if f"`{name}`" not in GUIDE.read_text(encoding="utf-8")] == []
