"""Installing, checking and trying out."""
