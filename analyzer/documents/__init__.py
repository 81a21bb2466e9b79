"""Skills and instruction files: finding them, reading the commands that they teach, and editing their text."""
