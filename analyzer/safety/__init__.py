"""What may be stored, advised and written."""
