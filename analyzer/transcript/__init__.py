"""Bytes to calls: the analyzer's only code that knows the format of Claude Code's transcripts."""
