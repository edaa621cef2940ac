"""The models as a tree, in which the nearest join first."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.matrices import matrices, radius


def chart(subject: Subject) -> Chart:
    from scipy.cluster.hierarchy import dendrogram

    record, parts, wordings = subject.record, [], {}
    for matrix in matrices(subject):
        if (tree := matrix.tree()) is None:
            raise NotApplicable(f"`{matrix.quantity.key}` does not give a distance for every pair of models")
        drawn, panel = dendrogram(tree, no_plot=True), matrix.quantity.key
        leaves = matrix.table.index[drawn["leaves"]]
        parts.append(rows("model", panel=panel, label=leaves, x=0.0, y=np.arange(len(leaves))))
        # SciPy puts its leaves at 5, 15, 25...
        corners = {"x": np.ravel(drawn["dcoord"]), "y": (np.ravel(drawn["icoord"]) - 5) / 10}
        parts.append(rows("link", panel=panel, series=np.repeat(np.arange(1, len(tree) + 1), 4), **corners))
        if (reach := radius(record, matrix)) is not None:
            parts.append(rows("radius", panel=panel, x=reach))
        wordings[panel] = subject.wording({record: matrix.quantity})
    numbers = joined(parts)
    caption = f"The models clustered by {'; '.join(each.plain for each in wordings.values())}. "
    caption += "Two groups join at the mean distance between their members (average linkage)."
    if len(only(numbers, "radius")):
        caption += " Links within the radius by which the spec divides that distance are blue."
    labels = {panel: "Distance, " * each.axis.startswith("$") + each.axis for panel, each in wordings.items()}
    return Chart(numbers, partial(_draw, labels), caption, is_of_answer=False)


def _draw(labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, key = split(numbers, "panel"), dict[str, Artist]()
    axes = figure.panels(len(panels), (numbers["y"].max() + 1) * marks.ROW + 0.55, across=2)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        marks.label_rows(ax, [marks.row_label(label) for label in only(own, "model")["label"]])
        ax.grid(False, axis="y")
        links, reach = only(own, "link")[["x", "y"]].to_numpy().reshape(-1, 4, 2), only(own, "radius")["x"].max()
        colours = [marks.BLUE if link[1, 0] < reach else marks.DARK for link in links]
        ax.add_collection(LineCollection(list(links), colors=colours, linewidths=0.8))
        if not np.isnan(reach):
            key["Radius"] = ax.axvline(reach, color=marks.VERMILION, linewidth=0.8, linestyle=marks.DASHED)
        ax.set_xlim(0, 1.04 * own["x"].max() or 1)
        marks.label_axes(ax, labels[panel])
    if key:
        figure.key(key)
