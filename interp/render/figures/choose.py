"""`plot`: from results to the kind of figure that was asked for, or to the one that suits them best."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

from interp.data.labels import Label
from interp.errors import fault, suggest
from interp.model.listed import number_in
from interp.render.figures.canvas import INCHES, Plot, styled
from interp.render.figures.chart import Chart, NotApplicable, only
from interp.render.figures.drawing.marks import DARK
from interp.render.figures.fits.subject import Subject
from interp.render.figures.frame import ByName, Frame
from interp.render.figures.kinds import KINDS
from interp.render.figures.opening import Results, opened
from interp.render.figures.structure.times import is_time
from interp.render.figures.summarised import Kinds, summarised
from interp.results.table import WARNING_COLOUR
from interp.wording import quoted

_OF_THE_ANSWER = list(KINDS)[: list(KINDS).index("forest") + 1]
"""Unless a kind is named, the first of these that applies is drawn."""
_OF_ANY_TARGET = ("reached", "map", "fan")
"""If the first target is not of the sort that these show, they take the first that is."""


def plot(
    results: Results,
    kind: str | None = None,
    *,
    var: str | Sequence[str] = (),
    select: Mapping[str, Label | Sequence[Label]] | None = None,
    units: ByName = None,
    label: ByName = None,
    beside: str | Sequence[str] = (),
    title: str = "",
    width: str | float | None = None,
    xlim: Sequence[float] | None = None,
    ylim: Sequence[float] | None = None,
) -> Plot:
    """A figure of one or several results, or of their files; a mapping gives them names for the legend.

    `var` names the quantities to show, and `select` some of their labels. `units` and `label` take a text for the
    quantity shown, or a mapping from names. `beside` names an assessed range.
    `width` is "one-column", "two-column" or centimetres.
    """
    inches, limits = _inches(width), _limits(xlim=xlim, ylim=ylim)
    found = opened(results)
    if other := summarised(found, [var] if isinstance(var, str) else var, select, units, label):
        subject, kind, chart = _chosen(*other, kind, list(other[1]), list(other[1])[-1])
    else:
        fits = Subject(found, var, select, units, label, beside, **limits)
        subject, kind, chart = _chosen(fits, KINDS, kind, _OF_THE_ANSWER, "posterior")
        if unused := quoted(sorted(map(str, subject.unused_selection))):
            raise fault(f"nothing that this figure shows runs over {unused}", fix="drop --select")
    if beside and not len(only(chart.numbers, "assessed")):
        raise fault(f"this `{kind}` figure has no place for --beside", fix="choose the kind `fan` or `ranges` of a fit")
    return drawn(subject.frame, kind, chart, inches, title, limits)


def applicable(subject: Any, kinds: Kinds) -> Iterator[tuple[Any, str, Chart]]:
    """Each kind that applies, with the subject that it shows."""
    for kind in kinds:
        with contextlib.suppress(NotApplicable):
            yield _charted(subject, kinds, kind, renamed=False)


def drawn(
    frame: Frame, kind: str, chart: Chart, inches: float | None = None, title: str = "", limits: Mapping = {}
) -> Plot:
    """With whatever a reader must know about the fits, on the figure and beside the numbers."""
    cautions = [*frame.doubts, *frame.notes]
    caption = " ".join([*(f"{each}." for each in cautions), chart.caption])
    with styled():
        figure = Plot(kind, chart.numbers.assign(caution="; ".join(cautions)), caption, not frame.doubts, inches)
        figure.infinity = "not\nreached" if frame.shows_times else figure.infinity
        chart.draw(figure, chart.numbers)
        for ax in figure.panel_axes:
            ax.set(**limits)
        if frame.notes or chart.remarks:
            figure.head(". ".join([*frame.notes, *chart.remarks]), fontsize=7, color=DARK, fontstyle="italic")
        for doubt in frame.doubts:
            figure.head(f"{doubt}: {frame.why}", fontsize=7, color=WARNING_COLOUR, fontweight="bold")
        if title:
            figure.head(title, fontsize=8.5)
        figure.complete()
    return figure


def _chosen(
    subject: Any, kinds: Kinds, kind: str | None, preferred: list[str], otherwise: str
) -> tuple[Any, str, Chart]:
    """The kind that is named; else the first `preferred` that applies; else why the kind `otherwise` does not."""
    if kind is not None and kind not in kinds:
        raise fault(f"there is no kind of figure `{kind}` for this result", fix=suggest(kind, kinds, "there are"))
    for each in preferred if kind is None else ():
        with contextlib.suppress(NotApplicable):
            if (chart := kinds[each](subject)).is_of_answer:
                return subject, each, chart
    kind = kind or otherwise
    try:
        return _charted(subject, kinds, kind, renamed=True)
    except NotApplicable as reason:
        others = [name for _, name, _ in applicable(subject, kinds)]
        fix = f"the kinds that apply are {quoted(others, 99)}" if others else "choose a quantity with --var"
        raise fault(f"a `{kind}` figure does not apply: {reason}", fix=fix) from None


def _charted(subject: Any, kinds: Kinds, kind: str, renamed: bool) -> tuple[Any, str, Chart]:
    try:
        return subject, kind, kinds[kind](subject)
    except NotApplicable:
        looks_further = isinstance(subject, Subject) and kind in _OF_ANY_TARGET and not subject.asked
        for name in _other_targets(subject, kind) if looks_further else ():
            with contextlib.suppress(NotApplicable):
                return (other := subject.about(name, renamed)), kind, kinds[kind](other)
        raise


def _other_targets(subject: Subject, kind: str) -> Iterator[str]:
    """The uncertain ones that every fit has. For a fan, only those over time."""
    record = subject.records[0]
    for name in (each.name for each in record.result.quantities if each.is_target):
        quantity = record.reported[name]
        is_series = any(is_time(quantity.values, dim) for dim in quantity.dims)
        is_shared = all(name in each.reported for each in subject.records)
        if is_shared and quantity.variable in record.model.unknowns and (is_series or kind != "fan"):
            yield name


def _inches(width: str | float | None) -> float | None:
    if width is None or width in INCHES:
        return INCHES.get(str(width))
    if not 5 <= (centimetres := number_in(str(width)) or 0) <= 100:
        raise fault(f"there is no width {width!r}", fix=f"choose {', '.join(INCHES)} or from 5 to 100 centimetres")
    return centimetres / 2.54


def _limits(**given: Sequence[float] | None) -> dict[str, tuple[float, float]]:
    limits = {}
    for name, ends in given.items():
        if ends is not None:
            if len(ends) != 2 or not all(isinstance(x, Real) and math.isfinite(x) for x in ends) or ends[0] >= ends[1]:
                raise fault(f"`{name}` takes two numbers, the lower first, not {ends!r}")
            limits[name] = ends[0], ends[1]
    return limits
