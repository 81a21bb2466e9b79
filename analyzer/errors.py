class UserError(Exception):
    """A fault that the user can mend. The message is one line: the cause, then what to do."""
