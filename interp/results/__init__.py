"""Draws to a Result: the summary, the account of what was used, and the file."""
