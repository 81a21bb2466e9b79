"""Which edits the lessons call for, and writing them to people's files."""
