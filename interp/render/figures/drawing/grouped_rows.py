"""A labelled row for each group, in which each series has a line of its own."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from interp.render.figures.drawing import marks


class GroupedRows:
    """The groups are the `label` of the numbers. If none has a label, each series has a labelled row instead."""

    def __init__(self, numbers: pd.DataFrame) -> None:
        self.series, self._groups = list(numbers["series"].unique()), list(numbers["label"].unique())
        self.is_flat = self._groups == [""]

    @property
    def height(self) -> float:
        """Of a panel, in inches."""
        return len(self._groups) * (len(self.series) * (0.18 if self.is_flat else 0.085) + 0.1) + 0.6

    def label(self, ax: Axes) -> None:
        labels = self.series if self.is_flat else self._groups
        marks.label_rows(ax, [marks.row_label(label) * marks.starts_a_row(ax) for label in labels])
        if not self.is_flat:
            ax.grid(False, axis="y")
            for place in range(1, len(labels)):
                ax.axhline(place - 0.5, color="#DDDDDD", linewidth=0.4, zorder=0)
            ax.set_ylim(len(labels) - 0.5, -0.5)

    def places(self, numbers: pd.DataFrame) -> np.ndarray:
        series, size = numbers["series"].map(self.series.index).to_numpy(), len(self.series)
        if self.is_flat:
            return series
        return numbers["label"].map(self._groups.index).to_numpy() + (series - (size - 1) / 2) / (size + 1)
