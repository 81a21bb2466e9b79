"""Bytes to calls: the only code that knows the format of Claude Code's transcripts."""
