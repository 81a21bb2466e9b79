"""Edits to people's files: find the owner, plan, apply, undo."""
