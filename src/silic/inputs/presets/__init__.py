"""Published files that are read by their own columns and codes."""
