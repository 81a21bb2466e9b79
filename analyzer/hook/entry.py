"""The script that Claude Code runs. A script is compiled on every run, so the code lives in cached modules."""

import sys

if __name__ == "__main__":
    sys.path.append(__file__.rsplit("/", 2)[0])
    __import__("hook.dispatch").dispatch.main()
