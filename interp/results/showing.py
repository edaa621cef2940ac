"""What every sort of result has: its figures and its report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from interp.render.figures.canvas import Plot
    from interp.render.report.page import Report


class Showable:
    def plot(self, kind: str | None = None, **options: Any) -> Plot:
        """A matplotlib figure. The options are those of `interp.plot`."""
        from interp.render.figures.choose import plot

        return plot(self, kind, **options)

    def report(self, **options: Any) -> Report:
        """One HTML page that needs no other file. The options are those of `interp.report`."""
        from interp.render.report.page import report

        return report(self, **options)
