"""A command line to its programs and arguments."""
