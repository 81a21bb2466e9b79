"""JSON for the hooks. `import json` would double their run time, so this drives its C parts directly."""

import _json

quote = _json.encode_basestring_ascii


class _Options:
    strict = False
    parse_int = int
    parse_float = parse_constant = float

    def __getattr__(self, hook: str) -> None:
        return None


_scan = _json.make_scanner(_Options())  # type: ignore[arg-type]


def decode(raw: bytes) -> dict[str, object]:
    """The JSON object in these bytes, or an empty one."""
    try:
        value = _scan(raw.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]
    except Exception:  # the scanner's errors differ by Python version
        return {}
    return value if type(value) is dict else {}


def encode(value: object) -> str:
    """JSON for text, whole numbers and objects of them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(key)}: {encode(item)}" for key, item in value.items()) + "}"
    return quote(value) if isinstance(value, str) else str(value)
