"""The only code that knows a client: its transcripts, hooks, settings and folders."""
