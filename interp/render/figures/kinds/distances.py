"""A heat map of the distances between models, or of any other matrix, with alike models side by side."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from interp.render.figures.canvas import INCHES, Plot
from interp.render.figures.chart import Chart, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.matrices import is_matrix, matrices, to_observations

_OBSERVED = "Observations"
_FIT_ONE_COLUMN = 22


def chart(subject: Subject) -> Chart:
    from scipy.cluster.hierarchy import leaves_list

    record, found = subject.record, matrices(subject)
    tree = found[0].tree()
    order = found[0].table.index if tree is None else found[0].table.index[leaves_list(tree)]
    parts, wordings, titles = [], {}, {}
    for matrix in found:
        panel, own = matrix.quantity.key, order.union(matrix.table.index, sort=False).intersection(matrix.table.index)
        cells = {"label": np.repeat(own, len(own)), "series": np.tile(own, len(own))}
        parts.append(rows("cell", panel=panel, **cells, value=matrix.table.loc[own, own].to_numpy().ravel()))
        if (seen := to_observations(record, matrix)) is not None:
            parts.append(rows("observed", panel=panel, label=seen.name, series=own, value=seen.reindex(own)))
        wordings[panel], titles[panel] = subject.wording({record: matrix.quantity}, False), matrix.quantity.labels
    numbers = joined(parts)
    caption = f"{'; '.join(dict.fromkeys(each.plain for each in wordings.values()))}, for each pair."
    caption += " The order is that of the dendrogram, so that alike models are side by side." * (tree is not None)
    if len(seen_by := only(numbers, "observed")["label"].unique()):
        caption += f" The last row is the same distance to the observations ({', '.join(seen_by)})."
    lead = "Distance, " * all(x.is_distance and not x.quantity.description for x in found)
    labels = {panel: lead * x.axis.startswith("$") + x.axis for panel, x in wordings.items()}
    is_answer = is_matrix(record.model, subject.shown[0].variable)
    return Chart(numbers, partial(_draw, labels, titles), caption, is_of_answer=is_answer)


def _draw(labels: dict[str, str], titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, size = split(numbers, "panel"), numbers["series"].nunique()
    margin = 0.048 * max(len(marks.row_label(label)) for label in numbers["series"].unique()) + 0.1
    is_small = size <= _FIT_ONE_COLUMN and margin < 1.2
    width = figure.widen(INCHES["one-column" if is_small and len(panels) == 1 else "two-column"])
    across = 2 if is_small and len(panels) > 1 and width > 5 else 1
    side = max(width / across - margin - 0.7, 0.8)
    axes = figure.panels(len(panels), side * (1 + 1.5 / size) + margin + 0.1, across=across)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        names = list(only(own, "cell")["label"].unique())
        cells = only(own, "cell")["value"].to_numpy().reshape(len(names), -1)
        colours, edges = marks.colour_scale(own["value"], "viridis_r"), np.arange(len(names) + 1) - 0.5
        mesh = ax.pcolormesh(edges, edges, cells, rasterized=True, **colours)
        places, texts = list(map(float, range(len(names)))), [marks.row_label(name) for name in names]
        font = min(6.5, 62 * side / len(names))
        ax.set_xticks(places, texts, rotation=90, fontsize=font)
        if len(seen := only(own, "observed")):
            places, texts = [*places, len(names) + 0.4], [*texts, _OBSERVED]
            ax.pcolormesh(edges, places[-1] + edges[:2], [seen["value"]], rasterized=True, **colours)
        ax.set_yticks(places, texts, fontsize=font)
        ax.set_ylim(places[-1] + 0.5, -0.5)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        marks.add_title(ax, titles[panel])
        figure.scale(mesh, [ax], marks.wrapped(labels[panel], 15 * side))
