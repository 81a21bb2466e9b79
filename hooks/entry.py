"""The script that a client runs at each event: `python -I -S entry.py [claude|codex|gemini]`.

A script is compiled on every run, so the code lives in the cached modules of `analyzer/hook/`. A wheel puts this file
beside those modules, and a checkout keeps it in `hooks/`.
"""

import sys

if __name__ == "__main__":
    above = __file__.rsplit("/", 2)[0]
    sys.path += [f"{above}/analyzer", above]
    __import__("hook.dispatch").dispatch.main(*sys.argv[1:2])
