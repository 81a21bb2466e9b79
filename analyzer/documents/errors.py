class CannotEdit(Exception):
    """A file cannot take an edit. The message says why, and reads on from "Not applied: "."""
