"""An emergent constraint: the models, the fitted line with its band, the observation, and the answer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy import special

from interp.model.expressions import Law, Ref
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, only, quantiles, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.density import spanning
from interp.render.figures.drawing.lettering import capitalised, in_units, literal, number, symbol
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import model_values
from interp.render.figures.structure.observations import observations, own_error
from interp.render.figures.structure.regressions import Pair, Regression, regressions
from interp.results.marginal import Marginal
from interp.wording import count

_GRID, _POINTS = " grid", 61


def chart(subject: Subject) -> Chart:
    record = subject.record
    if record.is_prior_only:
        raise NotApplicable("a prior-only fit has not fitted a line")
    asked = subject.asked_variables
    parts, labels, answers = [], {}, dict[str, str]()
    for found in regressions(record.model):
        real = record.quantity(found.response[1])
        if not real or (asked and asked.isdisjoint([*found.predictor, *found.response])):
            continue
        for entry in subject.selected(real).entries() if real.size <= MOST_PANELS else []:
            if own := list(_panel(subject, found, entry)):
                panel = found.response[0] + entry.key.removeprefix(entry.spelling)
                parts += [part.assign(panel=panel) for part in own]
                labels[panel] = [_axis(subject, pair, entry) for pair in (found.predictor, found.response)]
                answers |= {name: symbol(record.model, name) for _, name in (found.predictor, found.response)}
    if not parts:
        of = " of this quantity" * bool(asked)
        raise NotApplicable(f"the spec states no relation{of} once for the models and again for the real world")
    numbers = joined(parts)
    remarks = tuple(dict.fromkeys(_cut_off(numbers, subject.ylim)))
    return Chart(numbers, partial(_draw, labels, answers), _caption(numbers), remarks)


def _caption(numbers: pd.DataFrame) -> str:
    sd = only(numbers, "observed").reindex(columns=["sd"])["sd"]
    sentences = {
        "The emergent constraint. Dots are models.": True,
        "The line is the posterior median of the relation, and its band the 5–95% range.": True,
        "The lighter band adds the scatter of the models about it.": len(only(numbers, "scatter")),
        "The dashed line is the observation.": len(sd),
        "Its shading is one standard deviation either side.": (sd > 0).any(),
        "An error that is not normal with a known spread is not shown.": sd.isna().any(),
        "A bar along an axis is the real world's median, 17–83% and 5–95% range, given all the evidence in the spec.": (
            len(only(numbers, "answer"))
        ),
    }
    return " ".join(sentence for sentence, is_drawn in sentences.items() if is_drawn)


def _cut_off(numbers: pd.DataFrame, ylim: tuple[float, float] | None) -> Iterator[str]:
    for own in split(numbers, "panel").values():
        grid = only(own, "line")["x"]
        limits = {"x": (grid.min(), grid.max()), "y": ylim or (-np.inf, np.inf)}
        for axis, low, high in only(own, "answer")[["series", "q05", "q95"]].values:
            if low < limits[axis][0] or high > limits[axis][1]:
                ends = (number(end, high - low) for end in (low, high))
                yield f"The 5–95% range, {' to '.join(ends)}, goes beyond the axis"


def _panel(subject: Subject, found: Regression, entry: Quantity) -> Iterator[pd.DataFrame]:
    record = subject.record
    across, up = (model_values(record, own) for own, _ in (found.predictor, found.response))
    if not across or not up:
        return
    x, y = xr.align(entry.cut(across.points), entry.cut(up.points))
    if not x.dims == y.dims == (up.dim,):
        return
    models = rows("model", label=x[up.dim], x=x, y=y).dropna()
    real = [
        part.assign(series=axis)
        for axis, (_, name) in (("x", found.predictor), ("y", found.response))
        for part in _real_world(record, found, name, entry, axis)
        if len(part)
    ]
    ends = [*models["x"], *(end for part in real if part["series"].iloc[0] == "x" for end in _reach(part, models))]
    grid = xr.DataArray(np.linspace(*subject.xlim or spanning(*ends), _POINTS), dims=_GRID)
    if not len(models) or (line := record.evaluate(found.line, {found.predictor[1]: grid})) is None:
        return
    line = entry.cut(line if DRAW in line.dims else line.expand_dims(DRAW)).transpose(DRAW, _GRID)
    yield from (models, rows("line", x=grid, **quantiles(Marginal(line.values))), *real)
    if (sd := _scatter(record, found.scatter)) is not None and set(entry.cut(sd).dims) <= {DRAW}:
        yield rows("scatter", x=grid, **_normal_mixture(line.values, entry.cut(sd).values.reshape(-1, 1)))


def _real_world(record: Record, found: Regression, name: str, entry: Quantity, axis: str) -> Iterator[pd.DataFrame]:
    """What was observed of this variable or, failing that, its posterior."""
    model, own = record.model, record.values(name)
    if own is None or set((own := entry.cut(own)).dims) - {DRAW}:
        return
    is_target = any(name == target.value.variable for target in model.targets)
    stated = observations(model, name, is_target)
    for value, law in stated:
        if (seen := record.evaluate(value)) is not None:
            is_about_the_line = name == found.response[1] and name not in model.unknowns
            error = own_error(record, law, found.scatter if is_about_the_line else None)
            at, sd = (each.values.ravel() for each in xr.broadcast(entry.cut(seen), entry.cut(error)))
            yield rows("observed", **{axis: at}, sd=sd).dropna(subset=axis)
    if DRAW in own.dims and (is_target or not stated):
        yield rows("answer", label=name, **quantiles(Marginal(own.values)))


def _scatter(record: Record, law: Law) -> xr.DataArray | None:
    if not law.is_gaussian:
        return None
    if not isinstance(cov := law.arguments.get("cov"), Ref):
        return record.evaluate(law.arguments["sd"]) if "sd" in law.arguments else None
    matrix, (dim,) = record.evaluate(cov), record.dims(law.over)
    return None if matrix is None else matrix.sel({f"{dim}′": matrix[dim]}).drop_vars(f"{dim}′") ** 0.5


def _normal_mixture(means: np.ndarray, sds: np.ndarray) -> dict[str, np.ndarray]:
    """Quantiles by bisection, since fresh noise would make the band ragged."""
    found = {}
    for name, level in (("q05", 0.05), ("q95", 0.95)):
        each = means + sds * special.ndtri(level)
        low, high = each.min(axis=0), each.max(axis=0)
        for _ in range(20):
            middle = (low + high) / 2
            is_below = special.ndtr((middle - means) / sds).mean(axis=0) < level
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
        found[name] = (low + high) / 2
    return found


def _reach(part: pd.DataFrame, models: pd.DataFrame) -> list[float]:
    """How far the horizontal axis must go. Far tails would leave the models a blot, so they are cut off."""
    if part["element"].iloc[0] != "answer":
        return [*part["x"], *(part["x"] - part["sd"]), *(part["x"] + part["sd"])]
    low, high = models["x"].min(), models["x"].max()
    return [*part["q50"], *np.clip([*part["q05"], *part["q95"]], 2 * low - high, 2 * high - low)]


def _axis(subject: Subject, pair: Pair, entry: Quantity) -> str:
    record, variable = subject.record, subject.record.model.variables[pair[0]]
    values = model_values(record, pair[0])
    at = entry.labels if set(entry.picked) & set(record.dims(variable.letters)) else ""
    source = at if variable.stacked else values.source if values else ""
    text = literal(subject.given_label(source, *pair) or source or capitalised(variable.description))
    text = (text or symbol(record.model, pair[0])) + literal(f" [{at}]") * bool(at and not variable.stacked)
    units = subject.units(record, pair[0], entry.picked) or subject.units(record, pair[1], entry.picked)
    return text + in_units(units)


def _draw(labels: dict[str, list[str]], answers: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, key = split(numbers, "panel"), dict[str, Artist | tuple[Artist, ...]]()
    sizes = set(only(numbers, "model").groupby("panel").size())
    for ax, (panel, own) in zip(figure.panels(len(panels), 2.6, across=2), panels.items(), strict=True):
        models, line = only(own, "model"), only(own, "line")
        dots = ax.plot(models["x"], models["y"], "o", color=marks.DARK, markersize=3.4, mec="white", mew=0.3, zorder=4)
        key[count(min(sizes), "model") if len(sizes) == 1 else "Models"] = dots[0]
        band = ax.fill_between(line["x"], line["q05"], line["q95"], color=marks.GREY, alpha=0.35, linewidth=0)
        key["Fitted line, 5–95%"] = band, ax.plot(line["x"], line["q50"], color=marks.DARK, linewidth=1)[0]
        if len(wide := only(own, "scatter")):
            band = ax.fill_between(wide["x"], wide["q05"], wide["q95"], color=marks.GREY, alpha=0.16, linewidth=0)
            key["With scatter, 5–95%"] = band
        for _, seen in only(own, "observed").iterrows():
            error = " (error not shown)" if np.isnan(seen["sd"]) else " ± 1 sd" * (seen["sd"] > 0)
            key[f"Observed{error}"] = _draw_observed(ax, seen)
        ax.set_xlim(line["x"].min(), line["x"].max())
        _draw_answers(ax, only(own, "answer"))
        for name in only(own, "answer")["label"]:
            key[f"Posterior of {answers[name]}"] = tuple(marks.interval_key(marks.BLUE).values())[1::-1]
        marks.label_axes(ax, *labels[panel])
    figure.key(key)


def _draw_observed(ax: Axes, seen: pd.Series) -> tuple[Artist, ...]:
    value = seen[seen["series"]]
    style: dict = {"color": marks.VERMILION, "linewidth": 1, "linestyle": marks.DASHED}
    line, span = (ax.axvline, ax.axvspan) if seen["series"] == "x" else (ax.axhline, ax.axhspan)
    line(value, **style)
    if not seen["sd"] > 0:
        return (Line2D([], [], **style),)
    span(value - seen["sd"], value + seen["sd"], color=marks.VERMILION, alpha=0.14, linewidth=0)
    return marks.shade(marks.VERMILION, 0.14), Line2D([], [], **style)


def _draw_answers(ax: Axes, answers: pd.DataFrame) -> None:
    """Each in a strip along the axis of its variable, which stays in place whatever the limits."""
    along = split(answers, "series")
    for axis, answer in along.items():
        strip = ax.get_xaxis_transform() if axis == "x" else ax.get_yaxis_transform()
        marks.draw_intervals(ax, 0.035, answer, marks.BLUE, upright=axis == "y", transform=strip)
    for axis in along:
        low, high = ax.get_ylim() if axis == "x" else ax.get_xlim()
        (ax.set_ylim if axis == "x" else ax.set_xlim)(low - 0.065 * (high - low), high)
