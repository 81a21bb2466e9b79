"""Exporting lessons to the project's instruction file, where they reach teammates who have nothing installed."""
