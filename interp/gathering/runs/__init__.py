"""From files to runs: one copy of each time, and scenarios after their historical runs."""
