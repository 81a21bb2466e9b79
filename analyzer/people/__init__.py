"""Findings that come from people and reviewers rather than from tool errors."""
