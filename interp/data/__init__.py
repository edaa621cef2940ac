"""Model and files to Bound: arrays joined by label, never by position."""
