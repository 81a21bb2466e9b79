"""The daemon as a hook starts it, with the lock already held."""

from analyzer.daemon.loop import IDLE, serve
from analyzer.hook.launch import LOCK_FD

if __name__ == "__main__":
    serve(LOCK_FD, IDLE)
