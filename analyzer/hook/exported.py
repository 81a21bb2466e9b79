"""How a lesson is known in a project's exported section."""

KEY_LENGTH = 6  # of the hash of its cause


def is_in(instructions: str, cause_hash: str) -> bool:
    return f"<!-- {cause_hash[:KEY_LENGTH]}." in instructions
