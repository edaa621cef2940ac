"""Taylor's diagram: each model's field against the observed, by its correlation and its standard deviation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from interp.render.figures.canvas import INCHES, Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.numbered_points import enlargement, list_names, number_points
from interp.render.figures.fits.quantity import Quantity, names_of
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import source_name
from interp.render.figures.weighted.fields import Compared, compared_fields, is_comparable
from interp.render.figures.weighted.weighting import model_dimension

_CORRELATIONS = np.array([0.9999, 0.999, 0.998, 0.995, 0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.4, 0.2, 0])
_CORRELATIONS = np.r_[_CORRELATIONS, -_CORRELATIONS[-2:3:-1], -1]
_GRID: dict = {"color": "#D0D0D0", "linewidth": 0.4, "zorder": 0}
_HIGHEST = 3.2
"""Of a panel, in inches."""
_GREEN = marks.PALETTE[2]


def chart(subject: Subject) -> Chart:
    record, parts, titles, fields = subject.record, [], {}, _fields(subject)
    for field in fields:
        for entry, found in _statistics(subject, field):
            parts.append(found.assign(panel=entry.key))
            name = subject.given_label(field.simulated) or source_name(record.model.variables[field.simulated])
            titles[entry.key] = ", ".join(filter(None, [(name or field.simulated) * (len(fields) > 1), entry.labels]))
    caption = f"Taylor diagram of {'; '.join(f'{x.simulated} against {x.observed}' for x in fields)}. "
    caption += (
        "A model's distance from the origin is its standard deviation over the observed one, and its angle gives "
        "the correlation. Its distance from the observations (star) is then its root-mean-square difference once the "
        "means are removed (green arcs), in the same units. Cells are weighted as the spec weights them."
    )
    return Chart(joined(parts), partial(_draw, titles), caption, is_of_answer=False)


def _fields(subject: Subject) -> list[Compared]:
    model = subject.record.model
    found, named = compared_fields(model), [each.variable for each in subject.shown]
    if subject.asked:
        found = [each for each in found if each.simulated in named]
        if len(named) == 2 and is_comparable(model, *named):
            stated = Compared(named[0], named[1], model.variables[named[1]].letters)
            found = [each for each in found if each.observed == named[1]] or [stated]
    if not found:
        raise NotApplicable("no field is compared with observations; name the models' and the observed with --var")
    return found


def _statistics(subject: Subject, field: Compared) -> Iterator[tuple[Quantity, pd.DataFrame]]:
    record, over = subject.record, field.dims(subject.record)
    named = [each for each in subject.shown if subject.asked and each.variable == field.simulated]
    quantity, observed = next(iter(named), record.quantity(field.simulated)), record.values(field.observed)
    if quantity is None or observed is None or (weights := field.cell_weights(record)) is None:
        raise NotApplicable(f"the weights and the mask with which `{field.simulated}` is compared need names")
    quantity = subject.selected(quantity)
    over, dim = [each for each in over if each in quantity.dims], model_dimension(record, quantity)
    cells = np.prod([quantity.values.sizes[each] for each in over])
    if not dim or cells < 3 or quantity.size > MOST_PANELS * cells * quantity.values.sizes[dim]:
        raise NotApplicable(f"`{quantity.key}` is not one field for each model, or a few; --select some labels")
    for entry in quantity.entries(dim, *over):
        own, seen, area = xr.broadcast(entry.values[0], entry.cut(observed), entry.cut(weights))
        own, seen, area = (record.within(each, field.over) for each in (own, seen, area))
        area = area.where(own.notnull() & seen.notnull(), 0).fillna(0)
        own, seen = (each - each.weighted(area).mean(over) for each in (own, seen))
        sd, observed_sd = (np.sqrt((each**2).weighted(area).mean(over)) for each in (own, seen))
        correlation = ((own * seen).weighted(area).mean(over) / (sd * observed_sd)).clip(-1, 1)
        ratio = sd / observed_sd
        place = {"x": ratio * correlation, "y": ratio * np.sqrt(1 - correlation**2)}
        yield entry, rows("model", label=names_of(own, dim), **place, sd=ratio, value=correlation).dropna()


def _draw(titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, placed = split(numbers, "panel"), []
    sectors = {panel: _sector(own) for panel, own in panels.items()}
    views = {panel: _view(*sector) for panel, sector in sectors.items()}
    is_half = any(widest > np.pi / 2 for _, widest in sectors.values())
    if is_half or len(panels) > 1:
        figure.widen(INCHES["two-column"])
    highest = _HIGHEST * enlargement(figure, numbers["label"], len(panels))
    width = figure.widen(INCHES["one-column"])
    across = 2 if len(panels) > 1 and not is_half and width > 5 else 1
    shapes = [top / (right - left) for left, right, top in views.values()]
    shape = min(max(shapes), highest / (width / across))
    height = shape * (width / across - 0.1) + 0.5
    for ax, (panel, own) in zip(figure.panels(len(panels), height, across), panels.items(), strict=True):
        _draw_sector(ax, *sectors[panel])
        left, right, top = views[panel]
        span = max(right - left, top / shape)
        ax.set(xlim=((left + right - span) / 2, (left + right + span) / 2), ylim=(0, span * shape))
        ax.plot(own["x"], own["y"], "o", color=marks.BLUE, markersize=3, zorder=3)
        ax.plot(1, 0, "*", color=marks.VERMILION, markersize=8, clip_on=False, zorder=4)
        marks.add_title(ax, titles[panel])
        placed.append((ax, own[["x", "y"]].to_numpy(), own["label"]))
    figure.finish = partial(number_points, figure, placed, list_names(figure, numbers["label"]))


def _sector(numbers: pd.DataFrame) -> tuple[np.ndarray, float]:
    """The radii to mark and the widest angle. Models that are all near the observations get a closer view."""
    needed, ratios = np.arccos(numbers["value"].min()), np.r_[numbers["sd"], 1]
    widest = next((angle for angle in np.arccos(_CORRELATIONS) if angle >= needed), np.pi)
    low, high = min(ratios.min(), 1 - widest / 2), max(ratios.max(), 1 + widest / 2)
    if widest > 0.7 or low < 0.35:
        low, high, widest = 0, max(ratios.max(), 1.2), max(widest, np.pi / 2)
    return np.asarray(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(low, 1.005 * high)), widest


def _view(radii: np.ndarray, widest: float) -> tuple[float, float, float]:
    """The left, right and top of the sector with its labels."""
    turn = np.exp(1j * np.linspace(0, widest, 50))
    outline = np.r_[radii[0] * turn, radii[-1] * turn]
    size = max(np.ptp(outline.real), np.ptp(outline.imag)) / (2 if widest > np.pi / 2 else 1)
    labelled = np.r_[outline, (radii[-1] + 0.1 * size) * turn, (radii[-1] + 0.2 * size) * turn[15:-15]]
    return labelled.real.min() - 0.05 * size, labelled.real.max(), labelled.imag.max()


def _draw_sector(ax: Axes, radii: np.ndarray, widest: float) -> None:
    low, high, turn = radii[0], radii[-1], np.exp(1j * np.linspace(0, widest, 120))
    outline = np.r_[high * turn, low * turn[::-1]]
    edge = ax.add_patch(Polygon(np.c_[outline.real, outline.imag], fill=False, linewidth=0.6, clip_on=False))
    for each in radii[1:-1]:
        ax.plot(each * turn.real, each * turn.imag, **_GRID)
    ax.plot(turn.real, turn.imag, color=marks.DARK, linewidth=0.5, linestyle=marks.DASHED, zorder=1)
    size, last = max(np.ptp(outline.real), np.ptp(outline.imag)), 0.0
    for correlation, angle in zip(_CORRELATIONS, np.arccos(_CORRELATIONS), strict=True):
        if angle <= widest + 1e-9 and (angle - last) * high > 0.06 * size:
            last, ray = angle, np.array([low, high]) * np.exp(1j * angle)
            ax.plot(ray.real, ray.imag, **_GRID)
            _outside(ax, f"{correlation:z.4g}".replace("-", "−"), high, angle, 12 if correlation > 0.99 else 10, 0)
    _outside(ax, "Correlation", high, widest / 2, 28, np.degrees(widest / 2) - 90).set_fontsize(8)
    circle = np.exp(1j * np.linspace(0, np.pi, 181))
    for error in np.asarray(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(0, np.abs(outline - 1).max()))[1:-1]:
        arc = 1 + error * circle
        ax.plot(arc.real, arc.imag, color=_GREEN, linewidth=0.5, alpha=0.6, zorder=1)[0].set_clip_path(edge)
        margin = 0.04 * size
        is_inside = (abs(arc) > low + margin) & (abs(arc) < high - margin) & (arc.imag > margin)
        for at in arc[is_inside & ((widest - np.angle(arc)) * abs(arc) > margin)][-1:]:
            ax.text(
                at.real, at.imag, f"{error:.4g}", color=_GREEN, fontsize=6, ha="center", va="center", bbox=marks.BACKED
            )
    ax.set_xticks(radii, [f"{each:.4g}" for each in radii])
    ax.set(yticks=[], aspect="equal", anchor="S")
    ax.set_xlabel("Standard deviation over the observed")
    ax.spines[:].set_visible(False)


def _outside(ax: Axes, text: str, radius: float, angle: float, gap: float, rotation: float) -> Text:
    way = np.array([np.cos(angle), np.sin(angle)])
    style: dict = {"fontsize": 7, "ha": "center", "va": "center", "rotation": rotation, "annotation_clip": False}
    return ax.annotate(text, tuple(radius * way), tuple(gap * way), textcoords="offset points", **style)
