"""Getting documents in, and similar ones out."""
