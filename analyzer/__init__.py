"""skillmend: learn from failed tool calls, mend the skill that taught them, tell the next session."""

__version__ = "0.2.0"
