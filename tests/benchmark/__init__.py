"""Each speed figure beside its baseline, as whole processes: `python -m tests.benchmark [TRANSCRIPTS]`."""
