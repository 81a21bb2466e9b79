"""The faults that reviewers find again and again, each with the rule that prevents it."""

import re
from dataclasses import dataclass

_LACK = r"(?:no|missing|lacks?|lacking|without|needs?|forgot|add(?:ed|ing)?|write)"
_BETWEEN = r"(?: (?!(?:with|in|to|for|of|on|about|from)\b)[\w'-]+){0,3}?"


def _lacking(thing: str) -> str:
    return rf"\b{_LACK}{_BETWEEN} (?:{thing})\b|\b(?:{thing}) (?:\w+ ){{0,2}}(?:missing|lacking|absent)\b"


def _broken(check: str) -> str:
    return (
        rf"^(?:run |apply )?(?:{check})(?: fix(?:es)?)?\W*$|\b(?:fix\w*|failing|broken|appease|satisfy):? (?:\w+ )?"
        rf"(?:{check})(?: (?:errors?|issues?|warnings?|failures?|again))?\W*$"
        rf"|\b(?:{check}) (?:is |are )?(?:fail\w*|complain\w*)|\bplease run (?:the )?(?:{check})\b"
    )


@dataclass(frozen=True)
class Theme:
    pattern: str
    rule: str  # empty where no rule would help
    root_cause: str


THEMES = {
    "typo": Theme(r"\b(?:typos?|spelling)\b", "", "A slip that no rule would catch."),
    "missing tests": Theme(
        _lacking(r"tests?|test coverage|coverage") + r"|\b(?:untested|not (?:tested|covered by))\b",
        "Add tests for new or changed behaviour.",
        "The change was offered without its tests.",
    ),
    "validation": Theme(
        _lacking("validation") + r"|\bunvalidated\b|(?:\bnot|n't) (?:validat|saniti[sz])",
        "Validate input where it enters the program.",
        "Only good input was considered.",
    ),
    "error handling": Theme(
        _lacking("error handling|error checks?") + r"|\b(?:unhandled|unchecked|swallow\w*) (?:\w+ )?(?:error|exception)"
        r"|\b(?:errors?|exceptions?) (?:is|are) (?:\w+ly )?(?:ignored|swallowed|not (?:handled|checked))",
        "Handle errors wherever a call can fail.",
        "Only the path that succeeds was considered.",
    ),
    "changelog": Theme(
        _lacking("changelog|changeset") + r"|\bupdate (?:the )?changelog",
        "Update the changelog with every change that users can see.",
        "The changelog is no step of the workflow.",
    ),
    "docs": Theme(
        _lacking("docs|documentation|docstrings?") + r"|\bundocumented\b|\b(?:docs|readme) (?:is|are) (?:stale|out)",
        "Update the documentation together with the code.",
        "The documentation is no step of the workflow.",
    ),
    "leftovers": Theme(
        r"\b(?:remove|drop|left ?over|stray) (?:\w+ ){0,2}(?:debug\w*|console\.log|commented.out|unused|dead code)"
        r"|\bunused (?:import|variable)|\b(?:debug \w+|console\.log) left\b",
        "Remove debug output and unused code before committing.",
        "The diff was not read before it was committed.",
    ),
    "lint": Theme(
        _broken(r"lint\w*|eslint|ruff|clippy|flake8|rubocop|golangci-lint"),
        "Run the linter before committing.",
        "The linter first ran after the commit.",
    ),
    "format": Theme(
        _broken(r"format(?:ting|ter)?|(?:go|rust|cargo )?fmt|prettier|black"),
        "Run the formatter before committing.",
        "The formatter first ran after the commit.",
    ),
    "types": Theme(
        _broken(r"types|type (?:errors?|check\w*)|typecheck\w*|mypy|pyright|tsc"),
        "Run the type checker before committing.",
        "The type checker first ran after the commit.",
    ),
    "tests": Theme(
        _broken(r"tests?|specs?"),
        "Run the tests before committing.",
        "The tests first ran after the commit.",
    ),
    "build": Theme(
        _broken(r"build|compilation"),
        "Build the project before committing.",
        "The build first ran after the commit.",
    ),
}
# "No need to add tests" names a theme, and asks for the opposite.
_WAIVED = re.compile(
    r"\b(?:no need|(?:do not|don't|never) (?:add|need|write|run|remove|update)"
    r"|(?:not|no \w+) (?:needed|necessary|required)|thanks for|thank you for)\b",
    re.I,
)


def of(sentence: str) -> Theme | None:
    if _WAIVED.search(sentence := sentence[:500]):
        return None
    return next((theme for theme in THEMES.values() if re.search(theme.pattern, sentence, re.I)), None)
