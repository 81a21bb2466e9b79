"""Markdown views, the advice index and the report, all drawn from the store."""
