"""Fuzzes the skill editor: `python -m tests.fuzz_editor [SECONDS]`. Add whatever it finds to test_skill_editor.py."""

import random
import sys
import time

from analyzer.documents.edits import Edit
from tests.skill_texts import COMMANDS, CORRECTIONS, PIECES, SECRET, check


def fuzz(seconds, seed=0):
    chance, end = random.Random(seed), time.monotonic() + seconds
    words = [word for command in COMMANDS for word in command.split()]
    tried, patched, faults = 0, 0, {}
    while time.monotonic() < end:
        pools = chance.choices([PIECES, COMMANDS, words, ["\n", " ", "`"]], [5, 2, 1, 3], k=chance.randrange(30))
        text = "".join(map(chance.choice, pools))
        line = "Use " + "".join(chance.choices(PIECES, k=chance.randrange(4))).replace(SECRET, "")
        edit = chance.choice(CORRECTIONS) if chance.random() < 0.7 else Edit(line=line)
        tried += 1
        try:
            patched += check(text, edit)
        except Exception as error:
            kind = edit.correction.kind if edit.correction else "note"
            where = (type(error).__name__, error.__traceback__.tb_next.tb_lineno, kind)
            if len(text) < len(faults.get(where, (text + " ",))[0]):
                faults[where] = text, edit
    for where, case in faults.items():
        print(where, ascii(case))
    print(f"{tried:,} cases, {patched:,} patched, {len(faults)} kinds of fault")
    return len(faults)


if __name__ == "__main__":
    sys.exit(bool(fuzz(float(sys.argv[1]) if sys.argv[1:] else 600)))
