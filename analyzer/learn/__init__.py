"""Findings to lessons: pure functions."""
