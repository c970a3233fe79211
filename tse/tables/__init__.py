"""Users' files: their formats, columns and dates."""
