"""A plan in words, tables and figures, and its preregistration."""
