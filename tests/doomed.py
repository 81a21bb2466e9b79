"""Runs the daemon, and sends it SIGKILL as the given write or query returns. With -1, prints how many there are."""

import os
import signal
import sys

from analyzer.daemon import loop
from analyzer.hook import launch

STEPS = {"execute", "executemany", "executescript", "write", "fsync", "fchmod", "replace", "rename", "unlink", "close"}

doom, steps = int(sys.argv[1]), 0


def count(frame, event, function):
    global steps
    is_step = event == "c_return" and function.__name__ in STEPS and not isinstance(function.__self__, str | bytes)
    if is_step and frame.f_globals.get("__name__", "").startswith(("analyzer", "pathlib")):
        if steps == doom:
            os.kill(os.getpid(), signal.SIGKILL)
        steps += 1


lock = launch.take_lock()
sys.setprofile(count)
loop.serve(lock, idle=0)
print(steps)
