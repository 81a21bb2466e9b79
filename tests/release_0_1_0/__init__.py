"""A home as release 0.1.0 left it. `make.py` writes `home.json`, and `unpack` puts it into a test's world."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from analyzer.detect.signatures import signature
from analyzer.model import short_id

SAVED = Path(__file__).with_name("home.json")
ROOT = "/ROOT"  # stands for the folder that the home was made in
DATA = "home/.claude/skillmend"


def unpack(world, *, transcripts):
    """Returns the ids of the lessons and of the changes, each by the name of its story."""
    saved = _moved(SAVED.read_text(encoding="utf-8"), str(world.root))
    for name, text in saved["files"].items():
        if transcripts or not name.endswith(".jsonl"):
            (world.root / name).parent.mkdir(parents=True, exist_ok=True)
            (world.root / name).write_text(text, encoding="utf-8")
    (world.data / "advice.index").write_bytes(bytes.fromhex(saved["index"]))
    with closing(sqlite3.connect(world.data / "skillmend.db", isolation_level=None)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {';'.join(saved['schema'])}; PRAGMA user_version = 1;")
        for table, rows in saved["tables"].items():
            for row in rows:
                values = [value["blob"].encode() if isinstance(value, dict) else value for value in row]
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)
        db.execute("UPDATE uses SET mark = mark & 0xffffffff | ?", (signature(str(world.project), ""),))
        for path in saved["untouched views"]:
            digest = sha256((world.data / path).read_bytes()).hexdigest()[:20]
            db.execute("UPDATE views SET digest = ? WHERE path = ?", (digest, path))
        db.execute("COMMIT")
    world.numbers = iter(range(10_000, 20_000))  # so that no new call or session has the id of an old one
    return saved["lessons"], saved["changes"]


def _moved(text, root):
    """That release derived its ids from paths, so in another folder they are others."""
    text = text.replace(ROOT, root)
    saved = json.loads(text)
    ids = {saved["project hash"]: short_id(f"{root}/app")}
    for row in saved["tables"]["findings"]:
        finding = json.loads(row[-1]["blob"])
        ids[row[2]] = short_id(finding["project"], finding["cause"])
    for key, lesson, path, *_ in saved["tables"]["changes"]:
        is_rule = not path.endswith("SKILL.md")
        ids[key] = short_id("rule", ids[lesson], "0") if is_rule else short_id("change", ids[lesson], path)
    for old, new in ids.items():
        text = text.replace(old, new)
    return json.loads(text)
