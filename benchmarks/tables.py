"""Markdown tables that are filled a row at a time, so that a run which is cut short loses nothing."""

import sys


class Tables:
    def __init__(self, path):
        self.path, self.lines = path and path.resolve(), {}

    def add(self, title, row):
        """`row` has a cell for each heading."""
        lines = self.lines.setdefault(title, [_line(row), "|---" * len(row) + "|"])
        lines.append(_line(row.values()))
        print(f"{title}: {lines[-1]}", file=sys.stderr, flush=True)
        if self.path:
            self.path.write_text(str(self))

    def __str__(self):
        return "\n".join(f"### {title}\n\n" + "\n".join(lines) + "\n" for title, lines in self.lines.items())


def _line(cells):
    return f"| {' | '.join(cells)} |"


def verdict(met):
    return "met" if met else "**missed**"
