"""Files that are kept in the repository but made by the program. REGENERATE=1 rewrites them."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REGENERATE = bool(os.environ.get("REGENERATE"))


def assert_current(expected, *patterns):
    """The repository's files that match the patterns are exactly these texts, by relative path."""

    def kept():
        return [path for pattern in patterns for path in ROOT.glob(pattern)]

    if REGENERATE:
        for path in kept():
            path.unlink()
        for name, text in expected.items():
            (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / name).write_text(text, encoding="utf-8")
    found = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in kept()}
    assert found == expected, "Out of date. Run: REGENERATE=1 .ci/test -k is_current"
