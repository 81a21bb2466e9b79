"""The hooks, and what they share with the analyzer. Standard library only; every import costs start-up time."""
