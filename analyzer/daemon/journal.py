"""The daemon's log: JSON lines of ids, counts and code locations, and never text from a transcript."""

import logging
import traceback
from logging.handlers import RotatingFileHandler

import structlog

from analyzer.daemon import control
from analyzer.hook import places

MOST_BYTES = 512 << 10
OLD_FILES = 2

Log = structlog.stdlib.BoundLogger


def open_log(*, echo: bool = False) -> Log:
    places.data_folder("logs")
    logging.raiseExceptions = False  # a full disk must not fill the terminal too
    sink = logging.Logger("skillmend")
    sink.addHandler(RotatingFileHandler(control.log_path(), "a", MOST_BYTES, OLD_FILES, "utf-8", delay=True))
    if echo:
        sink.addHandler(logging.StreamHandler())
    steps = structlog.processors
    return Log(sink, [steps.add_log_level, steps.TimeStamper("iso"), steps.JSONRenderer()], {})


def describe(error: Exception) -> dict[str, object]:
    """An exception's kind and place. Its message may quote a transcript."""
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": type(error).__name__, "where": [f"{frame.filename}:{frame.lineno}" for frame in frames[-8:]]}
