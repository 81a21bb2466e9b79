"""What two occurrences of one error share: its line without the parts that vary, as a hash."""

from zlib import crc32

_PUNCTUATION = ".,:;!?()[]{}"
_JSON_PUNCTUATION = str.maketrans('",:', "   ")


def fingerprint(line: str) -> str:
    """Only plain words count. Numbers, paths and whatever is quoted vary from one call to the next."""
    if '{"' in line:  # in an answer of one line, the quotes are only those of JSON
        line = line[:300].translate(_JSON_PUNCTUATION)
    words = [word.strip(_PUNCTUATION) for word in line[:300].lower().split()]
    kept = " ".join(word for word in words if word.replace("-", "").replace("_", "").isalpha())
    return f"{crc32(kept.encode(errors='replace')):08x}" if " " in kept else ""
