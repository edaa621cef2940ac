"""Draws to a Result: the summary and its table, the account of what was used, and the file."""
