"""Whether two texts say the same. Only words and their order count: seeing more is an agent's work."""

import re
from functools import lru_cache

_FILLER = """a all also always an any are be do does here is must our please run should still the there to use we you"""
_NEGATION = re.compile(r"\b(?:never|no|stop|avoid|missing|without|dont)\b|n['\u2019]t\b")
_WORD = re.compile(r"-{0,2}\.?\w+(?:[./]\w+)*")
# What a rule adds about the alternative or the reason: "Use pnpm, not npm", "Never edit it, it is generated".
_AFTERWORD = re.compile(r",? (?:instead of|rather than|because|since)\b.*|[,;] (?:not|it|they)\b.*", re.I)
_VAGUE = "address apply fix fixup from review comments feedback suggestions pr nits ci oops"  # these name no fault


def rule_key(rule: str) -> str:
    """The same for two rules that order the same things in the same order."""
    return " ".join(_stems(_AFTERWORD.sub("", rule)))


def same_fault(one: str, other: str) -> bool:
    """Whether one text only says more about the fault that the other names."""
    ours, theirs = _stems(one), _stems(other)
    if ("not" in ours) != ("not" in theirs):
        return False
    short, long = sorted(([stem for stem in stems if stem != "not"] for stems in (ours, theirs)), key=len)
    telling = set(short) - set(_stems(_VAGUE))
    if not telling or (len(telling) < 2 and short != long):
        return False  # one word in common, such as "test", is too little
    rest = iter(long)
    return all(stem in rest for stem in short)  # each search goes on from the last, which keeps the order


@lru_cache(maxsize=8192)
def _stems(text: str) -> tuple[str, ...]:
    import snowballstemmer

    words = _WORD.findall(_NEGATION.sub(" not ", text.lower().replace("don't", "not")))
    filler = _FILLER.split()
    return tuple(snowballstemmer.stemmer("english").stemWords([word for word in words if word not in filler]))
