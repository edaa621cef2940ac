"""Calendars and seasons, and the years that a run has whole."""
