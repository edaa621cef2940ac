"""Public data: where each published file is, and how it is made ready for the shipped specs."""
